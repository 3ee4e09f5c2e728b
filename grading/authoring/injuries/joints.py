"""Damage to joints."""

import math
from collections.abc import Iterator
from random import Random

from grading.authoring.anatomy import Anatomy, about, shift
from grading.authoring.injuries.injury import EVERYTHING, Aspect, Injuries, Injury, across, slip_m, tilt
from grading.scene.physics import Joint
from grading.usd.steps import (
    LIMIT_TWINS,
    Delete,
    MoveFrames,
    Reconnect,
    Remove,
    Retype,
    ScaleValues,
    SetValue,
    Step,
)

LIMITS = r"physics:(lower|upper)Limit"

_FORGET_LIMITS = Remove(None, LIMIT_TWINS)
_MOTION = r"physics:(axis|\w+Limit)|(drive|limit|state|newton|mjc|physx\w*):.*|\w+API.*"
_LEAST_TURN_RAD = math.radians(5)


def wrong_axis(anatomy: Anatomy, random: Random) -> Injuries:
    for joint in anatomy.hinges_and_slides:
        axis = "XYZ"[(joint.axis + random.choice((1, 2))) % 3]
        yield Injury([joint.path], Aspect.AXIS, [SetValue(joint.path, "physics:axis", axis)])


def tilted_axis(anatomy: Anatomy, random: Random) -> Injuries:
    for joint in anatomy.hinges_and_slides:
        motion = about(joint.anchor0_world_m, tilt(across(anatomy, joint.axis_world, random), random))
        yield Injury([joint.path], Aspect.AXIS, [MoveFrames(joint.path, (0, 1), motion)])


def wrong_limits(anatomy: Anatomy, random: Random) -> Injuries:
    for joint in limited_joints(anatomy):
        yield _with_limits(joint, ScaleValues(joint.path, LIMITS, random.choice((0.25, 0.4, 0.5))))


