"""Repairs that mend all but one defect, so that each defect is shown to be enough to fail a candidate."""

from collections.abc import Iterator
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np

from grading.authoring.anatomy import grip_of, is_double_sided
from grading.authoring.case import Case, Recipe, survives_editing
from grading.objective.looks import look_alike
from grading.objective.verifier import compare
from grading.records.fixtures import FixtureKind
from grading.records.objective import Criterion, Defect, DefectFamily, DefectOutcome
from grading.records.package import Package
from grading.scene.measurements.parts import STATIC, is_under, parts_of
from grading.scene.measurements.pieces import Piece, coincide, unpaired
from grading.scene.model import Scene
from grading.usd.edits import edit_package
from grading.usd.steps import Delete, Restore, Step

_MOVES_THINGS = (DefectFamily.GEOMETRY, DefectFamily.COLLIDERS, DefectFamily.COMPOSITION)
_TOLERANCES_OUT = 5
"""A value that is this many tolerances out is still clearly out when it has come half way back."""


def partial_repairs(case: Case) -> Iterator[Recipe]:
    defects = compare(case.requirements, case.anatomy.scene, case.broken_scene).defects
    for number, left in enumerate(defects, start=1):
        steps, fate = [], "is left as it is"
        if survives_editing(left):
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


def mends_everything(reference: Scene, repaired: Scene) -> bool:
    """Whether a repair that was meant to be partial is the reference again, number for number.

    That happens where the defect that was left only follows from another. It is told without the verifier,
    which is what a fixture tests.
    """
    ours, theirs = (
        [piece for part in parts_of(scene).values() for piece in part.pieces]
        for scene in (reference, repaired)
    )
    return _equal(_physics_of(reference), _physics_of(repaired)) and not any(unpaired(ours, theirs, _same))


def _physics_of(scene: Scene) -> list[object]:
    prims = [*map(astuple, scene.bodies), *map(astuple, scene.joints), *map(astuple, scene.articulations)]
    prims.sort(key=lambda fields: fields[0])  # By path.
    return [*prims, scene.filtered_pairs, scene.default_prim, len(scene.problems)]


def _equal(first: object, second: object) -> bool:
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_equal, first, second))
    if isinstance(first, float | np.ndarray) and isinstance(second, float | np.ndarray):
        return np.shape(first) == np.shape(second) and np.allclose(first, second, atol=1e-12, equal_nan=True)
    return type(first) is type(second) and first == second


def _same(ours: Piece, theirs: Piece) -> bool:
    traits = [
        (piece.path, piece.is_drawn, is_double_sided(piece), grip_of(piece)) for piece in (ours, theirs)
    ]
    return traits[0] == traits[1] and coincide(ours, theirs) and look_alike(ours, theirs)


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
