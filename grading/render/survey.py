"""Which parts can be seen from where, estimated from points on their surfaces without rendering."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from grading.render.cameras import Direction
from grading.render.shots import Pose
from grading.scene.arrays import Floats, Integers, transform_points
from grading.scene.bounds import bounds_of
from grading.scene.geometry import Visual
from grading.scene.model import Scene

_POINTS = 24_000
_TRIANGLES = 100_000
_GRID = 40
_FARTHEST_M = 1e12
_GROUND_SPAN = 4
"""A static piece this many times as wide as all the bodies together is scenery, and may leave the frame."""


@dataclass(frozen=True, eq=False)
class Survey:
    bodies: tuple[str | None, ...]
    """None stands for the world."""
    points: tuple[Floats, ...]
    """For each body, spread by area."""
    outlines: tuple[Floats, ...]
    """For each body, its outermost points."""

    def outline(self, poses: Sequence[Pose]) -> Floats:
        """The points that a camera must hold in frame. A unit cube's where nothing is drawn."""
        posed = [points for pose in poses for points in self._posed(self.outlines, pose)]
        return np.vstack(posed) if posed else np.eye(3)

    def of(self, bodies: Collection[str]) -> "Survey":
        kept = [index for index, body in enumerate(self.bodies) if body in bodies]
        return Survey(
            tuple(self.bodies[index] for index in kept),
            tuple(self.points[index] for index in kept),
            tuple(self.outlines[index] for index in kept),
        )

    def coverage(self, pose: Pose, directions: Sequence[Direction]) -> Floats:
        """The share of a frame that each body fills from each direction. Shape (directions, bodies)."""
        if not self.bodies:
            return np.zeros((len(directions), 0))
        points = np.vstack(self._posed(self.points, pose)).T
        owners = np.repeat(np.arange(len(self.bodies)), [len(points) for points in self.points])
        points -= (points.min(axis=1, keepdims=True) + points.max(axis=1, keepdims=True)) / 2
        points /= 2.001 * np.linalg.norm(points, axis=0).max() or 1.0
        fronts = (_nearest(direction.axes @ points + 0.5) for direction in directions)
        return (
            np.array([np.bincount(owners[front], minlength=len(self.bodies)) for front in fronts]) / _GRID**2
        )

    def _posed(self, clouds: Sequence[Floats], pose: Pose) -> list[Floats]:
        return [
            transform_points(pose[body], cloud) if body is not None and body in pose else cloud
            for body, cloud in zip(self.bodies, clouds, strict=True)
        ]


def survey(scene: Scene) -> Survey:
    by_body: dict[str | None, list[Visual]] = defaultdict(list)
    subjects = _without_scenery(scene)
    for visual in subjects:
        by_body[visual.body].append(visual)
    budget = max(16, _TRIANGLES // max(1, len(subjects)))
    skins = [_skin(scene, visuals, budget) for visuals in by_body.values()]
    total_m2 = sum(skin.areas_m2.sum() for skin in skins)
    points = (_scatter(skin, 1 + int(_POINTS * skin.areas_m2.sum() / total_m2)) for skin in skins)
    return Survey(tuple(by_body), tuple(points), tuple(skin.outline for skin in skins))


@dataclass(frozen=True, eq=False)
class _Skin:
    corners: Floats
    """Of some of a body's triangles. Shape (triangles, 3, 3)."""
    areas_m2: Floats
    """What each stands for, with those that were skipped."""
    outline: Floats


def _skin(scene: Scene, visuals: Sequence[Visual], triangles_each: int) -> _Skin:
    points, corners, weights = [], [], []
    for visual in visuals:
        mesh = scene.meshes[visual.mesh]
        stride = 1 + len(mesh.triangles) // triangles_each
        points.append(transform_points(visual.world_from_local, mesh.points))
        corners.append(points[-1][mesh.triangles[::stride]])
        weights.append(np.full(len(corners[-1]), stride))
    sampled = np.concatenate(corners)
    return _Skin(sampled, _areas(sampled) * np.concatenate(weights), _outermost(np.vstack(points)))


def drawn_visuals(scene: Scene) -> list[Visual]:
    """Without what damage has flung so far that it would swamp the digits of all the rest."""
    reaches = [float(np.abs(mesh.points).max(initial=1)) for mesh in scene.meshes]
    return [
        visual
        for visual in scene.visuals
        if len(scene.meshes[visual.mesh].triangles)
        and np.abs(visual.world_from_local[:3]).max() < _FARTHEST_M / reaches[visual.mesh]
    ]


def _without_scenery(scene: Scene) -> list[Visual]:
    drawn = drawn_visuals(scene)
    bodies = bounds_of(scene, (visual for visual in drawn if visual.body))
    return [visual for visual in drawn if not (bodies and _is_ground(scene, visual, bodies.diagonal))]


def _is_ground(scene: Scene, visual: Visual, subject_m: float) -> bool:
    bounds = None if visual.body else bounds_of(scene, [visual])
    return bounds is not None and bounds.diagonal > max(_GROUND_SPAN * subject_m, 8 * bounds.size[1])


def _areas(corners: Floats) -> Floats:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas: Floats = np.linalg.norm(normals, axis=1) / 2 + np.finfo(np.float32).tiny
    return areas


def _scatter(skin: _Skin, count: int) -> Floats:
    """Evenly by area. The R2 sequence leaves fewer gaps than random points, and is the same everywhere."""
    steps = np.arange(count) + 0.5
    running = np.cumsum(skin.areas_m2)
    chosen = skin.corners[np.searchsorted(running, steps / count * running[-1])]
    u, v = np.outer([0.7548776662, 0.5698402910], steps)[..., None] % 1
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    points: Floats = chosen[:, 0] * (1 - u - v) + chosen[:, 1] * u + chosen[:, 2] * v
    return points


def _outermost(points: Floats) -> Floats:
    """The extreme point in each of 124 directions: near enough a convex hull, at a fraction of its cost."""
    compass = np.indices((5, 5, 5), dtype=np.float32).reshape(3, -1).T[:62] - 2
    offsets = np.ascontiguousarray((points - points[0]).T, dtype=np.float32)
    reaches = (direction @ offsets for direction in compass)
    outermost: Floats = points[np.unique([(reach.argmin(), reach.argmax()) for reach in reaches])]
    return outermost


def _nearest(seen: Floats) -> Integers:
    """The index of the point nearest the camera in each cell of a grid, for points in the unit cube."""
    column, row = (seen[:2] * _GRID).astype(np.intp)
    cells = row * _GRID + column
    depths = np.full(_GRID**2, np.inf)
    np.minimum.at(depths, cells, seen[2])
    return np.flatnonzero(seen[2] == depths[cells])
