"""What the three report pages share."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from django.http import Http404, HttpRequest
from django.urls import reverse

from gallery.models import Episode, Job, Revision
from gallery.models.jobs import JobKind
from gallery.served import served_dataset
from gallery.views.lookups import candidate_links, find_episode, input_links, reference_links
from gallery.views.packages import PackageLinks
from grading.records.base import Artifact
from grading.records.episodes import ReportLink
from grading.records.reports import Method, Report

R = TypeVar("R", bound=Report)


@dataclass(frozen=True)
class ReportPage(Generic[R]):
    episode: Episode
    method: Method
    link: ReportLink | None
    report: R | None
    """None until the method has written one."""

    @property
    def history(self) -> list[tuple[int, ReportLink]]:
        """Every report of this method, newest first, with the number that `?report=` takes."""
        links = enumerate(self.episode.record.reports, start=1)
        return [(number, link) for number, link in links if link.method is self.method][::-1]

    @property
    def download(self) -> str | None:
        return file_url(self.episode, self.link) if self.link else None

    @property
    def job(self) -> Job | None:
        return Job.objects.filter(kind=JobKind[self.method.name], subject=self.episode.pk).first()

    @property
    def revision(self) -> Revision:
        """The revision that the report grades against."""
        earlier = (
            Revision.objects.filter(pk=self.link.task_revision) if self.link else Revision.objects.none()
        )
        is_current = self.link is None or self.link.task_revision == self.episode.graded_under_id
        return self.episode.graded_under if is_current else earlier.first() or self.episode.graded_under

    @property
    def input(self) -> PackageLinks:
        return input_links(self.episode.revision)

    @property
    def reference(self) -> PackageLinks | None:
        return reference_links(self.revision)

    @property
    def candidate(self) -> PackageLinks | None:
        return candidate_links(self.episode)


def chosen_report(episode: Episode, method: Method, number: str | None = None) -> ReportPage[Any]:
    """The episode's leading report of one method, or the one with that number among all its reports."""
    link = episode.record.leading_reports(episode.graded_under_id).get(method)
    if number:
        links = {str(index): link for index, link in enumerate(episode.record.reports, start=1)}
        link = links.get(number)
        if link is None or link.method is not method:
            raise Http404
    return ReportPage(episode, method, link, served_dataset().report(episode.record, link) if link else None)


def report_page(request: HttpRequest, episode_id: str, kind: type[R]) -> ReportPage[R]:
    return chosen_report(find_episode(request, episode_id), _method_of(kind), request.GET.get("report"))


def leading_report(episode: Episode, kind: type[R]) -> R | None:
    return cast(R | None, chosen_report(episode, _method_of(kind)).report)


def _method_of(kind: type[Report]) -> Method:
    return Method(kind.model_fields["method"].default)


def file_url(episode: Episode, artifact: Artifact) -> str:
    """Where a file that the episode or one of its reports links is served."""
    return reverse("episode-file", args=[episode.pk, artifact.path])
