"""What the physical grader reports, and the two files of evidence behind a report."""

import gzip
from enum import StrEnum
from typing import Literal, Self

from grading.records.base import Artifact, Record, Share
from grading.records.reports import Method, Report


class TrialKind(StrEnum):
    ASSEMBLY = "assembly"
    SETTLING = "settling"
    DROP = "drop"
    PUSH = "push"
    DRIVE = "drive"
    CONTACT = "contact"


class Version(StrEnum):
    """The three packages that go through every trial."""

    CANDIDATE = "candidate"
    REFERENCE = "reference"
    BROKEN = "broken"


class Measurement(Record):
    """A value is null where there was nothing to measure: a missing part, or a point never reached."""

    name: str
    """What was measured."""
    where: str | None = None
    """Of several parts, moments or probes, the candidate's worst. If it passes, the broken input's worst."""
    unit: str
    """Of the values and the tolerance. Empty for a count or a ratio."""
    candidate: float | None
    """The candidate's value."""
    reference: float | None
    """The reference's value."""
    broken: float | None
    """The broken input's value. Also null if it cannot be simulated."""
    tolerance: float
    """How far a value may be from the reference's."""
    at_most: bool = False
    """Whether any value below the reference's is accepted too."""
    passed: bool
    """Whether the candidate is within tolerance."""
    broken_passed: bool
    """Whether the broken input is."""


class TrialResult(Record):
    id: str
    """Names the trial in the traces, the replay and the page's URL."""
    kind: TrialKind
    """What sort of trial it is."""
    title: str
    """A few words for a list."""
    procedure: str
    """What was done, with the forces used."""
    path: str | None = None
    """The reference's joint or part under trial. Null for the whole asset."""
    passed: bool
    """Whether all of the candidate's measurements are within tolerance."""
    broken_passed: bool
    """Whether all of the broken input's are."""
    measurements: tuple[Measurement, ...]
    """At least one."""


class Simulator(Record):
    engine: str
    """The physics engine."""
    version: str
    """The engine's version."""
    step_s: float
    """The time step."""
    settings: dict[str, str | int | float]
    """The solver's settings. Any other is the engine's default."""


class Approximation(Record):
    """A way in which the model differs from what was authored."""

    message: str
    """What was done instead."""
    versions: tuple[Version, ...]
    """The packages that it applies to."""
    paths: tuple[str, ...] = ()
    """The prims that it applies to. Empty if it applies throughout."""


class PhysicalReport(Report):
    """The score is the share of trials within tolerance."""

    method: Literal[Method.PHYSICAL] = Method.PHYSICAL
    """Always `physical`."""
    broken_score: Share | None = None
    """The untouched input's share of the same trials. Null if no trial was run."""
    broken_reason: str | None = None
    """Why the broken input cannot be simulated, if it cannot. It then scores 0."""
    trials: tuple[TrialResult, ...] = ()
    """Planned from the reference alone. A candidate that cannot be simulated fails each."""
    simulator: Simulator | None = None
    """Null if no trial was run."""
    approximations: tuple[Approximation, ...] = ()
    """Every one that was made."""
    traces: Artifact | None = None
    """Gzipped `Traces`. Null if no trial was run."""
    replay: Artifact | None = None
    """Gzipped `Replay`. Null if no trial was run."""


class Gzipped(Record):
    """Evidence that is mostly numbers, stored compressed."""

    def to_gzip(self) -> bytes:
        return gzip.compress(self.model_dump_json().encode(), compresslevel=6, mtime=0)

    @classmethod
    def from_gzip(cls, data: bytes) -> Self:
        return cls.model_validate_json(gzip.decompress(data))


class Trace(Record):
    """One quantity through one trial."""

    name: str
    """The quantity."""
    unit: str
    """Of the values."""
    interval_s: float | None
    """The time between values, from 0. Null where there is a value for each probe instead."""
    values: dict[Version, tuple[float | None, ...]]
    """For each package that could be simulated. Null where there was nothing to measure."""


class Traces(Gzipped):
    """What the page plots, and offers as CSV."""

    trials: dict[str, tuple[Trace, ...]]
    """By trial id."""


class Track(Record):
    """The motion of bodies that move as one, in metres with Y up."""

    bodies: tuple[str, ...]
    """Prim paths in the package that the track belongs to."""
    pivot_m: tuple[float, float, float]
    """A point of those bodies, as authored."""
    poses: tuple[float, ...]
    """Seven numbers a frame: the pivot's shift, then the turn about it as x, y, z, w. The last one holds."""


class Clip(Record):
    duration_s: float
    """0 for a trial in which nothing moves."""
    tracks: dict[Version, tuple[Track, ...]]
    """For each package that could be simulated. A body without a track stays where it was authored."""
    floor_m: float | None = None
    """The height of the floor. Null if the trial has none."""
    probes_m: tuple[tuple[float, float, float], ...] = ()
    """Where a contact trial's probes stand."""
    missed_probes: tuple[int, ...] = ()
    """Those at which the candidate's surface is out of tolerance."""


class Replay(Gzipped):
    """Where every body was, through every trial."""

    interval_s: float
    """The time between frames."""
    clips: dict[str, Clip]
    """By trial id."""
