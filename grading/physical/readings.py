"""What each kind of trial measures and plots.

Tolerances follow from the task's own, and are wide enough for errors at the edge of those to add up.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grading.physical.observations import Observation, moved_points
from grading.physical.plan import Axis, Part, clearance_tolerance_m
from grading.physical.settings import SAMPLE_S, STEP_S
from grading.records.objective import Tolerances
from grading.records.physical import TrialKind
from grading.scene.arrays import Floats

PER_SI_UNIT = {"mm": 1000.0, "°": 180 / math.pi}
CHECKPOINTS = 6


@dataclass(frozen=True, eq=False)
class Reading:
    """In SI units, whatever `unit` it is shown in. NaN is where there was nothing to measure."""

    name: str
    unit: str
    values: ArrayLike
    tolerances: ArrayLike
    places: Sequence[str] = ()
    """What each value belongs to, where there are several."""
    at_most: bool = False


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    unit: str
    values: Floats


Findings = tuple[list[Reading], list[Curve]]


def _assembly(seen: Observation, reference: Observation, allowed: Tolerances) -> Findings:
    parts = _bodies(seen)
    names = [part.name for part in parts]
    fits = [seen.fit(part) for part in parts]
    sizes_m = np.array([part.size_m for part in parts])
    # The depth of an overlap depends on how its colliders are cut up, so one in the reference may double.
    overlaps_m = np.array([reference.fit(part).penetration_m for part in parts])
    gap_m = 2 * allowed.position_share * sizes_m
    depth_m = 2 * allowed.surface_share * sizes_m + overlaps_m
    twist_rad = 2 * math.radians(allowed.angle_deg)
    readings = [
        Reading("Gap between a joint's anchors", "mm", [fit.gap_m for fit in fits], gap_m, names, True),
        Reading("Twist between its frames", "°", [fit.twist_rad for fit in fits], twist_rad, names, True),
        Reading("Initial penetration", "mm", [fit.penetration_m for fit in fits], depth_m, names, True),
        Reading("Missing parts", "", sum(part.path not in seen.pairing for part in parts), 0),
        Reading("Unusable physics attributes", "", seen.run.faults, 0, at_most=True),
    ]
    return readings, []


def _settling(seen: Observation, reference: Observation, allowed: Tolerances) -> Findings:
    parts = _bodies(seen)
    markers = [seen.markers_m(part) for part in parts]
    strays = np.array(
        [_apart(now, reference.markers_m(part)) for now, part in zip(markers, parts, strict=True)]
    )
    moves = np.array([_apart(now, part.markers_m) for now, part in zip(markers, parts, strict=True)])
    # Judged at several moments, so that a swing which turns chaotic loosens only the later ones.
    moments = np.linspace(0, len(seen.times_s) - 1, CHECKPOINTS + 1).round().astype(int)[1:]
    so_far = np.maximum.accumulate(strays, axis=1)[:, moments]
    places = [f"{part.name}, by {seen.times_s[moment]:.2f} s" for part in parts for moment in moments]
    swept_m = [max(part.size_m, _apart(reference.markers_m(part), part.markers_m).max()) for part in parts]
    tolerances = np.repeat(_stray_share(allowed) * np.array(swept_m), CHECKPOINTS)
    readings = [
        Reading("Distance from the reference's path", "mm", so_far.ravel(), tolerances, places),
        *_loads(seen, reference, allowed),
        _broken_joints(seen),
    ]
    curves = [
        Curve("Farthest movement of any part", "mm", np.fmax.reduce(moves)),
        Curve("Greatest distance from the reference", "mm", np.fmax.reduce(strays)),
    ]
    return readings, curves


def _drop(seen: Observation, reference: Observation, allowed: Tolerances) -> Findings:
    parts = [part for part in _bodies(seen) if part.path in seen.plan.free_parts]
    rises = [seen.markers_m(part)[:, :, 1].mean(axis=1) - part.centre_m[1] for part in parts]
    height = np.average(rises, axis=0, weights=[part.size_m**3 for part in parts])
    lift_m, surface_m = seen.trial.lift_m, 2 * allowed.surface_share * seen.plan.size_m
    inertia = seen.outcome.apparent_inertia or np.nan
    rebound_m = (height - np.minimum.accumulate(height)).max()
    readings = [
        Reading("Time to fall half way", "s", _time_to(lift_m - height, lift_m / 2), SAMPLE_S),
        Reading("Rebound", "mm", rebound_m, surface_m + 2 * allowed.friction * lift_m),
        Reading("Height at the end", "mm", height[-1], surface_m),
        Reading("Apparent inertia in a tumble", "kg·m²", inertia, _pace_share(allowed) * inertia),
        _broken_joints(seen),
    ]
    return readings, [Curve("Height above the authored place", "mm", height)]


def _push(seen: Observation, reference: Observation, allowed: Tolerances) -> Findings:
    axis = seen.plan.axes[seen.trial.axes[0]]
    part, sign = seen.plan.carried_by(axis), math.copysign(1, seen.trial.phases[0].effort)
    travel, expected = sign * seen.travel(axis), sign * reference.travel(axis)
    stray_m = _off_axis(seen, axis)
    reach_m = np.linalg.norm(np.cross(part.markers_m - axis.point_m, axis.direction), axis=1).max()
    lever_m = max(part.size_m, reach_m if axis.turns else np.abs(expected).max())
    inertia = seen.outcome.apparent_inertia or np.nan
    inertia_name, inertia_unit = ("Apparent inertia", "kg·m²") if axis.turns else ("Apparent mass", "kg")
    readings = [
        Reading("Travel", _unit(axis), travel.max(), _travel_tolerance(reference, axis, allowed)),
        Reading("Distance from the joint's path", "mm", stray_m.max(), _stray_share(allowed) * lever_m),
        Reading(inertia_name, inertia_unit, inertia, _pace_share(allowed) * inertia),
        *_response("Time to half of the reference's travel", travel, expected, axis, allowed),
        *_followers(seen, reference, allowed),
        _broken_joints(seen),
    ]
    return readings, [_position(seen, axis), Curve("Distance from the joint's path", "mm", stray_m)]


def _drive(seen: Observation, reference: Observation, allowed: Tolerances) -> Findings:
    axis = seen.plan.axes[seen.trial.axes[0]]
    _, stepping, loading = seen.trial.phases
    sign, unit, share = -math.copysign(1, loading.effort), _unit(axis), 2 * allowed.gain_share
    stages, expected = (np.split(sign * run.travel(axis)[1:], 3) for run in (seen, reference))
    # Averaged, since a drive with little damping swings about its target.
    held, stepped, loaded = (stage[len(stage) // 2 :].mean() for stage in stages)
    near, give = _stop_tolerance(axis, allowed) / 2, stepped - loaded
    readings = [
        Reading(
            "Position at the authored target", unit, axis.rest + sign * held, 1.5 * near + share * abs(held)
        ),
        Reading("Give under load", unit, give, share * abs(give) + near / 4),
    ]
    if step := abs(stepping.target_shift):
        rise, expected_rise = (np.append(0, run[1] - run[0][-1]) for run in (stages, expected))
        readings += [
            Reading("Travel after the step", unit, stepped - held, share * step),
            *_response("Time to half of the step", rise, expected_rise, axis, allowed),
            Reading("Overshoot", unit, stages[1].max() - stepped, share * step / 2),
        ]
    return [*readings, *_followers(seen, reference, allowed), _broken_joints(seen)], [_position(seen, axis)]


def _contact(seen: Observation, reference: Observation, allowed: Tolerances) -> Findings:
    part = next(part for part in seen.plan.parts if part.path == seen.trial.part)
    count = 0 if seen.trial.probes_m is None else len(seen.trial.probes_m)
    clearances_m, frictions = np.full((2, count), np.nan)
    if seen.outcome.clearances_m is not None and seen.outcome.frictions is not None:
        clearances_m = np.where(np.isfinite(seen.outcome.clearances_m), seen.outcome.clearances_m, np.nan)
        frictions = seen.outcome.frictions
    places = [f"probe {number}" for number in range(1, count + 1)]
    readings = [
        Reading("Distance to the surface", "mm", clearances_m, clearance_tolerance_m(part, allowed), places),
        # The mean, since a probe that is midway between two materials may feel either.
        Reading("Mean friction", "", frictions.mean(), 1.5 * allowed.friction),
    ]
    return readings, [Curve("Distance to the surface", "mm", clearances_m)]


MEASURES: dict[TrialKind, Callable[[Observation, Observation, Tolerances], Findings]] = {
    TrialKind.ASSEMBLY: _assembly,
    TrialKind.SETTLING: _settling,
    TrialKind.DROP: _drop,
    TrialKind.PUSH: _push,
    TrialKind.DRIVE: _drive,
    TrialKind.CONTACT: _contact,
}
"""Each takes an observation and the reference's. Only the tolerances read off the reference itself count."""


