"""Colliders: the space that they fill together, their friction, and what they pass through."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.departures import (
    Gap,
    Sheet,
    share_unlike,
    sheets_of,
    values_on,
    widest_gap,
    worst_mismatch,
)
from grading.objective.findings import Measurement, box, flag
from grading.objective.wording import length, listed, number
from grading.records.objective import Criterion
from grading.scene.arrays import Floats
from grading.scene.measurements.parts import STATIC, Part, plain_name
from grading.scene.measurements.pieces import Piece, bounds_around, coincide, convex_hull, unpaired
from grading.scene.measurements.surfaces import low_discrepancy
from grading.scene.model import Scene
from grading.scene.physics import Collider
from grading.scene.solids import solid_of

_CONTACT = {"static friction": 0.5, "dynamic friction": 0.5, "restitution": 0.0}
"""With the values that PhysX gives a collider that has no physics material."""

_INSIDE_UNIT_BOX = low_discrepancy(96, 3)
_CONVEX_SHARE = 0.9
"""Of its hull's volume, which a mesh fills if a simulator may as well use the hull."""

Filters = dict[frozenset[str], str]
"""For pairs of parts, whether they pass through each other `wholly` or `in part`."""


def measure_colliders(comparison: Comparison, part: Part, other: Part) -> list[Measurement]:
    owner = f"the {part.name}"
    if not part.colliders or not other.colliders:
        if not (pieces := part.colliders or other.colliders):
            return []
        complaint = f"{owner} collides with nothing" if part.colliders else f"{owner} should have no collider"
        where = box("required" if part.colliders else "measured", bounds_around(pieces))
        return [
            flag(Criterion.COLLIDES, "collides", not part.colliders, bool(part.colliders), complaint, where)
        ]
    if part.path not in comparison.displaced:
        return list(_measure_solids(comparison, part, other.colliders))
    # The colliders may have gone with the visible shape, or stayed where they belong.
    put_back = other.moved(np.linalg.inv(comparison.displaced[part.path])).colliders
    attempts = [list(_measure_solids(comparison, part, theirs)) for theirs in (put_back, other.colliders)]
    return min(attempts, key=lambda attempt: not attempt[0].passed)


def _measure_solids(comparison: Comparison, part: Part, theirs: Sequence[Piece]) -> Iterator[Measurement]:
    owner = f"the {part.name}"
    changed = unpaired(part.colliders, theirs, _same_in_every_way)
    sheets = []
    if any(changed):
        ours_filled, theirs_filled = ([piece.filled for piece in side] for side in (part.colliders, theirs))
        sheets = sheets_of(comparison, part, ours_filled, theirs_filled, changed)
    exact = Gap(0.0, comparison.tolerances.surface_share * part.size_m)
    gap = max(map(_uncovered, sheets), key=lambda gap: gap.excess, default=exact)
    where, far = f"“{plain_name(gap.prim or '')}”", length(gap.distance_m)
    complaint = f"{owner}'s collider {where} reaches {far} into space that should be free"
    if gap.lacking:
        complaint = f"{owner}'s colliders fall {far} short of filling {where}"
    yield gap.measurement(Criterion.FILLED_SPACE, "distance between filled spaces", complaint)
    yield from _contact(comparison, part, sheets)
    if sheets and part.body and part.body.dynamic and not any(map(_is_raw_and_concave, part.colliders)):
        raw = next(filter(_is_raw_and_concave, theirs), None)
        if raw is not None:
            complaint = f"{owner} collides as raw concave triangles, which a moving body cannot"
            where_raw = box("measured", raw.bounds)
            yield flag(
                Criterion.APPROXIMATION, "collides as raw triangles", True, False, complaint, where_raw
            )


def _uncovered(sheet: Sheet) -> Gap:
    """The point on or in the source's solids that lies farthest outside the target's."""
    laid = sheet.overlay
    distance_m = laid.distance_m.copy()
    apart = np.flatnonzero(distance_m > laid.tolerance_m / 100)
    distance_m[apart[laid.target.tree.encloses(laid.points[apart])]] = 0
    on_surface = widest_gap(sheet, laid.points, laid.piece, distance_m, laid.tolerance_m)
    return (
        on_surface
        if on_surface.excess > 1
        else max([on_surface, *_hollows(sheet)], key=lambda gap: gap.excess)
    )


def _hollows(sheet: Sheet) -> Iterator[Gap]:
    """Two solids may have the same outside, and one of them be empty."""
    laid = sheet.overlay
    owners, first = np.unique(laid.piece, return_index=True)
    boxes = [laid.source.pieces[owner].bounds for owner in owners]
    points = np.concatenate([bounds.lower + _INSIDE_UNIT_BOX * bounds.size for bounds in boxes])
    hollow = laid.source.tree.encloses(points) & ~laid.target.tree.encloses(points)
    if hollow.any():
        points, like = points[hollow], first.repeat(len(_INSIDE_UNIT_BOX))[hollow]
        near = laid.target.tree.within(points, laid.tolerance_m[like])
        distance_m = np.full(len(points), np.inf)
        np.minimum.at(distance_m, near.point, near.distance_m)
        yield widest_gap(sheet, points, laid.piece[like], distance_m, laid.tolerance_m[like])


