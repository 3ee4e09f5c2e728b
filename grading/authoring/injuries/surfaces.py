"""Damage to what is drawn: where it is, which way it faces and how it looks."""

import posixpath
import re
from collections.abc import Iterator
from random import Random

import numpy as np

from grading.authoring.anatomy import Anatomy, about, is_double_sided, only_drawn, prims_of, shift
from grading.authoring.injuries.injury import Aspect, Injuries, Injury, across, slip_m, tilt
from grading.scene.arrays import Matrix
from grading.scene.materials import UNBOUND
from grading.scene.measurements.parts import STATIC, Part, is_under
from grading.scene.measurements.pieces import Piece, bounds_around
from grading.usd.steps import FlipFaces, MislayTexture, Move, Paint, SetValue, Unbind

_LOUD_COLOURS = ((0.9, 0.02, 0.02), (0.02, 0.7, 0.05), (0.03, 0.1, 0.9), (0.9, 0.8, 0.02))
_FAIR_SHARE = 0.15
_CLEARLY_UNLIKE = 0.25
"""As a difference in some linear colour channel."""


def displaced_part(anatomy: Anatomy, random: Random) -> Injuries:
    for part in _held_parts(anatomy):
        axes = [joint.axis_world for joint in anatomy.joints_of(part.path) if joint.freedoms]
        direction = across(anatomy, axes[0] if axes else None, random)
        yield _moved_whole(anatomy, part, shift(direction * slip_m(part.size_m, random)))


def rotated_part(anatomy: Anatomy, random: Random) -> Injuries:
    for part in _held_parts(anatomy):
        axes = [joint.axis_world for joint in anatomy.joints_of(part.path) if joint.freedoms]
        turn = tilt(across(anatomy, axes[0] if axes else None, random), random)
        if axes:
            yield _moved_whole(anatomy, part, about(part.centre_m, turn))


def displaced_mesh(anatomy: Anatomy, random: Random) -> Injuries:
    for part in filter(only_drawn, _drawn_parts(anatomy)):
        offset_m = across(anatomy, None, random) * slip_m(part.size_m, random)
        yield _redrawn(part, shift(offset_m))


def scaled_mesh(anatomy: Anatomy, random: Random) -> Injuries:
    for part in filter(only_drawn, _drawn_parts(anatomy)):
        yield _redrawn(part, about(part.centre_m, np.eye(3) * random.choice((0.5, 0.6, 1.5))))


def flipped_faces(anatomy: Anatomy, _random: Random) -> Injuries:
    for part, visual in _main_surfaces(anatomy):
        if not visual.mesh.shape and not is_double_sided(visual):
            yield Injury([part.path], Aspect.FACING, [FlipFaces(visual.path)])


def hidden_part(anatomy: Anatomy, _random: Random) -> Injuries:
    for part in _drawn_parts(anatomy):
        steps = [SetValue(path, "visibility", "invisible") for path in prims_of(part.visuals)]
        yield Injury([part.path], Aspect.ALL_THAT_SHOWS, steps)


def missing_texture(anatomy: Anatomy, _random: Random) -> Injuries:
    for _, visual in _main_surfaces(anatomy):
        material = visual.material
        if material.base_colour_texture and material.base_colour_texture.image is not None:
            file_name = posixpath.basename(
                re.sub(r"[\[\]]", "/", material.base_colour_texture.asset_path).rstrip("/")
            )
            yield Injury(_sharers(anatomy, visual), Aspect.LOOK, [MislayTexture(material.path, file_name)])


def wrong_colour(anatomy: Anatomy, random: Random) -> Injuries:
    for _, visual in _main_surfaces(anatomy):
        material = visual.material
        if not material.textures and visual.mesh.colours is None:
            colours = [colour for colour in _LOUD_COLOURS if _are_unlike(colour, material.base_colour)]
            step = Paint(visual.path, material.path, random.choice(colours))
            yield Injury(_sharers(anatomy, visual), Aspect.LOOK, [step])


def unbound_material(anatomy: Anatomy, _random: Random) -> Injuries:
    for part, visual in _main_surfaces(anatomy):
        material = visual.material
        shows = material.textures or _are_unlike(material.base_colour, UNBOUND.base_colour)
        if material.path and shows:
            yield Injury([part.path], Aspect.LOOK, [Unbind(visual.path)])


def _drawn_parts(anatomy: Anatomy) -> Iterator[Part]:
    """Parts that are more than a speck, and whose visuals can change while the body stays."""
    for part in anatomy.parts.values():
        holds_a_body = any(
            is_under(other, path) for path in prims_of(part.visuals) for other in anatomy.parts
        )
        if _shows(part) and not holds_a_body:
            yield part


def _held_parts(anatomy: Anatomy) -> list[Part]:
    """Drawn bodies, and where there is a choice those that a joint moves and that carry no others."""
    drawn = [part for part in anatomy.parts.values() if part.body and _shows(part)]
    moving = [part for part in drawn if part.path in anatomy.moving_parts]
    return [part for part in moving if len(with_nested(anatomy, part)) == 1] or moving or drawn


def _shows(part: Part) -> bool:
    return bool(part.visuals) and bounds_around(part.visuals).diagonal > part.size_m / 4


def with_nested(anatomy: Anatomy, part: Part) -> list[str]:
    """A part's path, then those of the bodies below it."""
    return [path for path in anatomy.parts if is_under(path, part.path)]


def _moved_whole(anatomy: Anatomy, part: Part, motion: Matrix) -> Injury:
    paths = [*with_nested(anatomy, part), *(joint.path for joint in anatomy.joints_of(part.path))]
    return Injury(paths, Aspect.PLACE, [Move(part.path, motion)])


def _redrawn(part: Part, motion: Matrix) -> Injury:
    return Injury([part.path], Aspect.PLACE, [Move(path, motion) for path in prims_of(only_drawn(part))])


def _main_surfaces(anatomy: Anatomy) -> Iterator[tuple[Part, Piece]]:
    """The visuals that make up a fair share of their part's area."""
    for part in anatomy.parts.values():
        area_m2 = sum(visual.shell.amount for visual in part.visuals)
        for visual in part.visuals:
            if visual.shell.amount > area_m2 * _FAIR_SHARE and "[" not in visual.path:
                yield part, visual


def _sharers(anatomy: Anatomy, visual: Piece) -> list[str]:
    """The visual's part, then every other that shows the same material prim."""
    users = [
        part.path
        for part in anatomy.parts.values()
        if visual.material.path and any(other.material.path == visual.material.path for other in part.visuals)
    ]
    return [visual.source.body or STATIC, *users]


def _are_unlike(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    return bool(np.abs(np.subtract(first, second)).max() > _CLEARLY_UNLIKE)
