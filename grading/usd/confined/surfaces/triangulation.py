"""Polygons as triangles. A face of n corners always gives n − 2, counter-clockwise seen from the front."""

from dataclasses import dataclass

import mapbox_earcut
import numpy as np

from grading.scene.arrays import Floats, Integers
from grading.usd.confined.surfaces.polygons import Polygons

_BLOCK = 8_192


@dataclass(frozen=True, slots=True, eq=False)
class Triangles:
    corners: Integers
    """Shape (m, 3): corners of the polygons."""
    points: Integers
    """Shape (m, 3): the points at those corners."""
    faces: Integers
    """Shape (m,): the face that each came from."""

    def subset(self, chosen: np.ndarray) -> "Triangles":
        return Triangles(self.corners[chosen], self.points[chosen], self.faces[chosen])


def triangulate(polygons: Polygons) -> Triangles:
    counts = polygons.counts
    if counts.min() == counts.max() == 3:
        corners = np.arange(len(polygons.indices), dtype=np.int32).reshape(-1, 3)
        triangles = Triangles(
            corners, polygons.indices.reshape(-1, 3), np.arange(len(counts), dtype=np.int32)
        )
    else:
        triangles = _cut(polygons)
    if len(polygons.skipped):
        triangles = triangles.subset(~np.isin(triangles.faces, polygons.skipped))
    if polygons.left_handed:
        triangles = Triangles(triangles.corners[:, ::-1], triangles.points[:, ::-1], triangles.faces)
    return triangles


def area_vectors(points: Floats, triangles: Integers) -> Floats:
    """Shape (3, m): each triangle's normal times twice its area. Blocks keep the work in the cache."""
    areas = np.empty((3, len(triangles)), np.float32)
    for start in range(0, len(triangles), _BLOCK):
        first, second, third = points.take(triangles[start : start + _BLOCK].T, axis=0)
        (ax, ay, az), (bx, by, bz) = (second - first).T, (third - first).T
        areas[:, start : start + _BLOCK] = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    return areas


def sum_by(groups: Integers, vectors: Floats, count: int) -> Floats:
    """Shape (3, count), from vectors of shape (3, m) and the group of each."""
    return np.array([np.bincount(groups, axis, count) for axis in vectors])


def _cut(polygons: Polygons) -> Triangles:
    count = len(polygons.counts)
    faces = np.repeat(np.arange(count, dtype=np.int32), np.maximum(polygons.counts - 2, 0))
    blocks = [_cut_block(polygons, slice(start, start + _BLOCK)) for start in range(0, count, _BLOCK)]
    corners = np.concatenate(blocks)
    return Triangles(corners, polygons.indices[corners], faces)


def _cut_block(polygons: Polygons, block: slice) -> Integers:
    """Fans, but for the faces where a triangle of the fan faces backwards and so covers a notch."""
    counts, starts = polygons.counts[block], polygons.starts[block]
    shares = np.maximum(counts - 2, 0)
    first_triangles = np.cumsum(shares) - shares
    faces = np.repeat(np.arange(len(counts), dtype=np.int32), shares)
    second = np.arange(len(faces)) + (starts - first_triangles + 1)[faces]
    corners = np.stack([starts[faces], second, second + 1], axis=1, dtype=np.int32)

    areas = area_vectors(polygons.points, polygons.indices[corners])
    normals = sum_by(faces, areas, len(counts)).astype(np.float32)
    concave = np.unique(faces[np.einsum("ij,ij->j", areas, normals.take(faces, axis=1)) < 0])
    quads = concave[counts[concave] == 4]
    corners[first_triangles[quads]] = starts[quads, None] + [1, 2, 3]
    corners[first_triangles[quads] + 1] = starts[quads, None] + [1, 3, 0]
    for face in concave[counts[concave] > 4]:
        outline = polygons.points[polygons.indices[starts[face] : starts[face] + counts[face]]]
        first = first_triangles[face]
        corners[first : first + shares[face]] = starts[face] + _clip_ears(outline, normals[:, face])
    return corners


def _clip_ears(outline: Floats, normal: Floats) -> Integers:
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(outline[:, [(axis + 1) % 3, (axis + 2) % 3]], dtype=np.float64)
    ears = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    if normal @ area_vectors(outline, ears).sum(axis=1) < 0:
        ears = ears[:, ::-1]
    # Earcut passes over corners that lie on a straight edge. Triangles without area keep the count.
    triangles = np.zeros((len(outline) - 2, 3), np.int64)
    triangles[: len(ears)] = ears[: len(triangles)]
    return triangles
