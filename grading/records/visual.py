"""What the visual grader reports."""

from typing import Literal

from pydantic import Field

from grading.records.reports import Method, Report


class VisualReport(Report):
    """The score is mechanical motion, from 0 to 10."""

    method: Literal[Method.VISUAL] = Method.VISUAL
    """Always `visual`."""
    visual_structure: float | None = Field(default=None, ge=0, le=10)
    """Parts, connections and assembly. It has its own column and is never averaged with the score."""
