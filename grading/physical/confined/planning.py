"""Choosing the trials, and sizing their forces and probes to the reference."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from grading.physical.confined.bench import Bench, Resistance
from grading.physical.confined.model import Model
from grading.physical.confined.probes import Surface
from grading.physical.plan import (
    Axis,
    Part,
    Phase,
    Plan,
    Trial,
    Variation,
    clearance_tolerance_m,
    short_names,
)
from grading.records.objective import Tolerances
from grading.records.physical import TrialKind
from grading.scene.couplings import CLOSED, find_couplings
from grading.scene.kinematics import Coordinate
from grading.scene.physics import Drive

SETTLE_S = 1.5
DROP_S = 1.0
DROP_HEIGHT_M = 0.3
PUSH_S = 1.0
DRIVE_PHASE_S = 0.6

OPEN_TURN_RAD = 4.0
"""How far a hinge with no stop is turned: past a half turn, so that a stop added anywhere is met."""
LONGEST_TURN_RAD = 4.5 * math.pi
DRIVE_STEP_SHARE = 0.25
MOST_LOAD_WITH_STOP = 1000
MOST_LOAD_WITHOUT_STOP = 20
"""In pushes. A load to match a very stiff drive would fling a part whose drive has been lost."""

LOCKED = 1e-4
"""A coordinate with less than this share in the motions that its loops allow is locked by them."""


def plan_axes(model: Model, size_m: float) -> tuple[Axis, ...]:
    """One for each of the mechanism's coordinates, in the same order."""
    names = short_names([link.joint.path for link in model.links])
    axes = []
    for link, coordinates in model.coordinates.items():
        for coordinate in coordinates:
            freedom, name = coordinate.freedom, names[link.joint.path]
            if len(coordinates) > 1:
                name += f" {'about' if freedom.turns else 'along'} {'XYZ'[freedom.axis]}"
            axes.append(
                Axis(
                    name,
                    link.parent,
                    link.child,
                    freedom.turns,
                    coordinate.point_m,
                    coordinate.direction,
                    coordinate.rest,
                    span=_reachable(coordinate, freedom.upper - freedom.lower, size_m)[0],
                    driven=coordinate in model.drives,
                )
            )
    return tuple(axes)


def plan_trials(bench: Bench, tolerances: Tolerances) -> tuple[Trial, ...]:
    variations = _variations(tolerances)
    trials = [
        Trial(
            "assembly",
            TrialKind.ASSEMBLY,
            "Assembly",
            "Each joint's two frames are pulled together, as a simulator does before its first step.",
        ),
        Trial(
            "settling",
            TrialKind.SETTLING,
            "Settling",
            f"The asset is left to gravity for {SETTLE_S:g} s.",
            phases=(Phase(SETTLE_S),),
            variations=variations,
        ),
        *_drop(bench.plan, variations),
        *_joint_trials(bench, variations),
        *_contact_trials(bench, tolerances),
    ]
    return tuple(trials)


def _variations(tolerances: Tolerances) -> tuple[Variation, ...]:
    tilt = math.radians(tolerances.angle_deg)
    mass, gain = 1 + tolerances.mass_share, 1 + tolerances.gain_share
    return (
        Variation(mass, 1 / gain, (tilt, 0)),
        Variation(1 / mass, gain, (0, tilt)),
        Variation(mass, gain, (-tilt, 0)),
        Variation(1 / mass, 1 / gain, (0, -tilt)),
    )


def _drop(plan: Plan, variations: tuple[Variation, ...]) -> Iterator[Trial]:
    if free := [part for part in plan.parts if part.path in plan.free_parts]:
        height_m = min(DROP_HEIGHT_M, max(plan.size_m, DROP_HEIGHT_M / 3))
        yield Trial(
            "drop",
            TrialKind.DROP,
            "Drop",
            f"With every joint held, what is free is raised by {height_m * 1000:.0f} mm and let fall.",
            phases=(Phase(DROP_S),),
            part=max(free, key=lambda part: part.size_m).path,
            lift_m=height_m,
            variations=variations,
        )


def _joint_trials(bench: Bench, variations: tuple[Variation, ...]) -> Iterator[Trial]:
    groups, locked = _moving_together(bench.model), _locked(bench.model)
    for index, coordinate in enumerate(bench.model.mechanism.coordinates):
        followers = sorted(groups[index] - {index})
        blank = Trial("", TrialKind.PUSH, "", "", coordinate.joint.path, axes=(index, *followers))
        if index in locked or (resistance := bench.resistance(blank)) is None:
            continue
        # A lone hinge or slide has no way to amplify an error, so its tolerances need no widening.
        pushed = replace(blank, variations=variations[:2] if followers else ())
        pushes = [_push(bench.plan, pushed, coordinate, resistance, sign) for sign in (1, -1)]
        yield from pushes
        if bench.plan.axes[index].driven:
            driven = replace(blank, variations=variations[:2])
            push_effort = max(abs(push.phases[0].effort) for push in pushes)
            yield _drive(bench.plan, driven, coordinate, resistance, push_effort)


def _locked(model: Model) -> set[int]:
    """Such as two of the three turns of a ball joint that closes a flat linkage."""
    locked = set()
    for coupling in find_couplings(model.mechanism):
        if coupling.ties:
            _, jacobian = coupling.linearise(np.array([member.rest for member in coupling.members.values()]))
            _, strengths, motions = np.linalg.svd(jacobian)
            shares = np.linalg.norm(motions[(strengths > CLOSED).sum() :], axis=0)
            locked |= {index for index, share in zip(coupling.members, shares, strict=True) if share < LOCKED}
    return locked


