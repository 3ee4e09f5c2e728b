"""Where a task's visible damage is, and which joints must hold still for a close look at it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grading.records.objective import Defect, DefectFamily
from grading.scene.kinematics import STILL, Mechanism, build_mechanism
from grading.scene.model import Scene
from grading.scene.sweeps import sweep_joints

_VISIBLE = (DefectFamily.JOINTS, DefectFamily.GEOMETRY, DefectFamily.MATERIALS, DefectFamily.COMPOSITION)


@dataclass(frozen=True)
class Focus:
    bodies: tuple[str, ...]
    """A damaged body, or all that a damaged joint carries."""
    chained_joints: tuple[str, ...]
    """Those that carry its linkage or ride on it."""
    other_joints: tuple[str, ...]
    """All but its linkage's own."""


def foci(reference: Scene, defects: Sequence[Defect]) -> Iterator[Focus]:
    """One for each damaged body or joint, in the order of the defects."""
    mechanism = build_mechanism(reference)
    owners = {body: body for body in mechanism.carriers}
    owners |= {visual.path: visual.body for visual in reference.visuals if visual.body}
    children = {link.joint.path: link.child for link in mechanism.links if link.child}
    linkages = [set(sweep.members) for sweep in sweep_joints(mechanism)]
    for path in dict.fromkeys(defect.path for defect in defects if defect.family in _VISIBLE):
        if path in children:
            yield _focus(mechanism, linkages, _carried_with(mechanism, children[path]))
        elif path in owners:
            yield _focus(mechanism, linkages, (owners[path],))


def _carried_with(mechanism: Mechanism, body: str) -> tuple[str, ...]:
    """The body first. In a robot it often draws nothing itself, and its shapes are bodies welded to it."""
    carrier = mechanism.carriers[body]
    riders = [other for other, index in mechanism.carriers.items() if carrier in _chain(mechanism, index)]
    return tuple(dict.fromkeys([body, *riders]))


def _focus(mechanism: Mechanism, linkages: list[set[int]], bodies: tuple[str, ...]) -> Focus:
    coordinates, carrier = mechanism.coordinates, mechanism.carriers[bodies[0]]
    joint = None if carrier == STILL else coordinates[carrier].joint
    own = {index for index, coordinate in enumerate(coordinates) if coordinate.joint is joint}
    own = own.union(*(members for members in linkages if members & own))
    above = {index for member in own for index in _chain(mechanism, member)}
    below = {index for index in range(len(coordinates)) if own.intersection(_chain(mechanism, index))}

    def others_among(indices: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted({coordinates[index].joint.path for index in indices if index not in own}))

    return Focus(bodies, others_among(above | below), others_among(range(len(coordinates))))


def _chain(mechanism: Mechanism, index: int) -> Iterator[int]:
    """A coordinate, and all that carry it."""
    while index != STILL:
        yield index
        index = mechanism.coordinates[index].parent
