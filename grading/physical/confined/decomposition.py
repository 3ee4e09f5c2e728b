"""Convex pieces of a mesh."""

import coacd
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, QhullError

from grading.scene.arrays import Floats, Integers

MOST_PIECES = 32
"""PhysX's default."""
CONCAVITY = 0.05
CONVEX_ENOUGH = 0.97
"""The share of its hull that a shell must fill to be left whole."""


def decompose(points: Floats, triangles: Integers) -> list[Floats]:
    """The points of each piece. Shells that are convex already, as in a mesh of boxes, come back exactly."""
    shells = _shells(points, triangles)
    if len(shells) > MOST_PIECES:
        shells = [(points, triangles)]
    coacd.set_log_level("off")
    pieces = []
    for shell_points, shell_triangles in shells:
        if _is_convex(shell_points, shell_triangles):
            pieces.append(shell_points)
            continue
        # CoACD's default search takes minutes on a robot's link, for pieces that are hardly better.
        found = coacd.run_coacd(
            coacd.Mesh(shell_points, shell_triangles),
            threshold=CONCAVITY,
            max_convex_hull=MOST_PIECES,
            preprocess_resolution=30,
            resolution=500,
            mcts_nodes=10,
            mcts_iterations=20,
            mcts_max_depth=1,
            merge=False,
        )
        pieces += [piece_points for piece_points, _ in found] or [shell_points]
    return pieces


def _shells(points: Floats, triangles: Integers) -> list[tuple[Floats, Integers]]:
    edges = (np.ones(triangles.size), (triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()))
    _, labels = connected_components(coo_matrix(edges, shape=(len(points),) * 2), directed=False)
    owners = labels[triangles[:, 0]]
    order = owners.argsort(kind="stable")
    shells = []
    for faces in np.split(triangles[order], np.flatnonzero(np.diff(owners[order])) + 1):
        used, renumbered = np.unique(faces, return_inverse=True)
        shells.append((points[used], renumbered.reshape(-1, 3)))
    return shells


def _is_convex(points: Floats, triangles: Integers) -> bool:
    try:
        hull_volume = ConvexHull(points).volume
    except QhullError:  # Flat, so there is nothing to carve.
        return True
    volume = abs(np.linalg.det((points - points.mean(axis=0))[triangles]).sum()) / 6
    return bool(volume >= CONVEX_ENOUGH * hull_volume)
