"""The visual method: frames, and an independent model's marks for them."""

from functools import partial

from grading.dataset.submissions import Evidence, Submission
from grading.records.mechanisms import MechanismRequirements
from grading.records.reports import ReportStatus
from grading.records.tasks import Suite
from grading.records.visual import Filmstrip, VisualReport
from grading.render.quality import STANDARD, current_quality
from grading.visual.exhibits import EVIDENCE_VERSION, mechanism_exhibits, repair_exhibits
from grading.visual.judge import consult
from grading.visual.prompting import Reel, question
from grading.visual.rubrics import marks, nothing_shown, read_verdict
from grading.visual.settings import current_judge

_NO_JUDGE = "No judge is configured: set SIMREPAIR_JUDGE_URL and SIMREPAIR_JUDGE_MODEL."


def grader_name() -> str:
    judge, quality = current_judge(), current_quality()
    version = f"visual-{EVIDENCE_VERSION}" + ("" if quality is STANDARD else f"-{quality.name}")
    return f"{version} {judge.config.model[-80:]} {judge.config.config_id[:8]}" if judge else version


def calls_per_report() -> int:
    """The most calls that one report needs, retries aside. A request that was answered before needs none."""
    judge = current_judge()
    return judge.config.repeats if judge else 0


def grade(submission: Submission, evidence: Evidence) -> VisualReport:
    """A judge's failure is returned as an `error` report, which keeps its frames."""
    judge = current_judge()
    requirements = submission.verifier.requirements
    if isinstance(requirements, MechanismRequirements):
        exhibits = mechanism_exhibits(submission, requirements.rubric, evidence)
    else:
        requirements = MechanismRequirements()
        exhibits = repair_exhibits(submission, evidence)

    judging, reason = None, exhibits.unreadable
    if judge is None:
        status, verdicts, reason = ReportStatus.NOT_RUN, [], f"{_NO_JUDGE} {reason or ''}".strip()
    elif exhibits.candidate_film is None:
        status, verdicts = ReportStatus.SCORED, [nothing_shown(requirements)]
    else:
        asked = question(
            requirements,
            submission.brief,
            _reel(exhibits.reference_film, evidence) if exhibits.reference_film else None,
            _reel(exhibits.candidate_film, evidence),
            repair=submission.task.suite is Suite.REPAIR,
        )
        read = partial(read_verdict, requirements=requirements)
        hearing = consult(judge, asked, read, submission.cache, submission.actor_model)
        judging, verdicts = hearing.judging, hearing.verdicts
        status = ReportStatus.ERROR if hearing.fault else ReportStatus.SCORED
        reason = hearing.fault and f"The judge gave no valid reply. {hearing.fault}"

    return VisualReport(
        **submission.binding,
        **marks(requirements, verdicts),
        grader=grader_name(),
        status=status,
        reason=reason,
        rubric=requirements.rubric,
        reference_film=exhibits.reference_film,
        candidate_film=exhibits.candidate_film,
        stills=tuple(exhibits.stills),
        thumbnail=exhibits.thumbnail,
        program=tuple(exhibits.program),
        judging=judging,
        evidence=evidence.artifacts(),
    )


def _reel(film: Filmstrip, evidence: Evidence) -> Reel:
    return Reel([evidence.files[frame.image.path] for frame in film.frames], film.views)
