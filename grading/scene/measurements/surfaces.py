"""Several pieces as one surface, and where it lies against another. Sampling uses no random numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grading.scene.arrays import Floats, Integers
from grading.scene.bounds import Bounds
from grading.scene.measurements.pieces import Piece, area_vectors, pieces_in_same_box, shift_m
from grading.scene.measurements.proximity import Contacts, TriangleTree

_SAMPLES = 512
_LEAST_PER_PIECE = 48
_OUTLYING_TRIANGLES = 48
_TWINS_TRIED = 8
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
    distance_m, found = np.full(len(points), np.inf), []

    def meet(chosen: Integers, places: Floats, share: float) -> None:
        if not len(chosen):
            return
        near = target.tree.within(places[chosen], share * tolerance_m[chosen])
        point = chosen[near.point]
        apart_m = np.linalg.norm(target.points_at(Spots(near.triangle, near.weights)) - points[point], axis=1)
        found.append(near._replace(point=point, distance_m=apart_m))
        np.minimum.at(distance_m, point, apart_m)

    # A piece that has shifted a little leaves its samples on the back of a neighbour, or on nothing.
    followed = _followed(source, spots, points, piece, target, tolerances_m)
    shifts = np.linalg.norm(followed - points, axis=1) / tolerance_m
    meet(
        np.flatnonzero((shifts > _TOUCHING_SHARE / 2) & (shifts < 1 - _TOUCHING_SHARE)),
        followed,
        _TOUCHING_SHARE,
    )
    meet(np.arange(len(points)), points, _TOUCHING_SHARE)
    meet(np.flatnonzero(np.isinf(distance_m)), points, 1.0)
    contacts = Contacts(*map(np.concatenate, zip(*found, strict=True)))
    counted = (np.arange(len(points)) < len(even.triangle)) & (source.areas[spots.triangle] > 0)
    return Overlay(source, target, spots, counted, points, piece, tolerance_m, distance_m, contacts)


def _followed(
    source: Surface, spots: Spots, places: Floats, owner: Integers, target: Surface, tolerances_m: Floats
) -> Floats:
    """Where each spot has gone, if one of the target's pieces has nearly the bounds of its own."""
    points, sampled = places.copy(), np.unique(owner)
    ours = [source.pieces[index] for index in sampled]
    nearby = pieces_in_same_box(ours, target.pieces, tolerances_m[sampled])
    for index, piece, near in zip(sampled, ours, nearby, strict=True):
        if not near:
            continue
        twin = min(near[:_TWINS_TRIED], key=lambda other: _apart_m(piece.bounds, target.pieces[other].bounds))
        own, theirs = np.flatnonzero(owner == index), target.pieces[twin]
        if shift_m(piece, theirs) <= tolerances_m[index]:
            triangle = spots.triangle[own] - source.starts[index] + target.starts[twin]
            points[own] = target.points_at(Spots(triangle, spots.weights[own]))
        else:
            shares = (points[own] - piece.bounds.lower) / piece.bounds.size.clip(1e-12)
            points[own] = theirs.bounds.lower + shares.clip(0, 1) * theirs.bounds.size
    return points


def _apart_m(first: Bounds, second: Bounds) -> float:
    return math.dist(first.lower, second.lower) + math.dist(first.upper, second.upper)


def low_discrepancy(count: int, dimensions: int) -> Floats:
    """Roberts' sequence in the unit square or cube."""
    ratio = {2: 1.324717957244746, 3: 1.2207440846057596}[dimensions]
    points: Floats = (0.5 + np.outer(np.arange(1, count + 1), ratio ** -np.arange(1.0, dimensions + 1))) % 1
    return points
