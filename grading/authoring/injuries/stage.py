"""Damage to the stage's units and to how it is composed."""

from random import Random

from grading.authoring.anatomy import Anatomy, only_drawn
from grading.authoring.injuries.injury import EVERYTHING, Aspect, Injuries, Injury
from grading.authoring.injuries.surfaces import with_nested
from grading.scene.measurements.parts import STATIC
from grading.scene.measurements.pieces import pieces_in_same_box
from grading.usd.steps import Deactivate, MislayShape, SetStage


def wrong_scale(anatomy: Anatomy, random: Random) -> Injuries:
    right = anatomy.scene.metres_per_unit
    metres = random.choice([unit for unit in (1.0, 0.01, 0.0254, 0.001) if not 0.5 < unit / right < 2])
    yield Injury([STATIC], Aspect.LENGTH_UNIT, [SetStage("metersPerUnit", metres)])


def wrong_up_axis(anatomy: Anatomy, _random: Random) -> Injuries:
    up_axis = "Y" if anatomy.scene.up_axis == "Z" else "Z"
    yield Injury([STATIC], Aspect.UP_AXIS, [SetStage("upAxis", up_axis)])


def wrong_mass_unit(anatomy: Anatomy, _random: Random) -> Injuries:
    """Water's density, which stands in where none is authored, would not change with the unit."""
    bodies = [body for body in anatomy.scene.bodies if body.mass_kg > 0]
    if bodies and all(body.mass_authored for body in bodies):
        kilograms = 0.001 if anatomy.scene.kilograms_per_unit == 1 else 1.0
        yield Injury([STATIC], Aspect.MASS_UNIT, [SetStage("kilogramsPerUnit", kilograms)])


def broken_reference(anatomy: Anatomy, _random: Random) -> Injuries:
    for part in anatomy.parts.values():
        shapes = [
            visual for visual in only_drawn(part) if visual.path != part.path and "[" not in visual.path
        ]
        # The loss of a shape that another repeats would not show.
        twins = pieces_in_same_box(shapes, part.visuals)
        shapes = [shape for shape, same in zip(shapes, twins, strict=True) if len(same) == 1]
        if shapes:
            largest = max(shapes, key=lambda visual: visual.shell.amount)
            yield Injury([part.path], EVERYTHING, [MislayShape(largest.path)])


def deactivated_part(anatomy: Anatomy, _random: Random) -> Injuries:
    drawn = [part for part in anatomy.parts.values() if part.body and part.visuals]
    leaves = [part for part in drawn if len(with_nested(anatomy, part)) == 1]
    for part in (leaves or drawn) if len(anatomy.parts) > 1 else ():
        lost = with_nested(anatomy, part)
        joints = [joint.path for path in lost for joint in anatomy.joints_of(path)]
        yield Injury([*lost, *joints], EVERYTHING, [Deactivate(part.path)])


def no_default_prim(anatomy: Anatomy, _random: Random) -> Injuries:
    if anatomy.scene.default_prim:
        yield Injury([STATIC], Aspect.ENTRY, [SetStage("defaultPrim", None)])