def _bodies(seen: Observation) -> list[Part]:
    return [part for part in seen.plan.parts if part.path]


def _unit(axis: Axis) -> str:
    return "°" if axis.turns else "mm"


def _position(seen: Observation, axis: Axis) -> Curve:
    return Curve(f"Position of {axis.name}", _unit(axis), axis.rest + seen.travel(axis))


def _loads(seen: Observation, reference: Observation, allowed: Tolerances) -> list[Reading]:
    parts = _bodies(seen)
    names, sizes_m = [part.name for part in parts], np.array([part.size_m for part in parts])
    weights_n = np.array([seen.load(part).weight_n for part in parts])
    shifts_m = [math.dist(seen.load(part).centre_m, reference.load(part).centre_m) for part in parts]
    return [
        Reading("Weight on its supports", "N", weights_n, 2 * allowed.mass_share * weights_n, names),
        Reading("Shift of that load's centre", "mm", shifts_m, 3 * allowed.position_share * sizes_m, names),
    ]


def _broken_joints(seen: Observation) -> Reading:
    return Reading("Joints loaded to breaking", "", seen.outcome.broken_joints, 0)


def _apart(first: Floats, second: Floats) -> Floats:
    """At each sample, the greatest distance between a marker's two places."""
    distances: Floats = np.linalg.norm(first - second, axis=-1).max(axis=-1)
    return distances


