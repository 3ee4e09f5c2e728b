"""95% intervals over tasks, clustered by case. Each function takes one row per configuration.

The standard error is that of Miller, "Adding Error Bars to Evals" (arXiv 2411.00640), with the small-sample
factor C/(C − 1). NaN stands for a task that does not count, and for a result that is not estimable.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from grading.scene.arrays import Floats, Integers

TAIL = 0.025
_NO_SPREAD = 1e-9


class Clustered(NamedTuple):
    mean: Floats
    standard_error: Floats
    tasks: Integers
    cases: Integers


@np.errstate(divide="ignore", invalid="ignore")
def clustered(scores: Floats, case_starts: Integers) -> Clustered:
    """SE = √[C/(C − 1) · Σ_cases (Σ (s − mean))²] / n. A case's tasks are adjacent, from its start on."""
    counted = ~np.isnan(scores)
    tasks = counted.sum(axis=1)
    mean = row_means(scores)
    residuals = np.add.reduceat(np.where(counted, scores - mean[:, None], 0), case_starts, axis=1)
    cases = np.logical_or.reduceat(counted, case_starts, axis=1).sum(axis=1)
    standard_error = np.sqrt(cases / (cases - 1) * (residuals**2).sum(axis=1)) / tasks
    return Clustered(mean, np.where(cases > 1, standard_error, np.nan), tasks, cases)


@np.errstate(invalid="ignore")
def row_means(values: Floats) -> Floats:
    counted = ~np.isnan(values)
    means: Floats = np.where(counted, values, 0).sum(axis=1) / counted.sum(axis=1)
    return means


@np.errstate(divide="ignore", invalid="ignore")
def mean_interval(sample: Clustered) -> tuple[Floats, Floats]:
    """For scores from 0 to 1: Clopper–Pearson on the effective sample size, after Korn and Graubard.

    Student's t alone is too narrow near 0 and 1, and has no width at all when every task scores the same.
    """
    mean, standard_error, tasks, cases = sample
    mean = np.clip(mean, 0, 1)
    fewer_freedoms = (stdtrit(tasks - 1, 1 - TAIL) / stdtrit(cases - 1, 1 - TAIL)) ** 2
    effective = np.minimum(mean * (1 - mean) / standard_error**2 * fewer_freedoms, tasks)
    # With no spread to learn from, only the cases are known to be independent.
    effective = np.where(standard_error < _NO_SPREAD, cases, effective)
    successes, failures = effective * mean, effective * (1 - mean)
    lower = np.where(successes == 0, 0, betaincinv(successes, failures + 1, TAIL))
    upper = np.where(failures == 0, 1, betaincinv(successes + 1, failures, 1 - TAIL))
    return lower, upper


@np.errstate(divide="ignore", invalid="ignore")
def difference_interval(sample: Clustered) -> tuple[Floats, Floats, Floats]:
    """For paired differences from −1 to 1: Student's t with C − 1 degrees of freedom, and its two-sided p.

    When every case shows the same difference, t would claim certainty. The interval then allows for the
    largest share of cases that C draws could have missed, differing by as much as is possible, and p is the
    sign test's.
    """
    mean, standard_error, _, cases = sample
    margin = stdtrit(cases - 1, 1 - TAIL) * standard_error
    p_value = 2 * stdtr(cases - 1, -np.abs(mean) / standard_error)
    unanimous, unseen = standard_error < _NO_SPREAD, 1 - TAIL ** (1 / cases)
    return (
        np.where(unanimous, mean - unseen * (1 + mean), np.maximum(mean - margin, -1)),
        np.where(unanimous, mean + unseen * (1 - mean), np.minimum(mean + margin, 1)),
        np.where(unanimous, np.where(np.abs(mean) < _NO_SPREAD, 1, 0.5 ** (cases - 1)), p_value),
    )
