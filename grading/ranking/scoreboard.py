"""Configurations by tasks, as dense arrays: what a leaderboard and a head to head are computed from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from grading.ranking.columns import Column
from grading.ranking.sums import Marks, Sums, Tries, task_number
from grading.scene.arrays import Floats, Integers


class Mean(StrEnum):
    PENALISED = "penalised"
    """An actor that had its chance and left no candidate counts 0."""
    CONDITIONED = "conditioned"
    """Such attempts are left out."""


@dataclass(frozen=True)
class Scoreboard:
    configurations: list[str]
    revisions: list[str]
    """A case's tasks are adjacent."""
    case_starts: Integers
    tries: Floats
    """Shape (Tries, configurations, tasks)."""
    marks: dict[Column, Floats]
    """Each of shape (Marks, configurations, tasks), in table order."""

    @classmethod
    def of(cls, cases: Mapping[str, str], tallies: Iterable[tuple[str, Sums]]) -> "Scoreboard":
        """`cases` gives the case of each revision that counts. A configuration may have several tallies."""
        revisions = sorted(cases, key=lambda revision: (cases[revision], revision))
        _, case_starts = np.unique([cases[revision] for revision in revisions], return_index=True)
        numbers = np.array([task_number(revision) for revision in revisions], dtype=np.int64)
        placed = []
        for configuration, sums in tallies:
            _, ours, theirs = np.intersect1d(numbers, sums.tasks, assume_unique=True, return_indices=True)
            if len(ours):
                placed.append((configuration, sums, ours, theirs))
        configurations = sorted({configuration for configuration, *_ in placed})
        columns = sorted(
            {column for _, sums, *_ in placed for column in sums.columns}, key=lambda one: one.place
        )
        layer_of = {column: layer for layer, column in enumerate(columns)}
        # Tasks lead while the sums are added, so that each task's numbers are one block to copy.
        tries = np.zeros((len(configurations), len(revisions), len(Tries)))
        marks = np.zeros((len(configurations), len(revisions), len(columns), len(Marks)))
        for configuration, sums, ours, theirs in placed:
            row = configurations.index(configuration)
            layers = np.array([layer_of[column] for column in sums.columns], dtype=int)
            tries[row, ours] += sums.tries[theirs]
            marks[row, ours[:, None], layers] += sums.marks[theirs]
        by_column = zip(columns, np.ascontiguousarray(marks.transpose(2, 3, 0, 1)), strict=True)
        scored = {column: layer for column, layer in by_column if layer[Marks.SCORED].any()}
        return cls(configurations, revisions, case_starts, tries.transpose(2, 0, 1), scored)

    def column(self, key: str | None) -> Column | None:
        """The column with that key, or the first if none is asked for."""
        return next((column for column in self.marks if not key or column.key == key), None)

    def counted(self, column: Column) -> Floats:
        """Attempts that count, scored or as 0. A method that scored nothing on a task gives no zeros for it."""
        scored = self.marks[column][Marks.SCORED]
        attempts: Floats = scored + self.tries[Tries.FORFEITED] * scored.any(axis=0)
        return attempts

    @np.errstate(invalid="ignore")
    def task_means(self, column: Column, mean: Mean) -> Floats:
        """Replicates averaged within each task. NaN where a configuration has nothing that counts."""
        marks = self.marks[column]
        means: Floats = marks[Marks.TOTAL] / (
            self.counted(column) if mean is Mean.PENALISED else marks[Marks.EXECUTED]
        )
        return means
