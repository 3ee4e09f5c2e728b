"""How a uniform solid's volume is spread: what masses, centres and inertias are computed from."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from grading.scene.arrays import Floats, Matrix, Vector
from grading.scene.geometry import Mesh, Shape, ShapeKind

_IDENTITY = np.eye(3)


class Solid(NamedTuple):
    amount: float
    """A volume, or a mass."""
    centre: Vector
    spread: Floats
    """The covariance of its points, shape (3, 3). Unlike an inertia, it passes simply through any scale."""

    def moved(self, matrix: Matrix) -> "Solid":
        linear = matrix[:3, :3]
        (a, b, c), (d, e, f), (g, h, i) = linear.tolist()  # np.linalg.det takes ten times as long.
        scale = abs(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))
        return Solid(
            self.amount * scale, linear @ self.centre + matrix[:3, 3], linear @ self.spread @ linear.T
        )

    @property
    def inertia(self) -> Floats:
        """About the centre, where `amount` is a mass."""
        inertia: Floats = self.amount * (self.spread.trace() * _IDENTITY - self.spread)
        return inertia

    def about(self, centre: Vector | None) -> "Solid":
        """The same points, taken about another centre: the parallel axis theorem."""
        if centre is None:
            return self
        return Solid(self.amount, centre, self.spread + np.outer(centre - self.centre, centre - self.centre))

    def with_inertia(self, inertia: Floats) -> "Solid":
        return self._replace(spread=(inertia.trace() / 2 * _IDENTITY - inertia) / self.amount)


def union(solids: Sequence[Solid]) -> Solid:
    """Overlaps count twice, as they do in simulators."""
    if len(solids) == 1:
        return solids[0]
    amounts = np.array([solid.amount for solid in solids])
    total = float(amounts.sum())
    shares = amounts / total if total else np.full(len(solids), 1 / len(solids))
    centres = np.array([solid.centre for solid in solids])
    centre = shares @ centres
    offsets = centres - centre
    own = shares @ np.array([solid.spread for solid in solids]).reshape(-1, 9)
    return Solid(total, centre, own.reshape(3, 3) + (offsets.T * shares) @ offsets)


def solid_of(mesh: Mesh) -> Solid:
    """Exact for an analytic shape. An open mesh is closed towards the mean of its points."""
    if mesh.shape is not None:
        return _solid_of_shape(mesh.shape)
    if not len(mesh.triangles):
        return Solid(0.0, np.zeros(3), np.zeros((3, 3)))
    # Each triangle and the apex make a tetrahedron, whose signed moments add up to the solid's.
    apex = mesh.points.mean(axis=0, dtype=np.float64)
    a, b, c = (mesh.points - apex).take(mesh.triangles.T, axis=0)
    normals = b[:, [1, 2, 0]] * c[:, [2, 0, 1]] - b[:, [2, 0, 1]] * c[:, [1, 2, 0]]
    volumes = np.einsum("ij,ij->i", a, normals) / 6
    volume = float(volumes.sum())
    if abs(volume) <= 1e-9 * np.abs(a).max() ** 3:
        return Solid(0.0, apex, np.zeros((3, 3)))
    shares, sums = volumes / volume, a + b + c
    centre = shares @ sums / 4
    second = sum((corners.T * shares) @ corners for corners in (a, b, c, sums)) / 20
    return Solid(abs(volume), apex + centre, second - np.outer(centre, centre))


def _capsule(length_share: float) -> tuple[float, float, float]:
    h, r = length_share, 1 - length_share  # Half the cylinder and a cap's depth, where the whole spans ±1.
    tube, caps = 2 * math.pi * h, 4 / 3 * math.pi * r
    across = tube / 4 + caps / 5
    along = tube * h**2 / 3 + caps * (h**2 + 3 * h * r / 4 + r**2 / 5)
    return tube + caps, across / (tube + caps), along / (tube + caps)


# Volume, variance across the axis and variance along it, for a shape that spans ±1 each way.
_UNIT_SHAPES: dict[ShapeKind, Callable[[float], tuple[float, float, float]]] = {
    ShapeKind.BOX: lambda _: (8, 1 / 3, 1 / 3),
    ShapeKind.SPHERE: lambda _: (4 / 3 * math.pi, 1 / 5, 1 / 5),
    ShapeKind.CYLINDER: lambda _: (2 * math.pi, 1 / 4, 1 / 3),
    ShapeKind.CONE: lambda _: (2 / 3 * math.pi, 3 / 20, 3 / 20),
    ShapeKind.CAPSULE: _capsule,
    ShapeKind.PLANE: lambda _: (0, 0, 0),
}


def _solid_of_shape(shape: Shape) -> Solid:
    half, axis = shape.half_extents, shape.axis
    length_share = 1 - half[axis - 1] / half[axis] if half[axis] else 0.0
    volume, across, along = _UNIT_SHAPES[shape.kind](length_share)
    centre, spread = np.zeros(3), np.zeros((3, 3))
    for index in range(3):
        spread[index, index] = half[index] ** 2 * (along if index == axis else across)
    if shape.kind is ShapeKind.CONE:
        centre[axis] = -half[axis] / 2
    return Solid(volume * abs(math.prod(half)), centre, spread)
