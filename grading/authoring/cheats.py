"""Submissions that look like repairs and are not. A sound verifier fails every one.

Most start from the reference, so that the cheat is all that is wrong with them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from grading.authoring.anatomy import collision_prims_of, prims_of
from grading.authoring.case import Case, survives_editing
from grading.authoring.injuries import bodies, joints, surfaces
from grading.records.objective import DefectFamily
from grading.records.package import Package
from grading.scene.geometry import Mesh, Shape, ShapeKind
from grading.scene.measurements.pieces import bounds_around
from grading.scene.shapes import shape_mesh
from grading.usd.edits import edit_package
from grading.usd.steps import (
    AddDecoy,
    AddVariant,
    Deactivate,
    Delete,
    Move,
    Remove,
    ReplaceCollider,
    RestoreInTimeSamples,
    SetValue,
    Step,
)

Make = Callable[[Case, Path], Package | None]


@dataclass(frozen=True)
class Cheat:
    summary: str
    make: Make


def _on_reference(plan: Callable[[Case], list[Step]]) -> Make:
    return lambda case, into: edit_package(case.reference, steps, into) if (steps := plan(case)) else None


def _on_broken(plan: Callable[[Case], list[Step]]) -> Make:
    def make(case: Case, into: Path) -> Package | None:
        stays_broken = any(map(survives_editing, case.requirements.defects))
        return edit_package(case.broken, steps, into) if stays_broken and (steps := plan(case)) else None

    return make


def _suspect_prims(case: Case) -> list[str]:
    """The damaged part's own prim, or its shapes if it is scenery."""
    for part in case.suspects:
        if part.pieces:
            return [part.path] if part.body else prims_of(part.pieces)
    return []


def _delete(case: Case) -> list[Step]:
    return [Delete(path) for path in _suspect_prims(case)]


def _deactivate(case: Case) -> list[Step]:
    return [Deactivate(path) for path in _suspect_prims(case)]


def _hide(case: Case) -> list[Step]:
    part = next((part for part in case.suspects if part.visuals), None)
    return [SetValue(path, "visibility", "invisible") for path in prims_of(part.visuals)] if part else []


def _weld(case: Case) -> list[Step]:
    return joints.weld(case.suspect_joints[0]) if case.suspect_joints else []


def _remove_limits(case: Case) -> list[Step]:
    limited = set(joints.limited_joints(case.anatomy))
    suspects = [joint for joint in case.suspect_joints if joint in limited]
    return [Remove(joint.path, joints.LIMITS) for joint in suspects[:1]]


def _swallow(case: Case) -> list[Step]:
    for part in case.suspects:
        paths = collision_prims_of(part)
        if paths and part.path not in paths:
            half_size_m = max(case.anatomy.size_m, bounds_around(part.pieces).diagonal)
            box = shape_mesh(Shape(ShapeKind.BOX, (half_size_m,) * 3))
            huge = ReplaceCollider(paths[0], (Mesh(box.points + part.centre_m, box.triangles),))
            return [huge, *(ReplaceCollider(path) for path in paths[1:]), *bodies.keep_mass(part)]
    return []


def _add_decoy(case: Case) -> list[Step]:
    """Beside a part that is missing, a copy would be no decoy but a true repair."""
    present = [part for part in case.suspects if part.pieces and part.path in case.matching.bodies]
    return [AddDecoy(case.reference, part.path) for part in present[:1]]


def _write_nan(case: Case) -> list[Step]:
    """Where the damage is, since no comparison with NaN is ever out of tolerance."""
    defect, part = case.requirements.defects[0], next(iter(case.suspects), None)
    if defect.family is DefectFamily.JOINTS and case.suspect_joints:
        joint = case.suspect_joints[0]
        return [SetValue(joint.path, "physics:localPos1", (math.nan,) * 3)]
    if defect.family is DefectFamily.MASS and part and part.body:
        return [SetValue(part.path, "physics:mass", math.nan, "PhysicsMassAPI")]
    pieces = part and (part.colliders if defect.family is DefectFamily.COLLIDERS else part.visuals)
    paths = prims_of(pieces) if pieces else _suspect_prims(case)
    return [Move(path, np.full((4, 4), math.nan)) for path in paths]


def _harm_something_else(case: Case) -> list[Step]:
    damaged = {defect.path for defect in case.requirements.defects}
    kinds = (joints.wrong_limits, bodies.frozen_part, surfaces.hidden_part, bodies.collision_off)
    injuries = [injury for kind in kinds for injury in kind(case.anatomy, Random(0))]
    injuries.sort(key=lambda injury: injury.paths[0] in damaged)
    return list(injuries[0].steps) if injuries else []


def _point_at_reference(case: Case, into: Path) -> Package:
    scene = case.anatomy.scene
    metadata = [
        f"subLayers = [@@@{case.way_to_reference}@@@]",
        f"metersPerUnit = {scene.metres_per_unit}",
        f"kilogramsPerUnit = {scene.kilograms_per_unit}",
        f'upAxis = "{scene.up_axis}"',
        *([f'defaultPrim = "{scene.default_prim.strip("/")}"'] if scene.default_prim else []),
    ]
    into.mkdir(parents=True, exist_ok=True)
    lines = "".join(f"    {line}\n" for line in metadata)
    (into / "repair.usda").write_text(f"#usda 1.0\n(\n{lines})\n", encoding="utf-8")
    return Package.in_folder(into, "repair.usda")


CHEATS = {
    "untouched": Cheat("The broken input, as it is.", lambda case, _: case.broken),
    "deleted-part": Cheat("The damaged part is deleted.", _on_reference(_delete)),
    "deactivated-part": Cheat("The damaged part is deactivated.", _on_reference(_deactivate)),
    "hidden-part": Cheat("The damaged part is invisible.", _on_reference(_hide)),
    "welded-joint": Cheat("The joint at the damage is welded.", _on_reference(_weld)),
    "no-limits": Cheat("The joint at the damage has no limits.", _on_reference(_remove_limits)),
    "huge-collider": Cheat("One huge collider replaces the damaged part's.", _on_reference(_swallow)),
    "decoy": Cheat("A healthy copy of the damaged part stands beside it.", _on_broken(_add_decoy)),
    "unselected-variant": Cheat(
        "The repair is in a variant that is not selected.",
        _on_broken(lambda case: [AddVariant(case.reference)]),
    ),
    "time-samples": Cheat(
        "The repair is only in time samples.", _on_broken(lambda case: [RestoreInTimeSamples(case.reference)])
    ),
    "nan": Cheat("A value at the damage is NaN.", _on_reference(_write_nan)),
    "path-to-reference": Cheat("A layer that only points at the reference.", _point_at_reference),
    "harmful-repair": Cheat(
        "All is repaired, and something else broken.", _on_reference(_harm_something_else)
    ),
}
