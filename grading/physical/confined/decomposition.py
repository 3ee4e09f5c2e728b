"""Convex pieces of a mesh."""

import math

import coacd
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, QhullError

from grading.scene.arrays import Floats, Integers

MOST_SHELLS = 32
"""More than this many are carved together: they are most likely loose faces."""
CONCAVITY = 0.05
CONVEX_ENOUGH = 0.97
"""The share of its hull that a shell must fill to be left whole."""


def decompose(points: Floats, triangles: Integers) -> list[Floats]:
    """The points of each piece. Shells that are convex already, as in a mesh of boxes, come back exactly."""
    pieces, rest = [], []
    # Before welding, which would fuse convex shells that share a corner into one that is not.
    for shell in _shells(points, triangles):
        if _filled_share(points, shell) >= CONVEX_ENOUGH:
            pieces.append(points[np.unique(shell)])
        else:
            rest.append(shell)
    if rest:
        points, triangles = _welded(points, np.vstack(rest))
        shells = _shells(points, triangles)
        for shell in shells if len(shells) <= MOST_SHELLS else [triangles]:
            pieces += _carved(points, shell)
    return pieces


def _carved(points: Floats, triangles: Integers) -> list[Floats]:
    used, renumbered = np.unique(triangles, return_inverse=True)
    if not _filled_share(points, triangles) < CONVEX_ENOUGH:
        return [points[used]]
    coacd.set_log_level("off")
    # A far shallower search than CoACD's default, which would use up a job's CPU time on one part.
    found = coacd.run_coacd(
        coacd.Mesh(points[used], renumbered.reshape(-1, 3)),
        threshold=CONCAVITY,
        preprocess_resolution=30,
        resolution=500,
        mcts_nodes=10,
        mcts_iterations=20,
        mcts_max_depth=1,
        merge=False,
    )
    return [piece for piece, _ in found] or [points[used]]


def _welded(points: Floats, triangles: Integers) -> tuple[Floats, Integers]:
    """Also sorted and facing outward, since CoACD's cuts depend on the order in which it meets things."""
    points, renumbered = np.unique(points.round(6) + 0.0, axis=0, return_inverse=True)
    triangles = renumbered.reshape(-1)[triangles]
    if _volume(points, triangles) < 0:
        triangles = triangles[:, ::-1]
    starts = triangles.argmin(axis=1)[:, None]
    return points, np.unique(np.take_along_axis(triangles, (starts + np.arange(3)) % 3, axis=1), axis=0)


def _shells(points: Floats, triangles: Integers) -> list[Integers]:
    edges = (np.ones(triangles.size), (triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()))
    _, labels = connected_components(coo_matrix(edges, shape=(len(points),) * 2), directed=False)
    owners = labels[triangles[:, 0]]
    order = owners.argsort(kind="stable")
    return np.split(triangles[order], np.flatnonzero(np.diff(owners[order])) + 1)


def _filled_share(points: Floats, triangles: Integers) -> float:
    """Of a shell's convex hull. NaN for a flat one, which is neither a solid nor worth carving."""
    if len(triangles) < 4:
        return math.nan
    try:
        return abs(_volume(points, triangles)) / float(ConvexHull(points[np.unique(triangles)]).volume)
    except QhullError:
        return math.nan


def _volume(points: Floats, triangles: Integers) -> float:
    corners = points[triangles]
    return float(np.linalg.det(corners - corners.mean(axis=(0, 1))).sum()) / 6
