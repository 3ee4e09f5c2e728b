"""Joints, read attribute by attribute: usd-core's parser calls most damaged joints valid."""

import math
from dataclasses import dataclass, field

from grading.scene.arrays import Matrix
from grading.scene.model import ProblemKind
from grading.scene.physics import Joint, JointType
from grading.usd.confined.frames import frame_on
from grading.usd.confined.freedoms import read_distance, read_freedoms, scale_of
from grading.usd.confined.mimics import read_mimic
from grading.usd.confined.properties import Properties
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import Node, is_joint

_TYPES = {
    "PhysicsFixedJoint": JointType.FIXED,
    "PhysicsRevoluteJoint": JointType.REVOLUTE,
    "PhysicsPrismaticJoint": JointType.PRISMATIC,
    "PhysicsSphericalJoint": JointType.SPHERICAL,
    "PhysicsDistanceJoint": JointType.DISTANCE,
}
_WITH_AXIS = (JointType.REVOLUTE, JointType.PRISMATIC, JointType.SPHERICAL)
_AXES = ("X", "Y", "Z")


@dataclass(frozen=True, slots=True)
class JointPrim:
    joint: Joint
    static_targets: list[Node] = field(default_factory=list)
    """Targets that belong to no body, which `Joint` holds as the world."""


def read_joint_prims(reading: Reading) -> list[JointPrim]:
    joints = []
    for node in reading.nodes.values():
        if is_joint(node):
            joints.append(_read(Properties(reading, node, ProblemKind.JOINT)))
        elif "Joint" in node.type_name and not node.in_instancer:
            kind = ProblemKind.APPROXIMATED if node.type_name.startswith("Physx") else ProblemKind.JOINT
            reading.report(
                kind, node.path, f"{node.type_name} is no UsdPhysics joint type, so it is left out."
            )
    return joints


def _read(properties: Properties) -> JointPrim:
    joint_type = _TYPES.get(properties.node.type_name, JointType.D6)
    targets = [_target(properties, side) for side in (0, 1)]
    body0, body1 = (target.body if target else None for target in targets)
    if body0 is None and body1 is None:
        properties.report("physics:body1", "Neither side is a rigid body, so the joint moves nothing.")
    elif body0 == body1:
        properties.report("physics:body1", f"Both sides are {body0}, so the joint joins it to itself.")
    axis = _AXES.index(properties.token("physics:axis", _AXES, "X")) if joint_type in _WITH_AXIS else 0
    units = properties.reading.units
    joint = Joint(
        path=properties.node.path,
        type=joint_type,
        body0=body0,
        body1=body1,
        frame0_world=_frame(properties, targets[0], 0),
        frame1_world=_frame(properties, targets[1], 1),
        axis=axis,
        freedoms=read_freedoms(properties, joint_type, axis),
        distance_m=read_distance(properties, joint_type),
        mimic=read_mimic(properties),
        enabled=properties.flag("physics:jointEnabled", True),
        collision_enabled=properties.flag("physics:collisionEnabled", False),
        excluded_from_articulation=properties.flag("physics:excludeFromArticulation", False),
        break_force_n=properties.amount("physics:breakForce", math.inf) * scale_of(units, False).effort,
        break_torque_nm=properties.amount("physics:breakTorque", math.inf) * scale_of(units, True).effort,
    )
    return JointPrim(joint, [target for target in targets if target and target.body is None])


def _target(properties: Properties, side: int) -> Node | None:
    name = f"physics:body{side}"
    paths = properties.target_paths(name)
    if not paths:
        return None
    if len(paths) > 1:
        properties.report(name, f"It has {len(paths)} targets, and only the first counts.")
    target = properties.reading.nodes.get(paths[0])
    if target is None:
        properties.report(name, f"{paths[0]} does not exist or is inactive, so this side is the world.")
    return target


def _frame(properties: Properties, target: Node | None, side: int) -> Matrix:
    """Relative to the target itself, which may be a child of the body."""
    position = properties.vector(f"physics:localPos{side}")
    return frame_on(properties.reading, target, position, properties.rotation(f"physics:localRot{side}"))
