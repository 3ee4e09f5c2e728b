"""Each independent motion of a mechanism, from end to end, with loops closed and mimics followed.

The viewer's sliders and the visual grader's frames both come from these.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from grading.scene.arrays import Floats, Matrix
from grading.scene.couplings import CLOSED, Coupling, find_couplings
from grading.scene.kinematics import Coordinate, Mechanism

STEPS = 24
HALVINGS = 4
"""Of the last step, to come near the place where a linkage binds."""

UNLIMITED_SLIDE_M = 0.5
LONGEST_SLIDE_M = 100.0
LARGEST_COUPLING = 40
"""Solving grows with the fourth power of the coordinates. A larger coupling is swept with its ties cut."""

LIMIT_SLACK = {True: 0.01, False: 0.0005}
"""How far a follower may pass its limits, in radians if it turns and otherwise in metres."""

FORWARD = np.array([0.31, 0.83, 0.47])
"""Decides which way a symmetric range starts. No axis that anyone authors is square to it."""


@dataclass(frozen=True, slots=True, eq=False)
class Sweep:
    driver: Coordinate
    members: tuple[int, ...]
    """The coordinates that move, by index in the mechanism. The driver is the first."""
    positions: Floats
    """Shape (samples, members), ascending in the driver. One sample if the driver cannot move."""
    start: float
    """The end of the driver's range that is nearer to where it rests: a door's closed position."""
    end: float
    note: str | None = None
    """Why the range is not simply that of the limits."""

    def at(self, share: float) -> Floats:
        """The members' positions when the driver is that share of the way from `start` to `end`."""
        position = self.start + share * (self.end - self.start)
        return np.array([np.interp(position, self.positions[:, 0], column) for column in self.positions.T])


def sweep_joints(mechanism: Mechanism) -> tuple[Sweep, ...]:
    """One sweep for each independent coordinate, parents first."""
    sweeps: list[Sweep] = []
    for coupling in find_couplings(mechanism):
        if 1 < len(coupling.members) <= LARGEST_COUPLING or (coupling.ties and len(coupling.members) == 1):
            with np.errstate(all="ignore"):
                sweeps += _coupled_sweeps(coupling)
            continue
        for member, coordinate in coupling.members.items():
            lower, upper, note = _travel(coordinate)
            if coupling.ties:
                note = f"It is one of over {LARGEST_COUPLING} coupled joints, so it is shown moving alone."
            sweeps.append(_sweep(coordinate, (member,), np.array(sorted({lower, upper}))[:, None], note))
    return tuple(sorted(sweeps, key=lambda sweep: sweep.members[0]))


def swept_pose(mechanism: Mechanism, shares: Mapping[Sweep, float]) -> dict[str, Matrix]:
    """What moves each body from its authored place, with each given sweep that share of the way along."""
    rest = mechanism.rest
    positions = rest.copy()
    for sweep, share in shares.items():
        members = list(sweep.members)
        positions[members] += sweep.at(share) - rest[members]
    return mechanism.move(positions)


def _travel(coordinate: Coordinate) -> tuple[float, float, str | None]:
    """The finite range that stands for the limits. A limit that is not a number limits nothing."""
    freedom, rest = coordinate.freedom, coordinate.rest
    if freedom.lower > freedom.upper:
        return rest, rest, "Its lower limit is above its upper limit, so it cannot move."
    free, farthest = (math.pi, 2 * math.tau) if freedom.turns else (UNLIMITED_SLIDE_M, LONGEST_SLIDE_M)
    lower = freedom.lower if abs(freedom.lower - rest) <= farthest else None
    upper = freedom.upper if abs(freedom.upper - rest) <= farthest else None
    if lower is not None and upper is not None:
        return lower, upper, "Its limits are equal, so it cannot move." if lower == upper else None
    if lower is not None:
        return lower, max(lower, rest) + free, "It has no upper limit."
    if upper is not None:
        return min(upper, rest) - free, upper, "It has no lower limit."
    return rest - free, rest + free, "It has no limits."


def _sweep(driver: Coordinate, members: tuple[int, ...], positions: Floats, note: str | None) -> Sweep:
    start, end = float(positions[0, 0]), float(positions[-1, 0])
    lead = (end - driver.rest) - (driver.rest - start)
    symmetric = abs(lead) <= 0.01 * (end - start)
    if (driver.direction @ FORWARD if symmetric else lead) < 0:
        start, end = end, start
    return Sweep(driver, members, positions, start, end, note)


