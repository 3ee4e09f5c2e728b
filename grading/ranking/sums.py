"""Episodes summed by task. Sums add across campaigns, and are all that a ranking needs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from grading.ranking.columns import Column, Score
from grading.records.episodes import EpisodeStatus
from grading.scene.arrays import Floats, Integers


class Result(NamedTuple):
    """One episode, as the ranking sees it."""

    task_revision: str
    status: EpisodeStatus
    has_candidate: bool
    cost_usd: float | None
    scores: Sequence[Score]


class Tries(IntEnum):
    """The rows of `Sums.tries`."""

    ALL = 0
    SUBMITTED = 1
    """The actor had its chance and left a candidate."""
    FORFEITED = 2
    """It had its chance and left none."""
    PRICED = 3
    COST_USD = 4


class Marks(IntEnum):
    """The rows of each array in `Sums.marks`."""

    SCORED = 0
    TOTAL = 1
    PASSED = 2


@dataclass(frozen=True)
class Sums:
    tasks: Integers
    """The `task_number` of each array's columns."""
    tries: Floats
    marks: dict[Column, Floats]


def task_number(revision: str) -> int:
    """The first 60 bits of a revision, so that arrays can name tasks."""
    return int(revision[:15], 16)


def sum_results(results: Iterable[Result]) -> Sums:
    by_task = defaultdict(list)
    for result in results:
        by_task[task_number(result.task_revision)].append(result)
    tries = [[0.0] * len(by_task) for _ in Tries]
    marks: dict[Column, list[list[float]]] = defaultdict(lambda: [[0.0] * len(by_task) for _ in Marks])
    for task, replicates in enumerate(by_task.values()):
        tries[Tries.ALL][task] = len(replicates)
        # An episode that was cut off is missing even if it left a candidate: that is not its best work.
        for result in (result for result in replicates if result.status.had_its_chance):
            tries[Tries.SUBMITTED if result.has_candidate else Tries.FORFEITED][task] += 1
            if result.cost_usd is not None:
                tries[Tries.PRICED][task] += 1
                tries[Tries.COST_USD][task] += result.cost_usd
            for column, value, passed in result.scores:
                scored, total, passes = marks[column]
                scored[task] += 1
                total[task] += value
                passes[task] += passed
    arrays = {column: np.array(rows) for column, rows in marks.items()}
    return Sums(np.array(list(by_task), dtype=np.int64), np.array(tries), arrays)
