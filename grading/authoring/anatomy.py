"""An asset sorted into the parts and joints that damage, cheats and the brief speak of."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grading.scene.arrays import Floats, Matrix, Vector
from grading.scene.bounds import Bounds, bounds_of
from grading.scene.geometry import Visual
from grading.scene.kinematics import joint_tree
from grading.scene.model import Scene
from grading.scene.physics import Body, Collider, Joint, JointType

STATIC = "/"
"""The path of the part that holds all geometry outside any body."""


@dataclass(frozen=True, eq=False)
class Part:
    path: str
    body: Body | None
    visuals: tuple[Visual, ...]
    colliders: tuple[Collider, ...]
    """Only those that are enabled."""
    bounds: Bounds | None
    """Around both."""


class Anatomy:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    @cached_property
    def parts(self) -> dict[str, Part]:
        visuals, colliders = defaultdict(list), defaultdict(list)
        for visual in self.scene.visuals:
            visuals[visual.body or STATIC].append(visual)
        for collider in self.scene.colliders:
            if collider.enabled:
                colliders[collider.body or STATIC].append(collider)
        bodies: dict[str, Body | None] = {body.path: body for body in self.scene.bodies}
        if STATIC in visuals or STATIC in colliders:
            bodies[STATIC] = None
        return {
            path: Part(
                path,
                body,
                tuple(visuals[path]),
                tuple(colliders[path]),
                bounds_of(self.scene, [*visuals[path], *colliders[path]]),
            )
            for path, body in bodies.items()
        }

    @cached_property
    def moved_by(self) -> dict[str, str]:
        """For each joint, the body on its side away from the root."""
        return {link.joint.path: link.child for link in joint_tree(self.scene) if link.child}

    @cached_property
    def moving_parts(self) -> set[str]:
        """Those that a joint moves directly."""
        return {self.moved_by[joint.path] for joint in self.scene.joints if self._moves(joint)}

    @cached_property
    def hinges_and_slides(self) -> list[Joint]:
        single = (JointType.REVOLUTE, JointType.PRISMATIC)
        return [joint for joint in self.scene.joints if joint.type in single and self._moves(joint)]

    @cached_property
    def size_m(self) -> float:
        """Of the bodies alone where there are any, so that a ground plane does not count."""
        pieces: list[Visual | Collider] = [*self.scene.visuals, *self.scene.colliders]
        bounds = bounds_of(self.scene, [piece for piece in pieces if piece.body] or pieces)
        return bounds.diagonal if bounds else 1.0

    @property
    def stage_axes(self) -> Floats:
        """Rows: the stage's X, Y and Z in world space."""
        return self.scene.stage_from_world

    def reach_m(self, path: str) -> float:
        """The size of a part, or of the asset for a part that has no geometry."""
        bounds = self.parts[path].bounds
        return bounds.diagonal if bounds else self.size_m

    def joints_of(self, path: str) -> list[Joint]:
        return [joint for joint in self.scene.joints if path in (joint.body0, joint.body1)]

    def _moves(self, joint: Joint) -> bool:
        return bool(joint.freedoms) and joint.path in self.moved_by


def prims_of(pieces: Iterable[Visual | Collider]) -> list[str]:
    """The highest prims among some pieces. A point instance stands for its instancer."""
    paths = dict.fromkeys(piece.path.partition("[")[0] for piece in pieces)
    return [path for path in paths if not any(above in paths for above in ancestors(path))]


def ancestors(path: str) -> list[str]:
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(2, len(names))]


def lies_in(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}/")


def shift(offset_m: Vector) -> Matrix:
    motion = np.eye(4)
    motion[:3, 3] = offset_m
    return motion


def about(centre_m: Vector, linear: Floats) -> Matrix:
    """A rotation or scaling that leaves one point where it is."""
    motion = shift(centre_m - linear @ centre_m)
    motion[:3, :3] = linear
    return motion
