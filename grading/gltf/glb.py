"""A Scene as a GLB, in metres with Y up. docs/conversion.md describes the layout."""

import numpy as np
import pygltflib as gltf

from grading.gltf.document import Document
from grading.gltf.extras import EXTRAS_VERSION, physics_extras
from grading.gltf.meshes import MeshWriter
from grading.gltf.nodes import Piece, add_nodes
from grading.scene.arrays import Matrix
from grading.scene.geometry import Visual, is_drawable
from grading.scene.model import Scene

CONVERTER_VERSION = f"1.{EXTRAS_VERSION}"
"""Raise it whenever one Scene would give other bytes: cached GLBs are named by it."""


def scene_to_glb(scene: Scene) -> bytes:
    document = Document(generator=f"SimRepair converter {CONVERTER_VERSION}")
    meshes = MeshWriter(document, scene)
    document.root.scene = 0
    document.root.scenes = [gltf.Scene(name="visible", nodes=_add_visible(document, meshes, scene))]
    if colliders := _add_colliders(document, meshes, scene):
        document.root.scenes.append(gltf.Scene(name="colliders", nodes=colliders))
    document.root.extras = {"simrepair": physics_extras(scene)}
    return document.to_glb()


def _add_visible(document: Document, meshes: MeshWriter, scene: Scene) -> list[int]:
    """Bodies are never nested, so the viewer can pose each one with a world matrix."""
    frames = {
        body.path: body.world_from_body if is_drawable(body.world_from_body) else np.eye(4)
        for body in scene.bodies
    }
    roots = add_nodes(
        document, [Piece({"path": path, "role": "body"}, frame) for path, frame in frames.items()]
    )
    children = {path: document.root.nodes[node].children for path, node in zip(frames, roots, strict=True)}
    from_world: dict[str | None, Matrix] = {path: np.linalg.inv(frame) for path, frame in frames.items()}
    visuals = [
        visual for visual in scene.visuals if _can_be_drawn(scene, visual.mesh, visual.world_from_local)
    ]
    pieces = [_visual_piece(meshes, visual, from_world.get(visual.body, np.eye(4))) for visual in visuals]
    for visual, node in zip(visuals, add_nodes(document, pieces), strict=True):
        children.get(visual.body or "", roots).append(node)
    return roots


def _visual_piece(meshes: MeshWriter, visual: Visual, parent_from_world: Matrix) -> Piece:
    motion = visual.motion
    return Piece(
        {"path": visual.path, "role": "visual"},
        parent_from_world @ visual.world_from_local,
        meshes.visual(visual.mesh, visual.material, visual.double_sided),
        motion.times_s if motion else None,
        parent_from_world @ motion.world_from_local if motion else None,
    )


def _add_colliders(document: Document, meshes: MeshWriter, scene: Scene) -> list[int]:
    pieces = [
        Piece(
            {"path": collider.path, "role": "collider", "body": collider.body},
            collider.world_from_local,
            meshes.collider(collider.mesh),
        )
        for collider in scene.colliders
        if _can_be_drawn(scene, collider.mesh, collider.world_from_local)
    ]
    return add_nodes(document, pieces)


def _can_be_drawn(scene: Scene, mesh: int, world_from_local: Matrix) -> bool:
    return len(scene.meshes[mesh].triangles) > 0 and is_drawable(world_from_local)
