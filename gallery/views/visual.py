"""The visual report's page."""

import json
import math
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from gallery.views.reports import report_page
from grading.records.mechanisms import Rubric
from grading.records.visual import Segment, VisualReport
from grading.visual.prompting import scales

_SCORES = {
    Rubric.MECHANISM: ("Mechanical motion", "motion"),
    Rubric.CHAIN: ("Causal score", "causality"),
    Rubric.GOAL: ("Causal score", "causality"),
}
"""What each rubric's score is called, and its scale."""

_CONDITION_STATES = {None: ("not judged", "none"), 1.0: ("met", "good"), 0.0: ("not met", "bad")}


@dataclass(frozen=True)
class Dimension:
    name: str
    mark: float
    scale: list[str]

    @property
    def nearest(self) -> int:
        return math.floor(self.mark + 0.5)

    @property
    def line(self) -> str:
        return self.scale[self.nearest]


@dataclass(frozen=True)
class ChainLink:
    segment: Segment
    state: str
    tone: str


@require_safe
def visual_page(request: HttpRequest, episode_id: str) -> HttpResponse:
    page = report_page(request, episode_id, VisualReport)
    context: dict[str, object] = {"page": page, "episode": page.episode, "report": page.report}
    if report := page.report:
        context |= {
            "dimensions": _dimensions(report),
            "chain": _chain(report),
            "checklist": [
                (condition, *_CONDITION_STATES.get(condition.met, ("repeats disagree", "warn")))
                for condition in report.conditions
            ],
            "options": report.judging and json.dumps(report.judging.config.options),
        }
    return render(request, "visual/report.html", context)


def _dimensions(report: VisualReport) -> list[Dimension]:
    if report.rubric is None or report.score is None or report.visual_structure is None:
        return []
    name, scale = _SCORES[report.rubric]
    return [
        Dimension(name, report.score, scales()[scale]),
        Dimension("Visual structure", report.visual_structure, scales()["structure"]),
    ]


def _chain(report: VisualReport) -> list[ChainLink]:
    links = []
    state = ("not judged", "none") if report.score is None else ("ran", "good")
    for segment in report.segments:
        if segment.id == report.broken_at:
            links.append(ChainLink(segment, "broke here", "bad"))
            state = ("not reached", "none")
        else:
            links.append(ChainLink(segment, *state))
    return links


urlpatterns = [path("results/episodes/<slug:episode_id>/visual/", visual_page, name="visual")]
