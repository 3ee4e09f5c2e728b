"""One execution of one configuration on one task revision."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field

from grading.records.base import Artifact, Digest, Manifest, Moment, Record, Slug
from grading.records.digests import canonical_hash
from grading.records.reports import Method, Report, ReportStatus

Count = Annotated[int, Field(ge=0, lt=2**53)]


class EpisodeStatus(StrEnum):
    """How the execution ended, which says nothing of how good its candidate is."""

    COMPLETED = "completed"
    TIMED_OUT = "timed_out"
    STEP_LIMIT = "step_limit"
    CRASHED = "crashed"
    PROVIDER_ERROR = "provider_error"
    INTERRUPTED = "interrupted"
    BUDGET_SPENT = "budget_spent"

    @property
    def had_its_chance(self) -> bool:
        """Whether the ending is the actor's own doing, so that no candidate counts as 0, not missing."""
        return self in (self.COMPLETED, self.TIMED_OUT, self.STEP_LIMIT, self.CRASHED)


class Usage(Record):
    """What an episode consumed. Unknown is null, never 0."""

    steps: Count | None = None
    """Steps in the trajectory."""
    input_tokens: Count | None = None
    """Prompt tokens, cached ones included."""
    cached_tokens: Count | None = None
    """Prompt tokens that the provider had cached."""
    output_tokens: Count | None = None
    """Completion tokens."""
    cost_usd: float | None = Field(default=None, ge=0)
    """In US dollars."""


class EpisodeInput(Record):
    """Exactly what the actor was given."""

    package_digest: Digest
    """The broken package."""
    usd_digest: Digest | None
    """Its root layer's bytes. Null for a mechanism task."""
    picture: Artifact
    """The episode's own copy of the picture."""
    hub_revision: str | None = None
    """The Hugging Face commit that held the task. Null until it is published."""
    harbor_task_digest: Digest | None = None
    """Harbor's digest of the task. Null until it is exported."""


class Candidate(Record):
    """What was captured from the actor's submission folder."""

    package: Manifest
    """The files, in `candidate/package/`."""
    archive: Artifact | None = None
    """The original bytes, if the submission was an archive."""
    unreadable: str | None = None
    """Why the submission could not be taken as a package. Each method that runs scores it 0."""


class HarborTrial(Record):
    """Where an imported episode comes from."""

    trial_id: str
    """Stable across imports, so that a trial is imported once."""
    reward: float | None = None
    """What Harbor recorded. Our own verifier's score is the one that counts."""


class ReportLink(Artifact):
    method: Method
    """The method that wrote the report."""
    grader: str
    """The grader's configuration."""
    task_revision: Digest
    """The revision graded against."""
    status: ReportStatus
    """The report's status, so that what needs a retry is known without opening it."""

    @classmethod
    def to(cls, report: Report, number: int) -> tuple[Self, bytes]:
        """The link to an episode's nth report, and the bytes that it links."""
        data = report.to_bytes()
        file = Artifact.of(f"reports/{report.method}-{number}.json", data)
        summary = report.model_dump(include={"method", "grader", "task_revision", "status"})
        return cls(**dict(file), **summary), data


class Episode(Record):
    """`results/<campaign>/<episode>/episode.json`. Once it has ended, only links are appended."""

    episode_id: Slug
    """Derived from the campaign, revision, configuration and attempt."""
    campaign_id: Slug
    """The accounting group that paid."""
    case_id: Slug
    """The task's case."""
    task_revision: Digest
    """The revision that was attempted. It never changes."""
    model_config_id: Digest
    """Who attempted it."""
    attempt_id: int = Field(ge=1, lt=2**31)
    """The replicate's number. A retry takes the next."""
    status: EpisodeStatus
    """An episode is written as `interrupted` when it starts, which stays true if its runner is killed."""
    detail: str | None = None
    """Why it ended as it did."""
    sealed: bool = True
    """False from the start of a run until its outcome is recorded."""
    started_at: Moment
    """When the execution began, or was recorded if that is unknown."""
    finished_at: Moment | None = None
    """When it ended, if known."""
    input: EpisodeInput
    """What the actor was given."""
    candidate: Candidate | None
    """Null says that nothing was submitted. Nothing is ever put in its place."""
    trajectory: Artifact | None = None
    """ATIF, with the capture event. Null only before the episode is sealed."""
    attachments: tuple[Artifact, ...] = ()
    """The trajectory's images and further files, and the original bytes of an imported one."""
    usage: Usage = Usage()
    """Steps, tokens and cost."""
    harbor: HarborTrial | None = None
    """Set if the episode was imported from Harbor."""
    reports: tuple[ReportLink, ...] = ()
    """Oldest first. The latest per revision, method and grader counts."""
    analyses: tuple[Artifact, ...] = ()
    """Oldest first."""

    def produced_files(self) -> list[Artifact]:
        """What the execution left beside the candidate's package."""
        archive = self.candidate.archive if self.candidate else None
        return [file for file in (self.input.picture, self.trajectory, archive, *self.attachments) if file]

    def counted_reports(self) -> list[ReportLink]:
        """The latest report per revision, method and grader, oldest first."""
        latest = {(link.task_revision, link.method, link.grader): link for link in self.reports}
        return [link for link in self.reports if latest[link.task_revision, link.method, link.grader] is link]

    def leading_reports(self, revision: str) -> dict[Method, ReportLink]:
        """The report to show for each method: the latest with a score, else the latest."""
        links = [link for link in self.counted_reports() if link.task_revision == revision]
        return {
            link.method: link for link in sorted(links, key=lambda link: link.status is ReportStatus.SCORED)
        }


def episode_id_of(campaign_id: str, task_revision: str, model_config_id: str, attempt_id: int) -> str:
    """Deriving the id makes an attempt number unique by construction: its folder exists or it does not."""
    return canonical_hash([campaign_id, task_revision, model_config_id, attempt_id])[:20]
