"""Array attributes as numpy arrays, whatever type they were authored with."""

from dataclasses import dataclass

import numpy as np
from pxr import Usd

from grading.scene.arrays import Floats, Integers


@dataclass
class GeometryError(Exception):
    """What is wrong with one attribute. The prim's path is added later, since instances share the fault."""

    attribute: str
    message: str


def read_floats(attribute: Usd.Attribute, time: Usd.TimeCode, widths: tuple[int, ...]) -> Floats | None:
    """Shape (n, width), float32. None if there is no value. A lone value counts as a list of one."""
    array = _read(attribute, time)
    if array is None:
        return None
    if array.size == 0:
        return np.empty((0, widths[0]), np.float32)
    is_lone = array.ndim == 0 or (array.ndim == 1 and widths[0] > 1 and not attribute.GetTypeName().isArray)
    rows = array.reshape(1 if is_lone else len(array), -1)
    if array.dtype.kind not in "fiu" or rows.shape[1] not in widths:
        raise _wrong_type(attribute, f"groups of {widths[0]} numbers" if widths[0] > 1 else "numbers")
    return rows.astype(np.float32, copy=False)


def read_integers(attribute: Usd.Attribute, time: Usd.TimeCode) -> Integers:
    """Empty if there is no value."""
    array = _read(attribute, time)
    if array is None or array.size == 0:
        return np.empty(0, np.int32)
    if array.dtype.kind not in "iu" or array.ndim != 1:
        raise _wrong_type(attribute, "whole numbers")
    return array if array.dtype == np.int32 else array.astype(np.int64)


def all_within(indices: Integers, count: int) -> bool:
    return len(indices) == 0 or bool(indices.min() >= 0 and indices.max() < count)


def _read(attribute: Usd.Attribute, time: Usd.TimeCode) -> np.ndarray | None:
    value = attribute.Get(time) if attribute else None
    return None if value is None else np.asarray(value)


def _wrong_type(attribute: Usd.Attribute, expected: str) -> GeometryError:
    name = attribute.GetName()
    authored = type(attribute.Get(Usd.TimeCode.EarliestTime())).__name__
    return GeometryError(name, f"{name} should be a list of {expected}, but its type is {authored}.")