def _off_axis(seen: Observation, axis: Axis) -> Floats:
    """How far the child is from where a pure turn about the reference's axis, or a slide, would put it."""
    markers = seen.plan.carried_by(axis).markers_m
    travel = seen.travel(axis)[:, None, None]
    if axis.turns:
        across = np.cross(axis.direction, markers - axis.point_m)
        ideal = markers + np.sin(travel) * across + (1 - np.cos(travel)) * np.cross(axis.direction, across)
    else:
        ideal = markers + travel * axis.direction
    return _apart(moved_points(seen.relative_motion(axis), markers), ideal)


def _stray_share(allowed: Tolerances) -> float:
    """Half a turn about a line that is out of place, or askew, moves a point by twice the error."""
    return 2 * (allowed.position_share + math.radians(allowed.angle_deg))


def _pace_share(allowed: Tolerances) -> float:
    return allowed.inertia_share + 2 * allowed.mass_share


def _stop_tolerance(axis: Axis, allowed: Tolerances) -> float:
    """A stop may be a limit, or a collision."""
    return 2 * (math.radians(allowed.angle_deg) if axis.turns else allowed.travel_share * axis.span)


def _travel_tolerance(reference: Observation, axis: Axis, allowed: Tolerances) -> float:
    """A part may be one step past its stop, or if still moving be ahead or behind by its share of the pace."""
    travel = reference.travel(axis)
    speeds = np.abs(np.diff(travel)) / SAMPLE_S
    lead = min(speeds[-1] * reference.trial.duration_s, np.abs(travel).max())
    return float(_stop_tolerance(axis, allowed) + speeds.max() * STEP_S + _pace_share(allowed) * lead)


def _response(name: str, travel: Floats, expected: Floats, axis: Axis, allowed: Tolerances) -> list[Reading]:
    """Nothing where the reference hardly moves, as when it is pushed against its stop."""
    if not expected.max() > 2 * _stop_tolerance(axis, allowed):
        return []
    time_s = _time_to(travel, expected.max() / 2)
    return [Reading(name, "s", time_s, _pace_share(allowed) * time_s + SAMPLE_S / 2)]


def _followers(seen: Observation, reference: Observation, allowed: Tolerances) -> list[Reading]:
    """The joints that a loop or a mimic ties to the one under trial."""
    readings = []
    for turns, name in ((True, "Turn of linked joints"), (False, "Slide of linked joints")):
        axes = [
            seen.plan.axes[index] for index in seen.trial.axes[1:] if seen.plan.axes[index].turns == turns
        ]
        if axes:
            means = [seen.travel(axis).mean() for axis in axes]
            tolerances = [
                _travel_tolerance(reference, axis, allowed) + _pace_share(allowed) * abs(mean)
                for axis, mean in zip(axes, means, strict=True)
            ]
            places = [f"{axis.name}, on average" for axis in axes]
            readings.append(Reading(name, _unit(axes[0]), means, tolerances, places))
    return readings


def _time_to(travel: Floats, distance: float) -> float:
    """When a distance is first reached, between samples. NaN if it never is."""
    reached = np.flatnonzero(travel >= distance)
    if not len(reached):
        return math.nan
    after = int(reached[0])
    if after == 0:
        return 0.0
    return SAMPLE_S * float(np.interp(distance, travel[after - 1 : after + 1], (after - 1, after)))
