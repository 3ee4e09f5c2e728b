"""What can be ranked. A column is one measure by one grader, and columns are never pooled."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from grading.records.objective import ObjectiveReport
from grading.records.reports import Method, Report
from grading.records.visual import VisualReport

SCORE = "score"
STRUCTURE = "structure"


class Column(NamedTuple):
    method: Method
    grader: str
    measure: str = SCORE
    """`score`, `structure`, or a defect family for the share of its defects that were recovered."""

    @property
    def key(self) -> str:
        return ":".join(self)

    @property
    def is_recovery(self) -> bool:
        return self.measure not in (SCORE, STRUCTURE)

    @property
    def maximum(self) -> float:
        return 10.0 if self.method is Method.VISUAL else 1.0

    @property
    def title(self) -> str:
        if self.measure == SCORE:
            return self.method.capitalize()
        return "Visual structure" if self.measure == STRUCTURE else self.measure.capitalize()


class Score(NamedTuple):
    column: Column
    value: float
    passed: bool = False


def scores_of(report: Report) -> Iterator[Score]:
    """Every number that a report contributes. One that is not scored contributes none."""
    if report.score is None:
        return
    column = Column(report.method, report.grader)
    yield Score(column, report.score, bool(report.passed))
    if isinstance(report, VisualReport) and report.visual_structure is not None:
        yield Score(column._replace(measure=STRUCTURE), report.visual_structure)
    if isinstance(report, ObjectiveReport):
        for family in sorted({defect.family for defect in report.defects}):
            recovered = fmean(defect.recovered for defect in report.defects if defect.family is family)
            yield Score(column._replace(measure=family.value), recovered)
