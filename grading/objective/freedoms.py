"""Each way in which a joint moves: its axis, its reach from where the parts stand, and what acts on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.findings import Measurement, Sketch, both, difference, proportion
from grading.objective.wording import amount
from grading.records.objective import Criterion
from grading.scene.arrays import Floats, Vector
from grading.scene.kinematics import joint_positions
from grading.scene.measurements.parts import Part
from grading.scene.physics import Drive, Freedom, Joint, JointType

UNLIMITED = 1e15
"""Exporters write the largest float for a limit or load that they do not mean."""


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    """A freedom in world space. Its position is `rest` as the parts stand."""

    freedom: Freedom
    directions: Floats
    """Shape (2, 3): as the frame on each side has it."""
    rest: float
    sign: int = 1
    """−1 if it is read against the direction in which it was authored."""

    def reversed(self) -> "Axis":
        return replace(self, directions=-self.directions, sign=-self.sign)

    def from_rest(self, position: float) -> float:
        return self.sign * (unbounded(position) - self.rest)

    @property
    def reach(self) -> tuple[float, float]:
        ends = self.from_rest(self.freedom.lower), self.from_rest(self.freedom.upper)
        return ends if self.sign > 0 else (ends[1], ends[0])


def unbounded(value: float) -> float:
    return math.copysign(math.inf, value) if abs(value) > UNLIMITED else value


def axes_of(joint: Joint, swapped: bool = False) -> list[Axis]:
    """With `swapped`, how body 0 moves against body 1."""
    frames = np.array([joint.frame0_world, joint.frame1_world])[:: -1 if swapped else 1]
    return [
        Axis(
            freedom,
            frames[:, :3, freedom.axis],
            _unwound(rest) if freedom.turns else rest,
            -1 if swapped else 1,
        )
        for freedom, rest in zip(joint.freedoms, joint_positions(joint), strict=True)
    ]


def _unwound(angle_rad: float) -> float:
    """A simulator starts frames that coincide at 0, so limits of 270° to 360° are not those of −90° to 0."""
    return math.remainder(angle_rad, math.tau) if abs(angle_rad) > 1.75 * math.pi else angle_rad


def paired_axes(joint: Joint, ours: Sequence[Axis], theirs: Sequence[Axis]) -> list[tuple[Axis, Axis, float]]:
    """Each of our axes, its counterpart pointing the same way, and the angle between them in degrees."""
    pairs = []
    for turns in (True, False):
        rows, columns = ([axis for axis in side if axis.freedom.turns == turns] for side in (ours, theirs))
        options = [
            [_paired(joint, rows, axis, other) for axis, other in zip(rows, order, strict=True)]
            for order in permutations(columns)
        ]
        pairs += min(options, key=lambda option: round(sum(angle for *_, angle in option), 3))
    return pairs


def _paired(joint: Joint, siblings: Sequence[Axis], axis: Axis, other: Axis) -> tuple[Axis, Axis, float]:
    if axis.directions[0] @ other.directions[0] < -1e-6:
        other = other.reversed()
    sides = slice(0, 2 if axis.freedom.turns else 1)
    alike = [sibling for sibling in siblings if _interchangeable(joint, axis, sibling)]
    if len(alike) < 2:
        chord = np.linalg.norm(other.directions[sides] - axis.directions[sides], axis=1).max()
        return axis, other, math.degrees(2 * math.asin(min(1.0, chord / 2)))
    # A cone or a free ball has no favoured axes: only the plane or space that they span counts.
    along = np.array([(sibling.directions * other.directions).sum(axis=1) for sibling in alike])
    within = np.linalg.norm(along[:, sides], axis=0).min()
    return replace(axis, rest=0.0), replace(other, rest=0.0), math.degrees(math.acos(min(1.0, within)))


def _interchangeable(joint: Joint, axis: Axis, sibling: Axis) -> bool:
    round_about = joint.type is JointType.SPHERICAL or axis.reach == (-math.inf, math.inf)
    return round_about and replace(axis.freedom, axis=0) == replace(sibling.freedom, axis=0)


@dataclass(frozen=True, eq=False)
class Gauge:
    """Judges one freedom against the reference's."""

    comparison: Comparison
    owner: str
    carried: Part
    pivot_m: Vector
    ours: Axis
    theirs: Axis
    suffix: str
    """Tells this freedom from the joint's others."""

    @property
    def unit(self) -> str:
        return "°" if self.ours.freedom.turns else "m"

    @property
    def tolerance(self) -> float:
        """For positions, in radians or metres."""
        tolerances, (lower, upper) = self.comparison.tolerances, self.ours.reach
        by_travel = tolerances.travel_share * (upper - lower)
        usual = self.comparison.position_tolerance_m(self.carried)
        if self.ours.freedom.turns:
            usual = math.radians(tolerances.angle_deg)
            return min(usual, by_travel) if by_travel > 0 else usual
        return by_travel if 0 < by_travel < math.inf else usual

    def position(self, criterion: Criterion, label: str, measured: float, required: float) -> Measurement:
        factor = math.degrees(1) if self.ours.freedom.turns else 1.0
        measured, required = (round(value * factor, 5) for value in (measured, required))
        label += self.suffix
        said = amount(measured, self.unit), amount(required, self.unit)
        complaint = f"{self.owner}'s {label} is {said[0]} and should be {said[1]}"
        deviation, tolerance = difference(measured, required), self.tolerance * factor
        return Measurement(criterion, label, measured, required, complaint, self.unit, deviation, tolerance)

    def limits(self) -> Iterator[Measurement]:
        required, measured = self.ours.reach, self._in_right_units().reach
        paths = [
            self._path(self.ours.directions[0], required),
            self._path(self.theirs.directions[0], measured),
        ]
        sketches = [Sketch("required", "line", paths[0]), Sketch("measured", "line", paths[1])]
        for end, criterion in enumerate((Criterion.LOWER_LIMIT, Criterion.UPPER_LIMIT)):
            limit = self.position(criterion, criterion.replace("_", " "), measured[end], required[end])
            tips = both("point", paths[0][-end], paths[1][-end])
            yield replace(limit, sketches=sketches + tips)

    def _in_right_units(self) -> Axis:
        """A slide's limits, if a wrong unit of length has scaled them."""
        freedom, scale = self.theirs.freedom, self.comparison.scale
        if freedom.turns or scale == 1:
            return self.theirs
        scaled = replace(
            self.theirs, freedom=replace(freedom, lower=freedom.lower / scale, upper=freedom.upper / scale)
        )
        return min(scaled, self.theirs, key=lambda axis: sum(map(difference, axis.reach, self.ours.reach)))

    def _path(self, direction: Vector, reach: tuple[float, float]) -> Floats:
        """The way that the middle of the carried part goes, from end to end."""
        turns, start = self.ours.freedom.turns, self.carried.centre_m
        farthest = math.pi if turns else 4 * self.carried.size_m
        lower, upper = (end if abs(end) < 2 * farthest else math.copysign(farthest, end) for end in reach)
        if not turns:
            return start + np.outer([lower, upper], direction)
        arm = start - self.pivot_m - direction * (direction @ (start - self.pivot_m))
        if np.linalg.norm(arm) < self.carried.size_m / 4:  # A knob turns about its own middle.
            arm = np.eye(3)[np.abs(direction).argmin()] * self.carried.size_m / 2
            arm -= direction * (direction @ arm)
            start = self.pivot_m + arm
        angles = np.linspace(lower, upper, 17)
        arc: Floats = np.outer(np.cos(angles) - 1, arm) + np.outer(np.sin(angles), np.cross(direction, arm))
        return start + arc

    def forces(self) -> Iterator[Measurement]:
        ours, theirs = self.ours.freedom, self.theirs.freedom
        effort, per = ("N·m", "rad") if ours.turns else ("N", "m")
        required, measured = _acting(ours.drive), _acting(theirs.drive)
        amounts = [
            (Criterion.DRIVE, "drive stiffness", measured.stiffness, required.stiffness, f"{effort}/{per}"),
            (Criterion.DRIVE, "drive damping", measured.damping, required.damping, f"{effort}·s/{per}"),
            (Criterion.RESISTANCE, "damping", theirs.damping, ours.damping, f"{effort}·s/{per}"),
            (Criterion.RESISTANCE, "friction", theirs.friction, ours.friction, effort),
            (
                Criterion.RESISTANCE,
                "armature",
                theirs.armature,
                ours.armature,
                "kg·m²" if ours.turns else "kg",
            ),
        ]
        driven = required != Drive() and measured != Drive()
        if driven:
            efforts = unbounded(measured.max_effort), unbounded(required.max_effort)
            amounts.append((Criterion.DRIVE, "greatest drive effort", *efforts, effort))
        if driven and required.damping:
            speeds = self.theirs.sign * measured.target_velocity, required.target_velocity
            amounts.append((Criterion.DRIVE, "target velocity", *speeds, f"{per}/s"))
        share = self.comparison.tolerances.gain_share
        for criterion, label, value, wanted, unit in amounts:
            if value or wanted:
                value = self.comparison.in_right_units(value, wanted, (1, 2))
                yield proportion(criterion, self.owner, label + self.suffix, value, wanted, share, unit)
        if driven:
            yield from self._drive_aims(measured, required)

    def _drive_aims(self, measured: Drive, required: Drive) -> Iterator[Measurement]:
        kinds = ["acceleration" if drive.acceleration else "force" for drive in (measured, required)]
        complaint = f"{self.owner}'s drive sets {kinds[0]} and should set {kinds[1]}"
        yield Measurement(Criterion.DRIVE, f"drive type{self.suffix}", kinds[0], kinds[1], complaint)
        if required.stiffness:
            wanted = self.ours.from_rest(required.target)
            scales = (1.0,) if self.ours.freedom.turns else (1.0, self.comparison.scale)
            targets = [self.theirs.from_rest(measured.target / scale) for scale in scales]
            target = min(targets, key=lambda option: difference(option, wanted))
            yield self.position(Criterion.DRIVE, "drive target", target, wanted)


def _acting(drive: Drive | None) -> Drive:
    """A drive with no gain is no drive."""
    return drive if drive and (drive.stiffness or drive.damping) else Drive()
