"""A Scene as parts: each body with what it carries, and one more for all static geometry."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from weakref import WeakKeyDictionary

import numpy as np

from grading.scene.arrays import Floats, Matrix, Vector, transform_points
from grading.scene.geometry import is_drawable
from grading.scene.materials import UNBOUND, drawn_material
from grading.scene.measurements.pieces import Piece, bounds_around
from grading.scene.model import Scene
from grading.scene.physics import Body
from grading.scene.solids import Solid, union

STATIC = "/"
"""The path of the part that holds whatever belongs to no body."""

LEAST_SIZE_SHARE = 0.05
"""Of the asset's size. A smaller part, or one with no shape, counts as this large."""

_measured: WeakKeyDictionary[Scene, dict[str, "Part"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Part:
    path: str
    body: Body | None
    visuals: tuple[Piece, ...] = ()
    colliders: tuple[Piece, ...] = ()
    """Only those that are enabled."""
    size_m: float = 1.0
    """What lengths are judged against: the diagonal of its box, or of a typical piece of static geometry."""

    @cached_property
    def name(self) -> str:
        return "static geometry" if self.path == STATIC else plain_name(self.path)

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return self.visuals + self.colliders

    @cached_property
    def shells(self) -> tuple[Solid | None, Solid | None]:
        """Of what is drawn, and of what collides."""
        return shell_of(self.visuals), shell_of(self.colliders)

    @cached_property
    def corners(self) -> Floats:
        """Of its box. A part with no shape has a small one about its centre of mass."""
        if self.pieces:
            return bounds_around(self.visuals or self.colliders).corners
        centre = self.body.centre_world_m if self.body and is_drawable(self.body.centre_world_m) else 0.0
        corners: Floats = centre + np.vstack([np.eye(3), -np.eye(3)]) * self.size_m / 2
        return corners

    @cached_property
    def centre_m(self) -> Vector:
        centre: Vector = self.corners.mean(axis=0)
        return centre

    def moved(self, similarity: Matrix) -> "Part":
        """Mass and the size of the inertia stay as they are."""
        body, rotation = self.body, rotation_of(similarity)
        if body is not None:
            body = replace(
                body,
                world_from_body=moved_frame(similarity, body.world_from_body),
                centre_world_m=transform_points(similarity, body.centre_world_m),
                inertia_world_kg_m2=rotation @ body.inertia_world_kg_m2 @ rotation.T,
            )
        visuals = tuple(piece.moved(similarity) for piece in self.visuals)
        colliders = tuple(piece.moved(similarity) for piece in self.colliders)
        return Part(self.path, body, visuals, colliders, self.size_m * scale_of(similarity))


def parts_of(scene: Scene) -> dict[str, Part]:
    """By path, parents first, and STATIC last. Kept while the Scene lives, as a reference is used often."""
    if scene not in _measured:
        _measured[scene] = _parts_of(scene)
    return _measured[scene]


def _parts_of(scene: Scene) -> dict[str, Part]:
    visuals, colliders = defaultdict(list), defaultdict(list)
    for visual in scene.visuals:
        mesh = scene.meshes[visual.mesh]
        material = drawn_material(None, True) if mesh.colours is not None else UNBOUND
        if visual.material is not None:
            material = scene.materials[visual.material]
        visuals[visual.body].append(Piece(visual, mesh, visual.world_from_local, material, scene.images))
    for collider in scene.colliders:
        if collider.enabled:
            piece = Piece(collider, scene.meshes[collider.mesh], collider.world_from_local)
            colliders[collider.body].append(piece)
    parts = [
        Part(body.path, body, _placed(visuals[body.path]), _placed(colliders[body.path]))
        for body in scene.bodies
    ]
    static = Part(STATIC, None, _placed(visuals[None]), _placed(colliders[None]))
    shapes = [piece for part in parts for piece in part.visuals or part.colliders] or static.pieces
    least_m = LEAST_SIZE_SHARE * (bounds_around(shapes).diagonal if shapes else 1.0)
    return {part.path: replace(part, size_m=max(_size_m(part), least_m)) for part in (*parts, static)}


def _placed(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """The reader has reported whatever is nowhere or has no size."""
    return tuple(
        piece
        for piece in pieces
        if len(piece.mesh.triangles) and is_drawable(piece.world_from_local) and piece.size_m > 0
    )


def _size_m(part: Part) -> float:
    pieces = part.visuals or part.colliders
    if not pieces:
        return 0.0
    return median(piece.size_m for piece in pieces) if part.body is None else bounds_around(pieces).diagonal


def shell_of(pieces: Sequence[Piece]) -> Solid | None:
    shells = [piece.shell for piece in pieces if piece.shell.amount > 0]
    return union(shells) if shells else None


def scale_of(similarity: Matrix) -> float:
    return float(np.linalg.norm(similarity[:3, 0]))


def rotation_of(similarity: Matrix) -> Floats:
    return similarity[:3, :3] / scale_of(similarity)


def moved_frame(similarity: Matrix, frame: Matrix) -> Matrix:
    """A rigid frame stays rigid: a scale moves only its origin."""
    moved = similarity @ frame
    moved[:3, :3] /= scale_of(similarity)
    return moved


def plain_name(path: str) -> str:
    """`/Robot/leftFinger_2` is the `left finger 2`. Words in capitals are kept."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", path.rpartition("/")[2]).split()
    return " ".join(word if word.isupper() else word.lower() for word in words) or path


def is_under(path: str, ancestor: str) -> bool:
    return path == ancestor or path.startswith(ancestor.rstrip("/") + "/")
