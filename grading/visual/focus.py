"""Where a task's visible damage is, and which joints must hold still for a close look at it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grading.records.objective import Defect, DefectFamily
from grading.scene.kinematics import STILL, Mechanism, build_mechanism
from grading.scene.model import Scene
from grading.scene.sweeps import sweep_joints

_VISIBLE = (DefectFamily.JOINTS, DefectFamily.GEOMETRY, DefectFamily.MATERIALS, DefectFamily.COMPOSITION)


@dataclass(frozen=True)
class Focus:
    body: str
    held_joints: tuple[str, ...]
    """Those that carry its linkage or ride on it. Others still move: a door must open to show its rack."""


def foci(reference: Scene, defects: Sequence[Defect]) -> Iterator[Focus]:
    """One for each damaged body, in the order of the defects."""
    mechanism = build_mechanism(reference)
    owners = {body: body for body in mechanism.carriers}
    owners |= {visual.path: visual.body for visual in reference.visuals if visual.body}
    owners |= {link.joint.path: link.child for link in mechanism.links if link.child}
    linkages = [set(sweep.members) for sweep in sweep_joints(mechanism)]
    damaged = dict.fromkeys(owners.get(defect.path) for defect in defects if defect.family in _VISIBLE)
    return (_focus(mechanism, linkages, body) for body in damaged if body)


def _focus(mechanism: Mechanism, linkages: list[set[int]], body: str) -> Focus:
    coordinates, carrier = mechanism.coordinates, mechanism.carriers[body]
    joint = None if carrier == STILL else coordinates[carrier].joint
    own = {index for index, coordinate in enumerate(coordinates) if coordinate.joint is joint}
    own = own.union(*(members for members in linkages if members & own))
    above = {index for member in own for index in _chain(mechanism, member)}
    below = {index for index in range(len(coordinates)) if own.intersection(_chain(mechanism, index))}
    held = {coordinates[index].joint.path for index in (above | below) - own}
    return Focus(body, tuple(sorted(held)))


def _chain(mechanism: Mechanism, index: int) -> Iterator[int]:
    """A coordinate, and all that carry it."""
    while index != STILL:
        yield index
        index = mechanism.coordinates[index].parent
