"""An episode's own page, and the files and packages under results."""

from collections.abc import Iterator

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.episode_lists import EpisodeList
from gallery.models import Episode
from gallery.packages import candidate_of, input_of, reference_of
from gallery.served import served_dataset
from gallery.views.downloads import send_artifact
from gallery.views.lookups import candidate_links, find_episode, find_revision, input_links, reference_links
from gallery.views.packages import package_urls
from gallery.views.reports import leading_report
from grading.dataset import layout
from grading.records.analysis import Analysis
from grading.records.base import Artifact
from grading.records.visual import VisualReport


@require_safe
def episode_page(request: HttpRequest, episode_id: str) -> HttpResponse:
    episode = find_episode(request, episode_id)
    episodes = EpisodeList(request.GET)
    visual = None if episode.revision.is_repair else leading_report(episode, VisualReport)
    context = {
        "film": visual and visual.candidate_film,
        "list": episodes,
        "previous": episodes.neighbour(episode, after=False),
        "next": episodes.neighbour(episode, after=True),
        "episode": episode,
        "record": episode.record,
        "analysis": latest_analysis(episode),
        "input": input_links(episode.revision),
        "reference": reference_links(episode.graded_under),
        "candidate": candidate_links(episode),
    }
    return render(request, "results/episode.html", context)


def latest_analysis(episode: Episode) -> Analysis | None:
    for link in reversed(episode.record.analyses):
        analysis = served_dataset().files.linked_record(episode.folder, link, Analysis)
        if analysis.task_revision == episode.graded_under_id:
            return analysis
    return None


@require_safe
def episode_file(request: HttpRequest, episode_id: str, file: str) -> HttpResponseBase:
    episode = find_episode(request, episode_id)
    if artifact := next((artifact for artifact in _linked_files(episode) if artifact.path == file), None):
        return send_artifact(request, episode.folder, artifact)
    raise Http404


def _linked_files(episode: Episode) -> Iterator[Artifact]:
    record = episode.record
    yield from (*record.produced_files(), *record.reports, *record.analyses)
    for link in reversed(record.reports):
        yield from served_dataset().report(record, link).evidence


@require_safe
def task_picture(request: HttpRequest, revision: str) -> HttpResponseBase:
    task = find_revision(request, revision).record
    return send_artifact(request, layout.task_folder(task), task.picture)


_EPISODE = "results/episodes/<slug:episode_id>/"
_TASK = "results/tasks/<slug:revision>/"

urlpatterns = [
    path(_EPISODE, episode_page, name="episode"),
    path(f"{_EPISODE}files/<path:file>", episode_file, name="episode-file"),
    *package_urls(
        f"{_EPISODE}candidate/",
        "candidate",
        lambda request, episode_id: candidate_of(find_episode(request, episode_id)),
    ),
    path(f"{_TASK}input.png", task_picture, name="results-poster"),
    *package_urls(
        f"{_TASK}input/",
        "results-input",
        lambda request, revision: input_of(find_revision(request, revision)),
    ),
    *package_urls(
        f"{_TASK}reference/",
        "reference",
        lambda request, revision: reference_of(find_revision(request, revision)),
    ),
]
