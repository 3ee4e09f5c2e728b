"""A Scene cut down to what the engine needs: no looks, and decompositions made where authored."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from grading.dataset.cache import Cache
from grading.physical.engine import COACD, cache_key
from grading.physical.plan import Part, short_names
from grading.sandbox import jobs
from grading.scene.arrays import Floats, transform_points
from grading.scene.bounds import bounds_of
from grading.scene.geometry import Mesh, Visual
from grading.scene.kinematics import IDENTITY
from grading.scene.model import ProblemKind, Scene
from grading.scene.physics import Collider

DECOMPOSED = ("convexDecomposition", "sdf")
PHYSICS_PROBLEMS = (ProblemKind.JOINT, ProblemKind.BODY, ProblemKind.COLLIDER)

_NO_TRIANGLES = np.zeros((0, 3), np.uint32)


def solid_scene(scene: Scene, cache: Cache) -> Scene:
    """Two packages that differ only in looks give equal Scenes, and so share their runs."""
    meshes: list[Mesh] = []
    colliders = []
    for collider in scene.colliders:
        if not collider.enabled:
            continue
        mesh = scene.meshes[collider.mesh]
        pieces, placement = [mesh.points], collider.world_from_local
        is_whole = len(mesh.triangles) and np.isfinite(placement).all()
        if collider.approximation in DECOMPOSED and mesh.shape is None and is_whole:
            pieces, placement = _convex_pieces(mesh, collider, cache), IDENTITY
        for points in pieces:
            colliders.append(replace(collider, mesh=len(meshes), world_from_local=placement))
            meshes.append(Mesh(points, _NO_TRIANGLES, shape=mesh.shape))
    return Scene(
        meshes=tuple(meshes),
        bodies=scene.bodies,
        colliders=tuple(colliders),
        joints=scene.joints,
        articulations=scene.articulations,
        filtered_pairs=scene.filtered_pairs,
        problems=tuple(problem for problem in scene.problems if problem.kind in PHYSICS_PROBLEMS),
    )


def marked_parts(scene: Scene) -> tuple[Part, ...]:
    pieces: dict[str | None, list[Visual | Collider]] = defaultdict(list)
    for visual in scene.visuals:
        if visual.body:
            pieces[visual.body].append(visual)
    for collider in scene.colliders:
        if collider.enabled:
            pieces[collider.body].append(collider)
    boxes = {path: bounds_of(scene, pieces[path]) for path in (*(body.path for body in scene.bodies), None)}
    names = short_names([body.path for body in scene.bodies])
    return tuple(
        Part(path, names.get(path or "", "static geometry"), box.corners)
        for path, box in boxes.items()
        if box and box.diagonal > 0
    )


def _convex_pieces(mesh: Mesh, collider: Collider, cache: Cache) -> list[Floats]:
    points, triangles = transform_points(collider.world_from_local, mesh.points.astype(float)), mesh.triangles
    job = "grading.physical.confined.decomposition:decompose"
    return cache.fetch(
        "decompositions",
        cache_key(points, triangles),
        list[Floats],
        lambda: jobs.run(COACD, job, points, triangles, returns=list[Floats]),
    )
