"""The physics that travels in a GLB's `extras`, in world space. docs/viewer.md describes the format.

The glTF physics extensions forbid degenerate values, so they cannot describe a damaged asset. Here a
number that is not finite is written as the string "NaN", "Infinity" or "-Infinity".
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from msgspec import to_builtins

from grading.scene.arrays import Floats, all_below
from grading.scene.kinematics import Coordinate, Link, anchor_gap_m, build_mechanism, joint_positions
from grading.scene.model import Scene
from grading.scene.physics import Body, Collider, Joint
from grading.scene.sweeps import Sweep, sweep_joints

EXTRAS_VERSION = 1
NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_PLAIN = {str, int, bool, type(None)}
_REALS = (float, np.floating)

JsonObject: TypeAlias = dict[str, Any]


def physics_extras(scene: Scene) -> JsonObject:
    mechanism = build_mechanism(scene)
    links = {link.joint: link for link in mechanism.links}
    order = {joint: index for index, joint in enumerate(scene.joints)}
    extras = {
        "version": EXTRAS_VERSION,
        "up_axis": scene.up_axis,
        "metres_per_unit": scene.metres_per_unit,
        "bodies": _bodies(scene.bodies, mechanism.carriers),
        "colliders": [_collider(scene, collider) for collider in scene.colliders],
        "joints": [_joint(joint, links.get(joint)) for joint in scene.joints],
        "coordinates": [_coordinate(each, order[each.joint]) for each in mechanism.coordinates],
        "sweeps": [_sweep(sweep) for sweep in sweep_joints(mechanism)],
        "problems": [to_builtins(problem) for problem in scene.problems],
    }
    return dict(_strict(extras))


def _bodies(bodies: Sequence[Body], carriers: Mapping[str, int]) -> list[JsonObject]:
    tensors = np.array([body.inertia_world_kg_m2 for body in bodies]).reshape(-1, 3, 3)
    finite = np.isfinite(tensors).all(axis=(1, 2))
    moments, axes = np.linalg.eigh(np.where(finite[:, None, None], tensors, 0))
    return [
        {
            "path": body.path,
            "carrier": carriers[body.path],
            "state": "dynamic" if body.dynamic else "kinematic" if body.enabled else "disabled",
            "mass_kg": body.mass_kg,
            "mass_authored": body.mass_authored,
            "centre_m": body.centre_world_m,
            "inertia": _inertia(body.mass_kg, moments[index].tolist(), axes[index])
            if finite[index]
            else None,
        }
        for index, body in enumerate(bodies)
    ]


def _inertia(mass_kg: float, moments: list[float], axes: Floats) -> JsonObject:
    """Principal moments and axes, and the size of the solid box of that mass that has them."""
    box_m = None
    if mass_kg > 0 and moments[0] > 0:
        box_m = [math.sqrt(max(6 * (sum(moments) - 2 * moment) / mass_kg, 0)) for moment in moments]
    return {"moments_kg_m2": moments, "axes": axes.T, "box_m": box_m}


def _collider(scene: Scene, collider: Collider) -> JsonObject:
    shape = scene.meshes[collider.mesh].shape
    return {
        "path": collider.path,
        "body": collider.body,
        "enabled": collider.enabled,
        "shape": shape.kind if shape else "mesh",
        "approximation": collider.approximation,
        "static_friction": collider.static_friction,
        "dynamic_friction": collider.dynamic_friction,
    }


def _joint(joint: Joint, link: Link | None) -> JsonObject:
    return {
        "path": joint.path,
        "type": joint.type,
        "enabled": joint.enabled,
        "bodies": [joint.body0, joint.body1],
        "anchors_m": [joint.anchor0_world_m, joint.anchor1_world_m],
        "gap_m": anchor_gap_m(joint),
        "axis": joint.axis_world,
        "parent": link.parent if link else joint.body0,
        "child": link.child if link else joint.body1,
        "closes_loop": link is not None and link.closes_loop,
        "mimic": joint.mimic and to_builtins(joint.mimic),
        "freedoms": [
            {
                "turns": freedom.turns,
                "axis": "XYZ"[freedom.axis],
                "lower": freedom.lower,
                "upper": freedom.upper,
                "position": position,
                "drive": freedom.drive and to_builtins(freedom.drive),
            }
            for freedom, position in zip(joint.freedoms, joint_positions(joint), strict=True)
        ],
    }


def _coordinate(coordinate: Coordinate, joint: int) -> JsonObject:
    return {
        "joint": joint,
        "freedom": coordinate.index,
        "turns": coordinate.freedom.turns,
        "rest": coordinate.rest,
        "point_m": coordinate.point_m,
        "direction": coordinate.direction,
        "parent": coordinate.parent,
    }


def _sweep(sweep: Sweep) -> JsonObject:
    return {
        "members": sweep.members,
        "positions": sweep.positions,
        "start": sweep.start,
        "end": sweep.end,
        "note": sweep.note,
    }


def _strict(value: Any) -> Any:
    """Plain JSON, with the seven digits that USD's floats hold. Arrays keep seven decimal places."""
    if isinstance(value, dict):
        return {key: entry if type(entry) in _PLAIN else _strict(entry) for key, entry in value.items()}
    if isinstance(value, _REALS):
        text = f"{value:.7g}"
        return NOT_FINITE.get(text) or float(text) + 0.0
    if isinstance(value, np.ndarray):
        return value.round(7).tolist() if all_below(value, 1e9) else _strict(value.tolist())
    return [_strict(entry) for entry in value] if isinstance(value, list | tuple) else value
