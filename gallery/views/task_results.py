"""Tasks as researchers see them: the list, each revision's results, and a case's history."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_list_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.episode_lists import EpisodeList
from gallery.filters import ResultTaskFilter, choices_of
from gallery.models import Episode, Revision
from gallery.served import served_dataset
from gallery.views.compare_table import defects_of
from gallery.views.listing import headings
from gallery.views.lookups import find_revision, input_links, reference_links
from gallery.views.menus import Menu, family_menu
from grading.records.tasks import Suite


class Counts(NamedTuple):
    episodes: int = 0
    passes: int = 0


@require_safe
def task_list(request: HttpRequest) -> HttpResponse:
    filters = ResultTaskFilter(request.GET, Revision.objects.current())
    page = Paginator(filters.qs if filters.is_valid() else [], 24).get_page(request.GET.get("page"))
    menus = [Menu.of(request, "suite", "Suite", choices_of(Suite)), family_menu(request)]
    return render(request, "results/tasks.html", {"page": page, "rows": _counted(list(page)), "menus": menus})


@require_safe
def task_page(request: HttpRequest, revision: str) -> HttpResponse:
    row = find_revision(request, revision)
    parameters = request.GET.copy()
    parameters["task"] = row.pk
    episodes = EpisodeList(parameters)
    context = {
        "revision": row,
        "brief": served_dataset().brief(row.record),
        "defects": defects_of(row),
        "input": input_links(row),
        "reference": reference_links(row),
        "list": episodes,
        "page": episodes.page(),
        "headings": headings(episodes),
    }
    return render(request, "results/task.html", context)


@require_safe
def case_history(request: HttpRequest, case_id: str) -> HttpResponse:
    revisions = get_list_or_404(Revision.objects.public().select_related("source"), case_id=case_id)
    by_revision = {row.pk: row for row in revisions}
    rows = [
        (row, counts, row.changes_from(by_revision.get(row.record.supersedes or "")))
        for row, counts in _counted(revisions)
    ]
    return render(request, "results/case.html", {"newest": revisions[0], "rows": rows})


def _counted(revisions: list[Revision]) -> list[tuple[Revision, Counts]]:
    """Each revision with how many episodes are graded under it, and how many of those passed."""
    episodes = Episode.objects.public().filter(graded_under__in=revisions).values_list("graded_under")
    counted = episodes.annotate(episodes=Count("pk"), passes=Count("pk", filter=Q(passed=True)))
    counts = {revision: Counts(total, passes) for revision, total, passes in counted}
    return [(row, counts.get(row.pk, Counts())) for row in revisions]


urlpatterns = [
    path("results/tasks/", task_list, name="tasks"),
    path("results/tasks/<slug:revision>/", task_page, name="task-results"),
    path("results/cases/<slug:case_id>/", case_history, name="case-history"),
]
