"""One index for all of a vertex's values, as GPUs want. A point is split only where its values differ."""

import numpy as np

from grading.scene.arrays import Floats, Integers
from grading.scene.geometry import Mesh
from grading.usd.confined.surfaces.normals import unit
from grading.usd.confined.surfaces.primvars import Primvar
from grading.usd.confined.surfaces.triangulation import Triangles

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_BLOCK = 32_768
_MOST_ROUNDS = 12
"""Past this many different values at one point, each further corner keeps a vertex of its own."""


def indexed_mesh(points: Floats, triangles: Triangles, primvars: dict[str, Primvar]) -> Mesh:
    """`primvars` may hold `normals`, `uvs`, `base_colour` and `opacity`."""
    rows = {name: primvar.rows(triangles).ravel() for name, primvar in primvars.items()}
    corner_points = triangles.points.ravel()
    splitting = [(primvars[name].values, rows[name]) for name in rows if primvars[name].element != "point"]
    if splitting:
        vertices, count = _vertices_by_value(corner_points, len(points), splitting)
    else:
        vertices, count = _without_gaps(corner_points, len(points))
    if not primvars and count == len(points):
        return Mesh(points, vertices.astype(np.uint32).reshape(-1, 3))

    corners = np.empty(count, np.int32)
    corners[vertices] = np.arange(len(vertices), dtype=np.int32)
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


def _without_gaps(indices: Integers, count: int) -> tuple[Integers, int]:
    """Renumbers indices below `count` so that every number is used. Also returns how many are."""
    used = np.zeros(count, bool)
    used[indices] = True
    if used.all():
        return indices, count
    numbers = np.cumsum(used, dtype=np.int32)
    return numbers[indices] - 1, int(numbers[-1])


def _vertices_by_value(
    corner_points: Integers, points: int, splitting: list[tuple[Floats, Integers]]
) -> tuple[Integers, int]:
    """In each round, one corner at each point leads, and those with the same values join it.

    That takes linear time. Sorting, as `np.unique` does, took 15 times as long for 10 times the corners.
    """
    hashes = np.zeros(len(corner_points), np.uint64)
    for values, rows in splitting:
        # A small part of a large mesh hashes its own corners only.
        hashes += (
            _hashes(values).take(rows) if len(values) < len(rows) else _hashes(values.take(rows, axis=0))
        )
        hashes *= _MIXER
    leaders = np.arange(len(corner_points), dtype=np.int32)
    waiting, waiting_points, waiting_hashes = leaders.copy(), corner_points, hashes
    leader_at = np.empty(points, np.int32)
    for _ in range(_MOST_ROUNDS):
        leader_at[waiting_points] = waiting
        offered = leader_at[waiting_points]
        leaders[waiting] = offered
        refused = np.flatnonzero(hashes[offered] != waiting_hashes)
        waiting, waiting_points, waiting_hashes = (
            waiting[refused],
            waiting_points[refused],
            waiting_hashes[refused],
        )
        if len(waiting) == 0:
            break
    leaders[waiting] = waiting
    return _without_gaps(leaders, len(leaders))


def _hashes(values: Floats) -> Integers:
    """64 bits for each row, computed in blocks that fit the processor's cache."""
    words = np.ascontiguousarray(values, np.float32).view(np.uint32)
    hashes = np.zeros(len(values), np.uint64)
    for start in range(0, len(values), _BLOCK):
        block = hashes[start : start + _BLOCK]
        for column in words[start : start + _BLOCK].T:
            block += column
            block *= _MIXER
            block ^= block >> _HALF
    return hashes
