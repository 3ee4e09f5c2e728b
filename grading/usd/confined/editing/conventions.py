"""The same asset under other conventions: units, up axis, and which way a joint counts."""

import math

import numpy as np
from pxr import Gf, Usd, UsdGeom, UsdPhysics

from grading.scene.model import WORLD_FROM_STAGE
from grading.usd.confined.editing.placement import (
    carrier,
    is_animated,
    joint_frame,
    local_matrix,
    set_joint_frame,
    set_local_matrix,
)
from grading.usd.confined.editing.properties import scale_matching
from grading.usd.confined.editing.workpiece import Workpiece, matching

_SLIDES = "(linear|trans[XYZ]|distance)"
_RESISTANCE = r"(newton|mjc|physxJoint):(damping|armature|friction|frictionloss|stiffness)"

# Powers of length and of mass in each attribute's unit.
_DIMENSIONS = {
    "physics:mass": (0, 1),
    "physics:density": (-3, 1),
    "physics:diagonalInertia|newton:inertia": (2, 1),
    "physics:(gravityMagnitude|velocity|minDistance|maxDistance)": (1, 0),
    "physics:breakForce": (1, 1),
    "physics:breakTorque": (2, 1),
    f"(limit|state):{_SLIDES}:physics:.*|drive:{_SLIDES}:physics:target.*": (1, 0),
}
_DIMENSIONS_ON_A_HINGE = {_RESISTANCE: (2, 1)}
_DIMENSIONS_ON_A_SLIDE = {
    "physics:(lower|upper)Limit|newton:mimicCoef0": (1, 0),
    r"(newton|mjc|physxJoint):(damping|armature|stiffness)": (0, 1),
    r"newton:friction|mjc:frictionloss": (1, 1),
}
_SIGNED = (
    r"physics:(lower|upper)Limit|drive:.*:physics:target.*|state:.*|mjc:(spring)?ref"
    r"|newton:mimicCoef0|mjc:coef0|physxMimicJoint:.*:offset"
)


def change_length_unit(work: Workpiece) -> bool:
    """To centimetres, or from anything else to metres. Shapes keep their numbers and gain a scale."""
    if _is_animated(work):
        return False
    metres = 0.01 if work.metres == 1 else 1.0
    factor = work.metres / metres
    scaled = set()
    for prim in work.prims():
        if prim.GetParent().GetPath() in scaled:
            scaled.add(prim.GetPath())
        elif prim.IsA(UsdGeom.Boundable):
            scaled.add(prim.GetPath())
            set_local_matrix(prim, np.diag([factor, factor, factor, 1]) @ local_matrix(prim))
        elif prim.IsA(UsdGeom.Xformable):
            matrix = local_matrix(prim)
            matrix[:3, 3] *= factor
            set_local_matrix(prim, matrix)
            scale_matching(prim, "physics:centerOfMass|extentsHint", factor)
    for joint in work.prims(UsdPhysics.Joint):
        for side in (0, 1):
            if carrier(joint, side).GetPath() not in scaled:
                scale_matching(joint, f"physics:localPos{side}", factor)
    _convert(work, factor, 1.0)
    UsdGeom.SetStageMetersPerUnit(work.stage, metres)
    return True


def change_mass_unit(work: Workpiece) -> None:
    """To grams, or from anything else to kilograms."""
    kilograms = 0.001 if work.kilograms == 1 else 1.0
    _convert(work, 1.0, work.kilograms / kilograms)
    UsdPhysics.SetStageKilogramsPerUnit(work.stage, kilograms)


def change_up_axis(work: Workpiece) -> bool:
    if _is_animated(work):
        return False
    old, new = ("Z", "Y") if UsdGeom.GetStageUpAxis(work.stage) == "Z" else ("Y", "Z")
    turn = np.eye(4)
    turn[:3, :3] = WORLD_FROM_STAGE[new].T @ WORLD_FROM_STAGE[old]
    frames = [
        (joint, side, joint_frame(joint, side)) for joint in work.prims(UsdPhysics.Joint) for side in (0, 1)
    ]
    turned = set()
    for prim in work.prims():
        placed = prim.IsA(UsdGeom.Xformable)
        follows = prim.GetParent().GetPath() in turned
        if placed and (not follows or UsdGeom.Xformable(prim).GetResetXformStack()):
            set_local_matrix(prim, turn @ local_matrix(prim))
        if placed or follows:
            turned.add(prim.GetPath())
        for gravity in matching(prim, "physics:gravityDirection"):
            gravity.Set(Gf.Vec3f(*turn[:3, :3] @ np.array(gravity.Get())))
    for joint, side, frame in frames:
        if carrier(joint, side).GetPath() not in turned:
            set_joint_frame(work, joint, side, turn @ frame)
    UsdGeom.SetStageUpAxis(work.stage, new)
    return True


