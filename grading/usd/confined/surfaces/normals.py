"""Normals: smooth ones for subdivision meshes, and whether authored ones say anything."""

import math
from itertools import pairwise

import numpy as np
from pxr import Usd

from grading.scene.arrays import Floats, Integers
from grading.usd.confined.surfaces.arrays import GeometryError, all_within, read_floats, read_integers
from grading.usd.confined.surfaces.polygons import Polygons
from grading.usd.confined.surfaces.primvars import Primvar
from grading.usd.confined.surfaces.triangulation import Triangles, area_vectors, sum_by

Edges = frozenset[tuple[int, int]]

FLAT_DEG = 0.1
"""Normals that lean less say nothing. Leaving them out spares splitting points, at six times the size."""
FACETED_DEG = 8.0
"""One normal per face is faceted either way. Those of STL files often lean this far, by accident."""

_SAMPLE_SIZE = 64
_SHARP = 1.0
"""A crease at least this sharp stays an edge through the first subdivision."""


def read_creases(prim: Usd.Prim, time: Usd.TimeCode, points: int) -> Edges:
    """The sharp edges, each with its lower point first."""
    indices = read_integers(prim.GetAttribute("creaseIndices"), time)
    if len(indices) == 0:
        return frozenset()
    lengths = read_integers(prim.GetAttribute("creaseLengths"), time)
    if lengths.sum() != len(indices) or lengths.min() < 2 or not all_within(indices, points):
        raise GeometryError("creaseIndices", "The creases do not match their lengths or the mesh's points.")
    sharpnesses = read_floats(prim.GetAttribute("creaseSharpnesses"), time, (1,))
    edges = [
        edge for chain in np.split(indices, np.cumsum(lengths)[:-1]) for edge in pairwise(chain.tolist())
    ]
    if sharpnesses is not None and len(sharpnesses) == len(lengths):
        sharpnesses = np.repeat(sharpnesses, lengths - 1)
    if sharpnesses is None or len(sharpnesses) != len(edges):
        raise GeometryError("creaseSharpnesses", "There must be one sharpness for each crease or each edge.")
    sharp = sharpnesses.ravel() >= _SHARP
    return frozenset((min(edge), max(edge)) for edge, is_sharp in zip(edges, sharp, strict=True) if is_sharp)


def smooth_normals(polygons: Polygons, triangles: Triangles, creases: Edges) -> Primvar:
    """At each point, the sum of the faces around it by area, as far as a crease on either side."""
    areas = area_vectors(polygons.points, triangles.points)
    at_corners = sum_by(triangles.faces, areas, len(polygons.counts))[:, polygons.corner_faces]
    if not creases:
        return Primvar("normals", "point", sum_by(polygons.indices, at_corners, len(polygons.points)).T)
    groups = _smoothing_groups(polygons, creases)
    return Primvar("normals", "corner", sum_by(groups, at_corners, len(groups)).T, groups)


def tilt_deg(normals: Primvar, points: Floats, triangles: Triangles) -> float:
    """How far normals lean from their triangles: the root mean square by area, since slivers are noise.

    Where a sample leans far, that is answer enough.
    """
    if normals.element != "face" and len(triangles.faces) > 16 * _SAMPLE_SIZE:
        sample = triangles.subset(np.linspace(0, len(triangles.faces) - 1, _SAMPLE_SIZE, dtype=int))
        if (sampled := _tilt_deg(normals, points, sample)) > FLAT_DEG:
            return sampled
    return _tilt_deg(normals, points, triangles)


def unit(vectors: Floats) -> Floats:
    """Shape (n, 3), float32. glTF needs unit normals, so one of no length points up."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    directions: Floats = (vectors / np.where(lengths > 0, lengths, 1.0)[:, None]).astype(np.float32)
    directions[lengths == 0] = (0, 1, 0)
    return directions


def _tilt_deg(normals: Primvar, points: Floats, triangles: Triangles) -> float:
    areas = area_vectors(points, triangles.points)
    rows = normals.rows(triangles).T[: 1 if normals.element == "face" else 3]
    given = normals.values.take(rows, axis=0)
    lengths = np.sqrt(np.einsum("kij,kij->ki", given, given))
    along = np.einsum("kij,ji->ki", given, areas) / np.maximum(lengths, np.float32(1e-30))
    total = np.sqrt(np.einsum("ij,ij->j", areas, areas, dtype=np.float64)).sum() * len(rows)
    return math.degrees(math.acos(max(-1.0, min(1.0, along.sum(dtype=np.float64) / total)))) if total else 0.0


def _smoothing_groups(polygons: Polygons, creases: Edges) -> Integers:
    """For each corner, the lowest corner that it reaches around its point without crossing a crease."""
    corners = np.arange(len(polygons.indices))
    starts, counts = polygons.starts[polygons.corner_faces], polygons.counts[polygons.corner_faces]
    following: Integers = np.add(starts, (corners - starts + 1) % counts)
    here, there, span = polygons.indices.astype(np.int64), polygons.indices[following], len(polygons.points)
    edges = np.minimum(here, there) * span + np.maximum(here, there)
    smooth = np.flatnonzero(~np.isin(edges, [low * span + high for low, high in creases]))
    # A smooth edge joins the corners at each of its ends.
    joined: Integers = np.concatenate([smooth, following[smooth]])
    ends = np.concatenate([here[smooth] < there[smooth], here[smooth] > there[smooth]])
    _, joins = np.unique(np.tile(edges[smooth], 2) * 2 + ends, return_inverse=True)
    groups, before = corners, None
    while before is None or not np.array_equal(groups, before):
        before, lowest = groups.copy(), np.full(len(joined), len(corners))
        np.minimum.at(lowest, joins, groups[joined])
        np.minimum.at(groups, joined, lowest[joins])
        groups = groups[groups]
    return groups
