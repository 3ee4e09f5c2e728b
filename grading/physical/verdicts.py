"""Judging the candidate and the broken input against the reference, trial by trial."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from grading.physical.observations import Observation
from grading.physical.plan import Trial
from grading.physical.readings import MEASURES, PER_SI_UNIT, Curve, Reading
from grading.physical.runs import Entrant, Study
from grading.records.objective import Tolerances
from grading.records.physical import Measurement, TrialResult, Version
from grading.scene.arrays import Floats

SENSITIVITY_MARGIN = 2.0
"""A tolerance grows by this many times the most that the reference's own variations stray."""

FIGURES = 5


@dataclass(frozen=True, eq=False)
class JudgedTrial:
    trial: Trial
    result: TrialResult
    observations: dict[Version, Observation]
    """Of the versions that could be simulated."""
    curves: dict[Version, list[Curve]]
    missed: tuple[int, ...]
    """The places at which the candidate fails the trial's first measurement."""


def judge_trials(study: Study, candidate: Entrant, broken: Entrant, allowed: Tolerances) -> list[JudgedTrial]:
    reference = Entrant(study.run, {body: body for body in study.run.fits})
    entrants = {Version.CANDIDATE: candidate, Version.REFERENCE: reference, Version.BROKEN: broken}
    with np.errstate(all="ignore"):
        return [_judge(study, trial, entrants, allowed) for trial in study.plan.trials]


def shown(value: float, unit: str) -> float | None:
    """An SI value in the unit that it is reported in. Rounding noise, far below any tolerance, reads as 0."""
    scaled = float(value) * PER_SI_UNIT.get(unit, 1.0)
    if not math.isfinite(scaled):
        return None
    return float(f"{round(scaled, 3) if unit in PER_SI_UNIT else scaled:.{FIGURES}g}") + 0.0


def _judge(
    study: Study, trial: Trial, entrants: Mapping[Version, Entrant], allowed: Tolerances
) -> JudgedTrial:
    observations = {
        version: Observation(study.plan, trial, entrant.run, entrant.pairing, entrant.run.outcomes[trial.id])
        for version, entrant in entrants.items()
        if entrant.run.failure is None
    }
    reference, measure = observations[Version.REFERENCE], MEASURES[trial.kind]
    findings = {version: measure(seen, reference, allowed) for version, seen in observations.items()}
    variations = [
        measure(Observation(study.plan, trial, study.run, reference.pairing, outcome), reference, allowed)[0]
        for outcome in study.variations.get(trial.id, [])
    ]
    judged = [
        _compare(
            {version: readings[index] for version, (readings, _) in findings.items()},
            [readings[index] for readings in variations],
        )
        for index in range(len(findings[Version.REFERENCE][0]))
    ]
    measurements = tuple(measurement for measurement, _ in judged if not _says_nothing(measurement))
    result = TrialResult(
        id=trial.id,
        kind=trial.kind,
        title=trial.title,
        procedure=trial.procedure,
        path=trial.path,
        passed=all(measurement.passed for measurement in measurements),
        broken_passed=all(measurement.broken_passed for measurement in measurements),
        measurements=measurements,
    )
    curves = {version: curves for version, (_, curves) in findings.items()}
    return JudgedTrial(trial, result, observations, curves, missed=judged[0][1])


def _compare(
    readings: dict[Version, Reading], variations: list[Reading]
) -> tuple[Measurement, tuple[int, ...]]:
    standard = readings[Version.REFERENCE]
    expected = _values(standard)
    strays = [np.abs(_values(variation) - expected) for variation in variations]
    spread = np.max([np.zeros_like(expected), *strays], axis=0)
    tolerances = np.nan_to_num(np.asarray(standard.tolerances)) + SENSITIVITY_MARGIN * np.nan_to_num(spread)

    def excess(version: Version) -> Floats:
        """Each value's departure, as a multiple of its tolerance."""
        if version not in readings:
            return np.full_like(expected, np.inf)
        values = _values(readings[version])
        departure = (values - expected).clip(0) if standard.at_most else np.abs(values - expected)
        ratio = np.where(departure > 0, departure / tolerances, 0.0)
        # If one of the reference's own variations finds nothing to measure, so may an honest repair.
        one_sided = (np.isnan(values) != np.isnan(expected)) & ~(np.isnan(spread) & ~np.isnan(expected))
        return np.where(one_sided, np.inf, ratio)

    candidate, broken = excess(Version.CANDIDATE), excess(Version.BROKEN)
    passed, broken_passed = bool(candidate.max() <= 1), bool(broken.max() <= 1)
    worst = int((broken if passed and not broken_passed else candidate).round(3).argmax())
    values = {version: shown(_values(reading)[worst], standard.unit) for version, reading in readings.items()}
    measurement = Measurement(
        name=standard.name,
        where=standard.places[worst] if standard.places else None,
        unit=standard.unit,
        candidate=values.get(Version.CANDIDATE),
        reference=values[Version.REFERENCE],
        broken=values.get(Version.BROKEN),
        tolerance=shown(tolerances[worst], standard.unit) or 0.0,
        at_most=standard.at_most,
        passed=passed,
        broken_passed=broken_passed,
    )
    return measurement, tuple(np.flatnonzero(candidate > 1).tolist())


def _values(reading: Reading) -> Floats:
    return np.atleast_1d(np.asarray(reading.values, dtype=float))


def _says_nothing(measurement: Measurement) -> bool:
    """A count of faults of which no version has any."""
    values = (measurement.candidate, measurement.reference, measurement.broken)
    return not (measurement.unit or measurement.tolerance or any(values))