def swap_bodies(work: Workpiece) -> bool:
    joints = [*_single_axis_joints(work), *work.prims(UsdPhysics.FixedJoint)]
    for joint in joints:
        first, second = (joint.GetRelationship(f"physics:body{side}") for side in (0, 1))
        targets = first.GetTargets()
        first.SetTargets(second.GetTargets())
        second.SetTargets(targets)
        for name in ("physics:localPos", "physics:localRot"):
            _exchange(joint.GetAttribute(f"{name}0"), joint.GetAttribute(f"{name}1"))
    for joint in _single_axis_joints(work):
        _count_backwards(joint)
    return bool(joints)


def negate_axes(work: Workpiece) -> bool:
    joints = _single_axis_joints(work)
    for joint in joints:
        across = [0, 1, 0] if joint.GetAttribute("physics:axis").Get() == "X" else [1, 0, 0]
        for side in (0, 1):
            rotation = joint.GetAttribute(f"physics:localRot{side}")
            rotation.Set(rotation.Get() * Gf.Quatf(0, *across))
        _count_backwards(joint)
    return bool(joints)


def _single_axis_joints(work: Workpiece) -> list[Usd.Prim]:
    return [*work.prims(UsdPhysics.RevoluteJoint), *work.prims(UsdPhysics.PrismaticJoint)]


def _count_backwards(joint: Usd.Prim) -> None:
    """Leader and follower both turn round, so a mimic keeps its ratio."""
    _exchange(joint.GetAttribute("physics:lowerLimit"), joint.GetAttribute("physics:upperLimit"))
    scale_matching(joint, _SIGNED, -1.0)


def _exchange(first: Usd.Attribute, second: Usd.Attribute) -> None:
    value = first.Get()
    first.Set(second.Get())
    second.Set(value)


def _is_animated(work: Workpiece) -> bool:
    return any(is_animated(prim) for prim in work.prims(UsdGeom.Xformable))


def _convert(work: Workpiece, length: float, mass: float) -> None:
    """Multiplies each physical quantity by these factors, raised to the powers in its unit."""
    for prim in work.prims():
        dimensions = _DIMENSIONS | (_joint_dimensions(prim) if prim.IsA(UsdPhysics.Joint) else {})
        for pattern, (length_power, mass_power) in dimensions.items():
            scale_matching(prim, pattern, length**length_power * mass**mass_power)
        if prim.IsA(UsdPhysics.Joint):
            _convert_mimic(prim, length)


def _joint_dimensions(joint: Usd.Prim) -> dict[str, tuple[int, int]]:
    dimensions = dict(_DIMENSIONS_ON_A_SLIDE if _slides(joint) else _DIMENSIONS_ON_A_HINGE)
    for drive in UsdPhysics.DriveAPI.GetAll(joint):
        prefix = drive.GetTypeAttr().GetNamespace()
        turns = prefix.startswith(("drive:angular", "drive:rot"))
        dimensions[f"{prefix}:maxForce"] = (2, 1) if turns else (1, 1)
        if drive.GetTypeAttr().Get() != "acceleration":
            dimensions[f"{prefix}:(stiffness|damping)"] = (2, 1) if turns else (0, 1)
    return dimensions


def _convert_mimic(follower: Usd.Prim, length: float) -> None:
    """A ratio has a unit where a slide follows a hinge, or a hinge a slide."""
    for relationship in matching(follower, "newton:mimicJoint"):
        for leader in relationship.GetTargets():
            power = _slides(follower) - _slides(follower.GetStage().GetPrimAtPath(leader))
            scale_matching(follower, "newton:mimicCoef1", math.pow(length, power))


def _slides(joint: Usd.Prim) -> bool:
    return bool(joint and joint.IsA(UsdPhysics.PrismaticJoint))
