"""What a task's fixtures are made from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grading.authoring.anatomy import Anatomy
from grading.records.fixtures import FixtureKind
from grading.records.objective import Criterion, Defect, DefectFamily, RepairRequirements
from grading.records.package import Package
from grading.scene.matching import Matching, match_parts
from grading.scene.measurements.parts import Part
from grading.scene.model import Scene
from grading.scene.physics import Joint


@dataclass(frozen=True)
class Case:
    reference: Package
    broken: Package
    anatomy: Anatomy
    """Of the reference."""
    broken_scene: Scene
    requirements: RepairRequirements
    way_to_reference: str
    """The relative path from a fixture's folder to the reference's root layer."""

    @cached_property
    def matching(self) -> Matching:
        return match_parts(self.anatomy.scene, self.broken_scene)

    @cached_property
    def suspects(self) -> list[Part]:
        """The reference's parts: the damaged ones first, then those that move."""
        anatomy = self.anatomy
        damaged = {anatomy.moved_by.get(defect.path, defect.path) for defect in self.requirements.defects}
        return sorted(
            anatomy.parts.values(),
            key=lambda part: (
                part.body is None,
                part.path not in damaged,
                part.path not in anatomy.moving_parts,
            ),
        )

    @cached_property
    def suspect_joints(self) -> list[Joint]:
        """Those that move something: the damaged ones first, then those that move a damaged part."""
        anatomy = self.anatomy
        damaged = {defect.path for defect in self.requirements.defects}
        return sorted(
            (joint for joint in anatomy.scene.joints if joint.freedoms and joint.path in anatomy.moved_by),
            key=lambda joint: (joint.path not in damaged, anatomy.moved_by[joint.path] not in damaged),
        )


def survives_editing(defect: Defect) -> bool:
    """Flattening drops an arc that leads nowhere, which mends it if nothing was lost through it."""
    is_an_arc = defect.family is DefectFamily.COMPOSITION and defect.criteria == (Criterion.WELL_FORMED,)
    return not is_an_arc or bool(defect.covers)


@dataclass(frozen=True)
class Recipe:
    name: str
    kind: FixtureKind
    description: str
    make: Callable[[Path], Package | None]
    """Writes the fixture to a new folder. None where it does not apply to the case."""
