"""Meshes. Instances share a glTF mesh, and a mesh drawn in several materials shares its arrays."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pygltflib as gltf

from grading.gltf.document import Document, append
from grading.gltf.materials import MaterialWriter
from grading.scene.geometry import Mesh
from grading.scene.materials import drawn_material
from grading.scene.model import Scene

_UINT16_MAX = 2**16 - 1


def _uvs(mesh: Mesh) -> np.ndarray:
    """Without UVs, USD reads a texture at its bottom left corner."""
    flipped = np.zeros((len(mesh.points), 2), np.float32) if mesh.uvs is None else mesh.uvs.astype(np.float32)
    flipped[:, 1] = 1 - flipped[:, 1]
    return flipped


_ATTRIBUTES: dict[str, Callable[[Mesh], np.ndarray]] = {
    "POSITION": lambda mesh: np.asarray(mesh.points, np.float32),
    "NORMAL": lambda mesh: np.asarray(mesh.normals, np.float32),
    "TEXCOORD_0": _uvs,
    "COLOR_0": lambda mesh: np.rint(np.asarray(mesh.colours).clip(0, 1) * _UINT16_MAX).astype(np.uint16),
}


class MeshWriter:
    def __init__(self, document: Document, scene: Scene) -> None:
        self._document = document
        self._scene = scene
        self._materials = MaterialWriter(document, scene.images)
        self.visual = cache(self._add_visual)
        self.collider = cache(self._add_collider)
        self._attribute = cache(self._add_attribute)
        self._indices = cache(self._add_indices)

    def _add_visual(self, mesh_index: int, material_index: int | None, double_sided: bool) -> int:
        mesh = self._scene.meshes[mesh_index]
        bound = None if material_index is None else self._scene.materials[material_index]
        material = drawn_material(bound, mesh.colours is not None)
        wanted = {
            "POSITION": True,
            "NORMAL": mesh.normals is not None,
            "TEXCOORD_0": bool(material.textures),
            "COLOR_0": mesh.colours is not None,
        }
        translucent_points = mesh.colours is not None and bool(mesh.colours[:, 3].min() < 1)
        written = self._materials.index(material, double_sided, translucent_points)
        return self._add_mesh(mesh, [name for name, is_wanted in wanted.items() if is_wanted], written)

    def _add_collider(self, mesh_index: int) -> int:
        return self._add_mesh(self._scene.meshes[mesh_index], ["POSITION"], None)

    def _add_mesh(self, mesh: Mesh, attributes: list[str], material: int | None) -> int:
        primitive = gltf.Primitive(
            attributes={name: self._attribute(mesh, name) for name in attributes},
            indices=self._indices(mesh),
            material=material,
            mode=None,
        )
        return append(self._document.root.meshes, gltf.Mesh(primitives=[primitive]))

    def _add_attribute(self, mesh: Mesh, name: str) -> int:
        return self._document.add_accessor(_ATTRIBUTES[name](mesh), gltf.ARRAY_BUFFER, name == "POSITION")

    def _add_indices(self, mesh: Mesh) -> int:
        # The largest value of an index type is reserved, so 16 bits reach 65,535 points and no more.
        kind = np.uint16 if len(mesh.points) <= _UINT16_MAX else np.uint32
        return self._document.add_accessor(
            np.asarray(mesh.triangles, kind).ravel(), gltf.ELEMENT_ARRAY_BUFFER
        )
