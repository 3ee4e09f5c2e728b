"""What ties an episode's three reports together."""

from grading.records.base import Artifact, Digest, Record


class Analysis(Record):
    """`reports/analysis-<n>.json`."""

    task_revision: Digest
    """The revision that the reports grade against."""
    candidate_digest: Digest | None
    """The candidate that they are bound to. Null if there is none."""
    reports: tuple[Artifact, ...]
    """The latest report of each method."""
