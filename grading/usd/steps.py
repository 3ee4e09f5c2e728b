"""The steps that an edit of a package is made of. They are planned from a Scene and run in the sandbox.

Paths are prim paths, and vectors and matrices are in the Scene's world space: metres, Y up. A `pattern` is a
regular expression that must match a whole property or schema name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from grading.records.objective import DefectFamily
from grading.records.package import Package
from grading.scene.arrays import Floats, Matrix, Vector
from grading.scene.geometry import Mesh

LIMIT_TWINS = r"(mjc|newton|physx\w*):(.*:)?(ctrlRange|range|lower|upper).*"
"""Where engines' own schemas repeat a joint's limits, such as in the range of its actuator."""


@dataclass(frozen=True)
class SetValue:
    """Authors an attribute that one of the prim's schemas defines, after applying `schema` if given."""

    path: str
    name: str
    value: object
    schema: str | None = None


@dataclass(frozen=True)
class ScaleValues:
    """Multiplies the matching attributes of a prim, and of a body's own prims."""

    path: str
    pattern: str
    factor: float


@dataclass(frozen=True)
class Remove:
    """Takes the matching properties and applied schemas off a prim, or with no path off every prim."""

    path: str | None
    pattern: str


@dataclass(frozen=True)
class SetStage:
    """Sets stage metadata, such as `upAxis`. None clears it."""

    name: str
    value: object


@dataclass(frozen=True)
class Retype:
    path: str
    type_name: str


@dataclass(frozen=True)
class Delete:
    path: str


@dataclass(frozen=True)
class Deactivate:
    path: str


@dataclass(frozen=True)
class Move:
    """Moves or scales a prim, and all below it."""

    path: str
    motion: Matrix


@dataclass(frozen=True)
class MoveFrames:
    """Moves a joint's frame on side 0, side 1 or both."""

    path: str
    sides: tuple[int, ...]
    motion: Matrix


@dataclass(frozen=True)
class Reconnect:
    """Gives one side of a joint to another body, with its frame where it was."""

    path: str
    side: int
    body: str


@dataclass(frozen=True)
class StateMass:
    """Authors on a body whichever of these is given."""

    path: str
    mass_kg: float | None = None
    centre_m: Vector | None = None
    inertia_kg_m2: Floats | None = None


@dataclass(frozen=True)
class UseDensity:
    """Replaces a body's masses by the densities that give them, from each collider's volume."""

    path: str
    volumes_m3: Mapping[str, float]


@dataclass(frozen=True)
class ReplaceCollider:
    """Puts meshes, or nothing, in the place of one collider."""

    path: str
    meshes: tuple[Mesh, ...] = ()
    approximation: str = "convexHull"


@dataclass(frozen=True)
class FlipFaces:
    path: str


@dataclass(frozen=True)
class Paint:
    """Changes a shape's colour where it comes from: in its material if it has one, else on the shape."""

    path: str
    material: str
    colour: tuple[float, float, float]


@dataclass(frozen=True)
class Unbind:
    """Leaves a shape with no material and no display colour, and its neighbours as they are."""

    path: str


@dataclass(frozen=True)
class SetFriction:
    """Changes the physics material that a collider is bound to."""

    path: str
    friction: float


@dataclass(frozen=True)
class MislayTexture:
    """Points a material at a folder that does not exist. The file stays in the package."""

    material: str
    file_name: str


@dataclass(frozen=True)
class MislayShape:
    """Keeps every shape in a layer of its own, and gets the folder wrong in the reference to this one."""

    path: str


@dataclass(frozen=True)
class Restore:
    """Takes one family of properties of a part or joint from the donor, or goes a share of the way there."""

    donor: Package
    path: str
    family: DefectFamily
    renamed: Mapping[str, str] = field(default_factory=dict)
    """What the donor's bodies and joints are called here."""
    share: float = 1.0


@dataclass(frozen=True)
class RestoreInTimeSamples:
    """Adds the donor's value as a time sample wherever it differs, and leaves the default as it is."""

    donor: Package


@dataclass(frozen=True)
class AddVariant:
    """Makes the asset the selected variant of two, the other being the donor."""

    donor: Package


@dataclass(frozen=True)
class AddDecoy:
    """Copies in the donor's version of a part, with its joints, under other names."""

    donor: Package
    path: str


class Sweep(Enum):
    """Steps that act on the whole stage."""

    RENAME = auto()
    REGROUP = auto()
    INSTANCE = auto()
    CHANGE_LENGTH_UNIT = auto()
    CHANGE_MASS_UNIT = auto()
    CHANGE_UP_AXIS = auto()
    SWAP_BODIES = auto()
    NEGATE_AXES = auto()
    REORDER_MESHES = auto()
    RETRIANGULATE = auto()
    SEPARATE_COLLIDERS = auto()
    """Makes each prim that is both drawn and a collider into two, so that one can change alone."""
    COVER_TRACKS = auto()
    """Removes what repeats a value, and makes the edited prims look like the others."""


Borrowing = Restore | RestoreInTimeSamples | AddVariant | AddDecoy
Step = (
    SetValue
    | ScaleValues
    | Remove
    | SetStage
    | Retype
    | Delete
    | Deactivate
    | Move
    | MoveFrames
    | Reconnect
    | StateMass
    | UseDensity
    | ReplaceCollider
    | FlipFaces
    | Paint
    | Unbind
    | SetFriction
    | MislayTexture
    | MislayShape
    | Borrowing
    | Sweep
)


class Layout(Enum):
    """How the result is saved. Textures are files beside the root, except in a usdz."""

    TEXT = auto()
    """A usda, with each large mesh in a usda of its own. Unlike usdc, it is the same bytes on every run."""
    COMPACT = auto()
    """The same, but the large meshes are usdc."""
    LAYERED = auto()
    """Compact, with the physics in a layer over the rest, which is a payload."""
    USDC = auto()
    USDZ = auto()


@dataclass(frozen=True)
class Comparison:
    """What a damaged copy keeps of its original that it should not, and what it has lost for good."""

    traces: tuple[str, ...]
    """Where the right value of something damaged can still be read."""
    lost_meshes: tuple[str, ...]
    """The original's meshes whose shape is nowhere in the copy."""
    lost_mappings: tuple[str, ...]
    """Those whose texture coordinates are."""
    original_files: tuple[str, ...]
    """The files that the original's root layer needs."""
    copy_files: tuple[str, ...]
