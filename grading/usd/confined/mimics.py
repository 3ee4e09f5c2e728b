"""Joints that follow another. UsdPhysics has no schema for it; Newton, MuJoCo and PhysX each have one."""

from grading.scene.physics import Mimic
from grading.usd.confined.freedoms import scale_of
from grading.usd.confined.properties import Properties
from grading.usd.confined.traversal import Node, is_joint

_PHYSX = "PhysxMimicJointAPI:"


def read_mimic(properties: Properties) -> Mimic | None:
    schemas = properties.node.schemas
    if "NewtonMimicAPI" in schemas or "MjcEqualityJointAPI" in schemas:
        return _newton_or_mujoco(properties)
    axes = [schema.removeprefix(_PHYSX) for schema in schemas if schema.startswith(_PHYSX)]
    return _physx(properties, f"physxMimicJoint:{axes[0]}") if axes else None


def _newton_or_mujoco(properties: Properties) -> Mimic | None:
    """follower = coef0 + coef1 × leader. MuJoCo's schema builds on Newton's, whose attributes win.

    Between a hinge and a slide, MuJoCo's converter writes coef1 in radians per unit, so it is read that way.
    """
    if properties.extension("newton:mimicEnabled") == 0:
        return None
    is_legacy = "mjc:target" in properties.authored and "newton:mimicJoint" not in properties.authored
    leader = _leader(properties, "mjc:target" if is_legacy else "newton:mimicJoint")
    if leader is None:
        return None
    units = properties.reading.units
    follower_unit, leader_unit = (1.0 if _turns(node) else units.metres for node in (properties.node, leader))
    multipliers = [properties.extension("newton:mimicCoef1"), properties.extension("mjc:coef1"), 1.0]
    multiplier = next(value for value in multipliers if value is not None)
    offset = properties.extension("newton:mimicCoef0")
    if offset is None:
        offset = (properties.extension("mjc:coef0") or 0.0) * follower_unit
    else:
        offset *= scale_of(units, _turns(properties.node)).position
    return Mimic(leader.path, multiplier * follower_unit / leader_unit, offset)


def _physx(properties: Properties, prefix: str) -> Mimic | None:
    """follower + gearing × leader + offset = 0, in degrees and stage units."""
    leader = _leader(properties, f"{prefix}:referenceJoint")
    if leader is None:
        return None
    units = properties.reading.units
    follower_unit, leader_unit = (
        scale_of(units, _turns(node)).position for node in (properties.node, leader)
    )
    gearing = properties.extension(f"{prefix}:gearing")
    multiplier = -(1.0 if gearing is None else gearing) * follower_unit / leader_unit
    return Mimic(leader.path, multiplier, -(properties.extension(f"{prefix}:offset") or 0.0) * follower_unit)


def _leader(properties: Properties, name: str) -> Node | None:
    paths = properties.target_paths(name)
    leader = properties.reading.nodes.get(paths[0]) if paths else None
    if leader is None or leader is properties.node or not is_joint(leader):
        properties.report(name, "The mimic names no other joint, so it is ignored.")
        return None
    return leader


def _turns(joint: Node) -> bool:
    return joint.type_name != "PhysicsPrismaticJoint"
