"""A Scene as a GLB, in metres with Y up. docs/conversion.md describes the layout."""

import numpy as np
import pygltflib as gltf

from grading.gltf.document import Document
from grading.gltf.extras import EXTRAS_VERSION, physics_extras
from grading.gltf.meshes import MeshWriter
from grading.gltf.nodes import Piece, add_nodes
from grading.scene.arrays import Matrix
from grading.scene.geometry import Visual, is_drawable
from grading.scene.kinematics import IDENTITY
from grading.scene.model import Scene
from grading.scene.physics import Collider

CONVERTER_VERSION = f"1.{EXTRAS_VERSION}"
"""Raise it whenever one Scene would give other bytes: cached GLBs are named by it."""


def scene_to_glb(scene: Scene) -> bytes:
    """Bodies are never nested, so the viewer can pose each one with a world matrix."""
    document = Document(generator=f"SimRepair converter {CONVERTER_VERSION}")
    meshes = MeshWriter(document, scene)
    frames = {
        body.path: body.world_from_body if is_drawable(body.world_from_body) else IDENTITY
        for body in scene.bodies
    }
    inverses = np.linalg.inv(np.array(list(frames.values())).reshape(-1, 4, 4))
    from_world: dict[str | None, Matrix] = dict(zip(frames, inverses, strict=True))
    visuals = [visual for visual in scene.visuals if _can_be_drawn(scene, visual)]
    body_nodes, visual_nodes, collider_nodes = add_nodes(
        document,
        [Piece({"path": path, "role": "body"}, frame) for path, frame in frames.items()],
        [_visual_piece(meshes, visual, from_world.get(visual.body, IDENTITY)) for visual in visuals],
        [_collider_piece(meshes, collider) for collider in scene.colliders if _can_be_drawn(scene, collider)],
    )
    children = {
        path: document.root.nodes[node].children for path, node in zip(frames, body_nodes, strict=True)
    }
    roots = list(body_nodes)
    for visual, node in zip(visuals, visual_nodes, strict=True):
        children.get(visual.body or "", roots).append(node)
    document.root.scene = 0
    document.root.scenes = [gltf.Scene(name="visible", nodes=roots)]
    if collider_nodes:
        document.root.scenes.append(gltf.Scene(name="colliders", nodes=collider_nodes))
    document.root.extras = {"simrepair": physics_extras(scene)}
    return document.to_glb()


def _visual_piece(meshes: MeshWriter, visual: Visual, parent_from_world: Matrix) -> Piece:
    motion = visual.motion
    return Piece(
        {"path": visual.path, "role": "visual"},
        parent_from_world @ visual.world_from_local,
        meshes.visual(visual.mesh, visual.material, visual.double_sided),
        motion.times_s if motion else None,
        parent_from_world @ motion.world_from_local if motion else None,
    )


def _collider_piece(meshes: MeshWriter, collider: Collider) -> Piece:
    extras = {"path": collider.path, "role": "collider", "body": collider.body}
    return Piece(extras, collider.world_from_local, meshes.collider(collider.mesh))


def _can_be_drawn(scene: Scene, piece: Visual | Collider) -> bool:
    return len(scene.meshes[piece.mesh].triangles) > 0 and is_drawable(piece.world_from_local)
