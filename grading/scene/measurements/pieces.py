"""A visual or a collider as triangles in world space."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull, KDTree, QhullError

from grading.scene.arrays import Floats, Integers, Matrix, transform_points
from grading.scene.bounds import Bounds
from grading.scene.geometry import Mesh, Shape, ShapeKind, Visual
from grading.scene.materials import UNBOUND, Image, Material
from grading.scene.physics import Collider
from grading.scene.shapes import shape_mesh
from grading.scene.solids import Solid

ROUNDING_SHARE = 1e-4
"""Of a piece's size: how far saving it another way can move a point."""

_ENVELOPES = ("convexHull", "boundingCube", "boundingSphere")


@dataclass(frozen=True, eq=False)
class Piece:
    source: Visual | Collider
    mesh: Mesh
    world_from_local: Matrix
    material: Material = UNBOUND
    images: tuple[Image, ...] = ()
    """What the material's textures index."""

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def is_drawn(self) -> bool:
        return isinstance(self.source, Visual)

    @cached_property
    def points(self) -> Floats:
        return transform_points(self.world_from_local, self.mesh.points)

    @cached_property
    def bounds(self) -> Bounds:
        rows = np.ascontiguousarray(self.points.T)
        return Bounds(rows.min(axis=1), rows.max(axis=1))

    @cached_property
    def size_m(self) -> float:
        return self.bounds.diagonal

    @cached_property
    def triangles(self) -> Integers:
        """Counter-clockwise from the front in world space, also under a mirror."""
        mirrored = np.linalg.det(self.world_from_local[:3, :3]) < 0
        return self.mesh.triangles[:, ::-1] if mirrored else self.mesh.triangles

    @property
    def corners(self) -> Floats:
        """Shape (m, 3, 3): triangle, corner, coordinate."""
        corners: Floats = self.points.take(self.triangles, axis=0)
        return corners

    @cached_property
    def shell(self) -> Solid:
        """The area, centre and spread of the surface. They are exact, so triangulation leaves them alone."""
        corners = self.corners - self.bounds.centre
        areas = np.linalg.norm(area_vectors(corners), axis=1)
        area = float(areas.sum())
        shares = areas / (area or 1.0)
        terms = (*corners.transpose(1, 0, 2), corners[:, 0] + corners[:, 1] + corners[:, 2])
        centre = shares @ terms[3] / 3
        second = sum((term.T * shares) @ term for term in terms) / 12
        return Solid(area, self.bounds.centre + centre, second - np.outer(centre, centre))

    @property
    def envelope(self) -> str | None:
        """The convex approximation that a simulator puts in place of these triangles, if any."""
        approximation = self.source.approximation if isinstance(self.source, Collider) else None
        return approximation if approximation in _ENVELOPES and self.mesh.shape is None else None

    @cached_property
    def filled(self) -> "Piece":
        """The boundary of the space that a collider fills."""
        if self.envelope is None:
            return self
        if self.envelope == "convexHull":
            return replace(self, mesh=convex_hull(self.mesh))
        box = Bounds(self.mesh.points.min(axis=0), self.mesh.points.max(axis=0))
        radius = float(np.linalg.norm(self.mesh.points - box.centre, axis=1).max())
        shape = Shape(ShapeKind.SPHERE, (radius, radius, radius))
        if self.envelope == "boundingCube":
            shape = Shape(ShapeKind.BOX, tuple((box.size / 2).tolist()))
        mesh = shape_mesh(shape)
        return replace(self, mesh=Mesh(mesh.points + box.centre, mesh.triangles))

    def moved(self, matrix: Matrix) -> "Piece":
        return replace(self, world_from_local=matrix @ self.world_from_local)


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal, as long as its area."""
    (a, b, c), (d, e, f) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    crossed: Floats = np.array([b * f - c * e, c * d - a * f, a * e - b * d])  # np.cross takes twice as long.
    return crossed.T / 2


def convex_hull(mesh: Mesh) -> Mesh:
    """Wound outward. A flat mesh has no hull and stands for itself."""
    try:
        hull = ConvexHull(mesh.points)
    except QhullError:
        return mesh
    inward = np.einsum("ij,ij->i", area_vectors(hull.points[hull.simplices]), hull.equations[:, :3]) < 0
    return Mesh(mesh.points, np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices))


def bounds_around(pieces: Sequence[Piece]) -> Bounds:
    lowers, uppers = [piece.bounds.lower for piece in pieces], [piece.bounds.upper for piece in pieces]
    return Bounds(np.min(lowers, axis=0), np.max(uppers, axis=0))


def coincide(first: Piece, second: Piece) -> bool:
    """Whether the two are the same triangles in the same place."""
    return first.envelope == second.envelope and shift_m(first, second) <= ROUNDING_SHARE * first.size_m


def shift_m(first: Piece, second: Piece) -> float:
    """The most that a point has moved along any axis. Infinite unless the two have the same triangles."""
    if first.points.shape != second.points.shape or not np.array_equal(first.triangles, second.triangles):
        return math.inf
    return float(np.abs(first.points - second.points).max())


def unpaired(
    ours: Sequence[Piece], theirs: Sequence[Piece], equal: Callable[[Piece, Piece], bool] = coincide
) -> tuple[list[int], list[int]]:
    """The pieces of each side that have no equal on the other. Only these need to be sampled."""
    if len(ours) == len(theirs) and all(map(equal, ours, theirs)):
        return [], []
    left, taken = [], set()
    for index, near in enumerate(pieces_in_same_box(ours, theirs)):
        twin = next(
            (other for other in near if other not in taken and equal(ours[index], theirs[other])), None
        )
        if twin is None:
            left.append(index)
        else:
            taken.add(twin)
    return left, [index for index in range(len(theirs)) if index not in taken]


def pieces_in_same_box(
    ours: Sequence[Piece], theirs: Sequence[Piece], reach_m: Floats | None = None
) -> list[list[int]]:
    """For each of our pieces, those of theirs that have the same bounds, or nearly if given a reach each."""
    if not ours or not theirs:
        return [[] for _ in ours]
    boxes = [[[*piece.bounds.lower, *piece.bounds.upper] for piece in side] for side in (ours, theirs)]
    if reach_m is None:
        reach_m = ROUNDING_SHARE * np.array([piece.size_m for piece in ours])
    return list(KDTree(boxes[1]).query_ball_point(boxes[0], reach_m, p=np.inf, return_sorted=True))
