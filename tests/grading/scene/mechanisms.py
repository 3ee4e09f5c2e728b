"""Small mechanisms built straight as Scenes, in the XY plane, with every hinge about Z."""

import math
from dataclasses import replace

import numpy as np

from grading.scene.arrays import transform_points
from grading.scene.model import Scene
from grading.scene.physics import Body, Freedom, Joint, JointType


def frame(x=0.0, y=0.0, degrees=0.0):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])


def hinge(path, body0, body1, at=(0, 0), limits=(-math.inf, math.inf), **changes):
    freedom = Freedom(True, 2, *map(math.radians, limits))
    joint = Joint(path, JointType.REVOLUTE, body0, body1, frame(*at), frame(*at), 2, (freedom,))
    return replace(joint, **changes)


def slide(path, body0, body1, at=(0, 0), limits=(-math.inf, math.inf)):
    return Joint(
        path, JointType.PRISMATIC, body0, body1, frame(*at), frame(*at), 0, (Freedom(False, 0, *limits),)
    )


def scene_of(*joints, **changes):
    """`changes` gives Body fields by path."""
    paths = dict.fromkeys(side for joint in joints for side in (joint.body0, joint.body1) if side)
    bodies = [
        replace(Body(path, frame(), 1.0, np.zeros(3), np.eye(3)), **changes.get(path, {})) for path in paths
    ]
    return Scene(bodies=tuple(bodies), joints=joints)


def _mirrored(freedoms):
    return tuple(replace(freedom, lower=-freedom.upper, upper=-freedom.lower) for freedom in freedoms)


def swapped(joint):
    return replace(
        joint,
        body0=joint.body1,
        body1=joint.body0,
        frame0_world=joint.frame1_world,
        frame1_world=joint.frame0_world,
        freedoms=_mirrored(joint.freedoms),
    )


def negated(joint):
    half_turn = np.diag([-1.0, 1, -1, 1])
    return replace(
        joint,
        frame0_world=joint.frame0_world @ half_turn,
        frame1_world=joint.frame1_world @ half_turn,
        freedoms=_mirrored(joint.freedoms),
    )


def parallelogram(crank_limits=(-60, 60), rocker_limits=(-math.inf, math.inf)):
    """Two upright links 1 m long and 2 m apart, with a coupler across their tops."""
    return (
        hinge("crank", None, "left", (0, 0), crank_limits),
        hinge("elbow", "left", "coupler", (0, 1)),
        hinge("wrist", "coupler", "right", (2, 1)),
        hinge("rocker", None, "right", (2, 0), rocker_limits),
    )


def carried(motions, body, x, y):
    return transform_points(motions[body], np.array([x, y, 0.0]))[:2]
