"""Several pieces as one surface, and where it lies against another. Sampling uses no random numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grading.scene.arrays import Floats, Integers
from grading.scene.measurements.pieces import Piece, area_vectors
from grading.scene.measurements.proximity import Contacts, TriangleTree

_SAMPLES = 512
_LEAST_PER_PIECE = 48
_OUTLYING_TRIANGLES = 48
_TOUCHING_SHARE = 0.01
"""Of the tolerance. A sample this near some triangles is judged by them alone, not by a wall behind."""

_CORNERS_AND_CENTRE = np.vstack([np.eye(3), np.full(3, 1 / 3)])


class Spots(NamedTuple):
    triangle: Integers
    weights: Floats


class Surface:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self.corners = np.concatenate([piece.corners for piece in pieces])
        counts = [len(piece.triangles) for piece in pieces]
        self.starts = np.cumsum([0, *counts])
        self.piece_of = np.repeat(np.arange(len(pieces)), counts)
        self.area_vectors = area_vectors(self.corners)
        self.areas = np.linalg.norm(self.area_vectors, axis=1)

    @cached_property
    def tree(self) -> TriangleTree:
        return TriangleTree(self.corners)

    def points_at(self, spots: Spots) -> Floats:
        points: Floats = np.einsum("ij,ijk->ik", spots.weights, self.corners[spots.triangle])
        return points

    def values_at(self, spots: Spots, values: Callable[[Piece, Integers, Floats], Floats]) -> Floats:
        """`values` is given each piece, and its spots as the indices of three points and their weights."""
        order = np.argsort(spots.triangle, kind="stable")
        owners, firsts = np.unique(self.piece_of[spots.triangle[order]], return_index=True)
        found = []
        for owner, chosen in zip(owners, np.split(order, firsts[1:]), strict=True):
            piece = self.pieces[owner]
            indices = piece.triangles[spots.triangle[chosen] - self.starts[owner]]
            found.append(values(piece, indices, spots.weights[chosen]))
        return np.concatenate(found)[np.argsort(order)]

    def even_spots(self, pieces: Sequence[int]) -> Spots:
        """Spread by area, with enough on each piece that a small one is not overlooked."""
        totals = [np.cumsum(self.areas[self.starts[index] : self.starts[index + 1]]) for index in pieces]
        whole = sum(total[-1] for total in totals) or 1.0
        triangles = []
        for index, total in zip(pieces, totals, strict=True):
            count = max(_LEAST_PER_PIECE, round(_SAMPLES * total[-1] / whole))
            strata = (np.arange(count) + 0.4142) / count * total[-1]
            triangles.append(self.starts[index] + np.searchsorted(total, strata))
        triangle = np.concatenate(triangles)
        across, along = low_discrepancy(len(triangle), 2).T
        root = np.sqrt(across)
        return Spots(triangle, np.column_stack([1 - root, root * (1 - along), root * along]))

    def outlying_spots(self, pieces: Sequence[int], other: "Surface") -> Spots:
        """On the triangles least like any of the other's: a spike or a hole has too little area to be hit."""
        triangle = np.flatnonzero(np.isin(self.piece_of, pieces) & (self.areas > 0))
        if len(triangle) > _OUTLYING_TRIANGLES:
            # An exact search from far away visits most of a dense mesh, and the order is all that is needed.
            distances = other.tree.centres.query(self.tree.centres.data[triangle], eps=1)[0]
            triangle = triangle[np.argsort(-distances.round(6), kind="stable")[:_OUTLYING_TRIANGLES]]
        return Spots(triangle.repeat(4), np.tile(_CORNERS_AND_CENTRE, (len(triangle), 1)))


@dataclass(frozen=True, eq=False)
class Overlay:
    """Samples of one surface, each with the triangles of another that stand for it."""

    source: Surface
    target: Surface
    spots: Spots
    even: np.ndarray
    """Which samples are spread by area, and so may be counted."""
    points: Floats
    piece: Integers
    tolerance_m: Floats
    distance_m: Floats
    """Infinite where the target is beyond the tolerance."""
    contacts: Contacts

    @property
    def touched(self) -> Spots:
        return Spots(self.contacts.triangle, self.contacts.weights)

    def worst_piece(self, agreeing: np.ndarray) -> tuple[float, int]:
        """The greatest share of a piece that agrees with none of its contacts, and one such contact."""
        counted = self.even & np.isfinite(self.distance_m)
        differing = counted.copy()
        differing[self.contacts.point[agreeing]] = False
        if not differing.any():
            return 0.0, 0
        totals = np.maximum(np.bincount(self.piece, counted), _LEAST_PER_PIECE)
        shares = np.bincount(self.piece, differing) / totals
        sample = np.argmax(differing & (self.piece == shares.argmax()))
        return float(shares.max()), int(np.argmax(self.contacts.point == sample))


def overlay(source: Surface, pieces: Sequence[int], target: Surface, tolerances_m: Floats) -> Overlay:
    """Samples `pieces` of the source. There is a tolerance for each of the source's pieces."""
    even, outlying = source.even_spots(pieces), source.outlying_spots(pieces, target)
    spots = Spots(np.append(even.triangle, outlying.triangle), np.vstack([even.weights, outlying.weights]))
    points, piece = source.points_at(spots), source.piece_of[spots.triangle]
    tolerance_m = tolerances_m[piece]
    distance_m = np.full(len(points), np.inf)
    found = []
    for share in (_TOUCHING_SHARE, 1.0):
        unresolved = np.flatnonzero(np.isinf(distance_m))
        contacts = target.tree.within(points[unresolved], share * tolerance_m[unresolved])
        found.append(contacts._replace(point=unresolved[contacts.point]))
        np.minimum.at(distance_m, found[-1].point, contacts.distance_m)
    contacts = Contacts(*map(np.concatenate, zip(*found, strict=True)))
    counted = (np.arange(len(points)) < len(even.triangle)) & (source.areas[spots.triangle] > 0)
    return Overlay(source, target, spots, counted, points, piece, tolerance_m, distance_m, contacts)


def low_discrepancy(count: int, dimensions: int) -> Floats:
    """Roberts' sequence in the unit square or cube."""
    ratio = {2: 1.324717957244746, 3: 1.2207440846057596}[dimensions]
    points: Floats = (0.5 + np.outer(np.arange(1, count + 1), ratio ** -np.arange(1.0, dimensions + 1))) % 1
    return points
