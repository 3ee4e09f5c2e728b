"""Colliders, their materials, and which of them pass through each other."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import mujoco
import numpy as np

from grading.physical.confined.draft import HARD, WORLD, Draft, UnsimulableError, impedance, quaternion
from grading.physical.settings import CONTACT_IMPEDANCE, CONTACT_SLOP_M, DEFAULT_FRICTION
from grading.scene.arrays import Floats, Matrix, transform_points
from grading.scene.bounds import Bounds
from grading.scene.geometry import Shape, ShapeKind
from grading.scene.physics import Collider, JointType

GEOM = mujoco.mjtGeom
PROBE_RADIUS_M = 1e-5
LEAST_THICKNESS_M = 1e-4
BOUNCE_RAD_S = 60.0
"""The frequency of a bouncy contact: low enough that the time step takes little of the bounce away."""

_ROUNDING = 1e-4
_HULL_MESSAGES = {
    "none": "A triangle-mesh collider collides as its convex hull.",
    "meshSimplification": "A triangle-mesh collider collides as its convex hull.",
    "convexDecomposition": "A convex decomposition is made by CoACD, whose pieces are not another engine's.",
    "sdf": "A signed distance field is replaced by a convex decomposition, made by CoACD.",
}


def add_colliders(draft: Draft) -> dict[str | None, list[Any]]:
    """The geoms of each body. Decompositions have already been made: a piece is a collider of its own."""
    filtered = {path for pair in draft.scene.filtered_pairs for path in pair}
    geoms: dict[str | None, list[Any]] = defaultdict(list)
    holders: dict[str, Any] = {}
    members: dict[str | None, set[str]] = defaultdict(set)
    for collider in draft.scene.colliders:
        if not (collider.enabled and len(draft.scene.meshes[collider.mesh].points)):
            continue
        # MuJoCo filters pairs of bodies, so a collider that is filtered by itself gets a body to itself.
        name = f"{collider.path if collider.path in filtered else collider.body or ''}:colliders"
        if name not in holders:
            holders[name] = draft.bodies[collider.body].add_body(name=name)
        geom = holders[name].add_geom(**_form(draft, collider), **_material(draft, collider))
        geoms[collider.body].append(geom)
        members[collider.body].add(name)
        members[collider.path].add(name)
    excluded = {
        (min(names), max(names))
        for first, second in _passing_pairs(draft)
        for names in product(members[first], members[second])
    }
    for first, second in sorted(excluded):
        if first != second:
            draft.spec.add_exclude(bodyname1=first, bodyname2=second)
    return geoms


def add_floor(draft: Draft, height_m: float) -> Any:
    """Of low priority, so that the asset's own friction and bounce decide each contact."""
    return draft.bodies[WORLD].add_geom(
        type=GEOM.mjGEOM_PLANE, size=(0, 0, 1), pos=(0, height_m, 0), quat=(1, -1, 0, 0), priority=-1
    )


def add_probe(draft: Draft) -> Any:
    """A point that distances are measured from. It touches nothing."""
    return draft.bodies[WORLD].add_geom(size=(PROBE_RADIUS_M, 0, 0), contype=0, conaffinity=0)


def _passing_pairs(draft: Draft) -> Iterator[tuple[str, str]]:
    yield from draft.scene.filtered_pairs
    welded = {body.path: [body.path] for body in draft.scene.bodies}
    for link, coordinates in draft.coordinates.items():
        if link.parent and link.child and not (coordinates or link.closes_loop):
            welded[link.child] = welded[link.parent]
            welded[link.parent].append(link.child)
    for joint in draft.scene.joints:
        # Robots hang their colliders on welded links, which touch across each joint and would jam it.
        if joint.enabled and not joint.collision_enabled and joint.type is not JointType.FIXED:
            yield from product(welded.get(joint.body0 or "", ()), welded.get(joint.body1 or "", ()))
    for articulation in draft.scene.articulations:
        if not articulation.self_collision:
            yield from combinations(articulation.bodies, 2)