def _contact(comparison: Comparison, part: Part, sheets: Sequence[Sheet]) -> Iterator[Measurement]:
    tolerances = comparison.tolerances
    values = [
        values_on(sheet, lambda piece, at, _: np.tile(_coefficients(piece), (len(at), 1))) for sheet in sheets
    ]
    for column, label in enumerate(_CONTACT):
        mismatch = worst_mismatch(sheets, values, partial(_near_in, column, tolerances.friction))
        if mismatch and mismatch.share > tolerances.area_share:
            measured, required = float(mismatch.measured[column]), float(mismatch.required[column])
            complaint = f"the {part.name}'s {label} is {number(measured)} and should be {number(required)}"
            apart = abs(measured - required)
            found = Measurement(
                Criterion.FRICTION, label, measured, required, complaint, "", apart, tolerances.friction
            )
            yield mismatch.located(found)
        elif column == 0:
            yield share_unlike(tolerances, Criterion.FRICTION, "surface of another friction", mismatch)


def _near_in(column: int, tolerance: float, required: Floats, measured: Floats) -> np.ndarray:
    apart = np.abs(measured[:, column] - required[:, column])
    near: np.ndarray = (apart <= tolerance) | ~np.isfinite(required[:, column])
    return near


def _coefficients(piece: Piece) -> list[float]:
    collider = piece.source
    assert isinstance(collider, Collider)
    authored = (collider.static_friction, collider.dynamic_friction, collider.restitution)
    return [
        usual if value is None else value for value, usual in zip(authored, _CONTACT.values(), strict=True)
    ]


def _is_raw(piece: Piece) -> bool:
    raw = isinstance(piece.source, Collider) and piece.source.approximation in ("none", "meshSimplification")
    return raw and piece.mesh.shape is None


def _is_raw_and_concave(piece: Piece) -> bool:
    return (
        _is_raw(piece)
        and solid_of(piece.mesh).amount < _CONVEX_SHARE * solid_of(convex_hull(piece.mesh)).amount
    )


def _same_in_every_way(ours: Piece, theirs: Piece) -> bool:
    alike = _is_raw(ours) == _is_raw(theirs) and _coefficients(ours) == _coefficients(theirs)
    return alike and coincide(ours, theirs)


def measure_filters(comparison: Comparison) -> dict[str, Measurement]:
    """By part. A wrong pair is laid at the door of whichever of its two parts has more of them."""
    parts = comparison.parts
    solid = {
        path: other
        for path, other in comparison.counterparts.items()
        if other.colliders and parts[path].colliders
    }
    required = _filters(comparison.reference, {path: parts[path] for path in solid})
    measured = _filters(comparison.candidate, solid)
    # A joint already filters its two bodies, and whether it does is judged with the joint.
    jointed = {
        frozenset((joint.body0, joint.body1))
        for joint in comparison.reference.joints
        if joint.enabled and not joint.collision_enabled and joint.body0 and joint.body1
    }
    wrong = [pair for pair in {*required, *measured} - jointed if required.get(pair) != measured.get(pair)]
    involved = Counter(path for pair in wrong for path in pair)
    order = {path: -1 if path == STATIC else index for index, path in enumerate(parts)}
    blamed = defaultdict(list)
    for pair in sorted(wrong, key=sorted):
        blamed[max(pair, key=lambda path: (involved[path], order[path]))].append(pair)
    found = {}
    for path in {path for pair in required for path in pair} | set(blamed):
        has, wants = (_partners(parts, path, filters, jointed) for filters in (measured, required))
        complaint = f"the {parts[path].name} passes through {has}, and should pass through {wants}"
        found[path] = Measurement(
            Criterion.FILTERS, "passes through", has, wants, complaint, "", len(blamed[path]), 0
        )
    return found


def _partners(parts: dict[str, Part], path: str, filters: Filters, jointed: set[frozenset[str]]) -> str:
    names = [
        f"{'some of ' if extent == 'in part' else ''}the {parts[other].name}"
        for pair, extent in filters.items()
        if path in pair and pair not in jointed
        for other in pair - {path}
    ]
    return listed(sorted(names)) or "nothing"


def _filters(scene: Scene, parts: dict[str, Part]) -> Filters:
    if not scene.filtered_pairs:
        return {}
    stands_for: dict[str, tuple[str, float]] = {}
    for path, part in parts.items():
        pieces = Counter(piece.path for piece in part.colliders)
        stands_for |= {name: (path, count / len(part.colliders)) for name, count in pieces.items()}
        stands_for[part.path] = (path, 1.0)
    shares: dict[frozenset[str], float] = defaultdict(float)
    for pair in scene.filtered_pairs:
        if pair[0] in stands_for and pair[1] in stands_for:
            (first, first_share), (second, second_share) = stands_for[pair[0]], stands_for[pair[1]]
            if first != second:
                shares[frozenset((first, second))] += first_share * second_share
    return {pair: "wholly" if share > 0.999 else "in part" for pair, share in shares.items()}
