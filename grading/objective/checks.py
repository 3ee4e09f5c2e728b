"""Findings as they go into a report: finite, rounded numbers and whole sentences."""

import math
from collections.abc import Sequence

import numpy as np

from grading.objective.findings import Finding, Measurement, Reading, Sketch
from grading.objective.wording import listed, number, rounded, sentence
from grading.records.objective import Check, Criterion, Mark, Value
from grading.scene.arrays import Matrix, transform_points
from grading.scene.geometry import is_drawable

_MOST_CLAUSES = 2
_MOST_PROBLEMS = 20
_IMPLIED = {
    Criterion.MASS: {Criterion.INERTIA},
    Criterion.CENTRE_OF_MASS: {Criterion.INERTIA},
    Criterion.AXIS: {Criterion.ANCHOR, Criterion.FRAME_GAP},
    Criterion.ANCHOR: {Criterion.FRAME_GAP},
    Criterion.SURFACE: {Criterion.AREA, Criterion.ORIENTATION},
    Criterion.TEXTURE: {Criterion.COLOUR, Criterion.FINISH},
}
"""What goes without saying once the first has been said."""


def summary_of(finding: Finding, consequences: Sequence[Finding]) -> str:
    implied = set().union(*(_IMPLIED.get(criterion, ()) for criterion in finding.failed))
    clauses = dict.fromkeys(one.complaint for one in finding.failures if one.criterion not in implied)
    said = [sentence(clause) for clause in list(clauses)[:_MOST_CLAUSES]]
    lost = {one.key.path for one in (finding, *consequences) if one.counts_alone}
    affected = [one.title for one in consequences if one.counts_alone or one.key.path not in lost]
    if affected:
        said.append(sentence(f"that also affects {listed(affected)}"))
    return " ".join(said)


def as_checks(finding: Finding, placement: Matrix | None = None) -> tuple[Check, ...]:
    """With marks if given the `placement` that carries the reference's space onto the candidate's."""
    problems = [one for one in finding.measurements if one.criterion is Criterion.WELL_FORMED]
    others = [one for one in finding.measurements if one.criterion is not Criterion.WELL_FORMED]
    return tuple(_check(finding, one, placement) for one in others + problems[:_MOST_PROBLEMS])


def _check(finding: Finding, measurement: Measurement, placement: Matrix | None) -> Check:
    passed, counted = measurement.passed, bool(measurement.tolerance)
    unit = measurement.unit if measurement.tolerance_unit is None else measurement.tolerance_unit
    noise = 1e-3 * (measurement.tolerance or 0.0) if unit == measurement.unit else 0.0
    return Check(
        criterion=measurement.criterion,
        label=measurement.label,
        path=finding.key.path if passed else measurement.prim or finding.key.path,
        measured=_value(measurement.measured, noise),
        required=_value(measurement.required, noise),
        unit=measurement.unit,
        deviation=_finite(measurement.deviation, measurement.tolerance) if counted else None,
        tolerance=_finite(measurement.tolerance, None) if counted else None,
        tolerance_unit=unit if counted else "",
        passed=passed,
        sentence="" if passed else sentence(measurement.complaint),
        marks=() if placement is None else _marks(measurement.sketches, placement),
    )


def _value(reading: Reading, noise: float) -> Value:
    if isinstance(reading, str):
        return reading
    if isinstance(reading, np.ndarray):
        values = reading.tolist()
        if not all(map(math.isfinite, values)):
            return number(math.nan)
        noise = max(noise, 1e-6 * max(map(abs, values)))
        return tuple(rounded(value, 4) if abs(value) > noise else 0.0 for value in values)
    if not math.isfinite(reading):
        return number(reading)
    return rounded(reading, 4) if abs(reading) > noise else 0.0


def _finite(value: float | None, tolerance: float | None) -> float | None:
    if value is None or not math.isfinite(value):
        return None
    return 0.0 if tolerance and value < 1e-3 * tolerance else rounded(value, 4)


def _marks(sketches: Sequence[Sketch], placement: Matrix) -> tuple[Mark, ...]:
    marks = []
    for role, kind, points in sketches:
        placed = transform_points(placement, np.atleast_2d(points))
        if is_drawable(placed):
            rows = [(rounded(x, 5), rounded(y, 5), rounded(z, 5)) for x, y, z in placed.round(7).tolist()]
            marks.append(Mark(role=role, kind=kind, points=tuple(rows)))
    return tuple(marks)
