"""The objective verifier: which defects a task has, and how a candidate fares against them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grading.objective.assembly import UNITS
from grading.objective.checks import as_checks, summary_of
from grading.objective.findings import Finding, Key
from grading.objective.survey import survey
from grading.objective.wording import sentence
from grading.records.objective import (
    Defect,
    DefectFamily,
    DefectOutcome,
    Outcome,
    RepairRequirements,
    Subject,
    Tolerances,
)
from grading.scene.arrays import Matrix
from grading.scene.model import Scene

VERIFIER_VERSION = 1
"""Raise it with any change to the reader or the criteria that moves a verdict."""

DEFAULT_TOLERANCES = Tolerances()
_MOST_CONSEQUENCES_SHOWN = 12


@dataclass(frozen=True)
class Verdict:
    defects: tuple[DefectOutcome, ...]
    regressions: tuple[Outcome, ...]
    preserved: tuple[Outcome, ...]

    @property
    def score(self) -> float:
        return _share(self._recovered, len(self.defects) + len(self.regressions))

    @property
    def passed(self) -> bool:
        return self._recovered == len(self.defects) and not self.regressions

    @property
    def recovery(self) -> float:
        return _share(self._recovered, len(self.defects))

    @property
    def preservation(self) -> float:
        return _share(len(self.preserved), len(self.preserved) + len(self.regressions))

    @property
    def _recovered(self) -> int:
        return sum(defect.recovered for defect in self.defects)


def derive_requirements(
    reference: Scene, broken: Scene, tolerances: Tolerances = DEFAULT_TOLERANCES
) -> RepairRequirements:
    """There are no defects if the broken input would pass as it is."""
    failing = _failing(survey(reference, broken, tolerances)[1])
    consequences = defaultdict(list)
    for key in failing:
        consequences[_root_cause(key, failing)].append(key)
    defects = (
        Defect(
            **root._asdict(),
            criteria=tuple(sorted(failing[root].failed)),
            description=summary_of(failing[root], [failing[key] for key in keys if key != root]),
            covers=tuple(Subject(**key._asdict()) for key in sorted(keys) if key != root),
        )
        for root, keys in sorted(consequences.items())
    )
    return RepairRequirements(defects=tuple(defects), tolerances=tolerances)


def compare(requirements: RepairRequirements, reference: Scene, candidate: Scene) -> Verdict:
    comparison, findings = survey(reference, candidate, requirements.tolerances)
    placement, failing = comparison.matching.other_from_reference, _failing(findings)
    damaged = {
        _key(subject): _key(defect) for defect in requirements.defects for subject in (defect, *defect.covers)
    }
    damaged |= _still_added(damaged, failing)
    remaining, regressions = defaultdict(list), defaultdict(list)
    for key, finding in failing.items():
        if key in damaged:
            remaining[damaged[key]].append(finding)
        elif (root := _root_cause(key, failing, counting=True)) in damaged:
            remaining[damaged[root]].append(finding)
        else:
            regressions[root].append(finding)
    harmed = {finding.key for group in regressions.values() for finding in group}
    return Verdict(
        defects=tuple(
            _defect_outcome(defect, findings, remaining[_key(defect)], harmed, placement)
            for defect in requirements.defects
        ),
        regressions=tuple(_failure(failing[root], group, placement) for root, group in regressions.items()),
        preserved=tuple(
            Outcome(**key._asdict(), candidate_path=finding.candidate_path, checks=as_checks(finding))
            for key, finding in findings.items()
            if key not in failing and key not in damaged
        ),
    )


def _key(subject: Subject) -> Key:
    return Key(subject.path, subject.family, subject.added)


def _failing(findings: dict[Key, Finding]) -> dict[Key, Finding]:
    return {key: finding for key, finding in findings.items() if finding.failures}


def _root_cause(key: Key, failing: dict[Key, Finding], counting: bool = False) -> Key:
    """With `counting`, the trail ends at a part or joint that is a regression by itself."""
    trail = [key]
    while (cause := failing[trail[-1]].cause) in failing and not (
        counting and failing[trail[-1]].counts_alone
    ):
        if cause in trail:
            return min(trail[trail.index(cause) :])
        trail.append(cause)
    return trail[-1]


def _still_added(damaged: dict[Key, Key], failing: Iterable[Key]) -> dict[Key, Key]:
    """Something that should have been removed is still there if it has only been renamed."""
    unknown = [key for key in failing if key.added and key not in damaged]
    renamed = {}
    for key in [key for key in damaged if key.added and key not in failing]:
        if (successor := next((other for other in unknown if other.family is key.family), None)) is not None:
            unknown.remove(successor)
            renamed[successor] = damaged[key]
    return renamed


def _failure(first: Finding, group: Sequence[Finding], placement: Matrix) -> Outcome:
    rest = [finding for finding in group if finding is not first]
    following = [check for finding in rest for check in as_checks(finding, placement) if not check.passed]
    checks = (*as_checks(first, placement), *list(dict.fromkeys(following))[:_MOST_CONSEQUENCES_SHOWN])
    return Outcome(
        **first.key._asdict(),
        candidate_path=first.candidate_path,
        sentence=summary_of(first, rest),
        checks=tuple(dict.fromkeys(checks)),
    )


def _defect_outcome(
    defect: Defect,
    findings: dict[Key, Finding],
    remaining: list[Finding],
    harmed: set[Key],
    placement: Matrix,
) -> DefectOutcome:
    own = findings.get(_key(defect))
    if remaining:
        outcome = _failure(next((one for one in remaining if one is own), remaining[0]), remaining, placement)
        shown = {
            "candidate_path": outcome.candidate_path,
            "sentence": outcome.sentence,
            "checks": outcome.checks,
        }
        return DefectOutcome(**(dict(defect) | shown), recovered=False)
    subjects = [findings[key] for key in map(_key, (defect, *defect.covers)) if key in findings]
    # A part that can no longer be seen has no finding on its look at all.
    supports = [key for finding in subjects for key in finding.rests_on]
    if own is None and not defect.added:
        supports.append(Key(defect.path, DefectFamily.GEOMETRY))
    if defect.added or defect.family is DefectFamily.COMPOSITION:
        supports += findings[UNITS].rests_on  # An empty stage has no spare joint and no dead reference.
    hollow = next((findings[key] for key in supports if key in harmed), None)
    verdict = sentence(f"{own.title}: repaired") if own else "Repaired."
    if hollow is not None:
        verdict = f"This does not count as repaired. {summary_of(hollow, [])}"
    return DefectOutcome(
        **dict(defect),
        candidate_path=subjects[0].candidate_path if subjects else None,
        sentence=verdict,
        checks=as_checks(own, placement) if own else (),
        recovered=hollow is None,
    )


def _share(count: int, total: int) -> float:
    return count / total if total else 1.0
