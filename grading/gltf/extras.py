"""The physics that travels in a GLB's `extras`, in world space. docs/viewer.md describes the format.

The glTF physics extensions forbid degenerate values, so they cannot describe a damaged asset. Here a
number that is not finite is written as the string "NaN", "Infinity" or "-Infinity".
"""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, TypeAlias, cast

import numpy as np

from grading.scene.kinematics import Coordinate, Link, anchor_gap_m, build_mechanism, joint_positions
from grading.scene.model import Scene
from grading.scene.physics import Body, Collider, Joint
from grading.scene.sweeps import Sweep, sweep_joints

EXTRAS_VERSION = 1
NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}

JsonObject: TypeAlias = dict[str, Any]


def physics_extras(scene: Scene) -> JsonObject:
    mechanism = build_mechanism(scene)
    links = {link.joint: link for link in mechanism.links}
    order = {joint: index for index, joint in enumerate(scene.joints)}
    extras = {
        "version": EXTRAS_VERSION,
        "up_axis": scene.up_axis,
        "metres_per_unit": scene.metres_per_unit,
        "bodies": [_body(body, mechanism.carriers[body.path]) for body in scene.bodies],
        "colliders": [_collider(scene, collider) for collider in scene.colliders],
        "joints": [_joint(joint, links.get(joint)) for joint in scene.joints],
        "coordinates": [_coordinate(each, order[each.joint]) for each in mechanism.coordinates],
        "sweeps": [_sweep(sweep) for sweep in sweep_joints(mechanism)],
        "problems": [asdict(problem) for problem in scene.problems],
    }
    return {key: _strict(value) for key, value in extras.items()}


def _body(body: Body, carrier: int) -> JsonObject:
    return {
        "path": body.path,
        "carrier": carrier,
        "state": "dynamic" if body.dynamic else "kinematic" if body.enabled else "disabled",
        "mass_kg": body.mass_kg,
        "mass_authored": body.mass_authored,
        "centre_m": body.centre_world_m,
        "inertia": _inertia(body),
    }


def _inertia(body: Body) -> JsonObject | None:
    """Principal moments and axes, and the size of the solid box of the body's mass that has them."""
    if not np.isfinite(body.inertia_world_kg_m2).all():
        return None
    moments, axes = np.linalg.eigh(body.inertia_world_kg_m2)
    box_m = None
    if body.mass_kg > 0 and moments[0] > 0:
        box_m = np.sqrt(np.maximum(6 * (moments.sum() - 2 * moments) / body.mass_kg, 0))
    return {"moments_kg_m2": moments.tolist(), "axes": axes.T, "box_m": box_m}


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
        "mimic": joint.mimic and asdict(joint.mimic),
        "freedoms": [
            {
                "turns": freedom.turns,
                "axis": "XYZ"[freedom.axis],
                "lower": freedom.lower,
                "upper": freedom.upper,
                "position": position,
                "drive": freedom.drive and asdict(freedom.drive),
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


def _strict(value: object) -> object:
    """Plain JSON, with the seven digits that USD's floats hold. Arrays keep seven decimal places."""
    match value:
        case str() | int() | None:
            return value
        case float() | np.floating():
            text = f"{value:.7g}"
            return float(text) + 0.0 if math.isfinite(value) else NOT_FINITE[text]
        case np.ndarray():
            return value.round(7).tolist() if abs(value).max() < 1e9 else _strict(value.tolist())
        case dict():
            return {key: _strict(entry) for key, entry in value.items()}
    return [_strict(entry) for entry in cast(Iterable[object], value)]
