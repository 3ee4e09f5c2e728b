"""What an episode submitted: a tree of its files, each as text and as a diff against the broken input."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.models import Episode
from gallery.packages import StoredPackage, candidate_of, input_of
from gallery.served import served_dataset
from gallery.views.downloads import refusal, send
from gallery.views.lookups import candidate_links, find_episode, input_links
from grading.actors.arrays import FoldedArrays
from grading.actors.changes import Change, FileChange, changed_files, file_diff, shortened
from grading.actors.texts import file_text
from grading.records.errors import HostError, PackageError

LINES_PER_PAGE = 1_000
_LARGEST_SHOWN_BYTES = 64 * 1024**2
_MOST_LISTED = 1_000
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


@dataclass(frozen=True)
class TreeRow:
    depth: int
    name: str
    file: FileChange | None = None
    """None for a folder."""

    @property
    def indents(self) -> range:
        return range(self.depth)


@require_safe
def candidate_files_page(request: HttpRequest, episode_id: str) -> HttpResponse:
    episode = find_episode(request, episode_id)
    context: dict[str, object] = {"episode": episode, "record": episode.record}
    if candidate := candidate_of(episode):
        files = changed_files(episode.revision.record.package, candidate.manifest)
        changed = [file for file in files if file.change is not Change.UNCHANGED]
        listed = set([*changed, *(file for file in files if file.change is Change.UNCHANGED)][:_MOST_LISTED])
        context |= {
            "candidate": candidate_links(episode),
            "tree": list(_tree([file for file in files if file in listed])),
            "unlisted": len(files) - len(listed),
            "changed": len(changed),
            **_shown(request, episode, candidate, _chosen(request, files, candidate.manifest.root)),
        }
    return render(request, "trajectory/files.html", context)


@require_safe
def candidate_text(request: HttpRequest, episode_id: str, file: str) -> HttpResponseBase:
    """All of a file's text, which for a binary layer is the only way to every number."""
    candidate = candidate_of(find_episode(request, episode_id))
    if candidate is None or (artifact := candidate.manifest.file(file)) is None:
        raise Http404
    try:
        text = file_text(candidate.checked(), file, served_dataset().cache)
    except (PackageError, HostError) as error:
        return refusal(error)
    if text is None:
        raise Http404
    return send(
        request, BytesIO(text.encode()), f"{posixpath.basename(file)}.txt", etag=f"{artifact.sha256}.txt"
    )


def _chosen(request: HttpRequest, files: list[FileChange], root: str | None) -> FileChange:
    """The file that was asked for. Otherwise the likeliest to hold the repair."""
    if "file" not in request.GET:
        interest = [Change.CHANGED, Change.ADDED, Change.UNCHANGED, Change.REMOVED]
        return min(files, key=lambda file: (interest.index(file.change), file.path != root))
    if chosen := next((file for file in files if file.path == request.GET["file"]), None):
        return chosen
    raise Http404


def _shown(
    request: HttpRequest, episode: Episode, candidate: StoredPackage, file: FileChange
) -> dict[str, object]:
    links = candidate_links(episode)
    as_text = file.after is not None and (
        file.change is Change.UNCHANGED or request.GET.get("view") == "text"
    )
    shown: dict[str, object] = {
        "file": file,
        "as_text": as_text,
        "before_url": file.before and input_links(episode.revision).file(file.before.path),
        "after_url": links and file.after and links.file(file.path),
    }
    if file.path.lower().endswith(_PICTURES):
        return shown | {"is_picture": True}
    if max(side.size for side in (file.before, file.after) if side) > _LARGEST_SHOWN_BYTES:
        return shown | {"problem": "This file is too large to show here. Download it instead."}
    cache = served_dataset().cache
    try:
        if not as_text:
            return shown | {
                "diff": file_diff(input_of(episode.revision).checked(), candidate.checked(), file.path, cache)
            }
        text = file_text(candidate.checked(), file.path, cache)
    except (PackageError, HostError) as error:
        return shown | {"problem": str(error)}
    return shown if text is None else shown | _page_of(text, request.GET.get("page"))


def _page_of(text: str, number: str | None) -> dict[str, object]:
    folded = FoldedArrays().fold(text)
    page = Paginator(folded.removesuffix("\n").split("\n"), LINES_PER_PAGE).get_page(number)
    lines = [(at, shortened(line)) for at, line in enumerate(page, start=page.start_index())]
    return {"page": page, "lines": lines}


def _tree(files: list[FileChange]) -> Iterator[TreeRow]:
    above: list[str] = []
    for file in files:
        *folders, name = file.path.split("/")
        for depth, folder in enumerate(folders):
            if above[: depth + 1] != folders[: depth + 1]:
                yield TreeRow(depth, folder)
        yield TreeRow(len(folders), name, file)
        above = folders


_CANDIDATE = "results/episodes/<slug:episode_id>/candidate/"

urlpatterns = [
    path(_CANDIDATE, candidate_files_page, name="candidate-files"),
    path(f"{_CANDIDATE}text/<path:file>", candidate_text, name="candidate-text"),
]
