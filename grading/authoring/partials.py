"""Repairs that mend all but one defect, so that each defect is shown to be enough to fail a candidate."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grading.authoring.case import Case, Recipe
from grading.objective.verifier import compare
from grading.records.fixtures import FixtureKind
from grading.records.objective import Criterion, Defect, DefectFamily, DefectOutcome
from grading.records.package import Package
from grading.scene.measurements.parts import STATIC, is_under
from grading.usd.edits import edit_package
from grading.usd.steps import Delete, Restore, Step

_MOVES_THINGS = (DefectFamily.GEOMETRY, DefectFamily.COLLIDERS, DefectFamily.COMPOSITION)
_TOLERANCES_OUT = 5
"""A value that is this many tolerances out is still clearly out when it has come half way back."""


def partial_repairs(case: Case) -> Iterator[Recipe]:
    defects = compare(case.requirements, case.anatomy.scene, case.broken_scene).defects
    for number, left in enumerate(defects, start=1):
        steps, fate = [], "is left as it is"
        if case.survives_editing(left):
            steps = [
                _repair(case, other)
                for other in defects
                if other is not left and not _might_mend(case, other, left)
            ]
        others = f" Of the other defects, {len(steps)} of {len(defects) - 1} are mended." * (len(defects) > 1)
        if _is_far_out(left):
            steps.append(_repair(case, left, share=0.5))
            fate = "has its numbers, if any, brought only half way back"
        description = f"The {left.family} defect at {left.path} {fate}.{others}"
        yield Recipe(
            f"partial-{number}", FixtureKind.PARTIAL, description, partial(_edited, case.broken, steps)
        )


def _edited(broken: Package, steps: list[Step], into: Path) -> Package | None:
    return edit_package(broken, steps, into) if steps else broken


def _repair(case: Case, defect: Defect, share: float = 1.0) -> Step:
    if Criterion.ADDED in defect.criteria and share == 1:
        return Delete(defect.path)
    pairs = case.matching.bodies | case.matching.joints
    renamed = {old: new for old, new in pairs.items() if old != new}
    return Restore(case.reference, defect.path, defect.family, renamed, share)


def _might_mend(case: Case, repair: Defect, left: Defect) -> bool:
    """Putting a part's shapes back in place may also put right its colliders, its mass and its joints."""
    if repair.path == left.path and repair.family is left.family:
        return True
    if repair.family is DefectFamily.JOINTS:
        return Criterion.FILTERS in left.criteria  # A joint's two sides pass through each other.
    if repair.family not in _MOVES_THINGS or left.family is DefectFamily.MATERIALS:
        return repair.family is left.family is DefectFamily.ARTICULATION
    if repair.family is DefectFamily.COLLIDERS:
        return left.family is not DefectFamily.JOINTS and _part_at(case, repair.path) == _part_at(
            case, left.path
        )
    joint = next((joint for joint in case.anatomy.scene.joints if joint.path == left.path), None)
    paths = (joint.body0 or STATIC, joint.body1 or STATIC) if joint else (left.path,)
    moved = _part_at(case, repair.path)
    return any(
        is_under(path, moved) and (moved != STATIC or _part_at(case, path) == STATIC) for path in paths
    )


def _part_at(case: Case, path: str) -> str:
    """A defect may be named after a prim within a part."""
    return max((part for part in case.anatomy.parts if is_under(path, part)), key=len, default=STATIC)


def _is_far_out(defect: DefectOutcome) -> bool:
    if defect.family is DefectFamily.UNITS or Criterion.WELL_FORMED in defect.criteria:
        return False
    return any(
        check.deviation and check.tolerance and check.deviation > _TOLERANCES_OUT * check.tolerance
        for check in defect.checks
    )
