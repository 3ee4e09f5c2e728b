"""The matrix page."""

from collections.abc import Iterable

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from gallery.filters import choices_of
from gallery.matrix import Mark, State, configurations_in, marks_of
from gallery.scopes import MatrixQuery, Scope
from gallery.templatetags.catalogue import score_look
from gallery.views.menus import Menu, scope_menus
from grading.ranking.columns import Column
from grading.records.reports import Method

TASKS_A_PAGE = 15
CONFIGURATIONS_A_PAGE = 10


@require_safe
def matrix(request: HttpRequest) -> HttpResponse:
    scope = Scope.of(request.GET, MatrixQuery)
    tasks = list(scope.revisions().values_list("pk", "case_id", "title"))
    page = Paginator(tasks, TASKS_A_PAGE).get_page(request.GET.get("page"))
    revisions = [revision for revision, _, _ in page]
    actors = Paginator(configurations_in(scope, revisions), CONFIGURATIONS_A_PAGE).get_page(
        request.GET.get("models")
    )
    marks = marks_of(scope, revisions, [actor.pk for actor in actors])
    maximum = Column(scope.shown_method, "").maximum
    rows = [(*task, _cells((marks[task[0], actor.pk] for actor in actors), maximum)) for task in page]
    methods = Menu("method", "Method", choices_of(Method), scope.shown_method)
    context = {"page": page, "actors": actors, "rows": rows, "menus": [*scope_menus(request), methods]}
    return render(request, "results/matrix.html", context)


def _cells(cells: Iterable[list[Mark]], maximum: float) -> SafeString:
    """A page holds over a thousand marks, too many for a template. Ids are slugs, so nothing needs escaping."""
    return mark_safe(
        "".join(f"<td>{''.join([_mark(mark, maximum) for mark in marks])}</td>" for marks in cells)
    )


def _mark(mark: Mark, maximum: float) -> str:
    episode_id, attempt_id, state, score = mark
    if state is State.SCORED and score is not None:
        look, meaning = score_look(score, maximum), f"{score:.2f}"
    else:
        look, meaning = state, state.replace("_", " ")
    return f'<a class="mark {look}" href="/results/episodes/{episode_id}/" title="Attempt {attempt_id}: {meaning}"></a>'


urlpatterns = [path("results/matrix/", matrix, name="matrix")]
