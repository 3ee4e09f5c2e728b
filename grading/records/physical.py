"""What the physical grader reports."""

from typing import Literal

from grading.records.reports import Method, Report


class PhysicalReport(Report):
    """The score is the share of trials within tolerance."""

    method: Literal[Method.PHYSICAL] = Method.PHYSICAL
    """Always `physical`."""
