"""What the objective verifier requires and reports."""

import re
from enum import StrEnum
from typing import Literal

from pydantic import Field

from grading.records.base import Record, Share
from grading.records.reports import Method, Report

Point = tuple[float, float, float]
Value = float | tuple[float, ...] | str


class DefectFamily(StrEnum):
    JOINTS = "joints"
    MASS = "mass"
    COLLIDERS = "colliders"
    ARTICULATION = "articulation"
    GEOMETRY = "geometry"
    MATERIALS = "materials"
    UNITS = "units"
    COMPOSITION = "composition"


class Criterion(StrEnum):
    PRESENT = "present"
    ADDED = "added"
    WELL_FORMED = "well_formed"
    DEFAULT_PRIM = "default_prim"
    SCALE = "scale"
    UP_AXIS = "up_axis"
    MASS_UNIT = "mass_unit"
    JOINED_PARTS = "joined_parts"
    JOINT_TYPE = "joint_type"
    JOINT_ENABLED = "joint_enabled"
    AXIS = "axis"
    ANCHOR = "anchor"
    FRAME_GAP = "frame_gap"
    FRAME_TWIST = "frame_twist"
    LOWER_LIMIT = "lower_limit"
    UPPER_LIMIT = "upper_limit"
    DRIVE = "drive"
    RESISTANCE = "resistance"
    MIMIC = "mimic"
    BREAKING = "breaking"
    DYNAMIC = "dynamic"
    MASS = "mass"
    CENTRE_OF_MASS = "centre_of_mass"
    INERTIA = "inertia"
    COLLIDES = "collides"
    FILLED_SPACE = "filled_space"
    APPROXIMATION = "approximation"
    FILTERS = "filters"
    FRICTION = "friction"
    MEMBERS = "members"
    SELF_COLLISION = "self_collision"
    VISIBLE = "visible"
    PLACEMENT = "placement"
    SURFACE = "surface"
    AREA = "area"
    ORIENTATION = "orientation"
    COLOUR = "colour"
    FINISH = "finish"
    TEXTURE = "texture"


class Tolerances(Record):
    """How near the reference is near enough. A part's size is the diagonal of its bounding box."""

    position_share: Share = 0.01
    """Placement, joint anchors and centres of mass, as a share of the part's size."""
    surface_share: Share = 0.02
    """Visible surfaces and the space that colliders fill, as a share of the part's size."""
    area_share: Share = 0.05
    """A part's visible area, and the share of one piece that may face or look otherwise."""
    angle_deg: float = Field(default=2.0, gt=0)
    """Joint axes, a hinge's limits and the asset's up direction."""
    travel_share: Share = 0.05
    """A slide's limits as a share of its travel. It also tightens a hinge that turns only a little."""
    scale_share: Share = 0.02
    """The size of the whole asset."""
    mass_share: Share = 0.05
    """A body's mass."""
    inertia_share: Share = 0.15
    """A body's moment of inertia about any axis."""
    gain_share: Share = 0.1
    """Drive gains and efforts, joint damping, friction and armature, mimic ratios and breaking loads."""
    friction: float = Field(default=0.05, gt=0)
    """Coefficients of friction and restitution, as a difference."""
    look: Share = 0.05
    """Each sRGB channel, opacity, roughness, metalness and texture coordinate, on a scale from 0 to 1."""


class Subject(Record):
    """A pair of a part or joint and a criterion family: the unit that the score counts."""

    path: str
    """The prim in the reference; `/` for static geometry. For an addition, the prim that was added."""
    family: DefectFamily
    """What kind of thing is judged."""
    added: bool = False
    """Whether it is something that the reference lacks, so that the repair is to remove it."""

    @property
    def anchor(self) -> str:
        """Its row on the objective page, such as `joints-Cabinet-Hinge`. No prim's name holds a hyphen."""
        names = re.findall(r"\w+", self.path)
        return "-".join([f"added-{self.family}" if self.added else self.family, *names])


class Defect(Subject):
    """One pair of a part or joint and a criterion family on which the broken input departs."""

    criteria: tuple[Criterion, ...] = ()
    """The criteria that the broken input fails."""
    description: str = ""
    """What is wrong with the broken input, in plain words."""
    covers: tuple[Subject, ...] = ()
    """What is wrong only as a consequence. It has to be right too before the defect is recovered."""


class RepairRequirements(Record):
    suite: Literal["repair"] = "repair"
    """Tells these from a mechanism's requirements."""
    defects: tuple[Defect, ...]
    """Where the broken input departs from the reference. All else is healthy."""
    tolerances: Tolerances = Tolerances()
    """They hold for damaged and healthy parts alike."""


class Mark(Record):
    """Something for the viewer to draw over the candidate, in its world space: metres, Y up."""

    role: Literal["required", "measured"]
    """Whether it shows the reference or the candidate."""
    kind: Literal["point", "line", "box"]
    """A `line` runs through all its points, and a `box` is given by two opposite corners."""
    points: tuple[Point, ...]
    """One for a point, two for a box, two or more for a line."""


class Check(Record):
    """One criterion on one prim. Vectors are in the axes of the reference's stage."""

    criterion: Criterion
    """What is judged."""
    label: str
    """What was measured, such as `drive stiffness`."""
    path: str
    """The prim that was measured."""
    measured: Value
    """The candidate's value. A word stands for what is no finite number, such as `unlimited`."""
    required: Value
    """The reference's value."""
    unit: str = ""
    """Of both values."""
    deviation: float | None = None
    """How far apart they are. Null where they must be equal, or are not both finite."""
    tolerance: float | None = None
    """The greatest deviation that passes. Null where the values must be equal."""
    tolerance_unit: str = ""
    """Of the deviation and the tolerance."""
    passed: bool
    """Whether the criterion is met."""
    sentence: str = ""
    """What is wrong, in plain words. Empty if nothing is."""
    marks: tuple[Mark, ...] = ()
    """Required and measured, to be drawn together. Healthy content has none."""


class Outcome(Subject):
    """How the candidate fares on one subject."""

    candidate_path: str | None = None
    """The matching prim in the candidate. Null if there is none."""
    sentence: str = ""
    """The verdict in plain words. Empty for healthy content that is preserved."""
    checks: tuple[Check, ...] = ()
    """Its measurements, then the failed ones of whatever follows from it."""


class DefectOutcome(Defect, Outcome):
    recovered: bool
    """Whether the candidate now meets every criterion of this defect."""


class ObjectiveReport(Report):
    """score = defects recovered / (defects + regressions)."""

    method: Literal[Method.OBJECTIVE] = Method.OBJECTIVE
    """Always `objective`."""
    defects: tuple[DefectOutcome, ...] = ()
    """Each of the task's defects."""
    regressions: tuple[Outcome, ...] = ()
    """Healthy content that the candidate harmed, and whatever it added."""
    preserved: tuple[Outcome, ...] = ()
    """Healthy content that is still right."""
    recovery: Share | None = None
    """The share of defects recovered. Null if there is no score."""
    preservation: Share | None = None
    """Preserved subjects as a share of those and the regressions. Null if there is no score."""
