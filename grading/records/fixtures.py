"""Submissions with a known verdict. They qualify a verifier and never count as results."""

from enum import StrEnum

from grading.records.base import Digest, Manifest, Record, Share, Slug


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"


class FixtureKind(StrEnum):
    RECONSTRUCTION = "reconstruction"
    EQUIVALENT = "equivalent"
    CHEAT = "cheat"
    PARTIAL = "partial"

    @property
    def expected(self) -> Verdict:
        return Verdict.PASS if self in (self.RECONSTRUCTION, self.EQUIVALENT) else Verdict.FAIL


class Fixture(Record):
    """`fixtures/<revision>/<name>/fixture.json`."""

    task_revision: Digest
    """The revision that it qualifies."""
    name: Slug
    """Unique within the revision."""
    kind: FixtureKind
    """What sort of submission it stands for."""
    description: str
    """What was done to make it."""
    expected: Verdict
    """What a sound verifier says of it."""
    uploaded_by: str | None = None
    """The curator who supplied it. Null for a generated fixture."""
    package: Manifest
    """Its files, in `package/`."""


class FixtureOutcome(Record):
    name: Slug
    """The fixture."""
    expected: Verdict
    """What a sound verifier says of it."""
    actual: Verdict
    """What this verifier said."""
    score: Share
    """Its objective score."""
    kind: FixtureKind | None = None
    """What sort of submission it stands for."""
    finding: str = ""
    """The first thing that the verifier held against it. Empty if it passed."""


class Qualification(Record):
    """`references/<case>/<revision>/qualification.json`: the latest run of a revision's fixtures."""

    task_revision: Digest
    """The revision that was tried."""
    qualified: bool
    """A revision that has not qualified stays out of the gallery and the ranking."""
    reason: str | None = None
    """Why it did not qualify."""
    outcomes: tuple[FixtureOutcome, ...] = ()
    """Expected against actual, for each fixture."""
