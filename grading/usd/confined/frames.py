"""Rigid frames on prims that may be scaled, sheared or mirrored."""

import math
from functools import cache

import numpy as np
from pxr import Gf

from grading.scene.arrays import Matrix
from grading.scene.model import WORLD_FROM_STAGE
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import Node

# Gf's matrices act on row vectors, so they compose left to right.
_TO_WORLD_AXES = {
    axis: Gf.Matrix4d(Gf.Matrix3d(rotation.T.tolist()), Gf.Vec3d(0))
    for axis, rotation in WORLD_FROM_STAGE.items()
}


def frame_on(
    reading: Reading, node: Node | None, position: Gf.Vec3d | None = None, rotation: Gf.Quatd | None = None
) -> Matrix:
    """In world space. The prim's scale moves the position but not the axes. No prim means the stage."""
    placement, axes = _placement_and_axes(reading, node)
    frame = Gf.Matrix4d(axes) if rotation is None else Gf.Matrix4d().SetRotate(rotation) * axes
    origin = placement.ExtractTranslation() if position is None else placement.TransformAffine(position)
    frame.SetTranslateOnly(origin * reading.units.metres)
    return np.array(frame).T


@cache
def _placement_and_axes(reading: Reading, node: Node | None) -> tuple[Gf.Matrix4d, Gf.Matrix4d]:
    """In world axes, but still in the stage's units."""
    placement = reading.transforms.GetLocalToWorldTransform(node.prim) if node else Gf.Matrix4d(1)
    to_world_axes = _TO_WORLD_AXES[reading.units.up_axis]
    return placement * to_world_axes, _rotation_of(placement) * to_world_axes


def _rotation_of(placement: Gf.Matrix4d) -> Gf.Matrix4d:
    determinant = placement.GetDeterminant3()
    if not 0 < abs(determinant) < math.inf:
        return Gf.Matrix4d(1)
    # Gf gives up on a determinant under 1e-10, which a millimetre part in a scaled parent can have.
    linear = placement.ExtractRotationMatrix() * (1 / math.cbrt(determinant))
    return Gf.Matrix4d(linear, Gf.Vec3d(0)).RemoveScaleShear()
