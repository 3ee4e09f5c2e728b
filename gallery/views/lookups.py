"""Finding what a URL under results names, as the visitor is allowed to see it, and the links to its packages."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from gallery.models import Episode, Revision
from gallery.packages import reference_of
from gallery.views.packages import PackageLinks


def is_staff(request: HttpRequest) -> bool:
    """Without a session cookie this touches neither the database nor the response's Vary header."""
    return "sessionid" in request.COOKIES and bool(getattr(request.user, "is_staff", False))


def find_episode(request: HttpRequest, episode_id: str) -> Episode:
    related = ("source", "configuration", "revision__source", "graded_under__source")
    return get_object_or_404(
        Episode.objects.visible_to(is_staff(request)).select_related(*related), pk=episode_id
    )


def find_revision(request: HttpRequest, revision: str) -> Revision:
    return get_object_or_404(
        Revision.objects.visible_to(is_staff(request)).select_related("source"), pk=revision
    )


def input_links(revision: Revision) -> PackageLinks:
    return PackageLinks("results-input", (revision.pk,), revision.record.package)


def reference_links(revision: Revision) -> PackageLinks | None:
    reference = reference_of(revision)
    return PackageLinks("reference", (revision.pk,), reference.manifest) if reference else None


def candidate_links(episode: Episode) -> PackageLinks | None:
    candidate = episode.record.candidate
    return PackageLinks("candidate", (episode.pk,), candidate.package) if candidate else None
