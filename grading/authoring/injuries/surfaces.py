"""Damage to what is drawn: where it is, which way it faces and how it looks."""

import posixpath
import re
from collections.abc import Iterator
from random import Random

import numpy as np

from grading.authoring.anatomy import Anatomy, Part, about, lies_in, prims_of, shift
from grading.authoring.injuries.injury import Aspect, Injuries, Injury, across, slip_m, tilt
from grading.scene.arrays import Matrix, transform_points
from grading.scene.bounds import Bounds, bounds_of
from grading.scene.geometry import Visual
from grading.scene.materials import UNBOUND, Material
from grading.usd.steps import FlipFaces, MislayTexture, Move, Paint, SetValue, Unbind

_LOUD_COLOURS = ((0.9, 0.02, 0.02), (0.02, 0.7, 0.05), (0.03, 0.1, 0.9), (0.9, 0.8, 0.02))
_CLEARLY_UNLIKE = 0.25
"""As a difference in some linear colour channel."""


def displaced_part(anatomy: Anatomy, random: Random) -> Injuries:
    for part, _ in _held_parts(anatomy):
        axes = [joint.axis_world for joint in anatomy.joints_of(part.path) if joint.freedoms]
        direction = across(anatomy, axes[0] if axes else None, random)
        yield _moved_whole(anatomy, part, shift(direction * slip_m(anatomy.reach_m(part.path), random)))


def rotated_part(anatomy: Anatomy, random: Random) -> Injuries:
    for part, bounds in _held_parts(anatomy):
        axes = [joint.axis_world for joint in anatomy.joints_of(part.path) if joint.freedoms]
        turn = tilt(across(anatomy, axes[0] if axes else None, random), random)
        if axes:
            yield _moved_whole(anatomy, part, about(bounds.centre, turn))


def displaced_mesh(anatomy: Anatomy, random: Random) -> Injuries:
    for part, _ in _drawn_parts(anatomy):
        offset_m = across(anatomy, None, random) * slip_m(anatomy.reach_m(part.path), random)
        yield _redrawn(part, shift(offset_m))


def scaled_mesh(anatomy: Anatomy, random: Random) -> Injuries:
    for part, bounds in _drawn_parts(anatomy):
        yield _redrawn(part, about(bounds.centre, np.eye(3) * random.choice((0.5, 0.6, 1.5))))


def flipped_faces(anatomy: Anatomy, _random: Random) -> Injuries:
    for part, visual in _main_surfaces(anatomy):
        if not anatomy.scene.meshes[visual.mesh].shape and not visual.double_sided:
            yield Injury([part.path], Aspect.FACING, [FlipFaces(visual.path)])


def hidden_part(anatomy: Anatomy, _random: Random) -> Injuries:
    for part, _ in _drawn_parts(anatomy):
        steps = [SetValue(path, "visibility", "invisible") for path in prims_of(part.visuals)]
        yield Injury([part.path], Aspect.ALL_THAT_SHOWS, steps)


def missing_texture(anatomy: Anatomy, _random: Random) -> Injuries:
    for _, visual in _main_surfaces(anatomy):
        material = _material_of(anatomy, visual)
        if material.base_colour_texture and material.base_colour_texture.image is not None:
            file_name = posixpath.basename(
                re.sub(r"[\[\]]", "/", material.base_colour_texture.asset_path).rstrip("/")
            )
            yield Injury(_sharers(anatomy, visual), Aspect.LOOK, [MislayTexture(material.path, file_name)])


def wrong_colour(anatomy: Anatomy, random: Random) -> Injuries:
    for _, visual in _main_surfaces(anatomy):
        material = _material_of(anatomy, visual)
        if not material.textures and anatomy.scene.meshes[visual.mesh].colours is None:
            colours = [colour for colour in _LOUD_COLOURS if _are_unlike(colour, material.base_colour)]
            step = Paint(visual.path, material.path, random.choice(colours))
            yield Injury(_sharers(anatomy, visual), Aspect.LOOK, [step])


def unbound_material(anatomy: Anatomy, _random: Random) -> Injuries:
    for part, visual in _main_surfaces(anatomy):
        material = _material_of(anatomy, visual)
        shows = material.textures or _are_unlike(material.base_colour, UNBOUND.base_colour)
        if material.path and shows:
            yield Injury([part.path], Aspect.LOOK, [Unbind(visual.path)])


def _drawn_parts(anatomy: Anatomy) -> Iterator[tuple[Part, Bounds]]:
    """Parts whose visuals can change while the body stays, with the box around those visuals."""
    for part in anatomy.parts.values():
        bounds = bounds_of(anatomy.scene, part.visuals)
        holds_a_body = any(lies_in(other, path) for path in prims_of(part.visuals) for other in anatomy.parts)
        if bounds and not holds_a_body and bounds.diagonal > anatomy.reach_m(part.path) / 4:
            yield part, bounds


def _held_parts(anatomy: Anatomy) -> list[tuple[Part, Bounds]]:
    """Drawn bodies, and where there is a choice those that a joint moves and that carry no others."""
    drawn = [
        (part, part.bounds) for part in anatomy.parts.values() if part.body and part.visuals and part.bounds
    ]
    moving = [(part, bounds) for part, bounds in drawn if part.path in anatomy.moving_parts]
    return [pair for pair in moving if len(with_nested(anatomy, pair[0])) == 1] or moving or drawn


def with_nested(anatomy: Anatomy, part: Part) -> list[str]:
    """A part's path, then those of the bodies below it."""
    return [path for path in anatomy.parts if lies_in(path, part.path)]


def _moved_whole(anatomy: Anatomy, part: Part, motion: Matrix) -> Injury:
    paths = [*with_nested(anatomy, part), *(joint.path for joint in anatomy.joints_of(part.path))]
    return Injury(paths, Aspect.PLACE, [Move(part.path, motion)])


def _redrawn(part: Part, motion: Matrix) -> Injury:
    return Injury([part.path], Aspect.PLACE, [Move(path, motion) for path in prims_of(part.visuals)])


def _main_surfaces(anatomy: Anatomy) -> Iterator[tuple[Part, Visual]]:
    """The visuals that make up a fifth of their part's area or more."""
    for part in anatomy.parts.values():
        areas = np.array([_area_m2(anatomy, visual) for visual in part.visuals])
        for visual, area in zip(part.visuals, areas, strict=True):
            if area > areas.sum() / 5 and "[" not in visual.path:
                yield part, visual


def _area_m2(anatomy: Anatomy, visual: Visual) -> float:
    mesh = anatomy.scene.meshes[visual.mesh]
    first, second, third = transform_points(visual.world_from_local, mesh.points)[mesh.triangles.T]
    return float(np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2)


def _material_of(anatomy: Anatomy, visual: Visual) -> Material:
    return UNBOUND if visual.material is None else anatomy.scene.materials[visual.material]


def _sharers(anatomy: Anatomy, visual: Visual) -> list[str]:
    """The visual's part, then every other that shows the same material prim."""
    material = _material_of(anatomy, visual).path
    users = [
        part.path
        for part in anatomy.parts.values()
        if material and any(_material_of(anatomy, other).path == material for other in part.visuals)
    ]
    return [visual.body or "/", *users]


def _are_unlike(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    return bool(np.abs(np.subtract(first, second)).max() > _CLEARLY_UNLIKE)
