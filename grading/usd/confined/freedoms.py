"""How each type of joint moves: limits, drives and passive resistance, from degrees and stage units to SI."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from grading.scene.physics import Drive, Freedom, JointType
from grading.usd.confined.properties import Properties
from grading.usd.confined.reading import Units

_DRIVE_FIELDS = ("stiffness", "damping", "targetPosition", "targetVelocity", "maxForce", "type")
_D6_AXES = ("transX", "transY", "transZ", "rotX", "rotY", "rotZ")


@dataclass(frozen=True, slots=True)
class Scale:
    """SI units per authored unit, for a turn or for a slide."""

    position: float
    effort: float
    inertia: float


@cache
def scale_of(units: Units, turns: bool) -> Scale:
    if turns:
        return Scale(math.radians(1), units.kilograms * units.metres**2, units.kilograms * units.metres**2)
    return Scale(units.metres, units.kilograms * units.metres, units.kilograms)


def read_freedoms(properties: Properties, joint_type: JointType, axis: int) -> tuple[Freedom, ...]:
    reader = _READERS.get(joint_type)
    return reader(properties, axis) if reader else ()


def read_distance(properties: Properties, joint_type: JointType) -> tuple[float, float] | None:
    """A negative bound means none."""
    if joint_type is JointType.DISTANCE:
        names = ("physics:minDistance", "physics:maxDistance")
    elif joint_type is JointType.D6 and "PhysicsLimitAPI:distance" in properties.node.schemas:
        names = ("limit:distance:physics:low", "limit:distance:physics:high")
    else:
        return None
    least, greatest = (properties.number(name, -1) * properties.reading.units.metres for name in names)
    if least > greatest >= 0:
        properties.report(names[0], "The least distance is above the greatest.")
    return least if least >= 0 else 0.0, greatest if greatest >= 0 else math.inf


def _single(properties: Properties, axis: int, turns: bool) -> tuple[Freedom, ...]:
    lower, upper = _limits(properties, "physics:lowerLimit", "physics:upperLimit")
    if lower > upper:
        properties.report(
            "physics:lowerLimit", f"The lower limit ({lower:g}) is above the upper ({upper:g})."
        )
    name, other = ("angular", "linear") if turns else ("linear", "angular")
    if f"PhysicsDriveAPI:{other}" in properties.node.schemas:
        properties.report(f"drive:{other}", f"The {other} drive is ignored: this joint takes the {name} one.")
    return (_freedom(properties, name, turns, axis, lower, upper),)


def _ball(properties: Properties, axis: int) -> tuple[Freedom, ...]:
    """Cone angle 0 limits the axis's swing towards the next axis, which is a turn about the one after."""
    angles = [
        math.inf,
        properties.number("physics:coneAngle1Limit", -1),
        properties.number("physics:coneAngle0Limit", -1),
    ]
    freedoms = []
    for index in range(3):
        angle = angles[index - axis] if angles[index - axis] >= 0 else math.inf
        freedoms.append(_freedom(properties, _D6_AXES[3 + index], True, index, -angle, angle))
    return tuple(freedoms)


def _d6(properties: Properties, _axis: int) -> tuple[Freedom, ...]:
    """An axis with no limit is free, and one whose low is above its high is locked."""
    freedoms = []
    for index, name in enumerate(_D6_AXES):
        bounds = (f"limit:{name}:physics:low", f"limit:{name}:physics:high")
        limited = properties.has_schema(f"PhysicsLimitAPI:{name}", bounds)
        lower, upper = _limits(properties, *bounds) if limited else (-math.inf, math.inf)
        if lower <= upper:
            freedoms.append(_freedom(properties, name, index >= 3, index % 3, lower, upper))
    return tuple(freedoms)


_READERS: dict[JointType, Callable[[Properties, int], tuple[Freedom, ...]]] = {
    JointType.REVOLUTE: lambda properties, axis: _single(properties, axis, turns=True),
    JointType.PRISMATIC: lambda properties, axis: _single(properties, axis, turns=False),
    JointType.SPHERICAL: _ball,
    JointType.D6: _d6,
}


def _limits(properties: Properties, lower_name: str, upper_name: str) -> tuple[float, float]:
    """A simulator takes a NaN limit for none."""
    lower, upper = properties.number(lower_name, -math.inf), properties.number(upper_name, math.inf)
    return -math.inf if math.isnan(lower) else lower, math.inf if math.isnan(upper) else upper


def _freedom(
    properties: Properties, name: str, turns: bool, axis: int, lower: float, upper: float
) -> Freedom:
    scale = scale_of(properties.reading.units, turns)
    gain = scale.effort / scale.position
    physx = f"physxJointAxis:{name}"
    # MuJoCo's schema counts angles in radians; Newton's and PhysX's, like UsdPhysics, in degrees.
    damping = {
        "mjc:damping": scale.inertia,
        "newton:damping": gain,
        f"{physx}:viscousFrictionCoefficient": gain,
    }
    friction = ("mjc:frictionloss", "newton:friction", f"{physx}:dynamicFrictionEffort")
    armature = ("mjc:armature", "newton:armature", f"{physx}:armature", "physxJoint:armature")
    return Freedom(
        turns,
        axis,
        lower * scale.position,
        upper * scale.position,
        _drive(properties, name, scale),
        damping=_passive(properties, damping),
        friction=_passive(properties, dict.fromkeys(friction, scale.effort)),
        armature=_passive(properties, dict.fromkeys(armature, scale.inertia)),
    )


def _passive(properties: Properties, factors: dict[str, float]) -> float:
    """The first that is authored."""
    for name, factor in factors.items():
        if name in properties.authored and (value := properties.extension(name)) is not None:
            if value < 0:
                properties.report(name, f"The value is negative ({value:g}).")
            return value * factor
    return 0.0


def _drive(properties: Properties, name: str, scale: Scale) -> Drive | None:
    prefix = f"drive:{name}:physics:"
    if not properties.has_schema(f"PhysicsDriveAPI:{name}", [prefix + field for field in _DRIVE_FIELDS]):
        return None
    acceleration = properties.token(f"{prefix}type", ("force", "acceleration"), "force") == "acceleration"
    gain = scale.effort / scale.position / (scale.inertia if acceleration else 1)
    return Drive(
        stiffness=properties.amount(f"{prefix}stiffness") * gain,
        damping=properties.amount(f"{prefix}damping") * gain,
        target=properties.number(f"{prefix}targetPosition") * scale.position,
        target_velocity=properties.number(f"{prefix}targetVelocity") * scale.position,
        max_effort=properties.amount(f"{prefix}maxForce", math.inf) * scale.effort,
        acceleration=acceleration,
    )
