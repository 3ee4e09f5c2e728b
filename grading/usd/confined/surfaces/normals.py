"""Normals: smooth ones for subdivision meshes, and whether authored ones say anything."""

from itertools import pairwise

import numpy as np
from pxr import Usd

from grading.scene.arrays import Floats, Integers
from grading.usd.confined.surfaces.arrays import GeometryError, all_within, read_floats, read_integers
from grading.usd.confined.surfaces.polygons import Polygons
from grading.usd.confined.surfaces.primvars import Primvar
from grading.usd.confined.surfaces.triangulation import Triangles, area_vectors, sum_by

Edges = frozenset[tuple[int, int]]

_FLAT_COSINE = np.cos(np.radians(1.0))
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


def are_flat(normals: Primvar, points: Floats, triangles: Triangles) -> bool:
    """Whether the triangles' own directions would shade the same. Exporters write such normals for every STL.

    Leaving them out spares splitting every point, and five sixths of the size.
    """
    sample = triangles.subset(np.arange(0, len(triangles.faces), 1 + len(triangles.faces) // 64))
    return all(_follow_faces(normals, points, some) for some in (sample, triangles))


def unit(vectors: Floats) -> Floats:
    """Shape (n, 3), float32. glTF needs unit normals, so one of no length points up."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    directions: Floats = (vectors / np.where(lengths > 0, lengths, 1.0)[:, None]).astype(np.float32)
    directions[lengths == 0] = (0, 1, 0)
    return directions


def _follow_faces(normals: Primvar, points: Floats, triangles: Triangles) -> bool:
    """Weighed by area, since a sliver's direction is mostly rounding."""
    areas = area_vectors(points, triangles.points)
    sizes = np.sqrt(np.einsum("ij,ij->j", areas, areas, dtype=np.float64))
    directions, rows = unit(normals.values), normals.rows(triangles)
    astray = np.zeros(len(sizes), bool)
    for corner in range(1 if normals.element == "face" else 3):
        along = np.einsum("ij,ji->i", directions.take(rows[:, corner], axis=0), areas)
        astray |= along < _FLAT_COSINE * sizes
    return bool(sizes[astray].sum() <= 1e-5 * sizes.sum())


def _smoothing_groups(polygons: Polygons, creases: Edges) -> Integers:
    """For each corner, the lowest corner that it reaches around its point without crossing a crease."""
    corners = np.arange(len(polygons.indices))
    starts, counts = polygons.starts[polygons.corner_faces], polygons.counts[polygons.corner_faces]
    following = starts + (corners - starts + 1) % counts
    here, there, span = polygons.indices.astype(np.int64), polygons.indices[following], len(polygons.points)
    edges = np.minimum(here, there) * span + np.maximum(here, there)
    smooth = np.flatnonzero(~np.isin(edges, [low * span + high for low, high in creases]))
    # A smooth edge joins the corners at each of its ends.
    joined = np.concatenate([smooth, following[smooth]])
    ends = np.concatenate([here[smooth] < there[smooth], here[smooth] > there[smooth]])
    _, joins = np.unique(np.tile(edges[smooth], 2) * 2 + ends, return_inverse=True)
    groups, before = corners, None
    while before is None or not np.array_equal(groups, before):
        before, lowest = groups.copy(), np.full(len(joined), len(corners))
        np.minimum.at(lowest, joins, groups[joined])
        np.minimum.at(groups, joined, lowest[joins])
        groups = groups[groups]
    return groups
