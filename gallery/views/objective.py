"""The objective report's page."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.views.reports import report_page
from grading.analysis.explain import summary_of
from grading.objective.wording import amount, number
from grading.records.objective import Check, Mark, ObjectiveReport, Outcome, Value
from grading.records.reports import ReportStatus


@dataclass(frozen=True)
class Line:
    """A check, written out."""

    check: Check
    anchor: str

    @property
    def measured(self) -> str:
        return _written(self.check.measured, self.check.unit)

    @property
    def required(self) -> str:
        return _written(self.check.required, self.check.unit)

    @property
    def deviation(self) -> str:
        deviation = self.check.deviation
        return "" if deviation is None else amount(deviation, self.check.tolerance_unit)

    @property
    def tolerance(self) -> str:
        tolerance = self.check.tolerance
        return "exact" if tolerance is None else amount(tolerance, self.check.tolerance_unit)

    @property
    def marks(self) -> str:
        return _as_json(self.check.marks)

    @property
    def prim_name(self) -> str:
        return self.check.path.rpartition("/")[2]


@dataclass(frozen=True)
class Row:
    outcome: Outcome
    state: str
    """`repaired`, `still_broken`, `regression` or `preserved`."""

    @property
    def failing(self) -> bool:
        return self.state in ("still_broken", "regression")

    @property
    def prim_name(self) -> str:
        """What a solver would have typed."""
        return (self.outcome.candidate_path or self.outcome.path).rpartition("/")[2]

    @property
    def lines(self) -> list[Line]:
        """The failing ones first."""
        checks = sorted(enumerate(self.outcome.checks, start=1), key=lambda numbered: numbered[1].passed)
        return [Line(check, f"{self.outcome.anchor}.{position}") for position, check in checks]

    @property
    def marks(self) -> str:
        """Those of the gravest failure, or of the criterion that used to fail."""
        once_failed = getattr(self.outcome, "criteria", ())
        drawn = [check for check in self.outcome.checks if check.marks]
        first = min(drawn, key=lambda check: (check.passed, check.criterion not in once_failed), default=None)
        return _as_json(first.marks if first else ())


def _written(value: Value, unit: str) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(number, value))})\N{NO-BREAK SPACE}{unit}".strip()
    return value if isinstance(value, str) else amount(value, unit)


def _as_json(marks: Iterable[Mark]) -> str:
    return json.dumps([mark.model_dump() for mark in marks], separators=(",", ":"))


@require_safe
def objective_page(request: HttpRequest, episode_id: str) -> HttpResponse:
    page = report_page(request, episode_id, ObjectiveReport)
    report = page.report
    context: dict[str, object] = {"page": page, "episode": page.episode, "report": report}
    if report is not None and report.status is ReportStatus.SCORED:
        context |= {
            "summary": summary_of(report),
            "recovered": sum(defect.recovered for defect in report.defects),
            "defects": [Row(one, "repaired" if one.recovered else "still_broken") for one in report.defects],
            "regressions": [Row(outcome, "regression") for outcome in report.regressions],
            "preserved": [Row(outcome, "preserved") for outcome in report.preserved],
        }
    return render(request, "objective/report.html", context)


urlpatterns = [path("results/episodes/<slug:episode_id>/objective/", objective_page, name="objective")]
