"""What a comparison yields, before anyone asks which faults were there to begin with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from grading.objective.wording import amount
from grading.records.objective import Criterion, DefectFamily
from grading.scene.arrays import Floats
from grading.scene.bounds import Bounds

Reading = float | Floats | str


class Key(NamedTuple):
    path: str
    family: DefectFamily
    added: bool = False


class Sketch(NamedTuple):
    """A mark, still in the reference's world space."""

    role: Literal["required", "measured"]
    kind: Literal["point", "line", "box"]
    points: Floats


@dataclass(frozen=True, slots=True)
class Measurement:
    criterion: Criterion
    label: str
    measured: Reading
    required: Reading
    complaint: str
    """What to say if it fails, as a clause."""
    unit: str = ""
    deviation: float | None = None
    tolerance: float | None = None
    """None where the two must be equal."""
    tolerance_unit: str | None = None
    """None for the values' own unit."""
    sketches: Sequence[Sketch] = ()
    prim: str | None = None
    """The piece at fault, where that says more than the part."""

    @property
    def passed(self) -> bool:
        if self.deviation is None or self.tolerance is None:
            return bool(self.measured == self.required)
        return self.deviation <= self.tolerance  # Never true of NaN.


@dataclass(slots=True)
class Finding:
    key: Key
    title: str
    """What it is about, such as `the door's colliders`."""
    candidate_path: str | None
    measurements: list[Measurement]
    cause: Key | None = None
    """The failure that this one merely follows from."""
    counts_alone: bool = False
    """A lost or added part or joint is a regression of its own, whatever caused it."""
    rests_on: list[Key] = field(default_factory=list)
    """Regressions that would make a pass hollow, as hiding a part does for its colour."""

    @property
    def failures(self) -> list[Measurement]:
        return [measurement for measurement in self.measurements if not measurement.passed]

    @property
    def failed(self) -> set[Criterion]:
        return {failure.criterion for failure in self.failures}


def flag(
    criterion: Criterion, label: str, measured: bool, required: bool, complaint: str, *sketches: Sketch
) -> Measurement:
    words = ("no", "yes")
    return Measurement(criterion, label, words[measured], words[required], complaint, sketches=sketches)


def difference(measured: float, required: float) -> float:
    """Nothing is required of a value that the reference itself does not have."""
    return 0.0 if measured == required or math.isnan(required) else abs(measured - required)


def proportion(
    criterion: Criterion, owner: str, label: str, measured: float, required: float, share: float, unit: str
) -> Measurement:
    """Within a share of the required value."""
    complaint = f"{owner}'s {label} is {amount(measured, unit)} and should be {amount(required, unit)}"
    tolerance = share * abs(required) if math.isfinite(required) else 0.0
    deviation = difference(measured, required)
    return Measurement(criterion, label, measured, required, complaint, unit, deviation, tolerance)


def both(kind: Literal["point", "line", "box"], required: Floats, measured: Floats) -> list[Sketch]:
    return [Sketch("required", kind, required), Sketch("measured", kind, measured)]


def box(role: Literal["required", "measured"], bounds: Bounds) -> Sketch:
    return Sketch(role, "box", np.array([bounds.lower, bounds.upper]))


def box_around(role: Literal["required", "measured"], points: Floats) -> Sketch:
    return box(role, Bounds(points.min(axis=0), points.max(axis=0)))


def distance(first: Floats, second: Floats) -> float:
    return math.dist(first.tolist(), second.tolist())


def turn_deg(rotation: Floats) -> float:
    """Exact near 0, where the arc cosine of the trace is not."""
    return math.degrees(2 * math.asin(min(1.0, float(np.linalg.norm(rotation - np.eye(3))) / 8**0.5)))