def radian_limits(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in limited_joints(anatomy):
        if joint.freedoms[0].turns:
            yield _with_limits(joint, ScaleValues(joint.path, LIMITS, math.radians(1)))


def reversed_limits(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in limited_joints(anatomy):
        freedom = joint.freedoms[0]
        if abs(freedom.lower + freedom.upper) > (freedom.upper - freedom.lower) / 2:
            unit = math.radians(1) if freedom.turns else anatomy.scene.metres_per_unit
            lower = SetValue(joint.path, "physics:lowerLimit", 0 - freedom.upper / unit)
            upper = SetValue(joint.path, "physics:upperLimit", 0 - freedom.lower / unit)
            yield _with_limits(joint, lower, upper)


def no_limits(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in limited_joints(anatomy):
        yield _with_limits(joint, Remove(joint.path, LIMITS))


def shifted_anchor(anatomy: Anatomy, random: Random) -> Injuries:
    for joint in anatomy.hinges_and_slides:
        yield _moved_sideways(anatomy, joint, (random.choice((0, 1)),), random)


def misplaced_hinge(anatomy: Anatomy, random: Random) -> Injuries:
    for joint in anatomy.hinges_and_slides:
        if joint.freedoms[0].turns:
            yield _moved_sideways(anatomy, joint, (0, 1), random)


def wrong_parent(anatomy: Anatomy, random: Random) -> Injuries:
    """The new parent moves by itself, so it cannot be a mere piece of the old one."""
    for joint in anatomy.hinges_and_slides:
        child = anatomy.moved_by[joint.path]
        neighbours = {side for near in anatomy.joints_of(child) for side in (near.body0, near.body1)}
        parent = joint.body0 if joint.body1 == child else joint.body1
        holders = {anatomy.moved_by.get(near.path) for near in anatomy.joints_of(parent or "")}
        leaves = [path for path in sorted(anatomy.moving_parts - neighbours) if path in holders]
        if leaves and len(neighbours) == 2:
            step = Reconnect(joint.path, 0 if joint.body1 == child else 1, random.choice(leaves))
            yield Injury([joint.path], Aspect.SIDES, [step])


def weak_drive(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in anatomy.scene.joints:
        drives = [freedom.drive for freedom in joint.freedoms if freedom.drive]
        if joint.enabled and any(drive.max_effort and (drive.stiffness or drive.damping) for drive in drives):
            step = ScaleValues(joint.path, r"drive:\w+:physics:(stiffness|damping)", 0.01)
            yield Injury([joint.path], Aspect.DRIVE, [step])


def lost_mimic(anatomy: Anatomy, _random: Random) -> Injuries:
    pattern = r"newton:mimic.*|mjc:(target|coef\d)|physxMimicJoint:.*|\w*(Mimic|EqualityJoint)\w*API.*"
    for joint in anatomy.hinges_and_slides:
        if joint.mimic:
            yield Injury([joint.path], Aspect.MIMIC, [Remove(joint.path, pattern)])


def wrong_joint_type(anatomy: Anatomy, random: Random) -> Injuries:
    for joint in _uncoupled_joints(anatomy):
        if joint.freedoms[0].turns:
            travel = slip_m(anatomy.part_on(joint).size_m, random)
            type_name, upper = "PhysicsPrismaticJoint", travel / anatomy.scene.metres_per_unit
        else:
            type_name, upper = "PhysicsRevoluteJoint", random.choice((45.0, 60.0, 90.0))
        values = {"axis": "XYZ"[joint.axis], "lowerLimit": 0.0, "upperLimit": upper}
        steps: list[Step] = [Remove(joint.path, r"(drive|state):.*|\w+(Drive|State)API.*")]
        steps += [Retype(joint.path, type_name), _FORGET_LIMITS]
        steps += [SetValue(joint.path, f"physics:{name}", value) for name, value in values.items()]
        yield Injury([joint.path], EVERYTHING, steps)


def welded_joint(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in _uncoupled_joints(anatomy):
        yield Injury([joint.path], EVERYTHING, [*weld(joint), _FORGET_LIMITS])


def disabled_joint(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in _uncoupled_joints(anatomy):
        yield Injury([joint.path], EVERYTHING, [SetValue(joint.path, "physics:jointEnabled", False)])


def missing_joint(anatomy: Anatomy, _random: Random) -> Injuries:
    for joint in _uncoupled_joints(anatomy):
        yield Injury([joint.path], EVERYTHING, [Delete(joint.path), _FORGET_LIMITS])


def weld(joint: Joint) -> list[Step]:
    return [Remove(joint.path, _MOTION), Retype(joint.path, "PhysicsFixedJoint")]


def limited_joints(anatomy: Anatomy) -> Iterator[Joint]:
    """Those with two stops that are far enough apart to tell from one another."""
    for joint in anatomy.hinges_and_slides:
        freedom = joint.freedoms[0]
        least = _LEAST_TURN_RAD if freedom.turns else anatomy.part_on(joint).size_m / 50
        if least < freedom.upper - freedom.lower < math.inf:
            yield joint


def _uncoupled_joints(anatomy: Anatomy) -> list[Joint]:
    leaders = {joint.mimic.leader for joint in anatomy.scene.joints if joint.mimic}
    alone = [joint for joint in anatomy.hinges_and_slides if joint.path not in leaders and not joint.mimic]
    return alone or anatomy.hinges_and_slides


def _with_limits(joint: Joint, *steps: Step) -> Injury:
    return Injury([joint.path], Aspect.LIMITS, [*steps, _FORGET_LIMITS])


def _moved_sideways(anatomy: Anatomy, joint: Joint, sides: tuple[int, ...], random: Random) -> Injury:
    size_m = max(anatomy.part_on(joint).size_m, anatomy.size_m / 5)
    motion = shift(across(anatomy, joint.axis_world, random) * slip_m(size_m, random))
    return Injury([joint.path], Aspect.ANCHOR, [MoveFrames(joint.path, sides, motion)])
