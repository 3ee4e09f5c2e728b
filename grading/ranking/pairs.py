"""Two configurations, compared by their differences on the tasks that both have."""

from typing import NamedTuple

import numpy as np

from grading.ranking.columns import Column
from grading.ranking.intervals import clustered, difference_interval, row_means
from grading.ranking.leaderboard import known
from grading.ranking.scoreboard import Mean, Scoreboard


class TaskPair(NamedTuple):
    task_revision: str
    a: float
    b: float
    difference: float


class Pairing(NamedTuple):
    mean_a: float | None
    mean_b: float | None
    difference: float | None
    """A minus B. None if they share no task."""
    lower: float | None
    """The 95% interval. None with fewer than two cases."""
    upper: float | None
    p_value: float | None
    cases: int
    won: int
    lost: int
    tied: int
    tasks: list[TaskPair]
    """The largest difference first."""

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.lower is not None and self.upper is not None and (self.lower > 0 or self.upper < 0)


def pair(board: Scoreboard, column: Column, a: str, b: str, mean: Mean = Mean.PENALISED) -> Pairing:
    means = board.task_means(column, mean)[[board.configurations.index(a), board.configurations.index(b)]]
    differences = np.round(means[0] - means[1], 12)
    is_shared = ~np.isnan(differences)
    sample = clustered(differences[None] / column.maximum, board.case_starts)
    lower, upper, p_value = difference_interval(sample)
    mean_a, mean_b = row_means(np.where(is_shared, means, np.nan))
    order = np.argsort(-np.abs(differences), kind="stable")[: is_shared.sum()]
    revisions = [board.revisions[task] for task in order]
    return Pairing(
        mean_a=known(mean_a),
        mean_b=known(mean_b),
        difference=known(sample.mean[0] * column.maximum),
        lower=known(lower[0] * column.maximum),
        upper=known(upper[0] * column.maximum),
        p_value=known(p_value[0]),
        cases=int(sample.cases[0]),
        won=int((differences > 0).sum()),
        lost=int((differences < 0).sum()),
        tied=int((differences == 0).sum()),
        tasks=list(map(TaskPair, revisions, *means[:, order].tolist(), differences[order].tolist())),
    )
