"""A mesh prim's points and faces, checked. Faces that cannot be drawn are left out, and the rest are kept."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from pxr import Usd

from grading.scene.arrays import Floats, Integers
from grading.scene.content import Content
from grading.scene.geometry import LARGEST_DRAWABLE, is_drawable
from grading.usd.confined.surfaces.arrays import GeometryError, all_within, read_floats, read_integers


@dataclass(frozen=True)
class Polygons:
    """Equal when their content is. A corner is a position in `indices`."""

    points: Floats = field(compare=False)
    counts: Integers = field(compare=False)
    indices: Integers = field(compare=False)
    """All are valid: a corner that was not points at point 0, and its face is not drawn."""
    skipped: Integers = field(compare=False)
    """Faces that are not drawn: holes, and those at fault."""
    left_handed: bool
    content: Content = field(init=False)

    def __post_init__(self) -> None:
        content = Content(self.points, self.counts, self.indices, self.skipped)
        object.__setattr__(self, "content", content)

    @cached_property
    def starts(self) -> Integers:
        """Each face's first corner."""
        starts: Integers = np.cumsum(self.counts) - self.counts
        return starts

    @cached_property
    def corner_faces(self) -> Integers:
        return np.repeat(np.arange(len(self.counts)), self.counts)


def read_polygons(prim: Usd.Prim, time: Usd.TimeCode, faults: list[GeometryError]) -> Polygons | None:
    """Raises `GeometryError` where no face can be trusted. None for a mesh that is simply empty."""
    points = read_floats(prim.GetAttribute("points"), time, (3,))
    counts = read_integers(prim.GetAttribute("faceVertexCounts"), time)
    indices = read_integers(prim.GetAttribute("faceVertexIndices"), time)
    if points is None or len(points) == 0:
        if len(counts) or len(indices):
            raise GeometryError("points", "The mesh has faces but no points.")
        return None
    _check_counts(counts, len(indices))

    skipped = [_holes(prim, time, len(counts), faults)]
    if counts.min() < 3:
        skipped.append(np.flatnonzero(counts < 3))
        faults.append(_left_out("faceVertexCounts", skipped[-1], "with fewer than three corners"))
    if not all_within(indices, len(points)):
        stray = (indices < 0) | (indices >= len(points))
        indices = np.where(stray, 0, indices)
        skipped.append(_faces_with(stray, counts))
        faults.append(
            _left_out("faceVertexIndices", skipped[-1], f"with an index outside the {len(points):,} points")
        )
    if not is_drawable(points):
        lost = ~(np.abs(points).max(axis=1) < LARGEST_DRAWABLE)
        points = np.where(lost[:, None], np.float32(0), points)
        skipped.append(_faces_with(lost[indices], counts))
        faults.append(_left_out("points", skipped[-1], "on points that are NaN, infinite or absurdly far"))
    left_handed = prim.GetAttribute("orientation").Get() == "leftHanded"
    return Polygons(points, counts, indices, np.concatenate(skipped), left_handed)


def _check_counts(counts: Integers, corners: int) -> None:
    if len(counts) == 0:
        raise GeometryError("faceVertexCounts", "The mesh has points but no faces.")
    if counts.min() < 0:
        raise GeometryError("faceVertexCounts", f"A face has {counts.min()} corners.")
    if counts.sum() != corners:
        message = f"The faces have {counts.sum():,} corners in all, but there are {corners:,} indices."
        raise GeometryError("faceVertexIndices", message)


def _holes(prim: Usd.Prim, time: Usd.TimeCode, faces: int, faults: list[GeometryError]) -> Integers:
    try:
        holes = read_integers(prim.GetAttribute("holeIndices"), time)
    except GeometryError as fault:
        faults.append(fault)
        return np.empty(0, np.int32)
    if not all_within(holes, faces):
        faults.append(GeometryError("holeIndices", f"A hole names a face outside the {faces:,} faces."))
        holes = holes[(holes >= 0) & (holes < faces)]
    return holes.astype(np.int32, copy=False)


def _faces_with(corners: np.ndarray, counts: Integers) -> Integers:
    return np.unique(np.repeat(np.arange(len(counts)), counts)[corners])


def _left_out(attribute: str, faces: Integers, why: str) -> GeometryError:
    return GeometryError(attribute, f"Faces {why} are not drawn: {len(faces):,} in all.")
