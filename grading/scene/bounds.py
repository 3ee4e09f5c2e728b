"""Axis-aligned boxes around what is drawn, in world metres."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from grading.scene.arrays import Floats, Vector
from grading.scene.geometry import Visual
from grading.scene.model import Scene
from grading.scene.physics import Collider


@dataclass(frozen=True, slots=True, eq=False)
class Bounds:
    lower: Vector
    upper: Vector

    @property
    def centre(self) -> Vector:
        return (self.lower + self.upper) / 2

    @property
    def size(self) -> Vector:
        return self.upper - self.lower

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.size))

    @property
    def corners(self) -> Floats:
        """Shape (8, 3)."""
        return np.where(np.indices((2, 2, 2)).reshape(3, -1).T, self.upper, self.lower)


def visible_bounds(scene: Scene) -> Bounds | None:
    """None if nothing is drawn."""
    return bounds_of(scene, scene.visuals)


def bounds_of(scene: Scene, pieces: Iterable[Visual | Collider]) -> Bounds | None:
    """The tight box around some visuals or colliders. None if none of them is anywhere finite."""
    extremes = []
    with np.errstate(all="ignore"):
        for piece in pieces:
            points, matrix = scene.meshes[piece.mesh].points, piece.world_from_local
            if len(points):
                # One row per axis: numpy reduces along rows ten times faster than down three columns.
                turned = matrix[:3, :3] @ points.T
                extremes.append(np.array([turned.min(axis=1), turned.max(axis=1)]) + matrix[:3, 3])
    finite = [pair for pair in extremes if np.isfinite(pair).all()]
    if not finite:
        return None
    corners = np.vstack(finite)
    return Bounds(corners.min(axis=0), corners.max(axis=0))
