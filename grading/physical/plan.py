"""The trials of one task. A plan is made from the reference alone and speaks only of world space.

Parts go by the reference's body paths, and None is the world. Nothing in a plan depends on how a package
names, orders or orients its prims, so any package whose parts pair with the reference's can follow it.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

import numpy as np

from grading.records.objective import Tolerances
from grading.records.physical import TrialKind
from grading.scene.arrays import Floats, Vector


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    path: str | None
    name: str
    markers_m: Floats
    """Shape (8, 3): the corners of a box around the part as authored. They are what trials follow."""

    @property
    def size_m(self) -> float:
        return float(np.linalg.norm(np.ptp(self.markers_m, axis=0)))

    @property
    def centre_m(self) -> Vector:
        centre: Vector = self.markers_m.mean(axis=0)
        return centre


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    """A line that `child` turns about or slides along, fixed in `parent`."""

    name: str
    parent: str | None
    child: str | None
    turns: bool
    point_m: Vector
    direction: Vector
    rest: float
    """The joint's position as authored, in radians or metres."""
    span: float
    """How far it is pushed from end to end."""
    driven: bool


@dataclass(frozen=True, slots=True)
class Phase:
    """What is done to a trial's first axis for a while."""

    duration_s: float
    effort: float = 0.0
    """A torque or force on the child, and its opposite on the parent."""
    target_shift: float = 0.0
    """How far the drive's target moves as the phase begins."""


@dataclass(frozen=True, slots=True)
class Variation:
    """An error as large as an honest repair may have. Trials are repeated on the reference with these."""

    mass: float = 1.0
    """A factor on every other moving part, whose neighbours are divided by it."""
    gain: float = 1.0
    tilt_rad: tuple[float, float] = (0.0, 0.0)
    """Of gravity, toward X and Z. It stands in for a joint's axis or a centre of mass being a little off."""


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    id: str
    kind: TrialKind
    title: str
    procedure: str
    path: str | None = None
    phases: tuple[Phase, ...] = ()
    """Empty for a trial in which no time passes."""
    axes: tuple[int, ...] = ()
    """Indices into `Plan.axes`: the one under trial, then those that move with it."""
    part: str | None = None
    """The part that the probes surround, or that is given a twist before a drop."""
    probes_m: Floats | None = None
    """Shape (n, 3)."""
    lift_m: float = 0.0
    variations: tuple[Variation, ...] = ()

    @property
    def duration_s(self) -> float:
        return sum(phase.duration_s for phase in self.phases)

    @property
    def under_gravity(self) -> bool:
        return self.kind in (TrialKind.SETTLING, TrialKind.DROP)


@dataclass(frozen=True, slots=True, eq=False)
class Plan:
    size_m: float
    """The diagonal of a box around all parts."""
    parts: tuple[Part, ...]
    """Every body that has a shape, and the static shapes as one part. A bare frame has nothing to follow."""
    axes: tuple[Axis, ...] = ()
    free_parts: tuple[str, ...] = ()
    """Those that nothing ties to the world."""
    floor_m: float | None = None
    """The height of the floor that is put under free parts."""
    trials: tuple[Trial, ...] = ()

    def carried_by(self, axis: Axis) -> Part:
        """What stands for an axis's child. If that is a bare frame, a point on the axis does."""
        frame = Part(axis.child, axis.name, axis.point_m + np.eye(3) * self.size_m / 10)
        return next((part for part in self.parts if part.path == axis.child and axis.child), frame)


def short_names(paths: Collection[str]) -> dict[str, str]:
    """The last name in each prim path, after as few of its ancestors' as tell it from the others."""
    names: dict[str, str] = {}
    for depth in count(1):
        tails = {path: "/".join(path.split("/")[-depth:]) for path in paths if path not in names}
        uses = Counter(tails.values())
        names |= {path: tail for path, tail in tails.items() if uses[tail] == 1}
        if not tails:
            break
    return names


def clearance_tolerance_m(part: Part, tolerances: Tolerances) -> float:
    return (tolerances.surface_share + tolerances.position_share) * part.size_m
