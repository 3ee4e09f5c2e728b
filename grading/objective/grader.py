"""The objective report for a submission."""

from functools import lru_cache

from grading.dataset.cache import Cache
from grading.dataset.submissions import Evidence, Submission
from grading.objective.verifier import VERIFIER_VERSION, Verdict, compare
from grading.records.errors import PackageError
from grading.records.objective import DefectOutcome, ObjectiveReport, RepairRequirements
from grading.records.package import Package
from grading.records.reports import ReportStatus
from grading.scene.model import Scene
from grading.usd.scenes import read_scene


def grader_name() -> str:
    return f"verifier-{VERIFIER_VERSION}"


@lru_cache(maxsize=2)
def kept_reference(package: Package, cache: Cache) -> Scene:
    """A Scene keeps what has been measured of it, and a task's candidates tend to come together."""
    return read_scene(package, cache)


def grade(submission: Submission, evidence: Evidence) -> ObjectiveReport:
    """The report holds all its own measurements, so it leaves no files in `evidence`."""
    requirements = submission.verifier.requirements
    if not isinstance(requirements, RepairRequirements) or submission.reference is None:
        return _not_run(submission, "A mechanism task has no reference asset to measure against.")
    if submission.verifier.version != VERIFIER_VERSION:
        return _not_run(
            submission,
            f"The task was made for version {submission.verifier.version} of the verifier, and this is "
            f"version {VERIFIER_VERSION}. `simrepair task revise` brings it up to date.",
        )
    reference = kept_reference(submission.reference, submission.cache)
    if submission.unreadable is not None:
        return _unreadable(submission, requirements, submission.unreadable)
    try:
        verdict = compare(requirements, reference, read_scene(submission.candidate, submission.cache))
    except PackageError as error:
        return _unreadable(submission, requirements, str(error))
    return _scored(submission, verdict, verdict.preservation)


def _not_run(submission: Submission, reason: str) -> ObjectiveReport:
    return ObjectiveReport(
        grader=grader_name(), status=ReportStatus.NOT_RUN, reason=reason, **submission.binding
    )


def _unreadable(submission: Submission, requirements: RepairRequirements, reason: str) -> ObjectiveReport:
    unjudged = "The submission could not be read, so this is not repaired."
    defects = (
        DefectOutcome(**dict(defect), sentence=unjudged, recovered=False) for defect in requirements.defects
    )
    return _scored(submission, Verdict(tuple(defects), (), ()), 0.0, reason)


def _scored(
    submission: Submission, verdict: Verdict, preservation: float, reason: str | None = None
) -> ObjectiveReport:
    return ObjectiveReport(
        grader=grader_name(),
        status=ReportStatus.SCORED,
        score=verdict.score,
        passed=verdict.passed,
        reason=reason,
        defects=verdict.defects,
        regressions=verdict.regressions,
        preserved=verdict.preserved,
        recovery=verdict.recovery,
        preservation=preservation,
        **submission.binding,
    )
