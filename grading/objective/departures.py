"""How far two sets of pieces depart from each other, for visible surfaces and for colliders alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.findings import Measurement, Sketch, both, box
from grading.records.objective import Criterion, Tolerances
from grading.scene.arrays import Floats
from grading.scene.measurements.parts import Part
from grading.scene.measurements.pieces import Piece
from grading.scene.measurements.surfaces import Overlay, Surface, overlay


class Sheet(NamedTuple):
    """An overlay, and which way round it is."""

    overlay: Overlay
    of_reference: bool


class Gap(NamedTuple):
    """The sample that lies farthest from the other side, for its tolerance."""

    distance_m: float
    tolerance_m: float
    lacking: bool = False
    """Whether the reference has what the candidate lacks, and not the other way about."""
    prim: str | None = None
    sketches: Sequence[Sketch] = ()

    @property
    def excess(self) -> float:
        return round(self.distance_m / self.tolerance_m, 3)

    def measurement(self, criterion: Criterion, label: str, complaint: str) -> Measurement:
        found = Measurement(criterion, label, self.distance_m, 0.0, complaint, "m", self.distance_m)
        return replace(found, tolerance=self.tolerance_m, sketches=self.sketches, prim=self.prim)


class Mismatch(NamedTuple):
    """The piece of which the greatest share is unlike the other side, and both values at one such spot."""

    share: float
    required: Floats
    measured: Floats
    pieces: tuple[Piece, Piece]
    """The reference's and the candidate's."""

    def located(self, measurement: Measurement) -> Measurement:
        return replace(
            measurement, sketches=[box("measured", self.pieces[1].bounds)], prim=self.pieces[0].path
        )


def share_unlike(
    tolerances: Tolerances, criterion: Criterion, label: str, mismatch: Mismatch | None, complaint: str = ""
) -> Measurement:
    percent, allowed = 100 * mismatch.share if mismatch else 0.0, 100 * tolerances.area_share
    found = Measurement(criterion, label, percent, 0.0, complaint, "%", percent, allowed)
    return mismatch.located(found) if mismatch else found


def sheets_of(
    comparison: Comparison,
    part: Part,
    ours: Sequence[Piece],
    theirs: Sequence[Piece],
    changed: tuple[list[int], list[int]],
) -> list[Sheet]:
    """The changed pieces of each side, laid over the whole of the other."""
    if not any(changed):
        return []
    surfaces = Surface(ours), Surface(theirs)
    sheets = []
    for side, pieces in enumerate(changed):
        if pieces:
            tolerances_m = comparison.surface_tolerances_m(part, surfaces[side].pieces)
            laid = overlay(surfaces[side], pieces, surfaces[1 - side], tolerances_m)
            sheets.append(Sheet(laid, of_reference=side == 0))
    return sheets


def widest_gap(
    sheet: Sheet, points: Floats, piece: np.ndarray, distance_m: Floats, tolerance_m: Floats
) -> Gap:
    """Among points on the sheet's source. An infinite distance is one that is yet to be measured."""
    far, tree = np.flatnonzero(np.isinf(distance_m)), sheet.overlay.target.tree
    distance_m, nearest = np.nan_to_num(distance_m, posinf=0), points.copy()
    if len(far):  # Any of these fails the part, so only the likeliest to be the worst are measured.
        far = far[tree.likely_farthest(points[far])]
        distance_m[far], nearest[far] = tree.roughly_nearest(points[far])
    worst = int((distance_m / tolerance_m).round(3).argmax())
    at_fault = sheet.overlay.source.pieces[piece[worst]]
    ends = (points[worst], nearest[worst]) if sheet.of_reference else (nearest[worst], points[worst])
    sketches = [*both("point", *ends), box("required" if sheet.of_reference else "measured", at_fault.bounds)]
    return Gap(
        float(distance_m[worst]), float(tolerance_m[worst]), sheet.of_reference, at_fault.path, sketches
    )


def worst_mismatch(
    sheets: Sequence[Sheet],
    values: Sequence[tuple[Floats, Floats]],
    agree: Callable[[Floats, Floats], np.ndarray],
) -> Mismatch | None:
    """`values` holds each sheet's `values_on`. None if everything agrees."""
    found = []
    for (laid, of_reference), (required, measured) in zip(sheets, values, strict=True):
        share, contact = laid.worst_piece(agree(required, measured))
        if share:
            source = laid.source.pieces[laid.piece[laid.contacts.point[contact]]]
            target = laid.target.pieces[laid.target.piece_of[laid.contacts.triangle[contact]]]
            pieces = (source, target) if of_reference else (target, source)
            found.append(Mismatch(share, required[contact], measured[contact], pieces))
    return max(found, key=lambda mismatch: mismatch.share, default=None)


def values_on(sheet: Sheet, values: Callable[[Piece, np.ndarray, Floats], Floats]) -> tuple[Floats, Floats]:
    """The reference's and the candidate's value at each contact."""
    laid = sheet.overlay
    source = laid.source.values_at(laid.spots, values)[laid.contacts.point]
    target = laid.target.values_at(laid.touched, values) if len(source) else source
    return (source, target) if sheet.of_reference else (target, source)


def interpolated(per_point: Floats, indices: np.ndarray, weights: Floats) -> Floats:
    values: Floats = np.einsum("ij,ijk->ik", weights, per_point[indices])
    return values
