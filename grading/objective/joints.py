"""Joints, judged by the motion that they allow between two parts, and not by how their frames are written."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.findings import Measurement, Sketch, both, distance, flag, proportion, turn_deg
from grading.objective.freedoms import Axis, Gauge, axes_of, paired_axes, unbounded
from grading.objective.wording import amount, length
from grading.records.objective import Criterion
from grading.scene.arrays import Floats, Vector, transform_points
from grading.scene.geometry import is_drawable
from grading.scene.measurements.parts import STATIC, Part, moved_frame
from grading.scene.physics import Joint, JointType

_KINDS = {(0, 0): "weld", (1, 0): "hinge", (0, 1): "slide", (3, 0): "ball joint", (2, 0): "universal joint"}


@dataclass(frozen=True, eq=False)
class JointMeasurements:
    measurements: list[Measurement]
    gauge: Gauge | None = None
    """Of the first freedom, where the two joints are of one kind. Mimics are judged through it."""
    left_behind: bool = False
    """Whether its frames are right only where they stand, and not on a part that has been moved."""


def ends_of(joint: Joint) -> tuple[str, str]:
    return joint.body0 or STATIC, joint.body1 or STATIC


def kind_of(joint: Joint) -> str:
    """By what it allows, so that a D6 with one free turn is a hinge."""
    if joint.type is JointType.DISTANCE:
        return "distance joint"
    turns = sum(freedom.turns for freedom in joint.freedoms)
    slides = len(joint.freedoms) - turns
    return _KINDS.get((turns, slides), f"joint that turns {turns} ways and slides {slides}")


def carried_by(joint: Joint, parts: dict[str, Part]) -> Part:
    """The smaller of its two bodies, which is what people see it move."""
    ends = [parts[path] for path in ends_of(joint)[::-1]]
    return min(ends, key=lambda part: (part.body is None, not part.pieces, round(math.log(part.size_m), 3)))


def title_of(joint: Joint, parts: dict[str, Part]) -> str:
    kind = kind_of(joint)
    return f"the {parts[joint.body1 or joint.body0 or STATIC].name}'s {'joint' if 'that' in kind else kind}"


def measure_joint(comparison: Comparison, ours: Joint, theirs: Joint) -> JointMeasurements:
    owner = title_of(ours, comparison.parts)
    known_as = {other: path for path, other in comparison.matching.bodies.items()} | {STATIC: STATIC}
    our_ends, their_ends = ends_of(ours), tuple(known_as.get(path) for path in ends_of(theirs))
    swapped = their_ends != our_ends and (their_ends[0] == our_ends[1] or their_ends[1] == our_ends[0])
    joined = _joined(comparison, owner, ours, theirs, their_ends[:: -1 if swapped else 1] == our_ends)
    complaint = f"{owner} has become a {kind_of(theirs)}"
    kind = Measurement(Criterion.JOINT_TYPE, "type", kind_of(theirs), kind_of(ours), complaint)
    found = [joined, kind, *_settings(comparison, owner, ours, theirs)]
    if not (joined.passed and kind.passed and _is_placed(ours)):
        return JointMeasurements(found)
    if not _is_placed(theirs):
        complaint = f"{owner}'s frame is not a number"
        return JointMeasurements(
            [*found, flag(Criterion.ANCHOR, "frames are numbers", False, True, complaint)]
        )
    undo = np.linalg.inv(comparison.matching.other_from_reference)
    attempts = []
    for first, second in product(*(comparison.corrections(path or STATIC) for path in their_ends)):
        frames = (
            moved_frame(first @ undo, theirs.frame0_world),
            moved_frame(second @ undo, theirs.frame1_world),
        )
        put_back = replace(theirs, frame0_world=frames[0], frame1_world=frames[1])
        attempts.append(_motion(comparison, owner, ours, put_back, swapped))
    best = min(
        attempts, key=lambda attempt: sum(not measurement.passed for measurement in attempt.measurements)
    )
    return replace(best, measurements=found + best.measurements, left_behind=best is not attempts[0])


def _is_placed(joint: Joint) -> bool:
    return is_drawable(joint.frame0_world) and is_drawable(joint.frame1_world)


def _joined(comparison: Comparison, owner: str, ours: Joint, theirs: Joint, right: bool) -> Measurement:
    sides = ((theirs, comparison.matching.aligned_parts), (ours, comparison.parts))
    measured, required = (
        " to ".join("the world" if path == STATIC else f"the {parts[path].name}" for path in ends_of(joint))
        for joint, parts in sides
    )
    lines = [np.array([parts[path].centre_m for path in ends_of(joint)]) for joint, parts in sides]
    complaint = f"{owner} joins {measured}, and should join {required}"
    found = Measurement(Criterion.JOINED_PARTS, "joins", measured, required, complaint)
    return replace(found, deviation=float(not right), tolerance=0, sketches=both("line", lines[1], lines[0]))


def _settings(comparison: Comparison, owner: str, ours: Joint, theirs: Joint) -> Iterator[Measurement]:
    """Those that either joint has away from their default."""
    both_collide = all(comparison.parts[path].colliders for path in ends_of(ours))
    switches = [
        (Criterion.JOINT_ENABLED, "switched off", not theirs.enabled, not ours.enabled),
        (Criterion.FILTERS, "letting its parts collide", theirs.collision_enabled, ours.collision_enabled),
        (
            Criterion.MEMBERS,
            "left out of the articulation",
            theirs.excluded_from_articulation,
            ours.excluded_from_articulation,
        ),
    ]
    for criterion, label, measured, required in switches:
        if (measured or required) and (both_collide or criterion is not Criterion.FILTERS):
            yield flag(
                criterion, label, measured, required, f"{owner} {'is' if measured else 'should be'} {label}"
            )
    for label, load, wanted, unit in (
        ("breaking force", unbounded(theirs.break_force_n), unbounded(ours.break_force_n), "N"),
        ("breaking torque", unbounded(theirs.break_torque_nm), unbounded(ours.break_torque_nm), "N·m"),
    ):
        if not load == wanted == math.inf:
            load = comparison.in_right_units(load, wanted, (1, 2))
            yield proportion(
                Criterion.BREAKING, owner, label, load, wanted, comparison.tolerances.gain_share, unit
            )


def _motion(
    comparison: Comparison, owner: str, ours: Joint, theirs: Joint, swapped: bool
) -> JointMeasurements:
    carried = carried_by(ours, comparison.parts)
    our_axes, their_axes = axes_of(ours), axes_of(theirs, swapped)
    if swapped:
        theirs = replace(theirs, frame0_world=theirs.frame1_world, frame1_world=theirs.frame0_world)
    pivot_m = _nearest_allowed(ours.anchor0_world_m, our_axes, 0, carried.centre_m)
    found = list(_anchors(comparison, owner, carried, (ours, theirs), (our_axes, their_axes)))
    gauges = []
    for axis, other, angle_deg in paired_axes(ours, our_axes, their_axes):
        suffix = f" ({'about' if axis.freedom.turns else 'along'} {'XYZ'[axis.freedom.axis]})"
        gauge = Gauge(comparison, owner, carried, pivot_m, axis, other, suffix * (len(our_axes) > 1))
        direction = _direction(gauge, angle_deg)
        found.insert(0, direction)
        if angle_deg < 45:  # Across a wrong axis, which way is positive cannot be told.
            gauges.append(gauge)
            found += [*gauge.limits(), *gauge.forces()]
    return JointMeasurements(found, gauges[0] if gauges else None)


def _direction(gauge: Gauge, angle_deg: float) -> Measurement:
    required, measured = gauge.ours.directions, gauge.theirs.directions
    side = (
        int(np.linalg.norm(measured - required, axis=1).round(6).argmax()) if gauge.ours.freedom.turns else 0
    )
    ends = np.array([[-0.6], [0.6]]) * gauge.carried.size_m
    return Measurement(
        Criterion.AXIS,
        f"axis{gauge.suffix}",
        gauge.comparison.in_stage_axes(measured[side]),
        gauge.comparison.in_stage_axes(required[side]),
        f"{gauge.owner} is {amount(angle_deg, '°')} off its axis{gauge.suffix}",
        deviation=angle_deg,
        tolerance=gauge.comparison.tolerances.angle_deg,
        tolerance_unit="°",
        sketches=both("line", gauge.pivot_m + ends * required[side], gauge.pivot_m + ends * measured[side]),
    )


def _anchors(
    comparison: Comparison,
    owner: str,
    carried: Part,
    joints: tuple[Joint, Joint],
    axes: tuple[list[Axis], list[Axis]],
) -> Iterator[Measurement]:
    ours, theirs = joints
    tolerance_m, turns = comparison.position_tolerance_m(carried), any(axis.freedom.turns for axis in axes[0])
    if turns or ours.type is JointType.DISTANCE:
        pairs = []
        for side, (our_anchor, their_anchor) in enumerate(
            zip(_anchors_of(ours), _anchors_of(theirs), strict=True)
        ):
            required = _nearest_allowed(our_anchor, axes[0], side, carried.centre_m)
            pairs.append((required, _nearest_allowed(their_anchor, axes[1], side, required)))
        required, measured = max(pairs, key=lambda pair: round(distance(*pair) / tolerance_m, 3))
        yield Measurement(
            *(
                Criterion.ANCHOR,
                "anchor",
                comparison.in_stage_axes(measured),
                comparison.in_stage_axes(required),
            ),
            complaint=f"{owner} is {length(distance(measured, required))} from where it belongs",
            unit="m",
            deviation=distance(measured, required),
            tolerance=tolerance_m,
            sketches=both("point", required, measured),
        )
    if ours.distance_m is not None and theirs.distance_m is not None:
        yield from _lengths(comparison, owner, theirs.distance_m, ours.distance_m)
    else:
        yield _gap(comparison, owner, carried, joints, axes)
    if not turns and ours.type is not JointType.DISTANCE:
        twists = [joint.frame0_world[:3, :3] @ joint.frame1_world[:3, :3].T for joint in joints]
        angle_deg = turn_deg(twists[0].T @ twists[1])
        yield Measurement(
            Criterion.FRAME_TWIST,
            "angle between its frames",
            turn_deg(twists[1]),
            turn_deg(twists[0]),
            complaint=f"{owner} would wrench its parts round by {amount(angle_deg, '°')}",
            unit="°",
            deviation=angle_deg,
            tolerance=comparison.tolerances.angle_deg,
        )


def _anchors_of(joint: Joint) -> tuple[Vector, Vector]:
    return joint.anchor0_world_m, joint.anchor1_world_m


def _nearest_allowed(anchor: Vector, axes: Sequence[Axis], side: int, point: Vector) -> Vector:
    """Of the places where this anchor could as well be, such as all along a hinge, the nearest to a point."""
    turning = [axis for axis in axes if axis.freedom.turns]
    if len(turning) == 1:
        direction = turning[0].directions[side]
        nearest: Vector = anchor + direction * (direction @ (point - anchor))
        return nearest
    return anchor if turning or not axes else point


def _gap(
    comparison: Comparison,
    owner: str,
    carried: Part,
    joints: tuple[Joint, Joint],
    axes: tuple[list[Axis], list[Axis]],
) -> Measurement:
    """How far the carried part jumps as a simulator pulls the two frames together."""
    required, measured = (
        _jump(joint, own, carried.centre_m) for joint, own in zip(joints, axes, strict=True)
    )
    apart_m = distance(measured, required)
    ends = carried.centre_m + np.array([0 * measured, measured - required])
    return Measurement(
        Criterion.FRAME_GAP,
        "gap between its frames",
        comparison.in_stage_axes(measured),
        required=comparison.in_stage_axes(required),
        complaint=f"{owner} would make its parts jump by {length(apart_m)}",
        unit="m",
        deviation=apart_m,
        tolerance=comparison.position_tolerance_m(carried),
        sketches=[*both("point", *ends), Sketch("measured", "line", ends)],
    )


def _jump(joint: Joint, axes: Sequence[Axis], point: Vector) -> Floats:
    jump = joint.anchor0_world_m - joint.anchor1_world_m
    if not any(axis.freedom.turns for axis in axes):
        jump = transform_points(joint.frame0_world @ np.linalg.inv(joint.frame1_world), point) - point
    for axis in axes:
        if not axis.freedom.turns:
            jump = jump - axis.directions[0] * (axis.directions[0] @ jump)
    return jump


def _lengths(
    comparison: Comparison, owner: str, measured: tuple[float, float], required: tuple[float, float]
) -> Iterator[Measurement]:
    share = comparison.tolerances.travel_share
    ends = ((Criterion.LOWER_LIMIT, "least length"), (Criterion.UPPER_LIMIT, "greatest length"))
    for (criterion, label), value, wanted in zip(ends, measured, required, strict=True):
        value = comparison.in_right_units(value, wanted, (1,), of_mass=False)
        yield proportion(criterion, owner, label, value, wanted, share, "m")
