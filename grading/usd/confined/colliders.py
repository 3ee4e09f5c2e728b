"""Colliders, on shapes or on the Xforms above them, with their physics materials."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from pxr import UsdGeom

from grading.scene.arrays import Matrix, transform_points
from grading.scene.geometry import Mesh
from grading.scene.model import ProblemKind
from grading.scene.physics import Collider
from grading.usd.confined.meshes import collider_mesh
from grading.usd.confined.properties import Properties
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import Node, is_a

# The last two are PhysX's additions to the schema.
_APPROXIMATIONS = (
    *("none", "convexHull", "convexDecomposition", "boundingSphere", "boundingCube", "meshSimplification"),
    *("sdf", "sphereFill"),
)


@dataclass(frozen=True, slots=True)
class Surface:
    """A physics material. Its density is in the stage's units, and 0 where it has none."""

    static_friction: float | None = None
    dynamic_friction: float | None = None
    restitution: float | None = None
    density: float = 0.0


@dataclass(frozen=True, slots=True)
class CollisionPrim:
    """A prim with CollisionAPI, and the colliders that it makes: one for each shape at or below it."""

    properties: Properties
    surface: Surface
    colliders: list[Collider]


def read_collision_prims(reading: Reading) -> list[CollisionPrim]:
    owners = reading.with_schema("PhysicsCollisionAPI")
    shapes = _shapes_by_owner(reading, owners)
    return [
        _read(Properties(reading, owner, ProblemKind.COLLIDER), shapes[owner], surface)
        for owner, surface in zip(owners, _surfaces(reading, owners), strict=True)
    ]


def _shapes_by_owner(reading: Reading, owners: list[Node]) -> dict[Node, list[Node]]:
    """UsdPhysics wants the API on a shape. Isaac Sim puts it on an Xform, for every shape below."""
    if all(is_a(owner.type_name, UsdGeom.Gprim) for owner in owners):
        return {owner: [owner] for owner in owners}
    shapes = defaultdict(list)
    owner_of: dict[Node | None, Node] = {owner: owner for owner in owners}
    for node in reading.nodes.values():
        above = owner_of.get(node.parent)
        if above and above.body == node.body and not is_a(above.type_name, UsdGeom.Gprim):
            owner_of.setdefault(node, above)
        if node in owner_of and is_a(node.type_name, UsdGeom.Gprim) and not node.in_instancer:
            shapes[owner_of[node]].append(node)
    return shapes


def _read(properties: Properties, shapes: list[Node], surface: Surface) -> CollisionPrim:
    reading, owner = properties.reading, properties.node
    pieces = [
        (shape.path, mesh, reading.world_from_local(shape.prim))
        for shape in shapes
        if (mesh := collider_mesh(reading, shape.prim)) is not None
    ]
    if not pieces:
        properties.report(None, "It has PhysicsCollisionAPI, but no usable shape at or below it.")
    if len(pieces) > 1 and "PhysxMeshMergeCollisionAPI" in owner.schemas:
        pieces = [(owner.path, *_merged(reading, [piece[1:] for piece in pieces]))]
    approximation = "none"
    if properties.has_schema("PhysicsMeshCollisionAPI", ["physics:approximation"]):
        approximation = properties.token("physics:approximation", _APPROXIMATIONS, "none")
    enabled = properties.flag("physics:collisionEnabled", True)
    colliders = [
        Collider(
            path if len(pieces) > 1 else owner.path,
            mesh,
            world_from_local,
            owner.body,
            enabled,
            approximation,
            surface.static_friction,
            surface.dynamic_friction,
            surface.restitution,
            owner.path if len(pieces) > 1 else None,
        )
        for path, mesh, world_from_local in pieces
    ]
    return CollisionPrim(properties, surface, colliders)


def _merged(reading: Reading, pieces: list[tuple[int, Matrix]]) -> tuple[int, Matrix]:
    """One mesh about the first piece's origin, in world axes and metres."""
    world_from_local = np.eye(4)
    world_from_local[:3, 3] = pieces[0][1][:3, 3]
    points, triangles = [], []
    count = 0
    for index, matrix in pieces:
        mesh = reading.meshes[index]
        points.append(transform_points(matrix, mesh.points) - world_from_local[:3, 3])
        mirrored = np.linalg.det(matrix) < 0
        triangles.append((mesh.triangles[:, ::-1] if mirrored else mesh.triangles) + count)
        count += len(mesh.points)
    merged = Mesh(np.concatenate(points, dtype=np.float32), np.concatenate(triangles))
    return reading.add_mesh(merged), world_from_local


def _surfaces(reading: Reading, owners: list[Node]) -> list[Surface]:
    surfaces = {
        node.prim: _surface(Properties(reading, node, ProblemKind.COLLIDER))
        for node in reading.with_schema("PhysicsMaterialAPI")
    }
    bound = reading.bound_materials([owner.prim for owner in owners], "physics")
    bare = Surface()
    found = [surfaces.get(material.GetPrim(), bare) for material, _ in bound]
    for owner, surface, (_, binding) in zip(owners, found, bound, strict=True):
        if surface is bare and binding and binding.GetName() == "material:binding:physics":
            message = "The physics material is missing, or lacks PhysicsMaterialAPI."
            reading.report(ProblemKind.COLLIDER, owner.path, message, binding.GetName())
    return found


def _surface(properties: Properties) -> Surface:
    return Surface(
        static_friction=properties.amount("physics:staticFriction"),
        dynamic_friction=properties.amount("physics:dynamicFriction"),
        restitution=properties.amount("physics:restitution"),
        density=properties.amount("physics:density"),
    )
