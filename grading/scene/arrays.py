"""Names for array shapes. Matrices act on column vectors, so USD's are transposed on the way in."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.floating[Any]]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]

Vector: TypeAlias = Floats
"""Shape (3,)."""

Matrix: TypeAlias = Floats
"""Shape (4, 4), with the translation in the last column."""


def all_below(values: Floats, bound: float) -> bool:
    """Whether every value is a number, and smaller than `bound` either way. One product usually settles it."""
    if np.vdot(values, values) < bound * bound:
        return True
    return bool(values.max(initial=0) < bound and values.min(initial=0) > -bound)


def transform_points(matrix: Matrix, points: Floats) -> Floats:
    moved: Floats = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved
