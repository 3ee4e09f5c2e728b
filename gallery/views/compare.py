"""Compare: two to four episodes beside the broken input and the reference."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from gallery.models import Revision
from gallery.packages import StoredPackage, candidate_of, input_of, reference_of
from gallery.served import served_dataset
from gallery.views.compare_table import Column, defect_rows, defects_of, grade_rows, regression_rows
from gallery.views.downloads import refusal
from gallery.views.lookups import candidate_links, find_episode, find_revision, input_links, reference_links
from gallery.views.packages import PackageLinks
from gallery.views.reports import file_url, leading_report
from grading.analysis.parts import Fate, PartMap, findings_of, map_parts
from grading.objective.verifier import VERIFIER_VERSION
from grading.records.digests import canonical_hash
from grading.records.errors import HostError, PackageError
from grading.records.objective import ObjectiveReport, Subject
from grading.records.physical import PhysicalReport, Version
from grading.usd.scenes import read_scene

LETTERS = "ABCD"


@dataclass(frozen=True)
class Pane:
    version: Version
    package: PackageLinks | None
    parts_url: str = ""
    replay_url: str = ""
    column: Column | None = None


@require_safe
def compare_page(request: HttpRequest) -> HttpResponse:
    picked = [episode_id for episode_id in dict.fromkeys(request.GET.getlist("episode")) if episode_id]
    if not 2 <= len(picked) <= len(LETTERS):
        return render(request, "compare/pick.html", {"count": len(picked)}, status=400 if picked else 200)
    if not all(episode_id.isprintable() for episode_id in picked):
        raise Http404
    episodes = [find_episode(request, episode_id) for episode_id in picked]
    revision = episodes[0].graded_under
    columns = [
        Column(
            letter,
            episode,
            comparable=episode.graded_under_id == revision.pk,
            objective=leading_report(episode, ObjectiveReport),
            physical=leading_report(episode, PhysicalReport),
        )
        for letter, episode in zip(LETTERS, episodes, strict=False)
    ]
    replayed = next((column for column in columns if _replay_url(column)), None)
    context = {
        "revision": revision,
        "columns": columns,
        "strangers": [column for column in columns if not column.comparable],
        "panes": _panes(revision, columns, _replay_url(replayed)) if revision.is_repair else [],
        "trials": replayed.physical.trials if replayed and replayed.physical else (),
        "grades": grade_rows(episodes),
        "defects": defect_rows(revision, columns),
        "regressions": regression_rows(columns),
    }
    return render(request, "compare/page.html", context)


def _panes(revision: Revision, columns: list[Column], replay_url: str) -> list[Pane]:
    return [
        Pane(Version.BROKEN, input_links(revision), reverse("compare-input", args=[revision.pk]), replay_url),
        Pane(Version.REFERENCE, reference_links(revision), replay_url=replay_url),
        *(
            Pane(
                Version.CANDIDATE,
                candidate_links(column.episode),
                reverse("compare-candidate", args=[revision.pk, column.episode.pk]),
                _replay_url(column),
                column,
            )
            for column in columns
        ),
    ]


def _replay_url(column: Column | None) -> str:
    """Trials are planned from the reference, so those of another revision are other trials."""
    replay = column and column.comparable and column.physical and column.physical.replay
    return file_url(column.episode, replay) if column and replay else ""


@require_safe
def input_parts(request: HttpRequest, revision: str) -> HttpResponse:
    task = find_revision(request, revision)
    return _parts(task, input_of(task), [(defect, Fate.STILL_BROKEN) for defect in defects_of(task)])


@require_safe
def candidate_parts(request: HttpRequest, revision: str, episode_id: str) -> HttpResponse:
    task, episode = find_revision(request, revision), find_episode(request, episode_id)
    report = leading_report(episode, ObjectiveReport) if episode.graded_under_id == task.pk else None
    is_scored = report is not None and report.score is not None
    return _parts(task, candidate_of(episode), findings_of(report) if report and is_scored else None)


def _parts(
    revision: Revision, package: StoredPackage | None, findings: Sequence[tuple[Subject, Fate]] | None
) -> HttpResponse:
    """Apart from the page, since it reads both packages. With no findings, no part has a fate."""
    reference, cache = reference_of(revision), served_dataset().cache
    if reference is None or package is None:
        raise Http404

    def compute() -> PartMap:
        scenes = [read_scene(stored.checked(), cache) for stored in (reference, package)]
        return map_parts(scenes[0], scenes[1], findings or ())

    verdicts = [[subject.anchor, fate.value] for subject, fate in findings or ()]
    key = canonical_hash([reference.model_key, package.model_key, VERIFIER_VERSION, verdicts])
    try:
        parts = cache.fetch("part-maps", key, PartMap, compute)
    except (PackageError, HostError) as error:
        return refusal(error)
    return JsonResponse(asdict(parts) | ({"fates": {}} if findings is None else {}))


urlpatterns = [
    path("results/compare/", compare_page, name="compare"),
    path("results/compare/<slug:revision>/input.json", input_parts, name="compare-input"),
    path(
        "results/compare/<slug:revision>/episodes/<slug:episode_id>.json",
        candidate_parts,
        name="compare-candidate",
    ),
]
