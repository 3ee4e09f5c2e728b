"""Coordinates that loops and mimics tie together, and the Gauss-Newton solver that keeps them tied."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from grading.scene.arrays import Floats
from grading.scene.kinematics import IDENTITY, STILL, Coordinate, Loop, Mechanism

CONVERGED = 1e-4
CLOSED = 2e-3
"""In radians, and in shares of a loop's size. Planar linkages are never authored exactly planar."""

ITERATIONS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Closure:
    """Two chains of coordinates that part at one body and must bring the loop's anchor to one place."""

    chains: tuple[dict[int, Coordinate], dict[int, Coordinate]]
    anchor: Floats
    """In homogeneous coordinates."""
    size_m: float

    @property
    def members(self) -> list[int]:
        return [*self.chains[0], *self.chains[1]]

    def rows(self, positions: Mapping[int, float]) -> Floats:
        """Three rows for the turn between the loop's ends and three for the gap, residuals last.

        Vectors are plain numbers here, since numpy takes ten times as long over three of them.
        """
        columns = dict.fromkeys(positions, (0.0,) * 6)
        ends = []
        for sign, chain in zip((1, -1), self.chains, strict=True):
            moved, lines = IDENTITY, []
            for member, coordinate in chain.items():
                moved = moved.dot(coordinate.motion(positions[member] - coordinate.rest))
                lines.append(moved.dot(coordinate.line).tolist())
            anchor = moved.dot(self.anchor).tolist()
            for (member, coordinate), line in zip(chain.items(), lines, strict=True):
                x, y, z = (sign * line[axis][1] for axis in range(3))
                if coordinate.freedom.turns:
                    u, v, w = ((anchor[axis] - line[axis][0]) / self.size_m for axis in range(3))
                    columns[member] = (x, y, z, y * w - z * v, z * u - x * w, x * v - y * u)
                else:
                    columns[member] = (0.0, 0.0, 0.0, x / self.size_m, y / self.size_m, z / self.size_m)
            ends.append(moved)
        turn = ends[0][:3, :3].dot(ends[1][:3, :3].T).tolist()
        twist = [(turn[row][column] - turn[column][row]) / 2 for row, column in ((2, 1), (0, 2), (1, 0))]
        gap = ((ends[0] - ends[1]).dot(self.anchor)[:3] / self.size_m).tolist()
        return np.array([*columns.values(), twist + gap]).T


@dataclass(frozen=True, slots=True)
class Gearing:
    follower: int
    leader: int
    multiplier: float
    offset: float

    @property
    def members(self) -> list[int]:
        return [self.follower, self.leader]

    def rows(self, positions: Mapping[int, float]) -> Floats:
        """One row, its residual last."""
        slopes = dict.fromkeys(positions, 0.0) | {self.follower: 1.0, self.leader: -self.multiplier}
        residual = positions[self.follower] - self.multiplier * positions[self.leader] - self.offset
        return np.array([[*slopes.values(), residual]])


@dataclass(frozen=True, eq=False)
class Coupling:
    """Coordinates that move together. Arrays of positions here have one entry for each member."""

    members: dict[int, Coordinate]
    """By index in the mechanism."""
    ties: Sequence[Closure | Gearing]

    def linearise(self, positions: Floats) -> tuple[Floats, Floats]:
        """How far the ties are from holding, and the Jacobian of that."""
        given = dict(zip(self.members, positions.tolist(), strict=True))
        system = np.concatenate([np.zeros((0, len(given) + 1)), *(tie.rows(given) for tie in self.ties)])
        return system[:, -1], system[:, :-1]

    def solve(self, guess: Floats, free: Sequence[int]) -> Floats | None:
        """The positions nearest `guess` at which the ties hold, changing only the `free` entries."""
        positions = guess.copy()
        for _ in range(ITERATIONS):
            residual, jacobian = self.linearise(positions)
            error = np.abs(residual).max(initial=0)
            if error < CONVERGED or not free or not math.isfinite(error):
                break
            step = np.linalg.lstsq(jacobian[:, free], residual, rcond=CONVERGED)[0]
            if np.abs(step).max() < CONVERGED / 100:
                break
            positions[free] -= step
        return positions if error < CLOSED else None


def find_couplings(mechanism: Mechanism) -> list[Coupling]:
    """Every coordinate is in exactly one, most of them alone."""
    ties: list[Closure | Gearing] = [
        *(_closure(mechanism, loop) for loop in mechanism.loops),
        *_gearings(mechanism),
    ]
    ties = [tie for tie in ties if tie.members]
    groups = {index: {index} for index in range(len(mechanism.coordinates))}
    for tie in ties:
        joined = max((groups[member] for member in tie.members), key=len)
        for member in tie.members:
            if groups[member] is not joined:
                joined |= groups[member]
                groups.update(dict.fromkeys(groups[member], joined))
    ties_of = defaultdict(list)
    for tie in ties:
        ties_of[id(groups[tie.members[0]])].append(tie)
    return [
        Coupling({member: mechanism.coordinates[member] for member in sorted(group)}, ties_of[key])
        for key, group in {id(group): group for group in groups.values()}.items()
    ]


def _closure(mechanism: Mechanism, loop: Loop) -> Closure:
    ends = list(loop.ends)
    chains: tuple[list[int], list[int]] = ([], [])
    while ends[0] != ends[1]:
        later = int(ends[1] > ends[0])
        chains[later].insert(0, ends[later])
        ends[later] = mechanism.coordinates[ends[later]].parent
    points = [mechanism.coordinates[member].point_m for chain in chains for member in chain]
    size_m = max((math.dist(point, loop.anchor_m) for point in points), default=0.0)
    first, second = ({member: mechanism.coordinates[member] for member in chain} for chain in chains)
    return Closure((first, second), np.append(loop.anchor_m, 1.0), size_m if size_m > CONVERGED else 1.0)


def _gearings(mechanism: Mechanism) -> list[Gearing]:
    coordinates = enumerate(mechanism.coordinates)
    firsts = {coordinate.joint.path: index for index, coordinate in coordinates if coordinate.index == 0}
    gearings = []
    for follower in firsts.values():
        mimic = mechanism.coordinates[follower].joint.mimic
        if mimic and math.isfinite(mimic.multiplier + mimic.offset):
            leader = firsts.get(mimic.leader, STILL)
            if leader not in (STILL, follower):
                gearings.append(Gearing(follower, leader, mimic.multiplier, mimic.offset))
    return gearings
