"""What can be ranked. A column is one measure by one grader under one rubric; columns are never pooled."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from grading.records.objective import ObjectiveReport
from grading.records.reports import Method, Report
from grading.records.tasks import Suite
from grading.records.visual import VisualReport

SCORE, STRUCTURE, SATISFACTION = "score", "structure", "satisfaction"

_VISUAL_TITLES = {
    ("mechanism", SCORE): "Visual motion",
    ("mechanism", STRUCTURE): "Visual structure",
    ("chain", SCORE): "Chain causality",
    ("chain", STRUCTURE): "Chain structure",
    ("goal", SCORE): "Goal causality",
    ("goal", STRUCTURE): "Goal structure",
    ("goal", SATISFACTION): "Goal satisfaction",
}


class Column(NamedTuple):
    method: Method
    grader: str
    measure: str = SCORE
    """`score`, `structure`, `satisfaction`, or a defect family for the share of its defects recovered."""
    rubric: str = ""

    @property
    def key(self) -> str:
        return ":".join(filter(None, self))

    @property
    def is_recovery(self) -> bool:
        return self.method is Method.OBJECTIVE and self.measure != SCORE

    @property
    def has_verdicts(self) -> bool:
        return self.method is not Method.VISUAL and self.measure == SCORE

    @property
    def maximum(self) -> float:
        return 10.0 if self.method is Method.VISUAL and self.measure != SATISFACTION else 1.0

    @property
    def title(self) -> str:
        plain = self.measure if self.is_recovery else self.method
        return _VISUAL_TITLES.get((self.rubric, self.measure), plain.capitalize())

    @property
    def place(self) -> tuple[int, str, str, bool, str]:
        """Orders the columns of a table."""
        return list(Method).index(self.method), self.grader, self.rubric, self.measure != SCORE, self.measure


class Score(NamedTuple):
    column: Column
    value: float
    passed: bool = False
    executed: bool = True
    """False for a mechanism that gave no frames, which a conditioned mean leaves out."""


def scores_of(report: Report, suite: Suite) -> Iterator[Score]:
    """Every number that a report contributes. One that is not scored contributes none."""
    if report.score is None:
        return
    if isinstance(report, VisualReport):
        measures = {
            SCORE: report.score,
            STRUCTURE: report.visual_structure,
            SATISFACTION: report.goal_satisfaction,
        }
        executed = report.executed or suite is Suite.REPAIR
        for measure, value in measures.items():
            if value is not None:
                column = Column(report.method, report.grader, measure, str(report.rubric or "mechanism"))
                yield Score(column, value, executed=executed)
        return
    yield Score(Column(report.method, report.grader), report.score, bool(report.passed))
    if isinstance(report, ObjectiveReport):
        for family in sorted({defect.family for defect in report.defects}):
            recovered = fmean([defect.recovered for defect in report.defects if defect.family is family])
            yield Score(Column(report.method, report.grader, family.value), recovered)
