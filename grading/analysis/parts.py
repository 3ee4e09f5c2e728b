"""How each part of a package fared in its objective report, and which part of the reference it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from grading.records.objective import DefectFamily, ObjectiveReport, Outcome, Subject
from grading.scene.kinematics import joint_tree
from grading.scene.matching import match_parts
from grading.scene.model import Scene


class Fate(StrEnum):
    """From the mildest. A part with several takes the gravest."""

    UNTOUCHED = "untouched"
    REPAIRED = "repaired"
    STILL_BROKEN = "still_broken"
    NEWLY_HARMED = "newly_harmed"


@dataclass(frozen=True)
class PartMap:
    counterparts: dict[str, str]
    """The package's bodies and joints, by their paths in the reference."""
    fates: dict[str, Fate]
    """By the package's own path, for every body and every static visual."""


def findings_of(report: ObjectiveReport) -> list[tuple[Outcome, Fate]]:
    defects = [(one, Fate.REPAIRED if one.recovered else Fate.STILL_BROKEN) for one in report.defects]
    return [*defects, *((outcome, Fate.NEWLY_HARMED) for outcome in report.regressions)]


def map_parts(reference: Scene, other: Scene, findings: Sequence[tuple[Subject, Fate]]) -> PartMap:
    """A finding on a joint falls on the part that it moves, and one on units falls on everything."""
    matching = match_parts(reference, other)
    static = [visual.path for visual in other.visuals if visual.body is None]
    fates = dict.fromkeys([*(body.path for body in other.bodies), *static], Fate.UNTOUCHED)
    in_reference, in_other = _bodies_by_prim(reference), _bodies_by_prim(other)
    for subject, fate in sorted(findings, key=lambda finding: list(Fate).index(finding[1])):
        if subject.family is DefectFamily.UNITS:
            parts = list(fates)
        elif subject.path == "/":
            parts = static
        elif subject.added:
            parts = in_other.get(subject.path, [subject.path])
        else:
            parts = [
                matching.bodies[body]
                for body in in_reference.get(subject.path, [])
                if body in matching.bodies
            ]
        fates |= {part: fate for part in parts if part in fates}
    return PartMap(matching.bodies | matching.joints, fates)


def _bodies_by_prim(scene: Scene) -> dict[str, list[str]]:
    bodies = {articulation.path: list(articulation.bodies) for articulation in scene.articulations}
    bodies |= {joint.path: [joint.body1] for joint in scene.joints if joint.body1}
    bodies |= {link.joint.path: [link.child] for link in joint_tree(scene) if link.child}
    return bodies | {body.path: [body.path] for body in scene.bodies}
