"""What the engine observed when one package followed a plan. Paths are that package's own."""

from dataclasses import dataclass, field

from grading.physical.plan import Plan
from grading.scene.arrays import Floats, Matrix, Vector


@dataclass(frozen=True, slots=True, eq=False)
class Movement:
    bodies: tuple[str, ...]
    """Welded to one another."""
    poses: Floats
    """Shape (samples, 7): their motion since assembly, as a shift and a quaternion w, x, y, z."""


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    """Of one trial. Each kind of trial fills in its own share."""

    movements: tuple[Movement, ...] = ()
    """Bodies that stay where they were assembled are left out."""
    apparent_inertia: float | None = None
    """A push's effort over the first acceleration that it gives. None if it gives none."""
    broken_joints: int = 0
    clearances_m: Floats | None = None
    """From each probe to the part's nearest collider: 0 inside one, and infinite if it has none."""
    frictions: Floats | None = None
    """Of that collider."""


@dataclass(frozen=True, slots=True)
class Fit:
    """How well a body sits among its neighbours at the start: the worst over its joints and contacts."""

    gap_m: float = 0.0
    twist_rad: float = 0.0
    penetration_m: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class Load:
    """What a body at rest puts on whatever holds it. For one on a mount, mass has no other effect."""

    weight_n: float
    centre_m: Vector


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    failure: str | None = None
    """Why the package could not be built or blew up. There is then nothing else."""
    assembly: dict[str, Matrix] = field(default_factory=dict)
    """What moves each body from its authored place when its joints' frames are pulled together."""
    fits: dict[str, Fit] = field(default_factory=dict)
    faults: int = 0
    """How many physics attributes the reader found unusable."""
    loads: dict[str, Load] = field(default_factory=dict)
    """Of each dynamic body."""
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By trial id."""
    approximations: dict[str, list[str]] = field(default_factory=dict)
    """The prims that each applies to."""


@dataclass(frozen=True, slots=True, eq=False)
class Study:
    """All that a task needs of its reference."""

    plan: Plan
    run: Run
    variations: dict[str, list[Outcome]] = field(default_factory=dict)
    """By trial id, one for each of the trial's variations."""


@dataclass(frozen=True, slots=True, eq=False)
class Entrant:
    run: Run
    pairing: dict[str, str]
    """Which of the package's bodies stands for each of the reference's."""
