"""Coordinates that loops and mimics tie together, and the Gauss-Newton solver that keeps them tied."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grading.scene.arrays import Floats, Matrix, transform_points
from grading.scene.kinematics import IDENTITY, STILL, Coordinate, Loop, Mechanism

CONVERGED = 1e-4
CLOSED = 2e-3
"""In radians, and in shares of a loop's size. Planar linkages are never authored exactly planar."""

ITERATIONS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Closure:
    """Two chains of coordinates that part at one body and must bring the loop's anchor to one place."""

    loop: Loop
    chains: tuple[list[int], list[int]]
    size_m: float

    @property
    def members(self) -> list[int]:
        return self.chains[0] + self.chains[1]


@dataclass(frozen=True, slots=True)
class Gearing:
    follower: int
    leader: int
    multiplier: float
    offset: float

    @property
    def members(self) -> list[int]:
        return [self.follower, self.leader]


@dataclass(frozen=True, eq=False)
class Coupling:
    """Coordinates that move together. Arrays of positions here have one entry for each member."""

    members: dict[int, Coordinate]
    """By index in the mechanism."""
    ties: Sequence[Closure | Gearing]

    def linearise(self, positions: Floats) -> tuple[Floats, Floats]:
        """How far the ties are from holding, and the Jacobian of that."""
        column = {member: place for place, member in enumerate(self.members)}
        blocks: list[Floats] = [np.zeros((0, len(column) + 1))]
        for tie in self.ties:
            if isinstance(tie, Gearing):
                block: Floats = np.zeros((1, len(column) + 1))
                block[0, column[tie.follower]] += 1
                block[0, column[tie.leader]] -= tie.multiplier
                block[0, -1] = block[0, :-1] @ positions - tie.offset
            else:
                block = self._closure_rows(tie, column, positions)
            blocks.append(block)
        system = np.concatenate(blocks)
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

    def _closure_rows(self, closure: Closure, column: dict[int, int], positions: Floats) -> Floats:
        """Three rows for the turn between the loop's ends and three for the gap, residuals last."""
        rows = np.zeros((6, len(column) + 1))
        ends: list[Matrix] = []
        for sign, chain in zip((1, -1), closure.chains, strict=True):
            moved = IDENTITY
            lines = []
            for member in chain:
                coordinate = self.members[member]
                moved = moved @ coordinate.motion(positions[column[member]] - coordinate.rest)
                lines.append(
                    (transform_points(moved, coordinate.point_m), moved[:3, :3] @ coordinate.direction)
                )
            anchor = transform_points(moved, closure.loop.anchor_m)
            for member, (point, direction) in zip(chain, lines, strict=True):
                turns = self.members[member].freedom.turns
                velocity = _cross(direction, anchor - point) if turns else direction
                rows[:3, column[member]] = sign * turns * direction
                rows[3:, column[member]] = sign * velocity / closure.size_m
            rows[3:, -1] += sign * anchor / closure.size_m
            ends.append(moved)
        turn = ends[0][:3, :3] @ ends[1][:3, :3].T
        rows[:3, -1] = (turn - turn.T)[(2, 0, 1), (1, 2, 0)] / 2
        return rows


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
    return Closure(loop, chains, size_m if size_m > CONVERGED else 1.0)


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


def _cross(a: Floats, b: Floats) -> Floats:
    """np.cross spends ten times as long on its axis arguments, which was half the solver's time."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