def _material(draft: Draft, collider: Collider) -> dict[str, Any]:
    friction = DEFAULT_FRICTION if collider.dynamic_friction is None else collider.dynamic_friction
    restitution = collider.restitution or 0.0
    if not (0 <= friction < math.inf and 0 <= restitution < math.inf):
        raise UnsimulableError(f"The friction or restitution of {collider.path} is negative or not a number.")
    if collider.dynamic_friction is None:
        draft.approximate(f"A collider with no physics material has a friction of {friction}.", collider.path)
    elif collider.static_friction not in (None, friction):
        draft.approximate("Static friction is taken to equal dynamic friction.", collider.path)
    response = HARD
    if restitution > 0:
        draft.approximate("Restitution is modelled as a damped spring.", collider.path)
        decay = -math.log(min(restitution, 0.99))
        damping_ratio = decay / math.hypot(math.pi, decay)
        response = (1 / (BOUNCE_RAD_S * damping_ratio), damping_ratio)
    return {
        "friction": (friction, 0, 0),
        "solref": response,
        "solimp": impedance(CONTACT_IMPEDANCE),
        "margin": -CONTACT_SLOP_M / 2,
    }


def _form(draft: Draft, collider: Collider) -> dict[str, Any]:
    mesh = draft.scene.meshes[collider.mesh]
    placement = draft.placement(collider.body) @ collider.world_from_local
    if not np.isfinite(placement).all():
        raise UnsimulableError(f"The transform of {collider.path} is not a number.")
    points = mesh.points.astype(float)
    if mesh.shape:
        if form := _primitive(mesh.shape, placement):
            return form
        message = "A cone, or a shape scaled out of true, collides as the convex hull of its facets."
        draft.approximate(message, collider.path)
    elif collider.approximation == "boundingCube":
        points = Bounds(points.min(axis=0), points.max(axis=0)).corners
    elif collider.approximation == "boundingSphere":
        centre = transform_points(placement, (points.min(axis=0) + points.max(axis=0)) / 2)
        radius = np.linalg.norm(transform_points(placement, points) - centre, axis=1).max()
        return {"type": GEOM.mjGEOM_SPHERE, "pos": centre, "size": (max(radius, LEAST_THICKNESS_M), 0, 0)}
    elif message := _HULL_MESSAGES.get(collider.approximation, ""):
        draft.approximate(message, collider.path)
    return _hull(draft, collider, transform_points(placement, points))


def _primitive(shape: Shape, placement: Matrix) -> dict[str, Any] | None:
    """None unless MuJoCo has this very shape. Its own are symmetric about Z."""
    order = np.roll([0, 1, 2], 2 - shape.axis)
    columns = placement[:3, order]
    scales = np.linalg.norm(columns, axis=0)
    if scales.min() <= 0:
        return None
    axes = columns / scales
    if np.abs(axes.T @ axes - np.eye(3)).max() > _ROUNDING:
        return None
    axes[:, 0] *= np.sign(np.linalg.det(axes))
    x, y, z = np.abs(shape.half_extents)[order] * scales
    pose = {"pos": placement[:3, 3], "quat": quaternion(axes)}
    if shape.kind is ShapeKind.PLANE:
        return {"type": GEOM.mjGEOM_PLANE, "size": (0, 0, 1), **pose}
    is_round = math.isclose(x, y, rel_tol=_ROUNDING)
    is_uniform = math.isclose(scales.min(), scales.max(), rel_tol=_ROUNDING)
    if min(x, y, z) <= 0:
        return None
    if shape.kind is ShapeKind.BOX:
        return {"type": GEOM.mjGEOM_BOX, "size": (x, y, z), **pose}
    if shape.kind is ShapeKind.SPHERE:
        return {
            "type": GEOM.mjGEOM_SPHERE if is_uniform else GEOM.mjGEOM_ELLIPSOID,
            "size": (x, y, z),
            **pose,
        }
    if shape.kind is ShapeKind.CYLINDER and is_round:
        return {"type": GEOM.mjGEOM_CYLINDER, "size": (x, z, 0), **pose}
    if shape.kind is ShapeKind.CAPSULE and is_uniform and z > x:
        return {"type": GEOM.mjGEOM_CAPSULE, "size": (x, z - x, 0), **pose}
    return None


def _hull(draft: Draft, collider: Collider, points: Floats) -> dict[str, Any]:
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    points = points - centre
    _, directions = np.linalg.eigh(np.cov(points.T, bias=True))
    for direction in directions.T:
        if np.ptp(points @ direction) < LEAST_THICKNESS_M:
            draft.approximate("A collider with no thickness is given a tenth of a millimetre.", collider.path)
            offset = direction * LEAST_THICKNESS_M / 2
            points = np.vstack([points - offset, points + offset])
    # Sorted, so that the order in which a mesh lists its points cannot move a contact.
    vertices = np.unique(points.astype(np.float32), axis=0)
    name = f"{collider.path}:{len(draft.spec.meshes)}"
    draft.spec.add_mesh(
        name=name, uservert=vertices.ravel(), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    )
    return {"type": GEOM.mjGEOM_MESH, "meshname": name, "pos": centre}
