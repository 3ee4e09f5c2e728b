"""Matrices as glTF's translations, rotations and scales, many at a time.

A glTF node cannot shear. Two nested nodes can, because any matrix is a rotation, a scale and a rotation.
"""

from dataclasses import dataclass

import numpy as np

from grading.scene.arrays import Floats

_SHEAR_TOLERANCE = 1e-5


@dataclass(frozen=True, slots=True, eq=False)
class Placements:
    """Each matrix is translation × rotation × scale × inner rotation. Quaternions are x, y, z, w."""

    translations: Floats
    rotations: Floats
    scales: Floats
    inner_rotations: Floats
    sheared: np.ndarray
    """Where this is false, the inner rotation is the identity."""


def decompose(matrices: Floats) -> Placements:
    """For finite matrices of shape (n, 4, 4). They may mirror, or flatten an axis to nothing."""
    linear = matrices[:, :3, :3]
    lengths = np.linalg.norm(linear, axis=1)
    directions = linear / np.where(lengths > 0, lengths, 1.0)[:, None, :]
    directions[np.linalg.det(directions) < 0, :, 0] *= -1
    left, _, right = _rotation_scale_rotation(directions)
    rotations = left @ right
    stretch = rotations.transpose(0, 2, 1) @ linear
    scales = np.diagonal(stretch, axis1=1, axis2=2).copy()
    leftover = np.abs(stretch * (1 - np.eye(3)))
    sheared = (leftover > _SHEAR_TOLERANCE * lengths[:, None, :]).any(axis=(1, 2))
    inner_rotations = np.tile([0.0, 0.0, 0.0, 1.0], (len(matrices), 1))
    if sheared.any():
        rotations[sheared], scales[sheared], inner = _rotation_scale_rotation(linear[sheared])
        inner_rotations[sheared] = _quaternions(inner)
    return Placements(matrices[:, :3, 3], _quaternions(rotations), scales, inner_rotations, sheared)


def _rotation_scale_rotation(linear: Floats) -> tuple[Floats, Floats, Floats]:
    """The singular value decomposition, with any mirroring moved into the smallest scale."""
    left, scales, right = np.linalg.svd(linear)
    left_sign, right_sign = np.sign(np.linalg.det(left)), np.sign(np.linalg.det(right))
    left[:, :, 2] *= left_sign[:, None]
    right[:, 2, :] *= right_sign[:, None]
    scales[:, 2] *= left_sign * right_sign
    return left, scales, right


def _quaternions(rotations: Floats) -> Floats:
    """Shepperd's method. Importing SciPy's would take longer than converting most assets."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    multiples = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    largest = multiples[np.diagonal(multiples).argmax(axis=1), :, np.arange(len(rotations))]
    unit: Floats = largest / np.linalg.norm(largest, axis=1, keepdims=True)
    return unit
