"""Episodes summed by task. Sums add across campaigns, and are all that a ranking needs."""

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
    """What is summed over all attempts at a task."""

    ALL = 0
    FORFEITED = 1
    """The actor had its chance and left no candidate."""
    PRICED = 2
    COST_USD = 3


class Marks(IntEnum):
    """What is summed over the attempts that a column scored."""

    SCORED = 0
    TOTAL = 1
    PASSED = 2
    EXECUTED = 3


@dataclass(frozen=True)
class Sums:
    tasks: Integers
    """The `task_number` of each array's rows."""
    columns: list[Column]
    tries: Floats
    """Shape (tasks, Tries)."""
    marks: Floats
    """Shape (tasks, columns, Marks)."""


def task_number(revision: str) -> int:
    """The first 60 bits of a revision, so that arrays can name tasks."""
    return int(revision[:15], 16)


def sum_results(results: Iterable[Result]) -> Sums:
    rows: dict[str, int] = {}
    columns: dict[Column, int] = {}
    attempts, scores = [], []
    for revision, status, has_candidate, cost_usd, result_scores in results:
        row = rows.setdefault(revision, len(rows))
        # An episode that was cut off is missing even if it left a candidate: that is not its best work.
        if not status.had_its_chance:
            attempts.append((row, 1, False, False, 0.0))
            continue
        attempts.append((row, 1, not has_candidate, cost_usd is not None, cost_usd or 0.0))
        for column, value, passed, executed in result_scores:
            scores.append((row, columns.setdefault(column, len(columns)), 1, value, passed, executed))
    return Sums(
        tasks=np.array([task_number(revision) for revision in rows], dtype=np.int64),
        columns=list(columns),
        tries=_summed(attempts, (len(rows), len(Tries))),
        marks=_summed(scores, (len(rows), len(columns), len(Marks))),
    )


def _summed(entries: Sequence[tuple[float, ...]], shape: tuple[int, ...]) -> Floats:
    """Each entry is an index into all but the last axis, followed by the amounts to add along it."""
    sums, indices = np.zeros(shape), len(shape) - 1
    table = np.array(entries, dtype=float).reshape(-1, indices + shape[-1])
    np.add.at(sums, tuple(table[:, :indices].astype(int).T), table[:, indices:])
    return sums
