"""What the brief says of each joint."""

import math

import numpy as np

from grading.authoring.wording import Wording, code, number
from grading.scene.kinematics import joint_positions
from grading.scene.physics import Drive, Freedom, Joint, JointType

_KINDS = {
    JointType.FIXED: "a weld (fixed joint)",
    JointType.REVOLUTE: "a hinge (revolute joint)",
    JointType.PRISMATIC: "a slide (prismatic joint)",
    JointType.SPHERICAL: "a ball (spherical joint)",
    JointType.DISTANCE: "a tether (distance joint)",
    JointType.D6: "a general (D6) joint",
}


def describe_joint(joint: Joint, words: Wording) -> str:
    holds = f"that holds {words.name(joint.body1)} to {words.name(joint.body0)}"
    sentences = [
        f"{code(joint.path)} is {_KINDS[joint.type]} {holds} at {words.point(joint.anchor0_world_m)}."
    ]
    if words.point(joint.anchor1_world_m) != words.point(joint.anchor0_world_m):
        sentences.append(
            f"Its anchor on {words.name(joint.body1)} is at {words.point(joint.anchor1_world_m)}."
        )
    for freedom, position in zip(joint.freedoms, joint_positions(joint), strict=True):
        sentences += _describe_freedom(joint, freedom, position, words)
    if joint.distance_m:
        least, greatest = joint.distance_m
        most = f" and at most {words.length(greatest)} m" * math.isfinite(greatest)
        sentences.append(f"It is at least {words.length(least)} m{most} long.")
    if mimic := joint.mimic:
        formula = f"{number(mimic.offset)} + {number(mimic.multiplier)} × that of {words.name(mimic.leader)}"
        sentences.append(f"It is a mimic: its position, in radians or metres, is {formula}.")
    notes = {
        "It is disabled.": not joint.enabled,
        "Its two sides collide with each other.": joint.collision_enabled,
        "It is excluded from the articulation.": joint.excluded_from_articulation,
        f"It breaks under {number(joint.break_force_n)} N.": _is_a_bound(joint.break_force_n),
        f"It breaks under {number(joint.break_torque_nm)} N·m.": _is_a_bound(joint.break_torque_nm),
    }
    return " ".join([*sentences, *(note for note, holds_true in notes.items() if holds_true)])


def resistance_of(freedom: Freedom) -> list[str]:
    effort, per = ("N·m", "rad") if freedom.turns else ("N", "m")
    return [
        f"{name} {number(value)} {unit}"
        for name, value, unit in (
            ("damping", freedom.damping, f"{effort}·s/{per}"),
            ("friction", freedom.friction, effort),
            ("armature", freedom.armature, "kg·m²" if freedom.turns else "kg"),
        )
        if value
    ]


def _describe_freedom(joint: Joint, freedom: Freedom, position: float, words: Wording) -> list[str]:
    axis = words.direction(joint.frame0_world[:3, freedom.axis])
    stops = [
        f"{word} {words.position(limit, freedom.turns)}"
        for word, limit in (("from", freedom.lower), ("to", freedom.upper))
        if math.isfinite(limit)
    ]
    motion = (
        f"{'turns about' if freedom.turns else 'slides along'} {axis} {' '.join(stops) or 'without limit'}"
    )
    sentences = [f"It {motion}, and stands at {words.position(position, freedom.turns)}."]
    if resistance := resistance_of(freedom):
        sentences.append(f"It resists with {', '.join(resistance)}.")
    if freedom.drive:
        sentences.append(_describe_drive(freedom.drive, freedom.turns, words))
    return sentences


def _describe_drive(drive: Drive, turns: bool, words: Wording) -> str:
    effort, per = ("N·m", "rad") if turns else ("N", "m")
    stiffness, damping = ("/s²", "/s") if drive.acceleration else (f"{effort}/{per}", f"{effort}·s/{per}")
    most = f", with at most {number(drive.max_effort)} {effort}" * _is_a_bound(drive.max_effort)
    return (
        f"{'An acceleration' if drive.acceleration else 'A force'} drive of stiffness "
        f"{number(drive.stiffness)} {stiffness} and damping {number(drive.damping)} {damping} aims for "
        f"{words.position(drive.target, turns)} and {words.position(drive.target_velocity, turns)}/s{most}."
    )


def _is_a_bound(value: float) -> bool:
    """Omniverse writes the largest float for none."""
    return bool(value < np.finfo(np.float32).max / 1e6)
