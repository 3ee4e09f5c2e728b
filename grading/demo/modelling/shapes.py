"""What a workshop can make: sawn, moulded, turned and bent forms, with their edges eased."""

import math
from collections.abc import Sequence

import numpy as np

from grading.demo.modelling.forms import Form, Point
from grading.scene.arrays import Floats

Outline = Sequence[tuple[float, float]]


def block(width: float, depth: float, height: float, bevel: float = 1.5, corner: float = 0) -> Form:
    """Centred on the origin. `corner` rounds its four upright edges further."""
    return slab(rectangle(width, depth), height, bevel, corner)


def slab(outline: Outline, thickness: float, bevel: float = 1.5, corner: float = 0) -> Form:
    """An anticlockwise outline, sawn from a sheet that is centred on Z = 0."""
    bevel = min(bevel, thickness / 2.5)
    return moulding(outline, [(0, -thickness / 2), (0, thickness / 2)], bevel, corner)


def moulding(outline: Outline, profile: Outline, bevel: float = 1.5, corner: float = 0) -> Form:
    """A profile of (outward offset, height) pairs, run around an outline."""
    corners, corner = np.array(outline, float), max(corner, bevel)
    edges = _unit(np.roll(corners, -1, axis=0) - corners)
    after = np.column_stack([edges[:, 1], -edges[:, 0]])
    before = np.roll(after, 1, axis=0)
    mitres = (before + after) / (1 + (before * after).sum(axis=1, keepdims=True))
    rings = []
    for offset, height in _eased_profile(profile, bevel):
        ring = _eased(corners + mitres * offset, max(corner + offset, corner / 5), _steps(corner))
        rings.append(np.column_stack([ring, np.full(len(ring), height)]))
    return Form.over(np.array(rings))


def shell(width: float, depth: float, height: float, wall: float, bevel: float, corner: float) -> Form:
    """A pressed or cast box, open at the top. It would collide as a solid, so give it a `tray` for that."""
    top = height / 2
    profile = [(0, -top), (0, top), (-wall, top), (-wall, wall - top)]
    return moulding(rectangle(width, depth), profile, bevel, corner)


def tray(width: float, depth: float, height: float, wall: float) -> Form:
    """Five boards, open at the top."""
    sides = block(wall, depth, height).at(x=(width - wall) / 2).paired("X")
    ends = block(width - 2 * wall, wall, height).at(y=(depth - wall) / 2).paired("Y")
    return sides + ends + block(width - 2 * wall, depth - 2 * wall, wall).at(z=(wall - height) / 2)


def lathe(profile: Outline, bevel: float = 1) -> Form:
    """(radius, height) pairs from the bottom up, and for a hollow form on down its inside."""
    radii, heights = _eased_profile(profile, bevel).T[:, :, None]
    circle = _circle(radii.max())
    rings = np.broadcast_arrays(radii * circle[:, 0], radii * circle[:, 1], heights)
    return Form.over(np.stack(rings, axis=-1), is_round=True)


def disc(radius: float, thickness: float, bevel: float = 1) -> Form:
    return lathe([(radius, -thickness / 2), (radius, thickness / 2)], min(bevel, thickness / 2.5))


def ball(radius: float) -> Form:
    latitudes = np.radians(np.linspace(-80, 80, 7 if radius < 12 else 11))
    return lathe([(radius * math.cos(angle), radius * math.sin(angle)) for angle in latitudes], bevel=0)


def rod(start: Point, end: Point, radius: float, end_radius: float | None = None) -> Form:
    half = math.dist(start, end) / 2
    return lathe([(radius, -half), (end_radius or radius, half)], radius / 8).between(start, end)


def bar(start: Point, end: Point, width: float, depth: float, bevel: float = 1.5) -> Form:
    """`depth` is level, and `width` lies in the upright plane through both ends."""
    return block(width, depth, math.dist(start, end), bevel).between(start, end)


def tube(path: Sequence[Point], radius: float, bend: float = 0) -> Form:
    centres = np.array(path, float)
    if bend:
        centres = np.vstack([centres[0], _eased(centres, bend, 4)[5:-5], centres[-1]])
    legs = _unit(np.diff(centres, axis=0))
    tangents = _unit(np.vstack([legs[0], legs[:-1] + legs[1:], legs[-1]]))
    across, rings = np.eye(3)[np.abs(tangents[0]).argmin()], []
    for centre, tangent in zip(centres, tangents, strict=True):
        across = _unit(across - tangent * (across @ tangent))
        rings.append(centre + radius * _circle(radius / 2) @ [across, np.cross(tangent, across)])
    return Form.over(np.array(rings))


def spring(radius: float, length: float, turns: int, wire: float) -> Form:
    angles = np.linspace(0, 2 * math.pi * turns, 8 * turns + 1)
    heights = np.linspace(-length / 2, length / 2, len(angles))
    return tube(list(zip(radius * np.cos(angles), radius * np.sin(angles), heights, strict=True)), wire)


def rectangle(width: float, depth: float) -> Outline:
    return [(x * width / 2, y * depth / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def arc(radius: float, start: float, stop: float, count: int = 12) -> Outline:
    angles = np.radians(np.linspace(start, stop, count))
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def _eased_profile(profile: Outline, bevel: float) -> Floats:
    """Its two ends are corners too, where it meets the flat faces that close the form."""
    points = np.array(profile, float)
    if not bevel:
        return points
    inward = points[[0, -1]] - [2.2 * bevel, 0]
    steps = _steps(bevel)
    return _eased(np.vstack([inward[0], points, inward[1]]), bevel, steps)[steps + 1 : -steps - 1]


def _eased(corners: Floats, reach: float, steps: int) -> Floats:
    """A closed path with a parabola in place of each corner, of `steps` + 1 points."""
    if not reach:
        return corners
    legs = [np.roll(corners, side, axis=0) - corners for side in (1, -1)]
    back, on = (leg * np.minimum(reach / np.linalg.norm(leg, axis=1, keepdims=True), 0.46) for leg in legs)
    t = np.linspace(0, 1, steps + 1)[:, None]
    curves: Floats = corners[:, None] + (1 - t) ** 2 * back[:, None] + t**2 * on[:, None]
    return curves.reshape(-1, corners.shape[1])


def _steps(reach: float) -> int:
    """One facet is enough for a small edge, because its normals are those of the faces beside it."""
    return 1 if reach < 5 else 3 if reach < 25 else 5


def _circle(radius: float) -> Floats:
    count = 8 if radius < 4 else 12 if radius < 12 else 20 if radius < 45 else 36
    return np.array(arc(1, 0, 360, count + 1)[:-1])


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths
