"""Closed surfaces, and ways to place and repeat them. Lengths are millimetres and angles degrees."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from grading.scene.arrays import Floats, Matrix

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Piece:
    """A skin over a stack of rings, closed at both ends."""

    rings: Floats
    """(ring, point, xyz). Each runs anticlockwise when seen from the next."""
    is_round: bool
    """Whether a cylinder about its own Z stands in for it better than a box."""
    placement: Matrix

    @property
    def points(self) -> Floats:
        return self.rings.reshape(-1, 3)

    @property
    def faces(self) -> list[list[int]]:
        index = np.arange(len(self.points)).reshape(self.rings.shape[:2])
        beside = np.roll(index, -1, axis=1)
        quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1).reshape(-1, 4)
        faces = [index[0, ::-1].tolist(), *quads.tolist(), index[-1].tolist()]
        is_mirrored = np.linalg.det(self.placement) < 0
        return [face[::-1] for face in faces] if is_mirrored else faces


@dataclass(frozen=True)
class Form:
    """Pieces that are placed together. Every turn and reflection is about the origin."""

    pieces: tuple[Piece, ...] = ()

    @classmethod
    def over(cls, rings: Floats, *, is_round: bool = False) -> "Form":
        return cls((Piece(rings, is_round, np.eye(4)),))

    def __add__(self, other: "Form") -> "Form":
        return Form(self.pieces + other.pieces)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Form":
        return self._moved(shift((x, y, z)))

    def turned(self, axis: str, degrees: float) -> "Form":
        return self._moved(turn(axis, degrees))

    def facing_front(self) -> "Form":
        """What was drawn in plan now stands as a front elevation."""
        return self.turned("X", 90)

    def facing_right(self) -> "Form":
        """What was drawn in plan now stands as a side elevation, with the front on its left."""
        return self.facing_front().turned("Z", 90)

    def between(self, start: Point, end: Point) -> "Form":
        """Centred between two points, with its own Z along them."""
        x, y, z = np.subtract(end, start)
        leaning = self.turned("Y", math.degrees(math.atan2(math.hypot(x, y), z)))
        return leaning.turned("Z", math.degrees(math.atan2(y, x))).at(*np.add(start, end) / 2)

    def reflected(self, axis: str = "X") -> "Form":
        return self._moved(np.diag([-1.0 if name == axis else 1.0 for name in "XYZW"]))

    def paired(self, axes: str = "X") -> "Form":
        """With its reflection. `paired("XY")` puts one at each of four corners."""
        pair = self + self.reflected(axes[0])
        return pair.paired(axes[1:]) if axes[1:] else pair

    def around(self, count: int) -> "Form":
        return joined(self.turned("Z", 360 * index / count) for index in range(count))

    def row(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> "Form":
        """Copies one step apart, centred on the original."""
        steps = np.arange(count) - (count - 1) / 2
        return joined(self.at(x * step, y * step, z * step) for step in steps)

    def _moved(self, motion: Matrix) -> "Form":
        return Form(tuple(replace(piece, placement=motion @ piece.placement) for piece in self.pieces))


def joined(forms: Iterable[Form]) -> Form:
    return sum(forms, Form())


def shift(offset: Point | Floats) -> Matrix:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turn(axis: str, degrees: float) -> Matrix:
    first, second = ("XYZ".index(axis) + 1) % 3, ("XYZ".index(axis) + 2) % 3
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = np.eye(4)
    matrix[np.ix_([first, second], [first, second])] = [[cosine, -sine], [sine, cosine]]
    return matrix
