"""One index for all of a vertex's values, as GPUs want. A point is split only where its values differ."""

import numpy as np

from grading.scene.arrays import Floats, Integers
from grading.scene.geometry import Mesh
from grading.usd.confined.surfaces.normals import unit
from grading.usd.confined.surfaces.primvars import Primvar
from grading.usd.confined.surfaces.triangulation import Triangles

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def indexed_mesh(points: Floats, triangles: Triangles, primvars: dict[str, Primvar]) -> Mesh:
    """`primvars` may hold `normals`, `uvs`, `base_colour` and `opacity`."""
    rows = {name: primvar.rows(triangles).ravel() for name, primvar in primvars.items()}
    corner_points = triangles.points.ravel()
    splitting = [(primvars[name].values, rows[name]) for name in rows if primvars[name].element != "point"]
    if splitting:
        vertices, count = _vertices_by_value(corner_points, splitting)
    else:
        vertices, count = _vertices_by_point(corner_points, len(points))
    if not primvars and count == len(points):
        return Mesh(points, vertices.astype(np.uint32).reshape(-1, 3))

    corners = np.empty(count, np.intp)
    corners[vertices] = np.arange(len(vertices))
    values = {name: primvars[name].values.take(rows[name][corners], axis=0) for name in rows}
    colours = None
    if "base_colour" in values or "opacity" in values:
        colours = np.ones((count, 4), np.float32)
        colours[:, :3], colours[:, 3:] = values.get("base_colour", 1), values.get("opacity", 1)
    return Mesh(
        points.take(corner_points[corners], axis=0),
        vertices.astype(np.uint32).reshape(-1, 3),
        normals=unit(values["normals"]) if "normals" in values else None,
        uvs=values.get("uvs"),
        colours=None if colours is None else colours.clip(0, 1),
    )


def _vertices_by_point(corner_points: Integers, points: int) -> tuple[Integers, int]:
    """Leaves out the points that no corner uses."""
    used = np.zeros(points, bool)
    used[corner_points] = True
    if used.all():
        return corner_points, points
    return (np.cumsum(used) - 1)[corner_points], int(used.sum())


def _vertices_by_value(
    corner_points: Integers, splitting: list[tuple[Floats, Integers]]
) -> tuple[Integers, int]:
    """Sorts one number per corner: its point, then a 32-bit hash of its values.

    `np.unique` over whole rows took longer than all the rest of a conversion.
    """
    hashes = np.zeros(len(corner_points), np.uint64)
    for values, rows in splitting:
        # A small part of a large mesh hashes its own corners only.
        hashed = _hashes(values).take(rows) if len(values) < len(rows) else _hashes(values.take(rows, axis=0))
        hashes = (hashes + hashed) * _MIXER
    keys = (corner_points.astype(np.uint64) << _HALF) | (hashes >> _HALF)
    distinct, vertices = np.unique(keys, return_inverse=True)
    return vertices, len(distinct)


def _hashes(values: Floats) -> Integers:
    hashes = np.zeros(len(values), np.uint64)
    for column in np.ascontiguousarray(values.T, np.float32).view(np.uint32):
        hashes = (hashes + column) * _MIXER
        hashes ^= hashes >> _HALF
    return hashes
