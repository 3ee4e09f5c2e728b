"""Damage to masses, colliders and the articulation."""

from collections.abc import Iterator
from random import Random

import numpy as np

from grading.authoring.anatomy import Anatomy, about, grip_of, only_colliding, prims_of, shift
from grading.authoring.injuries.injury import Aspect, Injuries, Injury, across, slip_m
from grading.scene.arrays import Matrix
from grading.scene.bounds import Bounds
from grading.scene.geometry import ShapeKind
from grading.scene.measurements.parts import STATIC, Part
from grading.scene.measurements.pieces import bounds_around
from grading.scene.physics import Body, JointType
from grading.scene.solids import solid_of
from grading.usd.steps import (
    Move,
    Remove,
    ScaleValues,
    SetFriction,
    SetValue,
    StateMass,
    Step,
    Sweep,
)

_INERTIA = r"physics:diagonalInertia|newton:inertia"
_ALL_THAT_WEIGHS = rf"physics:(mass|density)|{_INERTIA}"


def state_masses(anatomy: Anatomy) -> list[Step]:
    """So that the damaged body is not the only one with a mass of its own."""
    unstated = [body for body in anatomy.scene.bodies if not body.mass_authored and body.mass_kg > 0]
    return [StateMass(body.path, mass_kg=float(f"{body.mass_kg:.4g}")) for body in unstated]


def state_centres(anatomy: Anatomy) -> list[Step]:
    unstated = [body for body in anatomy.scene.bodies if not body.centre_authored and body.mass_kg > 0]
    return [StateMass(body.path, centre_m=body.centre_world_m) for body in unstated]


def keep_mass(part: Part) -> list[Step]:
    """Lets a part's colliders change without its mass following."""
    body = part.body
    if body is None or not body.mass_kg > 0:
        return []
    return [StateMass(body.path, body.mass_kg, body.centre_world_m, body.inertia_world_kg_m2)]


def separate_colliders(anatomy: Anatomy) -> list[Step]:
    drawn = {visual.path for visual in anatomy.scene.visuals}
    shared = any(collider.path in drawn for collider in anatomy.scene.colliders)
    return [Sweep.SEPARATE_COLLIDERS] if shared else []


def heavy_mass(anatomy: Anatomy, _random: Random) -> Injuries:
    return _reweighed(anatomy, 1000.0)


def light_mass(anatomy: Anatomy, _random: Random) -> Injuries:
    return _reweighed(anatomy, 0.001)


def shifted_centre(anatomy: Anatomy, random: Random) -> Injuries:
    for body in _weighty_bodies(anatomy):
        offset_m = across(anatomy, None, random) * 2 * slip_m(anatomy.parts[body.path].size_m, random)
        yield Injury(
            [body.path], Aspect.CENTRE, [StateMass(body.path, centre_m=body.centre_world_m + offset_m)]
        )


def wrong_inertia(anatomy: Anatomy, _random: Random) -> Injuries:
    """Where there is a choice, not on a part that only slides."""
    sliding = {anatomy.moved_by[one.path] for one in anatomy.hinges_and_slides if not one.freedoms[0].turns}
    bodies = [body for body in _weighty_bodies(anatomy) if body.inertia_authored]
    for body in [body for body in bodies if body.path not in sliding] or bodies:
        yield Injury([body.path], Aspect.INERTIA, [ScaleValues(body.path, _INERTIA, 100.0)])


def frozen_part(anatomy: Anatomy, _random: Random) -> Injuries:
    for body in _weighty_bodies(anatomy):
        yield Injury([body.path], Aspect.DYNAMIC, [SetValue(body.path, "physics:kinematicEnabled", True)])


def shrunken_collider(anatomy: Anatomy, random: Random) -> Injuries:
    for part, bounds in _solid_parts(anatomy):
        yield _reshaped(part, about(bounds.centre, np.eye(3) * random.choice((0.4, 0.5, 0.6))))


def swollen_collider(anatomy: Anatomy, random: Random) -> Injuries:
    for part, bounds in _solid_parts(anatomy):
        yield _reshaped(part, about(bounds.centre, np.eye(3) * random.choice((1.5, 2.0))))


