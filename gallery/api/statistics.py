"""The leaderboard, head to head, matrix and filter options."""

from collections.abc import Iterator
from typing import Any, get_args, get_type_hints

from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view, renderer_classes
from rest_framework.request import Request
from rest_framework.response import Response

from gallery.api.entities import Cursor
from gallery.api.exports import RENDERERS, Row, export, wants_export
from gallery.filters import OUTCOMES, choices_of
from gallery.matrix import Mark, configurations_in, marks_of
from gallery.models import Campaign, Configuration, Revision
from gallery.scopes import MatrixQuery, PairQuery, RankingQuery, Scope
from grading.ranking.leaderboard import Entry, Ranking
from grading.ranking.pairs import Pairing, TaskPair
from grading.records.episodes import EpisodeStatus
from grading.records.objective import DefectFamily
from grading.records.tasks import Suite

_FIELDS = {int: serializers.IntegerField, float: serializers.FloatField, bool: serializers.BooleanField}


def _schema(name: str, types: dict[str, Any], *, many: bool = False) -> Any:
    """Describes rows from their own type hints, so the schema cannot drift from what is sent."""
    fields = {}
    for field, hint in types.items():
        kind, *nullable = get_args(hint) or (hint,)
        is_nested = isinstance(hint, serializers.Field)
        fields[field] = (
            hint if is_nested else _FIELDS.get(kind, serializers.CharField)(allow_null=bool(nullable))
        )
    return inline_serializer(name, fields, many=many)


_COLUMN = {"column": str, "method": str, "grader": str, "measure": str, "common_tasks": int, "k": int}
_STANDING = {**_COLUMN, "model": str, "scripted": bool, **get_type_hints(Entry)}


@extend_schema(parameters=[RankingQuery], responses=_schema("Standing", _STANDING, many=True))
@api_view()
@renderer_classes(RENDERERS)
def leaderboard(request: Request) -> HttpResponseBase:
    """A row per column and configuration, best first. A defect family as `measure` gives its recovery."""
    scope = Scope.of(request.GET, RankingQuery)
    rankings = [ranking for ranking in scope.rankings() if scope.by in (None, ranking.column.key)]
    rows = [row for ranking in rankings for row in _standings(scope, ranking)]
    return export(request, "leaderboard", list(_STANDING), rows) if wants_export(request) else Response(rows)


def _standings(scope: Scope, ranking: Ranking) -> Iterator[Row]:
    column = ranking.column
    values = (column.key, column.method, column.grader, column.measure, ranking.common_tasks, ranking.k)
    for entry in ranking.entries:
        configuration = scope.configurations[entry.model_config_id]
        yield dict(
            zip(_STANDING, (*values, configuration.model, configuration.scripted, *entry), strict=True)
        )


_PAIRED_TASKS = _schema("TaskPair", get_type_hints(TaskPair), many=True)
_HEAD_TO_HEAD = {"column": str, "a": str, "b": str, **get_type_hints(Pairing), "tasks": _PAIRED_TASKS}


@extend_schema(parameters=[PairQuery], responses=_schema("HeadToHead", _HEAD_TO_HEAD))
@api_view()
@renderer_classes(RENDERERS)
def head_to_head(request: Request) -> HttpResponseBase:
    """A minus B on the tasks that both have, with its 95% interval. As a table, it is the list of tasks."""
    duel = Scope.of(request.GET).head_to_head()
    if duel is None:
        raise Http404("There are not two configurations with scored episodes to compare.")
    tasks = [task._asdict() for task in duel.pairing.tasks]
    if wants_export(request):
        return export(request, "head-to-head", TaskPair._fields, tasks)
    sides = {"column": duel.column.key, "a": duel.a.pk, "b": duel.b.pk}
    return Response({**sides, **duel.pairing._asdict(), "tasks": tasks})


_MARK = {"task_revision": str, "model_config_id": str, **get_type_hints(Mark)}
_MARKS = {"next": str | None, "previous": str | None, "results": _schema("AttemptMark", _MARK, many=True)}


class TaskCursor(Cursor):
    page_size = 10
    max_page_size = 100


class MatrixPageQuery(MatrixQuery):
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(required=False, help_text="Tasks a page: 10 by default, 100 at most.")


@extend_schema(parameters=[MatrixPageQuery], responses=_schema("Matrix", _MARKS))
@api_view()
@renderer_classes(RENDERERS)
def matrix(request: Request) -> HttpResponseBase:
    """A row per attempt, paged by task."""
    scope = Scope.of(request.GET, MatrixQuery)
    if wants_export(request):
        revisions = list(scope.revisions().values_list("pk", flat=True))
        return export(
            request, "matrix", list(_MARK), (row for one in revisions for row in _marks(scope, [one]))
        )
    cursor = TaskCursor()
    page = cursor.paginate_queryset(scope.revisions(), request) or []
    return cursor.get_paginated_response(list(_marks(scope, [revision.pk for revision in page])))


def _marks(scope: Scope, revisions: list[str]) -> Iterator[Row]:
    configurations = [row.pk for row in configurations_in(scope, revisions)]
    for cell, marks in marks_of(scope, revisions, configurations).items():
        for mark in marks:
            yield dict(zip(_MARK, (*cell, *mark), strict=True))


_OPTIONS = ("campaign", "config", "case", "status", "outcome", "suite", "family")


@extend_schema(
    responses=_schema(
        "FilterOptions", {name: serializers.DictField(child=serializers.CharField()) for name in _OPTIONS}
    )
)
@api_view()
def filter_options(_request: Request) -> Response:
    """For each filter of the episode list, the values that it takes and a label for each."""
    options = (
        {campaign: campaign for campaign in Campaign.objects.values_list("pk", flat=True)},
        {row.pk: str(row) for row in Configuration.objects.all()},
        dict(Revision.objects.current().values_list("case_id", "title")),
        *(dict(choices_of(values)) for values in (EpisodeStatus, OUTCOMES, Suite, DefectFamily)),
    )
    return Response(dict(zip(_OPTIONS, options, strict=True)))
