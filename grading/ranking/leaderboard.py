"""Ranking configurations on the tasks that they all have."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import comb

from grading.ranking.columns import Column
from grading.ranking.intervals import clustered, mean_interval, row_means
from grading.ranking.scoreboard import Mean, Scoreboard
from grading.ranking.sums import Marks, Tries
from grading.scene.arrays import Floats

LEAST_COMMON_SHARE = 0.75
"""A configuration is listed apart if ranking it would leave fewer common tasks than this share of the most."""


class Entry(NamedTuple):
    """One configuration in one column. Means are over the common tasks, or its own if it is listed apart."""

    model_config_id: str
    rank: int | None
    """None for a configuration that is listed apart."""
    mean: float | None
    lower: float | None
    """The 95% interval. None with fewer than two cases."""
    upper: float | None
    penalised_mean: float | None
    conditioned_mean: float | None
    submission_rate: float | None
    """For mechanism tasks, the execution rate."""
    pass_at_k: float | None
    pass_all_k: float | None
    cost_usd: float | None
    """Of an attempt, averaged as scores are."""
    tasks: int
    """How many tasks it has a result on, common or not."""
    scored: int
    no_candidate: int
    """Attempts that count as 0."""
    missing: int
    """Attempts that were cut off, are ungraded, or met a grader's error."""


class Ranking(NamedTuple):
    column: Column
    tasks: int
    """How many the column has scored at all."""
    common_tasks: int
    k: int
    entries: list[Entry]
    """Best first, then those listed apart."""


@np.errstate(divide="ignore", invalid="ignore")
def rank(board: Scoreboard, column: Column, mean: Mean = Mean.PENALISED, k: int | None = None) -> Ranking:
    """`k` defaults to the most replicates that every ranked configuration has on every common task."""
    marks, counted = board.marks[column], board.counted(column)
    has_result, is_scored = counted > 0, marks[Marks.SCORED].any(axis=0)
    ranked, common = _common_tasks(has_result)
    is_used = np.where(ranked[:, None], common, has_result)

    def used(values: Floats) -> Floats:
        return np.where(is_used, values, np.nan)

    means = {kind: used(board.task_means(column, kind)) for kind in Mean}
    sample = clustered(means[mean] / column.maximum, board.case_starts)
    k = k or int(counted[ranked][:, common].min())
    pass_rates = _pass_rates(used(counted), marks[Marks.PASSED], k, column)
    measures = (
        sample.mean * column.maximum,
        *(bound * column.maximum for bound in mean_interval(sample)),
        row_means(means[Mean.PENALISED]),
        row_means(means[Mean.CONDITIONED]),
        row_means(used(marks[Marks.EXECUTED] / counted)),
        *pass_rates,
        row_means(used(board.tries[Tries.COST_USD] / board.tries[Tries.PRICED])),
    )
    # A family's column speaks only of tasks that have the family; a method's, of all that were attempted.
    attempted = board.tries[Tries.ALL] * (is_scored if column.is_recovery or column.rubric else True)
    counts = np.sum(
        [has_result, marks[Marks.SCORED], counted - marks[Marks.SCORED], attempted - counted], axis=2
    )
    rows = zip(
        board.configurations,
        _ranks(np.where(ranked, sample.mean, np.nan)),
        *([known(value) for value in measure.tolist()] for measure in measures),
        *counts.astype(int).tolist(),
        strict=True,
    )
    entries = sorted(map(Entry._make, rows), key=lambda entry: (entry.rank or math.inf, -entry.tasks))
    return Ranking(column, int(is_scored.sum()), int(common.sum()), k, entries)


def known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _common_tasks(has_result: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which configurations are ranked, and on which tasks. The best covered are admitted first."""
    coverage = has_result.sum(axis=1)
    ranked, common = np.zeros(len(coverage), dtype=bool), np.asarray(has_result.any(axis=0))
    least = LEAST_COMMON_SHARE * coverage.max()
    for row in np.argsort(-coverage, kind="stable"):
        narrowed = common & has_result[row]
        if np.count_nonzero(narrowed) >= least:
            ranked[row], common = True, narrowed
    return ranked, common


def _ranks(means: Floats) -> list[int | None]:
    """Equal means share a rank."""
    better = (means[None, :] > means[:, None] + 1e-12).sum(axis=1)
    return [None if math.isnan(mean) else int(count) + 1 for mean, count in zip(means, better, strict=True)]


def _pass_rates(attempts: Floats, passes: Floats, k: int, column: Column) -> tuple[Floats, Floats]:
    """pass@k = 1 − C(n − c, k)/C(n, k) and pass^k = C(c, k)/C(n, k), undefined if any task has n < k."""
    undefined = np.full(len(attempts), np.nan)
    if not column.has_verdicts:
        return undefined, undefined
    # Tasks have few distinct counts, so each binomial is computed once.
    choices = comb(np.arange(np.nanmax(attempts) + 1), k)
    whole = np.nan_to_num(attempts).astype(int)
    passed = np.minimum(passes.astype(int), whole)
    draws = np.where(np.isnan(attempts), np.nan, choices[whole])
    too_few = (attempts < k).any(axis=1)
    at_least_one, every_one = 1 - choices[whole - passed] / draws, choices[passed] / draws
    return np.where(too_few, undefined, row_means(at_least_one)), np.where(
        too_few, undefined, row_means(every_one)
    )
