"""Tasks by configurations, with a mark for every attempt."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from django.db import connection

from gallery.models import Configuration
from gallery.scopes import Scope
from grading.ranking.summaries import PENDING
from grading.ranking.sums import task_number
from grading.records.episodes import EpisodeStatus
from grading.records.reports import ReportStatus


class State(StrEnum):
    SCORED = "scored"
    NO_CANDIDATE = "no_candidate"
    INTERRUPTED = "interrupted"
    """Cut off through no fault of the actor's: an interrupt, a provider's error or a spent budget."""
    ERROR = "error"
    NOT_RUN = "not_run"


class Mark(NamedTuple):
    episode_id: str
    attempt_id: int
    state: State
    score: float | None


_CUT_OFF = {status for status in EpisodeStatus if not status.had_its_chance}
_STATES = {
    ReportStatus.SCORED: State.SCORED,
    ReportStatus.ERROR: State.ERROR,
    ReportStatus.NOT_RUN: State.NOT_RUN,
    PENDING: State.NOT_RUN,
}


def configurations_in(scope: Scope, revisions: Sequence[str]) -> list[Configuration]:
    numbers = [task_number(revision) for revision in revisions]
    present = {configuration for configuration, sums in scope.tallies if np.isin(sums.tasks, numbers).any()}
    return [row for row in scope.configurations.values() if row.pk in present]


def marks_of(
    scope: Scope, revisions: Sequence[str], configurations: Sequence[str]
) -> dict[tuple[str, str], list[Mark]]:
    """By revision and configuration, in the order of attempts."""
    marks: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    if not revisions or not configurations:
        return marks
    episodes = scope.episodes().filter(graded_under__in=revisions, configuration__in=configurations)
    method = scope.shown_method
    fields = ("graded_under", "configuration", "pk", "attempt_id", "status", "has_candidate")
    query = episodes.values_list(*fields, f"{method}_status", f"{method}_score").query
    with connection.cursor() as cursor:  # The ORM's row converters would double the cost of a page.
        cursor.execute(*query.sql_with_params())
        rows = sorted(cursor.fetchall(), key=lambda row: row[3])
    for revision, configuration, episode_id, attempt_id, status, has_candidate, grade, score in rows:
        if status in _CUT_OFF:
            mark = Mark(episode_id, attempt_id, State.INTERRUPTED, None)
        else:
            mark = Mark(
                episode_id, attempt_id, _STATES[grade] if has_candidate else State.NO_CANDIDATE, score
            )
        marks[revision, configuration].append(mark)
    return marks
