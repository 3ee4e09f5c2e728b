"""Bodies: whether they move, and their mass, centre and inertia."""

import math
from collections.abc import Iterator

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.findings import Measurement, both, box_around, distance, proportion
from grading.objective.wording import amount, length, number
from grading.records.objective import Criterion
from grading.scene.arrays import Floats, transform_points
from grading.scene.geometry import is_drawable
from grading.scene.measurements.parts import Part, rotation_of
from grading.scene.physics import Body

_SLENDERNESS = 0.02
"""Of the sum of the moments. Added to each, or a rod's inertia would fail at the slightest turn."""

_PAST_ANY_INERTIA = 1e100


def measure_body(comparison: Comparison, part: Part, other: Part) -> Iterator[Measurement]:
    ours, theirs, owner = part.body, other.body, f"the {part.name}"
    if ours is None:
        return
    outline = [box_around("measured", other.corners)]
    measured, required = _state(theirs), _state(ours)
    complaint = f"{owner} is {measured} and should be {required}"
    yield Measurement(Criterion.DYNAMIC, "kind of body", measured, required, complaint, sketches=outline)
    if theirs is None:
        return
    # A mass that is no positive number is the reference's own fault, and no model for a repair.
    if 0 <= ours.mass_kg < math.inf:
        computed = () if ours.mass_authored and theirs.mass_authored else (3,)
        mass_kg = comparison.in_right_units(theirs.mass_kg, ours.mass_kg, computed)
        yield proportion(
            Criterion.MASS, owner, "mass", mass_kg, ours.mass_kg, comparison.tolerances.mass_share, "kg"
        )
    if is_drawable(ours.centre_world_m):
        yield _centre(comparison, part, ours, theirs)
    if is_drawable(ours.inertia_world_kg_m2) and (np.linalg.eigvalsh(ours.inertia_world_kg_m2) >= 0).all():
        yield _inertia(comparison, part, ours, theirs)


def _state(body: Body | None) -> str:
    if body is None:
        return "no rigid body"
    return "dynamic" if body.dynamic else "kinematic" if body.enabled else "disabled"


def _centre(comparison: Comparison, part: Part, ours: Body, theirs: Body) -> Measurement:
    options = [transform_points(back, theirs.centre_world_m) for back in comparison.corrections(part.path)]
    centre = min(options, key=lambda option: distance(option, ours.centre_world_m))
    apart_m = distance(centre, ours.centre_world_m)
    fault = f"{length(apart_m)} from where it belongs" if math.isfinite(apart_m) else "not a number"
    return Measurement(
        Criterion.CENTRE_OF_MASS,
        "centre of mass",
        comparison.in_stage_axes(centre),
        comparison.in_stage_axes(ours.centre_world_m),
        f"the {part.name}'s centre of mass is {fault}",
        "m",
        apart_m,
        comparison.position_tolerance_m(part),
        sketches=both("point", ours.centre_world_m, centre),
    )


def _inertia(comparison: Comparison, part: Part, ours: Body, theirs: Body) -> Measurement:
    required, measured = ours.inertia_world_kg_m2, theirs.inertia_world_kg_m2
    total, moments, error = float(measured.trace()), np.full(3, np.nan), math.nan
    if np.abs(measured).max() < _PAST_ANY_INERTIA:
        if total:
            measured = measured * comparison.in_right_units(total, required.trace(), (2, 3, 5)) / total
        moments = np.linalg.eigvalsh(measured)
        turns = map(rotation_of, comparison.corrections(part.path))
        error = min(_greatest_change(turn @ measured @ turn.T, required) for turn in turns)
    ratio = measured.trace() / required.trace() if required.trace() else math.inf
    fault = f"off by {amount(100 * error, '%')} about one axis" if math.isfinite(error) else "not a number"
    if math.isfinite(ratio) and abs(ratio - 1) > comparison.tolerances.inertia_share:
        fault = f"{number(ratio)} times what it should be"
    return Measurement(
        Criterion.INERTIA,
        "principal inertia",
        moments,
        np.linalg.eigvalsh(required),
        complaint=f"the {part.name}'s inertia is {fault}",
        unit="kg·m²",
        deviation=100 * error,
        tolerance=100 * comparison.tolerances.inertia_share,
        tolerance_unit="%",
    )


def _greatest_change(measured: Floats, required: Floats) -> float:
    """The greatest relative change of the moment about any axis."""
    if required.trace() <= 0:
        return 1.0 if measured.any() else 0.0
    moments, axes = np.linalg.eigh(required)
    whitening = axes / np.sqrt(moments + _SLENDERNESS * required.trace())
    return float(np.abs(np.linalg.eigvalsh(whitening.T @ (measured - required) @ whitening)).max())
