"""Triangles for analytic shapes. Every round shape is a profile turned about its axis."""

from functools import cache, lru_cache
from itertools import product

import numpy as np

from grading.scene.arrays import Floats
from grading.scene.geometry import Mesh, Shape, ShapeKind

# A multiple of four, so that a shape's triangles reach its true bounds. The radius is off by at most 0.5%.
SEGMENTS = 32
_QUARTER_TURN = np.linspace(0.0, np.pi / 2, SEGMENTS // 4 + 1)
_LONGITUDES = np.linspace(0.0, 2 * np.pi, SEGMENTS + 1)
_COSINES, _SINES = np.cos(_LONGITUDES).round(12), np.sin(_LONGITUDES).round(12)
_LOWER_TRIANGLES = np.add(np.arange(SEGMENTS)[:, None], [0, 1, SEGMENTS + 2])
_UPPER_TRIANGLES = np.add(np.arange(SEGMENTS)[:, None], [0, SEGMENTS + 2, SEGMENTS + 1])
_SQUARE = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])
_SQUARE_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])


@lru_cache(maxsize=1024)
def shape_mesh(shape: Shape) -> Mesh:
    """The arrays are shared between callers, so they are read-only."""
    half_extents = np.array(shape.half_extents)
    if shape.kind == ShapeKind.BOX:
        return _squares(half_extents, tuple(product(range(3), (1, -1))), shape)
    if shape.kind == ShapeKind.PLANE:
        return _squares(half_extents, ((shape.axis, 1),), shape)
    radius, half_length = half_extents[(shape.axis + 1) % 3], half_extents[shape.axis]
    if shape.kind in (ShapeKind.SPHERE, ShapeKind.CAPSULE):
        return capsule_mesh(radius, radius, 2 * (half_length - radius), shape.axis, shape)
    top_radius = 0.0 if shape.kind == ShapeKind.CONE else radius
    return cylinder_mesh(radius, top_radius, 2 * half_length, shape.axis, shape)


def cylinder_mesh(
    bottom_radius: float, top_radius: float, height: float, axis: int, shape: Shape | None = None
) -> Mesh:
    bottom, top = -height / 2, height / 2
    slant = np.arctan2(bottom_radius - top_radius, height)
    profile = [
        (0.0, bottom, -np.pi / 2),
        (bottom_radius, bottom, -np.pi / 2),
        (bottom_radius, bottom, slant),
        (top_radius, top, slant),
        (top_radius, top, np.pi / 2),
        (0.0, top, np.pi / 2),
    ]
    return _turned(np.array(profile), axis, shape)


def capsule_mesh(
    bottom_radius: float, top_radius: float, height: float, axis: int, shape: Shape | None = None
) -> Mesh:
    """`height` lies between the centres of the caps. The side is tangent to both."""
    slant = np.arcsin(np.clip((bottom_radius - top_radius) / height, -1.0, 1.0)) if height else 0.0
    caps = [
        (bottom_radius, -height / 2, np.minimum(_QUARTER_TURN * (1 + 2 * slant / np.pi) - np.pi / 2, slant)),
        (
            top_radius,
            height / 2,
            np.maximum(np.pi / 2 - _QUARTER_TURN[::-1] * (1 - 2 * slant / np.pi), slant),
        ),
    ]
    arcs = [
        np.column_stack(
            [radius * np.cos(latitudes).round(12), centre + radius * np.sin(latitudes), latitudes]
        )
        for radius, centre, latitudes in caps
    ]
    return _turned(np.vstack(arcs), axis, shape)


def _turned(profile: Floats, axis: int, shape: Shape | None) -> Mesh:
    """Each row of the profile, from the bottom up, is a radius, a height and the latitude of the normal."""
    radii, heights, latitudes = profile.T
    steps = np.abs(profile[1:, :2] - profile[:-1, :2]).sum(axis=1)
    travelled = steps.cumsum()
    uvs = np.zeros((len(profile), SEGMENTS + 1, 2))
    uvs[:, :, 0] = _LONGITUDES / (2 * np.pi)
    uvs[1:, :, 1] = travelled[:, None] / (travelled[-1] or 1.0)

    corner = (np.arange(len(steps)) * (SEGMENTS + 1))[:, None, None]
    has_area = steps > 1e-9 * travelled[-1]
    lower = corner[has_area & (radii[:-1] != 0)] + _LOWER_TRIANGLES
    upper = corner[has_area & (radii[1:] != 0)] + _UPPER_TRIANGLES
    points, normals = _rings(radii, heights, axis), _rings(np.cos(latitudes), np.sin(latitudes), axis)
    return _mesh(points, np.concatenate([lower, upper]).reshape(-1, 3), normals, uvs.reshape(-1, 2), shape)


def _rings(radii: Floats, heights: Floats, axis: int) -> Floats:
    rings = np.empty((len(radii), SEGMENTS + 1, 3))
    rings[:, :, axis - 2] = radii[:, None] * _COSINES
    rings[:, :, axis - 1] = radii[:, None] * _SINES
    rings[:, :, axis] = heights[:, None]
    return rings.reshape(-1, 3)


def _squares(half_extents: Floats, facings: tuple[tuple[int, int], ...], shape: Shape) -> Mesh:
    points, triangles, normals, uvs = _unit_squares(facings)
    return _mesh(points * half_extents, triangles, normals, uvs, shape)


@cache
def _unit_squares(facings: tuple[tuple[int, int], ...]) -> tuple[Floats, np.ndarray, Floats, Floats]:
    points, normals = [], []
    for axis, side in facings:
        order = np.roll([0, 1, 2], axis + 1)
        points.append(np.column_stack([_SQUARE * [side, 1], np.full(4, side)])[:, order])
        normals.append(np.tile(np.eye(3)[axis] * side, (4, 1)))
    triangles = np.vstack([_SQUARE_TRIANGLES + 4 * index for index in range(len(facings))])
    return np.vstack(points), triangles, np.vstack(normals), np.tile((_SQUARE + 1) / 2, (len(facings), 1))


def _mesh(points: Floats, triangles: np.ndarray, normals: Floats, uvs: Floats, shape: Shape | None) -> Mesh:
    points, normals, uvs = (np.ascontiguousarray(array, np.float32) for array in (points, normals, uvs))
    triangles = triangles.astype(np.uint32)
    for array in (points, triangles, normals, uvs):
        array.flags.writeable = False
    return Mesh(points, triangles, normals, uvs, shape=shape)
