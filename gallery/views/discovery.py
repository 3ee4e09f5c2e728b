"""The gallery. It shows broken inputs only, and never holds or links a reference, candidate or report."""

from collections import defaultdict
from datetime import timedelta
from typing import cast

from django.contrib.sitemaps import Sitemap
from django.contrib.sitemaps.views import sitemap
from django.core.paginator import Paginator
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_safe

from gallery.filters import TaskFilter, choices_of
from gallery.middleware import UNINDEXED
from gallery.models import Revision
from gallery.models.revisions import RevisionQuerySet
from gallery.packages import StoredPackage, input_of
from gallery.served import served_dataset
from gallery.views.downloads import send_artifact
from gallery.views.menus import Menu
from gallery.views.packages import PackageLinks, package_urls
from grading.dataset import layout

CASES_A_PAGE = 24
_JUST_ADDED = timedelta(minutes=1)


@require_safe
def gallery(request: HttpRequest) -> HttpResponse:
    shown = Revision.objects.discoverable()
    filters = TaskFilter(request.GET, shown.current())
    matches = cast(RevisionQuerySet, filters.qs if filters.is_valid() else shown.none())
    page = Paginator(matches.values_list("case_id", flat=True).order_by("case_id").distinct(), CASES_A_PAGE)
    cases = page.get_page(request.GET.get("page"))
    revisions = defaultdict(list)
    for revision in shown.filter(case_id__in=list(cases)):
        revisions[revision.case_id].append(revision)
    covers = {row.case_id: row for row in matches.filter(case_id__in=list(cases)).order_by("created_at")}
    context = {
        "dataset": served_dataset().info,
        "page": cases,
        "cards": [(covers[case_id], revisions[case_id]) for case_id in cases],
        "menus": _menus(request, shown.current()),
        "is_growing": any(timezone.now() - cover.created_at < _JUST_ADDED for cover in covers.values()),
        "is_empty": not cases and not shown.exists(),
    }
    return render(request, "gallery/index.html", context)


def _menus(request: HttpRequest, revisions: RevisionQuerySet) -> list[Menu]:
    rows = list(revisions.order_by().values_list("category", "joint_tags", "family_tags").distinct())
    categories = {category for category, _, _ in rows}
    joints = {tag for _, tags, _ in rows for tag in tags.split()}
    families = {tag for _, _, tags in rows for tag in tags.split()}
    return [
        Menu.of(request, "category", "Object", choices_of(sorted(categories))),
        Menu.of(request, "joint", "Joint", choices_of(sorted(joints))),
        Menu.of(request, "family", "Defect", choices_of(sorted(families))),
    ]


def _find(case_id: str, revision: str) -> Revision:
    return get_object_or_404(
        Revision.objects.discoverable().select_related("source"), case_id=case_id, pk=revision
    )


@require_safe
def case(request: HttpRequest, case_id: str) -> HttpResponse:
    newest = Revision.objects.discoverable().current().filter(case_id=case_id)[:1]
    return redirect(get_object_or_404(newest))


@require_safe
def task(request: HttpRequest, case_id: str, revision: str) -> HttpResponse:
    row = _find(case_id, revision)
    context = {
        "revision": row,
        "brief": served_dataset().brief(row.record),
        "input": PackageLinks("input", (case_id, revision), row.record.package),
        "siblings": Revision.objects.discoverable().filter(case_id=case_id),
        "origin": request.build_absolute_uri("/").removesuffix("/"),
    }
    return render(request, "gallery/task.html", context)


@require_safe
def poster(request: HttpRequest, case_id: str, revision: str) -> HttpResponseBase:
    record = _find(case_id, revision).record
    return send_artifact(request, layout.task_folder(record), record.picture)


def _input(_request: HttpRequest, case_id: str, revision: str) -> StoredPackage:
    return input_of(_find(case_id, revision))


class TaskSitemap(Sitemap[Revision]):
    def items(self) -> RevisionQuerySet:
        return Revision.objects.discoverable().current()


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    rules = [f"Disallow: {prefix}" for prefix in UNINDEXED]
    lines = ["User-agent: *", *rules, f"Sitemap: {request.build_absolute_uri('/sitemap.xml')}", ""]
    return HttpResponse("\n".join(lines), content_type="text/plain")


@require_safe
def health(_request: HttpRequest) -> HttpResponse:
    served_dataset()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain", headers={"Cache-Control": "no-store"})


_TASK = "gallery/<slug:case_id>/<slug:revision>/"

urlpatterns = [
    path("", gallery, name="home"),
    path("gallery/", gallery, name="gallery"),
    path("gallery/<slug:case_id>/", case, name="case"),
    path(_TASK, task, name="task"),
    path(f"{_TASK}input.png", poster, name="poster"),
    *package_urls(_TASK, "input", _input),
    path("sitemap.xml", sitemap, {"sitemaps": {"tasks": TaskSitemap}}),
    path("robots.txt", robots),
    path("healthz", health),
]
