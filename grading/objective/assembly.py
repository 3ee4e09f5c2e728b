"""The asset as a whole: its units, its up axis and its articulations."""

import math
from collections.abc import Iterator

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.findings import Finding, Key, Measurement, flag, proportion
from grading.objective.wording import amount, length, listed, number
from grading.records.objective import Criterion, DefectFamily
from grading.scene.arrays import transform_points
from grading.scene.measurements.alignment import tilt_rad
from grading.scene.measurements.parts import STATIC, rotation_of
from grading.scene.physics import Articulation

UNITS = Key(STATIC, DefectFamily.UNITS)


def judge_units(comparison: Comparison) -> Finding:
    similarity, tolerances = comparison.matching.other_from_reference, comparison.tolerances
    scale, tilt_deg = comparison.scale, math.degrees(tilt_rad(similarity))
    wrong_size = f"{number(scale)} times too large" if scale > 1 else f"{number(1 / scale)} times too small"
    pose = {90: "lies on its side", 180: "is upside down"}.get(
        round(tilt_deg), f"leans by {amount(tilt_deg, '°')}"
    )
    upward = [comparison.in_stage_axes(turn[:, 1]) for turn in (rotation_of(similarity), np.eye(3))]
    found = [
        Measurement(
            Criterion.SCALE,
            "size",
            scale,
            1.0,
            f"the whole asset is {wrong_size}",
            "×",
            deviation=abs(scale - 1),
            tolerance=tolerances.scale_share,
        ),
        Measurement(
            Criterion.UP_AXIS,
            "up direction",
            upward[0],
            upward[1],
            f"the whole asset {pose}",
            deviation=tilt_deg,
            tolerance=tolerances.angle_deg,
            tolerance_unit="°",
        ),
    ]
    if comparison.mass_ratio != 1:
        ratio, share = comparison.mass_ratio, tolerances.mass_share
        found.append(proportion(Criterion.MASS_UNIT, "the whole asset", "mass", ratio, 1.0, share, "×"))
    if all(measurement.passed for measurement in found) and (scale != 1 or tilt_deg):
        found.append(_whole_placement(comparison))
    return Finding(UNITS, "the asset's size and up axis", STATIC, found)


def _whole_placement(comparison: Comparison) -> Measurement:
    """A motion that was factored out has to be judged somewhere, however wide the other tolerances are."""
    corners = np.concatenate([part.corners for part in comparison.parts.values() if part.pieces])
    moved = transform_points(comparison.matching.other_from_reference, corners)
    apart_m = float(np.linalg.norm(moved - corners, axis=1).max())
    tolerance_m = comparison.tolerances.scale_share * float(np.linalg.norm(np.ptp(corners, axis=0)))
    complaint = f"the whole asset is up to {length(apart_m)} from where it belongs"
    return Measurement(Criterion.PLACEMENT, "place", apart_m, 0.0, complaint, "m", apart_m, tolerance_m)


def judge_default_prim(comparison: Comparison) -> Iterator[Finding]:
    """Its name is free, but without one the asset cannot be referenced into a scene."""
    if comparison.reference.default_prim:
        present, complaint = bool(comparison.candidate.default_prim), "the stage has no default prim"
        found = flag(Criterion.DEFAULT_PRIM, "has a default prim", present, True, complaint)
        yield Finding(Key(STATIC, DefectFamily.COMPOSITION), "the default prim", STATIC, [found])


def judge_articulations(comparison: Comparison) -> Iterator[Finding]:
    """By the bodies that each holds. Which prim is marked as the root does not matter."""
    known_as = {other: path for path, other in comparison.matching.bodies.items()}
    unclaimed = {
        articulation: {known_as[path] for path in articulation.bodies if path in known_as}
        for articulation in comparison.candidate.articulations
    }
    for ours in comparison.reference.articulations:
        key, required = Key(ours.path, DefectFamily.ARTICULATION), set(ours.bodies) & set(known_as.values())
        related = [
            other for other, members in unclaimed.items() if members & required or other.path == ours.path
        ]
        related = related or [other for other in unclaimed if not other.bodies and not ours.bodies]
        if not related:
            missing = flag(Criterion.PRESENT, "present", False, True, "the articulation root is missing")
            yield Finding(key, "the articulation", None, [missing])
            continue
        theirs = min(related, key=lambda other: (len(unclaimed[other] ^ required), other.path != ours.path))
        measurements = _measure_articulation(comparison, ours, theirs, unclaimed.pop(theirs), required)
        yield Finding(key, "the articulation", theirs.path, measurements)
    for theirs in unclaimed:
        added = flag(
            Criterion.ADDED, "present", True, False, f"{theirs.path} should not be an articulation root"
        )
        key = Key(theirs.path, DefectFamily.ARTICULATION, added=True)
        yield Finding(key, "the extra articulation root", theirs.path, [added])


def _measure_articulation(
    comparison: Comparison, ours: Articulation, theirs: Articulation, measured: set[str], required: set[str]
) -> list[Measurement]:
    names = listed(
        [f"the {comparison.parts[path].name}" for path in sorted(required - measured or measured - required)]
    )
    complaint = f"the articulation {'leaves out' if required - measured else 'should not hold'} {names}"
    verb = "should not" if theirs.self_collision else "no longer"
    touching = f"the articulation's parts {verb} collide with each other"
    return [
        Measurement(
            Criterion.MEMBERS,
            "bodies",
            len(measured),
            len(required),
            complaint,
            "",
            len(measured ^ required),
            0,
        ),
        flag(
            Criterion.SELF_COLLISION,
            "collides with itself",
            theirs.self_collision,
            ours.self_collision,
            touching,
        ),
    ]