def _coupled_sweeps(coupling: Coupling) -> Iterator[Sweep]:
    coordinates = list(coupling.members.values())
    members = list(coupling.members)
    rest = np.array([coordinate.rest for coordinate in coordinates])
    drivers = _drivers(coupling, rest)
    everyone = range(len(members))
    for driver in drivers:
        lower, upper, note = _travel(coordinates[driver])
        samples = _trace(coupling, rest, driver, [place for place in everyone if place not in drivers])
        if len(samples) == 1 and len(drivers) > 1:
            # A linkage authored at a dead centre seems to have more freedoms there than it has.
            samples = _trace(coupling, rest, driver, [place for place in everyone if place != driver])
        if lower < upper and len(samples) == 1:
            note = "A loop, a mimic or a body that is not dynamic holds it still."
        elif np.ptp(samples[:, driver]) < 0.98 * (upper - lower):
            note = "The joints that are coupled to it shorten its range."
        moved = np.abs(samples - rest).max(axis=0) > CLOSED / 10
        columns = [driver, *(place for place in everyone if moved[place] and place != driver)]
        yield _sweep(
            coordinates[driver], tuple(members[place] for place in columns), samples[:, columns], note
        )


def _drivers(coupling: Coupling, rest: Floats) -> list[int]:
    """As many members as the coupling has freedoms, or its likeliest input if it has none."""
    coordinates = list(coupling.members.values())

    def claim(place: int) -> tuple[float, ...]:
        coordinate = coordinates[place]
        freedom = coordinate.freedom
        return (
            coordinate.joint.mimic is not None,
            freedom.drive is None,
            coordinate.joint.excluded_from_articulation,
            len(coordinate.joint.freedoms),
            not math.isfinite(freedom.upper - freedom.lower),
            coordinate.parent in coupling.members,
            round(float(coordinate.point_m @ FORWARD), 4),
        )

    ranked = sorted(range(len(coordinates)), key=claim)
    jacobian = coupling.linearise(rest)[1]
    rank = np.linalg.matrix_rank(jacobian, tol=CLOSED)
    drivers: list[int] = []
    for place in ranked:
        others = np.delete(jacobian, [*drivers, place], axis=1)
        if (np.linalg.matrix_rank(others, tol=CLOSED) if others.size else 0) == rank:
            drivers.append(place)
    return drivers or ranked[:1]


def _trace(coupling: Coupling, rest: Floats, driver: int, free: list[int]) -> Floats:
    """Steps the driver both ways from its rest, until its range ends or the others cannot follow."""
    coordinates = list(coupling.members.values())
    lower, upper, _ = _travel(coordinates[driver])
    guess = rest.copy()
    guess[driver] = min(max(rest[driver], lower), upper)
    origin = coupling.solve(guess, free)
    if origin is None or lower == upper:
        return rest[None]
    slack = np.array([LIMIT_SLACK[coordinate.freedom.turns] for coordinate in coordinates])
    floor = np.minimum([coordinate.freedom.lower for coordinate in coordinates], origin) - slack
    ceiling = np.maximum([coordinate.freedom.upper for coordinate in coordinates], origin) + slack
    full_step = (upper - lower) / STEPS

    def walk(goal: float) -> Iterator[Floats]:
        here, step = origin, full_step
        slope = np.eye(len(rest))[driver]
        while abs(goal - here[driver]) > 1e-9 and step >= full_step / 2**HALVINGS:
            stride = min(max(goal - here[driver], -step), step)
            there = coupling.solve(here + stride * slope, free)
            if there is None or ((there < floor) | (there > ceiling)).any() or leaps(here, there):
                step /= 2
                continue
            here, slope = there, (there - here) / stride
            yield here

    def leaps(here: Floats, there: Floats) -> bool:
        """Whether the solver has jumped to the linkage's other branch."""
        return any(
            coordinate.freedom.turns and coordinate.joint.mimic is None and abs(change) > 1.2
            for coordinate, change in zip(coordinates, (there - here).tolist(), strict=True)
        )

    samples = np.array([*reversed(list(walk(lower))), origin, *walk(upper)])
    return samples if np.ptp(samples[:, driver]) > full_step / 2 else origin[None]
