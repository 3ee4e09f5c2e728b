"""Exact questions about many points and many triangles at once: what is near, and what is inside."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from grading.records.errors import PackageError
from grading.scene.arrays import Floats, Integers

_FAN_OUT = 8
_FINALISTS = 12
_POINTS_AT_ONCE = 256
_MOST_PAIRS = 8_000_000
"""For one batch of points. Real meshes stay a hundred times below it; a pile of triangles does not."""

_OFF_ANY_EDGE = np.array([2**0.5, 0.0, 3**0.5]) * 1e-7


class Contacts(NamedTuple):
    """Pairs of a point and a triangle."""

    point: Integers
    triangle: Integers
    distance_m: Floats
    weights: Floats
    """The barycentric coordinates of the triangle's nearest spot."""


class TriangleTree:
    """A hierarchy of boxes, walked a level at a time for all points together."""

    def __init__(self, corners: Floats) -> None:
        self.corners = corners
        first, second, third = corners.transpose(1, 0, 2)
        self.centres = KDTree((first + second + third) / 3)
        self._order = self.centres.indices  # Neighbours in space are neighbours in this order.
        lower = np.minimum(np.minimum(first, second), third)[self._order]
        upper = np.maximum(np.maximum(first, second), third)[self._order]
        self._levels = [(lower, upper)]
        while len(lower) > _FAN_OUT:
            starts = np.arange(0, len(lower), _FAN_OUT)
            lower, upper = np.minimum.reduceat(lower, starts), np.maximum.reduceat(upper, starts)
            self._levels.insert(0, (lower, upper))
        self._size_m = float(np.linalg.norm(upper.max(axis=0) - lower.min(axis=0)))

    def within(self, points: Floats, reach_m: Floats) -> Contacts:
        """Every triangle within each point's own reach."""
        batches = []
        for point, triangle in self._overlaps(points - reach_m[:, None], points + reach_m[:, None]):
            found = Contacts(point, triangle, *nearest_spots(points[point], self.corners[triangle]))
            batches.append([column[found.distance_m <= reach_m[point]] for column in found])
        return Contacts(*map(np.concatenate, zip(*batches, strict=True)))

    def likely_farthest(self, points: Floats) -> Integers:
        """A few of the points: the farthest from the boxes, which flatter, and from the triangles' centres."""
        lower, upper = next(level for level in self._levels[::-1] if len(level[0]) <= _FAN_OUT**2)
        outside = np.maximum(lower - points[:, None], points[:, None] - upper).clip(0)
        guesses = np.einsum("ijk,ijk->ij", outside, outside).min(axis=1), self.centres.query(points, eps=1)[0]
        return np.unique([np.argsort(-guess.round(9), kind="stable")[:_FINALISTS] for guess in guesses])

    def roughly_nearest(self, points: Floats) -> tuple[Floats, Floats]:
        """A distance that is never too small, and the spot at that distance. Exact for a few triangles."""
        count = min(len(self.corners), 24)
        triangle = self.centres.query(points, k=count)[1].reshape(-1)
        distances, weights = nearest_spots(points.repeat(count, axis=0), self.corners[triangle])
        best = distances.reshape(-1, count).argmin(axis=1) + count * np.arange(len(points))
        return distances[best], np.einsum("ij,ijk->ik", weights[best], self.corners[triangle[best]])

    def encloses(self, points: Floats) -> np.ndarray:
        """Whether the triangles wind around each point, seen both from above and from below."""
        points = points + _OFF_ANY_EDGE * self._size_m
        upright = np.array([0.0, np.inf, 0.0])
        above, below = np.zeros((2, len(points)))
        for point, triangle in self._overlaps(points - upright, points + upright):
            x, y, z = (self.corners[triangle] - points[point, None]).transpose(2, 0, 1)
            areas = x[:, [1, 2, 0]] * z[:, [2, 0, 1]] - x[:, [2, 0, 1]] * z[:, [1, 2, 0]]
            crossing = (areas > 0).all(axis=1) * 1.0 - (areas < 0).all(axis=1)
            higher = (areas * y).sum(axis=1) * crossing > 0
            above += np.bincount(point, crossing * higher, len(points))
            below += np.bincount(point, crossing * ~higher, len(points))
        inside: np.ndarray = (above != 0) & (below != 0)
        return inside

    def _overlaps(self, lows: Floats, highs: Floats) -> Iterator[tuple[Integers, Integers]]:
        """Batches of the pairs of a given box and a triangle whose box meets it."""
        at_once = max(_POINTS_AT_ONCE, _MOST_PAIRS // _FAN_OUT**2 // len(self.corners))
        for start in range(0, max(len(lows), 1), at_once):
            box = np.arange(start, min(start + at_once, len(lows)))
            node = np.zeros_like(box)
            for lower, upper in self._levels:
                if len(box) * _FAN_OUT > _MOST_PAIRS:
                    raise PackageError("The package has too many triangles in one place to be compared.")
                box, node = box.repeat(_FAN_OUT), (node[:, None] * _FAN_OUT + np.arange(_FAN_OUT)).ravel()
                exists = node < len(lower)
                box, node = box[exists], node[exists]
                meets = (lower.take(node, 0) <= highs.take(box, 0)) & (
                    upper.take(node, 0) >= lows.take(box, 0)
                )
                kept = meets[:, 0] & meets[:, 1] & meets[:, 2]
                box, node = box[kept], node[kept]
            yield box, self._order[node]


def nearest_spots(points: Floats, corners: Floats) -> tuple[Floats, Floats]:
    """For each point and its own triangle, the distance and the nearest spot's barycentric coordinates."""
    a, b, p = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], points - corners[:, 0]
    aa, ab, bb, pa, pb = (np.einsum("ij,ij->i", *pair) for pair in ((a, a), (a, b), (b, b), (p, a), (p, b)))
    with np.errstate(all="ignore"):
        determinant = aa * bb - ab * ab
        u, v = (bb * pa - ab * pb) / determinant, (aa * pb - ab * pa) / determinant
        on_face = (u >= 0) & (v >= 0) & (u + v <= 1)
        t = (pb - pa + aa - ab) / (aa - 2 * ab + bb)
        on_a, on_b, t = np.nan_to_num(np.clip([pa / aa, pb / bb, t], 0, 1))
    # The nearest spot is on one of the three edges, or in the face.
    zero = np.zeros_like(t)
    us = np.array([on_a, zero, 1 - t, np.where(on_face, u, 0)])
    vs = np.array([zero, on_b, t, np.where(on_face, v, 0)])
    best = (us * (us * aa + 2 * vs * ab - 2 * pa) + vs * (vs * bb - 2 * pb)).argmin(axis=0)
    u, v = us[best, np.arange(len(best))], vs[best, np.arange(len(best))]
    offsets = p - u[:, None] * a - v[:, None] * b
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets)), np.column_stack([1 - u - v, u, v])
