"""Repairs that mend all but one defect, so that each defect is shown to be enough to fail a candidate."""

from collections.abc import Iterator
from functools import partial

from grading.authoring.case import Case, Recipe
from grading.objective.verifier import compare
from grading.records.fixtures import FixtureKind
from grading.records.objective import Defect, DefectFamily, DefectOutcome
from grading.scene.matching import match_parts
from grading.scene.measurements.parts import is_under
from grading.usd.edits import edit_package
from grading.usd.steps import Restore

_MOVES_THINGS = (DefectFamily.GEOMETRY, DefectFamily.COLLIDERS, DefectFamily.COMPOSITION)
_TOLERANCES_OUT = 5
"""A value that is this many tolerances out is still clearly out when it has come half way back."""


def partial_repairs(case: Case) -> Iterator[Recipe]:
    reference = case.anatomy.scene
    matching = match_parts(reference, case.broken_scene)
    renamed = {old: new for old, new in (matching.bodies | matching.joints).items() if old != new}
    defects = compare(case.requirements, reference, case.broken_scene).defects
    for number, left in enumerate(defects, start=1):
        mended = [other for other in defects if other is not left and not _might_mend(case, other, left)]
        steps = [Restore(case.reference, other.path, other.family, renamed) for other in mended]
        fate = "is left as it is"
        if _is_far_out(left):
            steps.append(Restore(case.reference, left.path, left.family, renamed, share=0.5))
            fate = "has its numbers, if any, brought only half way back"
        others = f" Of the other defects, {len(mended)} of {len(defects) - 1} are mended." * (
            len(defects) > 1
        )
        description = f"The {left.family} defect at {left.path} {fate}.{others}"
        yield Recipe(
            f"partial-{number}", FixtureKind.PARTIAL, description, partial(edit_package, case.broken, steps)
        )


def _might_mend(case: Case, repair: Defect, left: Defect) -> bool:
    """Putting a part's shapes back in place may also put right its colliders, its mass and its joints."""
    if repair.family not in _MOVES_THINGS or left.family is DefectFamily.MATERIALS:
        return repair.family is left.family is DefectFamily.ARTICULATION
    if repair.family is DefectFamily.COLLIDERS:
        return repair.path == left.path and left.family is not DefectFamily.JOINTS
    joint = next((joint for joint in case.anatomy.scene.joints if joint.path == left.path), None)
    paths = (joint.body0, joint.body1) if joint else (left.path,)
    return any(path and is_under(path, repair.path) for path in paths)


def _is_far_out(defect: DefectOutcome) -> bool:
    return defect.family is not DefectFamily.UNITS and any(
        check.deviation and check.tolerance and check.deviation > _TOLERANCES_OUT * check.tolerance
        for check in defect.checks
    )
