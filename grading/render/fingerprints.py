"""A digest of all that a frame depends on, so that it is rendered once whichever package it comes from.

Prim paths, masses, colliders and joints are left out: most candidates differ from each other only in those.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from grading.records import wire
from grading.render.shots import Film, Shot
from grading.scene.arrays import Floats
from grading.scene.materials import Material, drawn_material
from grading.scene.model import Scene

_DECIMALS = 6
"""Poses that differ by rounding error alone are the same pose."""


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """One row for each visual."""

    looks: list[bytes]
    matrices: Floats
    bodies: list[str | None]

    @classmethod
    def of(cls, scene: Scene) -> "Fingerprint":
        images = [_digest(image.data) for image in scene.images]

        @cache
        def look(mesh_index: int, material_index: int | None, double_sided: bool) -> bytes:
            mesh = scene.meshes[mesh_index]
            material = None if material_index is None else scene.materials[material_index]
            drawn = drawn_material(material, mesh.colours is not None)
            return _digest((mesh, _surface(drawn, images), double_sided))

        looks = [look(visual.mesh, visual.material, visual.double_sided) for visual in scene.visuals]
        matrices = np.array([visual.world_from_local for visual in scene.visuals]).reshape(-1, 4, 4)
        return cls(looks, matrices, [visual.body for visual in scene.visuals])

    def key(self, shot: Shot, film: Film) -> str:
        still = np.eye(4)
        moves = np.array([shot.pose.get(body or "", still) for body in self.bodies]).reshape(-1, 4, 4)
        # In the camera's space, where the subject is about 1 across. Adding 0 turns −0 into 0.
        seen = (shot.camera.view_from_world @ moves @ self.matrices).round(_DECIMALS) + 0.0
        pieces = sorted(look + matrix.tobytes() for look, matrix in zip(self.looks, seen, strict=True))
        return _digest((renderer_digest(), film, pieces)).hex()


def _surface(material: Material, images: list[bytes]) -> object:
    """A material without the names and indices that say only where it was found."""
    slots = {slot: getattr(material, slot) for slot in material.__slots__ if slot.endswith("_texture")}
    textures = {
        slot: texture and replace(texture, image=0, asset_path=images[texture.image].hex())
        for slot, texture in slots.items()
    }
    return replace(material, path="", **textures)


@cache
def renderer_digest() -> str:
    """Covers the renderer's source, so a change to it never meets a stale frame."""
    folder = Path(__file__).parent
    sources = sorted(folder.rglob("*.py"))
    return _digest([version("mitsuba"), *(source.read_bytes() for source in sources)]).hex()


def _digest(value: object) -> bytes:
    return hashlib.sha256(wire.encode(value)).digest()
