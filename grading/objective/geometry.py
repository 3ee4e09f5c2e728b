"""Visible geometry: where a part stands, its surface, and which way that faces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.departures import (
    Gap,
    Sheet,
    interpolated,
    share_unlike,
    sheets_of,
    values_on,
    widest_gap,
    worst_mismatch,
)
from grading.objective.findings import Measurement, box, box_around, distance, flag, turn_deg
from grading.objective.looks import look_alike
from grading.objective.wording import amount, length
from grading.records.objective import Criterion
from grading.scene.arrays import Floats, Matrix, transform_points
from grading.scene.geometry import Visual
from grading.scene.measurements.alignment import IDENTITY, body_motions, rigid_motions
from grading.scene.measurements.parts import Part, plain_name
from grading.scene.measurements.pieces import Piece, area_vectors, bounds_around, coincide, unpaired

_LEAST_AREA_SHARE = 0.1
"""Of a part's area. A change in smaller pieces is judged against this much."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A candidate's part, put back where it belongs if it is intact but elsewhere."""

    motion: Matrix
    sheets: list[Sheet]
    gap: Gap
    area_change: float = 0.0
    """As a share of the pieces that differ, so that a large floor does not hide the loss of a rug."""


def fit_part(comparison: Comparison, part: Part, other: Part) -> Fit:
    exact = Gap(0.0, comparison.tolerances.surface_share * part.size_m)
    if not part.visuals or not other.visuals:
        return Fit(_unseen_motion(comparison, part, other), [], exact)
    if not any(unpaired(part.visuals, other.visuals, _same_in_every_way)):
        return Fit(IDENTITY, [], exact)

    def fitted(motion: Matrix) -> Fit:
        theirs = other.visuals if motion is IDENTITY else other.moved(np.linalg.inv(motion)).visuals
        changed = unpaired(part.visuals, theirs, _same_in_every_way)
        sheets = sheets_of(comparison, part, part.visuals, theirs, changed)
        gaps = map(_surface_gap, sheets)
        gap = max(gaps, key=lambda gap: gap.excess, default=exact)
        return Fit(motion, sheets, gap, _area_change(part.visuals, theirs, changed))

    unmoved = None
    for motion in rigid_motions(part, other, comparison.position_tolerance_m(part) / 2):
        fit = fitted(motion)
        if fit.gap.excess <= 1:
            return fit
        unmoved = fit if motion is IDENTITY else unmoved
    return unmoved or fitted(IDENTITY)


def _area_change(
    ours: Sequence[Piece], theirs: Sequence[Piece], changed: tuple[list[int], list[int]]
) -> float:
    lost_m2 = sum(ours[index].shell.amount for index in changed[0])
    gained_m2 = sum(theirs[index].shell.amount for index in changed[1])
    least_m2 = _LEAST_AREA_SHARE * sum(piece.shell.amount for piece in ours)
    return (gained_m2 - lost_m2) / (max(lost_m2, least_m2) or 1.0)


def _surface_gap(sheet: Sheet) -> Gap:
    laid = sheet.overlay
    return widest_gap(sheet, laid.points, laid.piece, laid.distance_m, laid.tolerance_m)


def _unseen_motion(comparison: Comparison, part: Part, other: Part) -> Matrix:
    """With nothing to see, a part has moved if its frame has taken its colliders or its mass along."""
    for motion in body_motions(part, other):
        if part.colliders:
            back = other.moved(np.linalg.inv(motion)).colliders
            if any(unpaired(part.colliders, other.colliders)) and not any(unpaired(part.colliders, back)):
                return motion
        elif not part.visuals:
            slack_m = comparison.position_tolerance_m(part)
            carried = transform_points(motion, part.centre_m)
            if distance(carried, other.centre_m) <= slack_m < distance(part.centre_m, other.centre_m):
                return motion
    return IDENTITY


def _same_in_every_way(ours: Piece, theirs: Piece) -> bool:
    shaded_alike = np.array_equal(np.asarray(ours.mesh.normals), np.asarray(theirs.mesh.normals))
    if ours.mesh.normals is not None:  # Equal normals mean nothing if the points were turned without them.
        turns = [piece.world_from_local[:3, :3] for piece in (ours, theirs)]
        shaded_alike &= bool(np.abs(np.subtract(*(turn / np.abs(turn).max() for turn in turns))).max() < 1e-3)
    sides_alike = _shows_its_back(theirs) or not _shows_its_back(ours)
    return shaded_alike and sides_alike and coincide(ours, theirs) and look_alike(ours, theirs)


def measure_geometry(comparison: Comparison, part: Part, other: Part, fit: Fit) -> Iterator[Measurement]:
    owner = f"the {part.name}"
    if bool(part.visuals) != bool(other.visuals):
        drawn = box("required" if part.visuals else "measured", bounds_around(part.visuals or other.visuals))
        complaint = f"{owner} cannot be seen" if part.visuals else f"{owner} is drawn, and should not be"
        yield flag(Criterion.VISIBLE, "visible", bool(other.visuals), bool(part.visuals), complaint, drawn)
    if part.visuals or fit.motion is not IDENTITY:
        yield _placement(comparison, part, fit.motion)
    if part.visuals and other.visuals:
        if (animated := _is_animated(other)) != _is_animated(part):
            complaint = (
                f"{owner} is animated, and should stand still"
                if animated
                else f"{owner} has lost its animation"
            )
            yield flag(Criterion.PLACEMENT, "animated", animated, not animated, complaint)
        yield _surface(owner, fit.gap)
        yield _area(comparison, part, fit)
        yield from _orientation(comparison, owner, fit.sheets)


def _is_animated(part: Part) -> bool:
    return any(isinstance(piece.source, Visual) and piece.source.motion for piece in part.visuals)


def _placement(comparison: Comparison, part: Part, motion: Matrix) -> Measurement:
    corners, centre = transform_points(motion, part.corners), transform_points(motion, part.centre_m)
    farthest_m = float(np.linalg.norm(corners - part.corners, axis=1).max())
    tolerance_m, angle_deg = comparison.position_tolerance_m(part), turn_deg(motion[:3, :3])
    faults = []
    if angle_deg > 0.1:
        faults.append(f"turned by {amount(angle_deg, '°')}")
    if distance(centre, part.centre_m) > tolerance_m or not faults:
        faults.append(f"{length(distance(centre, part.centre_m))} from where it belongs")
    return Measurement(
        Criterion.PLACEMENT,
        "place",
        comparison.in_stage_axes(centre),
        comparison.in_stage_axes(part.centre_m),
        f"the {part.name} is {' and '.join(faults)}",
        "m",
        farthest_m,
        tolerance_m,
        sketches=[box_around("required", part.corners), box_around("measured", corners)],
    )


def _surface(owner: str, gap: Gap) -> Measurement:
    where = f"“{plain_name(gap.prim or '')}”"
    complaint = f"{owner} is out of shape: {where} lies up to {length(gap.distance_m)} off the right surface"
    if gap.lacking:
        complaint = f"{owner} is out of shape: {where} is missing or up to {length(gap.distance_m)} out"
    return gap.measurement(Criterion.SURFACE, "distance between surfaces", complaint)


def _area(comparison: Comparison, part: Part, fit: Fit) -> Measurement:
    """Small holes all over a fine mesh, or a second skin, are nowhere far from the right surface."""
    percent = 100 * (1 + fit.area_change)
    complaint = f"the {part.name} has {'less' if percent < 100 else 'more'} surface than it should"
    tolerance = 100 * comparison.tolerances.area_share
    return Measurement(Criterion.AREA, "area", percent, 100.0, complaint, "%", abs(percent - 100), tolerance)


def _orientation(comparison: Comparison, owner: str, sheets: Sequence[Sheet]) -> Iterator[Measurement]:
    facing = [values_on(sheet, _facing) for sheet in sheets]
    for label, fault, agree in _WAYS_TO_FACE:
        mismatch = worst_mismatch(sheets, facing, agree)
        if mismatch or agree is _faces_alike:
            yield share_unlike(
                comparison.tolerances, Criterion.ORIENTATION, label, mismatch, f"{owner} {fault}"
            )


def _facing(piece: Piece, indices: np.ndarray, weights: Floats) -> Floats:
    """The face's normal, whether its shading normal is on the same side, and whether its back is drawn."""
    normals = area_vectors(piece.points[indices])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    lit = np.ones(len(indices))
    if piece.mesh.normals is not None:
        shading = interpolated(piece.mesh.normals, indices, weights)
        shading = shading @ np.linalg.pinv(piece.world_from_local[:3, :3])
        lit = np.einsum("ij,ij->i", shading, normals) / np.linalg.norm(shading, axis=1).clip(1e-300)
    return np.column_stack([normals, lit, np.full(len(indices), _shows_its_back(piece))])


def _shows_its_back(piece: Piece) -> bool:
    """No back of an analytic solid can be seen."""
    return isinstance(piece.source, Visual) and piece.source.double_sided and piece.mesh.shape is None


def _faces_alike(required: Floats, measured: Floats) -> np.ndarray:
    alike: np.ndarray = np.einsum("ij,ij->i", required[:, :3], measured[:, :3]) > 0.1
    return alike


_WAYS_TO_FACE = (
    ("faces that point the wrong way", "has faces turned inside out", _faces_alike),
    (
        "normals that point the wrong way",
        "has normals that point into it",
        lambda required, measured: (measured[:, 3] > 0) | (required[:, 3] < 0.3),
    ),
    (
        "faces that have lost their back",
        "is no longer drawn from both sides",
        lambda required, measured: measured[:, 4] >= required[:, 4],
    ),
)