def _moving_together(model: Model) -> dict[int, set[int]]:
    """For each coordinate, all that loops, mimics and joints of several freedoms tie it to."""
    ties = [set(coupling.members) for coupling in find_couplings(model.mechanism)]
    indices = {coordinate: index for index, coordinate in enumerate(model.mechanism.coordinates)}
    ties += [{indices[coordinate] for coordinate in members} for members in model.coordinates.values()]
    groups: dict[int, set[int]] = {}
    for tie in ties:
        joined = tie.union(*(groups.get(member, ()) for member in tie))
        groups.update(dict.fromkeys(joined, joined))
    return groups


def _reachable(coordinate: Coordinate, distance: float, size_m: float) -> tuple[float, bool]:
    """The distance if a push can cover it, else one that stands in for it; and which of the two."""
    farthest, instead = (
        (LONGEST_TURN_RAD, OPEN_TURN_RAD) if coordinate.freedom.turns else (5 * size_m, size_m)
    )
    return (distance, True) if distance <= farthest else (instead, False)


def _push(plan: Plan, blank: Trial, coordinate: Coordinate, resistance: Resistance, sign: int) -> Trial:
    """An effort that takes the reference to its stop in half of the trial, or well along if it has none."""
    index = blank.axes[0]
    axis, freedom = plan.axes[index], coordinate.freedom
    room = freedom.upper - axis.rest if sign > 0 else axis.rest - freedom.lower
    distance, has_stop = _reachable(coordinate, room, plan.size_m)
    distance = max(distance, axis.span / 2, 0.1 if axis.turns else plan.size_m / 100)
    time_s = PUSH_S / 2 if has_stop else PUSH_S
    inertia, damping, friction = resistance
    effort = _rounded(distance * (2 * inertia / time_s**2 + damping / time_s) + 2 * friction)
    way = "forward" if sign > 0 else "back"
    released = " Its drive is let go." if axis.driven else ""
    return replace(
        blank,
        id=f"push-{index + 1}-{way}",
        title=f"Push {axis.name} {way}",
        procedure=f"{_effort_text(axis, effort)} pushes {plan.carried_by(axis).name} {way} for {PUSH_S:g} s, "
        f"without gravity and with unrelated joints held.{released}",
        phases=(Phase(PUSH_S, sign * effort),),
    )


def _drive(
    plan: Plan, blank: Trial, coordinate: Coordinate, resistance: Resistance, push_effort: float
) -> Trial:
    """The authored target, a step toward the roomier side, then a load that would take half of it back."""
    axis, freedom = plan.axes[blank.axes[0]], coordinate.freedom
    drive = freedom.drive or Drive()
    sign = 1 if freedom.upper - drive.target >= drive.target - freedom.lower else -1
    step = DRIVE_STEP_SHARE * min(axis.span, math.pi if axis.turns else math.inf)
    if drive.stiffness:
        step_text = f"{math.degrees(step):.3g}°" if axis.turns else f"{step * 1000:.3g} mm"
        aim, yielding, shift = (
            f"its authored target, then one {step_text} away",
            drive.stiffness * step / 2,
            step,
        )
    else:  # A damper or a motor has no position to return from, so the load goes toward the roomier side.
        aim, yielding, shift = "its authored speed", drive.damping * step / DRIVE_PHASE_S, 0.0
        sign = -1 if freedom.upper - axis.rest >= axis.rest - freedom.lower else 1
    has_stop = math.isfinite(freedom.lower if sign > 0 else freedom.upper) and len(blank.axes) == 1
    most = push_effort * (MOST_LOAD_WITH_STOP if has_stop else MOST_LOAD_WITHOUT_STOP)
    yielding = abs(yielding) * (resistance.inertia if drive.acceleration else 1)
    load = _rounded(min(yielding + 2 * resistance.friction, 0.75 * drive.max_effort, most))
    return replace(
        blank,
        id=f"drive-{blank.axes[0] + 1}",
        kind=TrialKind.DRIVE,
        title=f"Drive {axis.name}",
        procedure=f"Without gravity, the drive seeks {aim}. {_effort_text(axis, load)} then loads it for "
        f"{DRIVE_PHASE_S:g} s.",
        phases=(
            Phase(DRIVE_PHASE_S),
            Phase(DRIVE_PHASE_S, target_shift=sign * shift),
            Phase(DRIVE_PHASE_S, effort=-sign * load),
        ),
    )


def _contact_trials(bench: Bench, tolerances: Tolerances) -> Iterator[Trial]:
    bench.reset(bench.model.engine)
    solid: list[Part] = [part for part in bench.plan.parts if part.path in bench.model.geoms]
    for number, part in enumerate(solid, start=1):
        # Beyond the tolerance, so that a surface which has grown past it buries the probe.
        standoff_m = 1.1 * clearance_tolerance_m(part, tolerances)
        probes_m = Surface(bench.model, bench.data, part.path).place_probes(standoff_m)
        if len(probes_m):
            yield Trial(
                f"contact-{number}",
                TrialKind.CONTACT,
                f"Touch {part.name}",
                f"{len(probes_m)} probes stand {standoff_m * 1000:.3g} mm off the reference's collision "
                "surfaces. Each reaches to the nearest collider of the part, and feels its friction.",
                part.path,
                part=part.path,
                probes_m=probes_m,
            )


def _rounded(effort: float) -> float:
    """To two figures, so that the report can state the very number."""
    return float(np.format_float_scientific(effort, precision=1))


def _effort_text(axis: Axis, effort: float) -> str:
    return f"A torque of {effort:g} N·m" if axis.turns else f"A force of {effort:g} N"
