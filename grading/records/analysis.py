"""What ties an episode's three reports together."""

from grading.records.base import Artifact, Digest, Record
from grading.records.objective import Subject
from grading.records.reports import Method


class FailedTrial(Record):
    id: str
    """The trial's id in the physical report."""
    title: str
    """Its title there."""


class Fault(Subject):
    """A defect that remains, or a regression. Its measurements are in the objective report."""

    regression: bool
    """Whether the candidate brought it about, as against leaving it unrepaired."""
    sentence: str
    """What is wrong."""
    effect: str
    """What such a fault does to an asset. It is read off the criteria, and is not a measurement."""
    trials: tuple[FailedTrial, ...] = ()
    """The physical trials of this part or joint that the candidate fails."""


class Disagreement(Record):
    methods: tuple[Method, Method]
    """The method that finds the candidate right, then the one that finds it wrong."""
    sentence: str
    """What each found, and why that can be."""


class Analysis(Record):
    """`reports/analysis-<n>.json`. It has no score of its own."""

    task_revision: Digest
    """The revision that the reports grade against."""
    candidate_digest: Digest | None
    """The candidate that they are bound to. Null if there is none."""
    reports: tuple[Artifact, ...]
    """The latest report of each method."""
    summary: str = ""
    """The outcome in a sentence or two."""
    faults: tuple[Fault, ...] = ()
    """Remaining defects, then regressions."""
    disagreements: tuple[Disagreement, ...] = ()
    """One for each pair of methods that come to opposite views."""
    unscored: tuple[Method, ...] = ()
    """Methods that have no score, and so neither agree nor disagree."""
