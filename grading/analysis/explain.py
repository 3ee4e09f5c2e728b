"""An episode's reports in plain words: what is still wrong, what that does, and where the methods differ."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from grading.analysis.effects import effect_of
from grading.objective.wording import counted, listed, number
from grading.records.analysis import Analysis, Disagreement, FailedTrial, Fault
from grading.records.base import Artifact
from grading.records.episodes import ReportLink
from grading.records.objective import DefectFamily, ObjectiveReport
from grading.records.physical import PhysicalReport, TrialResult
from grading.records.reports import Method, Report, ReportStatus

_JUDGED_RIGHT, _JUDGED_WRONG = 8, 5
"""A visual score from the first up, or below the second. Between them the judge takes no side."""

_BLIND_TO = {
    Method.PHYSICAL: {DefectFamily.GEOMETRY, DefectFamily.MATERIALS},
    Method.VISUAL: {
        DefectFamily.MASS,
        DefectFamily.COLLIDERS,
        DefectFamily.ARTICULATION,
        DefectFamily.MATERIALS,
    },
}
_WHY = {
    (Method.OBJECTIVE, Method.PHYSICAL): "A difference within tolerance can still grow in simulation.",
    (Method.OBJECTIVE, Method.VISUAL): "The judge sees only frames, so read its reasons beside them.",
    (
        Method.PHYSICAL,
        Method.VISUAL,
    ): "The trials do not look at what is drawn, and the judge sees nothing else.",
    (
        Method.VISUAL,
        Method.PHYSICAL,
    ): "The frames are posed and not simulated, so forces do not show in them.",
}


class _View(NamedTuple):
    approves: bool
    clause: str


def explain(
    task_revision: str, candidate_digest: str | None, reports: Sequence[tuple[ReportLink, Report]]
) -> Analysis:
    """Of several reports by one method, the last counts."""
    latest = {report.method: (link, report) for link, report in reports}
    scored = {
        method: report for method, (_, report) in latest.items() if report.status is ReportStatus.SCORED
    }
    objective, physical = scored.get(Method.OBJECTIVE), scored.get(Method.PHYSICAL)
    trials = physical.trials if isinstance(physical, PhysicalReport) else ()
    faults = tuple(_faults(objective, trials)) if isinstance(objective, ObjectiveReport) else ()
    return Analysis(
        task_revision=task_revision,
        candidate_digest=candidate_digest,
        reports=tuple(
            Artifact(path=link.path, sha256=link.sha256, size=link.size) for link, _ in latest.values()
        ),
        summary=_summary(objective, scored)
        if candidate_digest
        else "Nothing was submitted, so nothing was graded.",
        faults=faults,
        disagreements=tuple(_disagreements(scored, faults)),
        unscored=tuple(method for method in Method if method not in scored),
    )


def summary_of(report: ObjectiveReport) -> str:
    if report.reason:
        return "The submission could not be read, so it recovers nothing."
    total, recovered = len(report.defects), sum(defect.recovered for defect in report.defects)
    repairs = f"{recovered} of {total} defects {'is' if recovered == 1 else 'are'} repaired"
    if total == 1:
        repairs = "The defect is repaired" if recovered else "The defect remains"
    elif recovered in (0, total):
        repairs = (
            f"{'Both' if total == 2 else f'All {total}'} defects {'are repaired' if recovered else 'remain'}"
        )
    if not report.regressions:
        return f"{repairs}, and nothing else is harmed."
    verb = "is" if len(report.regressions) == 1 else "are"
    harm = f"there {verb} {counted(len(report.regressions), 'regression')}"
    return f"{repairs}, {'but' if recovered else 'and'} {harm}."


def _summary(objective: Report | None, scored: dict[Method, Report]) -> str:
    if isinstance(objective, ObjectiveReport):
        return summary_of(objective)
    if not scored:
        return "No method has scored the submission."
    return "With no objective score, the faults that remain cannot be named."


def _faults(report: ObjectiveReport, trials: Sequence[TrialResult]) -> Iterator[Fault]:
    remaining = [defect for defect in report.defects if not defect.recovered]
    for index, outcome in enumerate([*remaining, *report.regressions]):
        felt = outcome.family not in _BLIND_TO[Method.PHYSICAL]
        failed = [
            FailedTrial(id=trial.id, title=trial.title)
            for trial in trials
            if felt and not trial.passed and not report.reason and _concerns(trial, outcome.path)
        ]
        yield Fault(
            path=outcome.path,
            family=outcome.family,
            added=outcome.added,
            regression=index >= len(remaining),
            sentence=remaining[index].description if report.reason else outcome.sentence,
            effect=effect_of(outcome),
            trials=tuple(failed),
        )


def _concerns(trial: TrialResult, path: str) -> bool:
    """A part's own joint is often written inside it."""
    return trial.path is not None and path in (trial.path, trial.path.rpartition("/")[0])


def _disagreements(scored: dict[Method, Report], faults: Sequence[Fault]) -> Iterator[Disagreement]:
    views = {method: view for method, report in scored.items() if (view := _view_of(report, faults))}
    for right, wrong in permutations([method for method in Method if method in views], 2):
        if views[right].approves and not views[wrong].approves:
            why = _WHY.get((right, wrong)) or _why_unnoticed(right, faults)
            said = f"{views[right].clause.capitalize()}, but {views[wrong].clause}. {why}"
            yield Disagreement(methods=(right, wrong), sentence=said)


def _view_of(report: Report, faults: Sequence[Fault]) -> _View | None:
    if isinstance(report, ObjectiveReport):
        found = counted(len(faults), "fault") if faults else "no fault"
        return _View(bool(report.passed), f"the verifier finds {found}")
    if isinstance(report, PhysicalReport):
        failed = sum(not trial.passed for trial in report.trials)
        if report.score == 1:
            return _View(True, "every physical trial passes")
        verb = "fails" if failed == 1 else "fail"
        return _View(False, f"{failed} of {counted(len(report.trials), 'physical trial')} {verb}")
    if report.score is None or _JUDGED_WRONG <= report.score < _JUDGED_RIGHT:
        return None
    return _View(
        report.score >= _JUDGED_RIGHT, f"the judge gives the motion {number(report.score)} out of 10"
    )


def _why_unnoticed(method: Method, faults: Sequence[Fault]) -> str:
    families = sorted({fault.family for fault in faults})
    instrument = "simulation" if method is Method.PHYSICAL else "frames of the motion"
    if _BLIND_TO[method].issuperset(families):
        return f"Faults of {listed(families)} seldom show in {instrument}."
    return f"A fault can be past the verifier's tolerance and still too slight to show in {instrument}."
