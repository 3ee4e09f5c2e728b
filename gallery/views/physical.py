"""The physical report's page, and its traces as CSV."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from gallery.served import served_dataset
from gallery.views.plots import Plot, plot_of
from gallery.views.reports import ReportPage, file_url, report_page
from grading.records.physical import (
    Measurement,
    PhysicalReport,
    Trace,
    Traces,
    TrialKind,
    TrialResult,
    Version,
)


@dataclass(frozen=True)
class Row:
    """A measurement, with its numbers written out."""

    measurement: Measurement
    candidate: str
    reference: str
    broken: str
    tolerance: str


@dataclass(frozen=True)
class Sheet:
    """All that the page shows of one trial."""

    trial: TrialResult
    rows: list[Row]
    plots: list[Plot]

    @property
    def faults(self) -> list[Row]:
        return [row for row in self.rows if not row.measurement.passed]


@require_safe
def physical_page(request: HttpRequest, episode_id: str) -> HttpResponse:
    page = report_page(request, episode_id, PhysicalReport)
    context = {"page": page, "episode": page.episode, "report": page.report}
    if page.report and page.report.replay:
        traces, trials = _traces(page), page.report.trials
        sheets = [
            Sheet(trial, [*map(_row, trial.measurements)], [*map(plot_of, traces.trials[trial.id])])
            for trial in trials
        ]
        context |= {
            "sheets": sheets,
            "chosen": _chosen(trials, request.GET.get("trial")),
            "passes": sum(trial.passed for trial in trials),
            "broken_passes": sum(trial.broken_passed for trial in trials),
            "replay_url": file_url(page.episode, page.report.replay),
        }
    return render(request, "physical/report.html", context)


@require_safe
def traces_csv(request: HttpRequest, episode_id: str) -> HttpResponse:
    """Of every trial, or of the one that `?trial=` names."""
    trials = _traces(report_page(request, episode_id, PhysicalReport)).trials
    wanted = request.GET.get("trial")
    if wanted and wanted not in trials:
        raise Http404
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    name = f"{episode_id}-{wanted or 'traces'}.csv"
    response["Content-Disposition"] = content_disposition_header(as_attachment=True, filename=name) or ""
    table = csv.writer(response)
    table.writerow(["trial", "quantity", "unit", "time_s", "probe", *Version])
    for trial_id in [wanted] if wanted else trials:
        table.writerows((trial_id, *row) for trace in trials[trial_id] for row in _trace_rows(trace))
    return response


def _traces(page: ReportPage[PhysicalReport]) -> Traces:
    if page.report is None or page.report.traces is None:
        raise Http404
    return Traces.from_gzip(served_dataset().files.read_artifact(page.episode.folder, page.report.traces))


def _trace_rows(trace: Trace) -> Iterator[tuple[object, ...]]:
    """A quantity's name starts with our own words, so no cell can be taken for a formula."""
    unit = trace.unit.replace("°", "deg")  # Prim names aside, the file is ASCII, which any spreadsheet reads.
    for index in range(len(trace.values[Version.REFERENCE])):
        place = (round(index * trace.interval_s, 6), None) if trace.interval_s else (None, index + 1)
        values = (trace.values[version][index] if version in trace.values else None for version in Version)
        yield trace.name, unit, *place, *values


def _chosen(trials: Sequence[TrialResult], wanted: str | None) -> TrialResult:
    """Unless one is asked for: a failure, else one that the repair has put right. Motion is preferred."""
    still = (TrialKind.ASSEMBLY, TrialKind.CONTACT)
    return min(
        trials,
        key=lambda trial: (
            trial.id != wanted,
            trial.passed,
            trial.broken_passed,
            trial.kind in still,
            -max((row.reference or 0 for row in trial.measurements if row.name == "Travel"), default=0),
        ),
    )


def _row(measurement: Measurement) -> Row:
    values = (measurement.candidate, measurement.reference, measurement.broken)
    candidate, reference, broken = (_quantity(value, measurement.unit) for value in values)
    tolerance = ("+" if measurement.at_most else "±") + _quantity(measurement.tolerance, measurement.unit)
    return Row(measurement, candidate, reference, broken, tolerance)


def _quantity(value: float | None, unit: str) -> str:
    if value is None:
        return "none"
    if unit in ("mm", "°"):
        figure = f"{round(value, 1) + 0.0:,.1f}"
    else:
        figure = f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
    return (figure + ("" if unit in ("", "°") else "\N{NO-BREAK SPACE}") + unit).replace("-", "−")


urlpatterns = [
    path("results/episodes/<slug:episode_id>/physical/", physical_page, name="physical"),
    path("results/episodes/<slug:episode_id>/physical/traces.csv", traces_csv, name="physical-traces"),
]
