"""What the objective verifier requires and reports."""

from enum import StrEnum
from typing import Literal

from grading.records.base import Record
from grading.records.reports import Method, Report


class DefectFamily(StrEnum):
    JOINTS = "joints"
    MASS = "mass"
    COLLIDERS = "colliders"
    ARTICULATION = "articulation"
    GEOMETRY = "geometry"
    MATERIALS = "materials"
    UNITS = "units"
    COMPOSITION = "composition"


class Defect(Record):
    """One pair of a part or joint and a criterion family on which the broken input departs."""

    path: str
    """The prim in the reference."""
    family: DefectFamily
    """What kind of thing is wrong."""


class RepairRequirements(Record):
    suite: Literal["repair"] = "repair"
    """Tells these from a mechanism's requirements."""
    defects: tuple[Defect, ...]
    """Where the broken input departs from the reference. All else is healthy."""


class DefectOutcome(Defect):
    recovered: bool
    """Whether the candidate now meets every criterion of this defect."""


class ObjectiveReport(Report):
    """score = defects recovered / (defects + regressions)."""

    method: Literal[Method.OBJECTIVE] = Method.OBJECTIVE
    """Always `objective`."""
    defects: tuple[DefectOutcome, ...] = ()
    """Each of the task's defects."""
