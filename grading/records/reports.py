"""What the three methods' reports have in common."""

from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from grading.records.base import Artifact, Digest, Record


class Method(StrEnum):
    OBJECTIVE = "objective"
    VISUAL = "visual"
    PHYSICAL = "physical"


class ReportStatus(StrEnum):
    SCORED = "scored"
    NOT_RUN = "not_run"
    ERROR = "error"


class Report(Record):
    """`reports/<method>-<n>.json`. It holds no time, so grading the same bytes twice gives the same file."""

    method: Method
    """No method stands in for another."""
    grader: str = Field(min_length=1, max_length=120)
    """Names the grader's configuration. Scores are only ever pooled within one."""
    task_revision: Digest
    """The revision graded against. After `task revise` it is newer than the episode's own."""
    candidate_digest: Digest | None
    """The package digest of what was graded. Null if the episode has no candidate."""
    status: ReportStatus
    """`error` is the grader's own failure. A failure that the candidate causes is `scored` 0."""
    score: float | None = Field(default=None, ge=0, le=10)
    """Present exactly when the status is `scored`. Visual scores run to 10, the others to 1."""
    passed: bool | None = None
    """Whether the candidate met every requirement, for a method that has such a line."""
    reason: str | None = None
    """Why there is no score, or why the candidate could not be read."""
    evidence: tuple[Artifact, ...] = ()
    """Every frame, trace and replay that the report refers to, relative to the episode's folder."""

    @model_validator(mode="after")
    def _only_scored_has_a_number(self) -> Self:
        if self.status is ReportStatus.SCORED:
            if self.score is None or self.candidate_digest is None:
                raise ValueError("a scored report needs a score and a candidate")
        elif self.score is not None or self.passed is not None or not self.reason:
            raise ValueError(f"a report that is {self.status} has a reason, and no score or verdict")
        return self
