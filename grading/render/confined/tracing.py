"""Frames from Mitsuba, free of noise at four samples a pixel.

Path tracing under a sky needs 16 samples and 2.6 CPU seconds for a grainy 512² frame, and leaves interiors
dark. Here a frame is a sum of exposures, each lit directly by one lamp, so nothing in it is random and
every sample goes to smoothing edges. One lamp is at the camera, so whatever can be seen is lit. The other
gives shape and shadows. The scene is built once, and moved in front of a camera that stays still.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from grading.render.cameras import FIELD_OF_VIEW_DEG, SLOPE
from grading.render.confined.developing import develop
from grading.render.confined.library import mi
from grading.render.confined.meshes import Assembly, assemble
from grading.render.confined.surfaces import Plugin, Surfaces
from grading.render.shots import LAMPS, Film, Shot
from grading.render.survey import drawn_visuals
from grading.scene.arrays import Floats, Matrix, transform_points
from grading.scene.bounds import bounds_of
from grading.scene.geometry import Visual
from grading.scene.model import Scene

_OFFSETS = {
    2: ([(0.0, 0.0)], [(0.0, 0.0)]),
    4: ([(-0.125, -0.375), (0.125, 0.375)], [(0.375, -0.125), (-0.375, 0.125)]),
}
"""By samples a pixel, where in it each lamp's rays go. A rotated grid gives an upright edge four steps."""


def trace(scene: Scene, shots: Sequence[Shot], film: Film) -> list[bytes]:
    assemblies = _assemblies(scene, shots, Surfaces(scene, film.size))
    stage = mi.load_dict(_stage([assembly for assembly, _ in assemblies]), optimize=False)
    parameters = mi.traverse(stage)
    frames = []
    for number in range(len(shots)):
        corners: list[Floats] = [np.empty((0, 3))]
        for index, (assembly, views) in enumerate(assemblies):
            corners.append(transform_points(views[number], assembly.bounds.corners))
            placed = mi.ScalarTransform4f(views[number]).translate(assembly.bounds.centre)
            parameters[f"instance{index}.to_world"] = placed
        frames.append(develop(_expose(stage, parameters, np.vstack(corners), film), film.transparent))
    return frames


def _assemblies(
    scene: Scene, shots: Sequence[Shot], surfaces: Surfaces
) -> list[tuple[Assembly, list[Matrix]]]:
    """Each set of visuals that move together, with where every shot's camera sees it."""
    by_body: dict[str | None, list[Visual]] = defaultdict(list)
    for visual in drawn_visuals(scene):
        by_body[visual.body].append(visual)
    together: dict[bytes, tuple[list[Visual], list[Matrix]]] = {}
    for body, visuals in by_body.items():
        views: list[Matrix] = [
            shot.camera.view_from_world @ shot.pose.get(body or "", np.eye(4)) for shot in shots
        ]
        if np.isfinite(views).all():
            together.setdefault(np.array(views).tobytes(), ([], views))[0].extend(visuals)
    return [
        (assemble(scene, visuals, bounds, surfaces), views)
        for visuals, views in together.values()
        if (bounds := bounds_of(scene, visuals))
    ]


def _stage(assemblies: list[Assembly]) -> Plugin:
    stage: Plugin = {"type": "scene", "lamp": {"type": "point", "intensity": {"type": "rgb", "value": 1.0}}}
    if any(assembly.see_through for assembly in assemblies):
        stage["integrator"] = {"type": "volpath", "max_depth": 2}  # Only this one sees through a mask.
    else:
        stage["integrator"] = {"type": "direct", "emitter_samples": 1, "bsdf_samples": 0}
    for index, assembly in enumerate(assemblies):
        meshes = {f"mesh{number}": mesh for number, mesh in enumerate(assembly.meshes)}
        stage[f"group{index}"] = {"type": "shapegroup", **meshes}
        stage[f"instance{index}"] = {"type": "instance", "group": {"type": "ref", "id": f"group{index}"}}
    return stage


def _expose(stage: Any, parameters: Any, corners: Floats, film: Film) -> Floats:
    """Linear RGBA, premultiplied. Rays go only where the subject can be, as a miss costs half a hit."""
    frame = np.zeros((film.size, film.size, 4), np.float32)
    left, top, right, bottom = _window(corners, film.size)
    if left >= right or top >= bottom:
        return frame
    window = frame[top:bottom, left:right]
    for (position, irradiance), offsets in zip(LAMPS, _OFFSETS[film.samples], strict=True):
        parameters["lamp.position"] = mi.Point3f(position)
        parameters.update()
        distance_squared = np.square(np.subtract(position, (0, 0, 1))).sum()
        gain = np.array([*np.multiply(irradiance, distance_squared), 1 / len(LAMPS)], np.float32) / len(
            offsets
        )
        for offset in offsets:
            sensor = mi.load_dict(_sensor(film.size, (left, top, right, bottom), offset))
            window += np.asarray(mi.render(stage, sensor=sensor)) * gain
    return frame


def _window(corners: Floats, size: int) -> list[int]:
    """Left, top, right and bottom of the pixels that hold some points in the camera's space."""
    if not len(corners):
        return [0, 0, 0, 0]
    if corners[:, 2].min() <= 0:
        return [0, 0, size, size]
    pixels = (1 - corners[:, :2] / corners[:, 2:] / SLOPE) * size / 2
    edges = np.concatenate([np.floor(pixels.min(axis=0)), np.ceil(pixels.max(axis=0))])
    return [int(edge) for edge in edges.clip(0, size)]


def _sensor(size: int, window: tuple[int, int, int, int], offset_px: tuple[float, float]) -> Plugin:
    left, top, right, bottom = window
    width, height = right - left, bottom - top
    return {
        "type": "perspective",
        "fov": FIELD_OF_VIEW_DEG,
        "principal_point_offset_x": offset_px[0] / size,
        "principal_point_offset_y": offset_px[1] / size,
        "sampler": {"type": "stratified", "sample_count": 1, "jitter": False},
        "film": {
            "type": "hdrfilm",
            "width": size,
            "height": size,
            "crop_offset_x": left,
            "crop_offset_y": top,
            "crop_width": width,
            "crop_height": height,
            "pixel_format": "rgba",
            "rfilter": {"type": "box"},
        },
    }