def displaced_collider(anatomy: Anatomy, random: Random) -> Injuries:
    for part, _ in _solid_parts(anatomy):
        yield _reshaped(part, shift(across(anatomy, None, random) * slip_m(part.size_m, random)))


def collision_off(anatomy: Anatomy, _random: Random) -> Injuries:
    for part in anatomy.parts.values():
        if part.colliders:
            steps = [SetValue(path, "physics:collisionEnabled", False) for path in prims_of(part.colliders)]
            yield Injury([part.path], Aspect.SPACE | Aspect.FRICTION, steps)


def coarse_collider(anatomy: Anatomy, _random: Random) -> Injuries:
    """A bounding sphere, for a mesh that is most of its part and fills little of one."""
    for part in anatomy.parts.values():
        for collider in part.colliders:
            if collider.mesh.shape or collider.envelope == "boundingSphere":
                continue
            volume_m3 = solid_of(collider.mesh).moved(collider.world_from_local).amount
            if collider.size_m > part.size_m / 2 and volume_m3 < collider.bounds.size.max() ** 3 / 4:
                step = SetValue(
                    collider.path, "physics:approximation", "boundingSphere", "PhysicsMeshCollisionAPI"
                )
                yield Injury([part.path], Aspect.SPACE, [step])


def no_friction(anatomy: Anatomy, _random: Random) -> Injuries:
    """Every part that shares the physics material loses its grip."""
    gripping = [
        (part.path, collider.path)
        for part in anatomy.parts.values()
        for collider in part.colliders
        if (grip_of(collider)[0] or 0) > 0.2
    ]
    paths = list(dict.fromkeys(part for part, _ in gripping))
    for collider in dict(gripping).values():
        yield Injury(paths, Aspect.FRICTION, [SetFriction(collider, 0.0)])


def no_articulation(anatomy: Anatomy, _random: Random) -> Injuries:
    pattern = (
        r"\w*Articulation(Root)?API|physxArticulation:.*|newton:(selfCollisionEnabled|jointsAddMobility)"
    )
    for articulation in anatomy.scene.articulations:
        if len(articulation.bodies) > 1:
            yield Injury([STATIC], Aspect.ARTICULATION, [Remove(articulation.path, pattern)])


def _weighty_bodies(anatomy: Anatomy) -> list[Body]:
    """Mass matters little on a body that is welded to the world, or to one that is far heavier."""
    bodies = [body for body in anatomy.scene.bodies if body.dynamic and body.mass_kg > 0]
    bodies = [body for body in bodies if body.mass_kg > _heaviest_weld_kg(anatomy, body) / 100] or bodies
    return [body for body in bodies if body.path in anatomy.moving_parts] or bodies


def _heaviest_weld_kg(anatomy: Anatomy, body: Body) -> float:
    welds = [joint for joint in anatomy.joints_of(body.path) if joint.type is JointType.FIXED]
    sides = {side for weld in welds for side in (weld.body0, weld.body1)}
    return max((other.mass_kg for other in anatomy.scene.bodies if other.path in sides), default=0.0)


def _reweighed(anatomy: Anatomy, factor: float) -> Injuries:
    for body in _weighty_bodies(anatomy):
        steps = [ScaleValues(body.path, _ALL_THAT_WEIGHS, factor)]
        yield Injury([body.path], Aspect.MASS | Aspect.INERTIA, steps)


def _solid_parts(anatomy: Anatomy) -> Iterator[tuple[Part, Bounds]]:
    """Parts whose colliders can change while the body stays, with the box around those colliders."""
    for part in anatomy.parts.values():
        is_endless = any(one.mesh.shape and one.mesh.shape.kind is ShapeKind.PLANE for one in part.colliders)
        if only_colliding(part) and not is_endless and part.path not in prims_of(part.colliders):
            bounds = bounds_around(only_colliding(part))
            if bounds.diagonal > part.size_m / 4:
                yield part, bounds


def _reshaped(part: Part, motion: Matrix) -> Injury:
    return Injury([part.path], Aspect.SPACE, [Move(path, motion) for path in prims_of(only_colliding(part))])
