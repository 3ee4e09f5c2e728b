"""Bodies, colliders and joints as authored, in world space. Nothing here has been mended."""

import math
from dataclasses import dataclass
from enum import StrEnum

from grading.scene.arrays import Floats, Matrix, Vector


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    path: str
    world_from_body: Matrix
    """Rigid: any scale has been removed."""
    mass_kg: float
    """Authored, or computed from colliders and densities as UsdPhysics says. May be negative or NaN."""
    centre_world_m: Vector
    inertia_world_kg_m2: Floats
    """Shape (3, 3), about the centre of mass, in world axes."""
    enabled: bool = True
    kinematic: bool = False
    mass_authored: bool = False
    centre_authored: bool = False
    inertia_authored: bool = False

    @property
    def dynamic(self) -> bool:
        return self.enabled and not self.kinematic


@dataclass(frozen=True, slots=True, eq=False)
class Collider:
    path: str
    mesh: int
    """Index into `Scene.meshes`. An analytic collider's mesh carries its `shape`."""
    world_from_local: Matrix
    body: str | None = None
    """None for a static collider."""
    enabled: bool = True
    approximation: str = "none"
    """A mesh's `physics:approximation`, such as `convexHull` or `convexDecomposition`."""
    static_friction: float | None = None
    """None where no physics material is bound."""
    dynamic_friction: float | None = None
    restitution: float | None = None
    group: str | None = None
    """The prim above it that has CollisionAPI, where that one prim makes colliders of several shapes."""


class JointType(StrEnum):
    FIXED = "fixed"
    REVOLUTE = "revolute"
    PRISMATIC = "prismatic"
    SPHERICAL = "spherical"
    DISTANCE = "distance"
    D6 = "d6"


@dataclass(frozen=True, slots=True)
class Drive:
    """effort = stiffness × (target − position) + damping × (target_velocity − velocity), in SI units."""

    stiffness: float = 0.0
    damping: float = 0.0
    target: float = 0.0
    target_velocity: float = 0.0
    max_effort: float = math.inf
    acceleration: bool = False
    """Whether the formula gives an acceleration instead of a force."""


@dataclass(frozen=True, slots=True)
class Freedom:
    """One way in which frame 1 can move against frame 0, in radians or metres. Locked axes have none."""

    turns: bool
    """A rotation about the axis; otherwise a slide along it."""
    axis: int
    """A column of the joint's frames: 0, 1 or 2."""
    lower: float = -math.inf
    upper: float = math.inf
    drive: Drive | None = None
    damping: float = 0.0
    """This and the next two come from the MuJoCo, Newton or PhysX schemas, where authored."""
    friction: float = 0.0
    armature: float = 0.0


@dataclass(frozen=True, slots=True)
class Mimic:
    """position = offset + multiplier × the leader's position, in radians or metres."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class Joint:
    path: str
    type: JointType
    body0: str | None
    """The path of the body that owns the target. None is the world, a static prim or a missing target."""
    body1: str | None
    frame0_world: Matrix
    """Rigid. The frames coincide at position 0, and the asset need not be authored at that position."""
    frame1_world: Matrix
    axis: int = 0
    """The authored `physics:axis` of a revolute, prismatic or spherical joint."""
    freedoms: tuple[Freedom, ...] = ()
    """One for a hinge or slide, three for a ball (a cone angle limits two), up to six for a D6."""
    distance_m: tuple[float, float] | None = None
    """The least and greatest length of a distance joint."""
    mimic: Mimic | None = None
    enabled: bool = True
    collision_enabled: bool = False
    excluded_from_articulation: bool = False
    break_force_n: float = math.inf
    break_torque_nm: float = math.inf

    @property
    def anchor0_world_m(self) -> Vector:
        return self.frame0_world[:3, 3]

    @property
    def anchor1_world_m(self) -> Vector:
        return self.frame1_world[:3, 3]

    @property
    def axis_world(self) -> Vector:
        return self.frame0_world[:3, self.axis]


@dataclass(frozen=True, slots=True)
class Articulation:
    path: str
    """The prim with ArticulationRootAPI."""
    bodies: tuple[str, ...]
    self_collision: bool = True
