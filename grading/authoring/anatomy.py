"""An asset sorted into the parts and joints that damage, cheats and the brief speak of."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from grading.scene.arrays import Floats, Matrix, Vector
from grading.scene.geometry import Visual
from grading.scene.kinematics import joint_tree
from grading.scene.measurements.parts import Part, parts_of
from grading.scene.measurements.pieces import Piece, bounds_around
from grading.scene.model import Scene
from grading.scene.physics import Collider, Joint, JointType


class Anatomy:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.parts = {path: part for path, part in parts_of(scene).items() if part.body or part.pieces}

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
        parts = [part for part in self.parts.values() if part.pieces]
        carried = [piece for part in parts if part.body for piece in part.pieces]
        return bounds_around(carried or parts[0].pieces).diagonal if parts else 1.0

    @property
    def stage_axes(self) -> Floats:
        """Rows: the stage's X, Y and Z in world space."""
        return self.scene.stage_from_world

    def part_on(self, joint: Joint) -> Part:
        return self.parts[self.moved_by[joint.path]]

    def joints_of(self, path: str) -> list[Joint]:
        return [joint for joint in self.scene.joints if path in (joint.body0, joint.body1)]

    def _moves(self, joint: Joint) -> bool:
        return bool(joint.freedoms) and joint.path in self.moved_by


def prims_of(pieces: Iterable[Piece]) -> list[str]:
    """The highest prims among some pieces. A point instance stands for its instancer."""
    paths = dict.fromkeys(piece.path.partition("[")[0] for piece in pieces)
    return [path for path in paths if not any(above in paths for above in _ancestors(path))]


def collision_prims_of(part: Part) -> list[str]:
    """Those with CollisionAPI, which may be a group above several shapes."""
    sources = [piece.source for piece in part.colliders if isinstance(piece.source, Collider)]
    return list(dict.fromkeys(source.group or source.path for source in sources))


def only_drawn(part: Part) -> list[Piece]:
    """The visuals that can change while the colliders stay."""
    colliding = {collider.path for collider in part.colliders}
    return [visual for visual in part.visuals if visual.path not in colliding]


def only_colliding(part: Part) -> list[Piece]:
    drawn = {visual.path for visual in part.visuals}
    return [collider for collider in part.colliders if collider.path not in drawn]


def is_double_sided(piece: Piece) -> bool:
    return isinstance(piece.source, Visual) and piece.source.double_sided


def grip_of(piece: Piece) -> tuple[float | None, ...]:
    """A collider's static friction, dynamic friction and restitution."""
    source = piece.source
    return (
        (source.static_friction, source.dynamic_friction, source.restitution)
        if isinstance(source, Collider)
        else ()
    )


def _ancestors(path: str) -> list[str]:
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(2, len(names))]


def shift(offset_m: Vector) -> Matrix:
    motion = np.eye(4)
    motion[:3, 3] = offset_m
    return motion


def about(centre_m: Vector, linear: Floats) -> Matrix:
    """A rotation or scaling that leaves one point where it is."""
    motion = shift(centre_m - linear @ centre_m)
    motion[:3, :3] = linear
    return motion
