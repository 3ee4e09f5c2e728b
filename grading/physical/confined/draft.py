"""A model while it is being put together."""

import math
from collections import defaultdict
from typing import Any

import mujoco
import numpy as np

from grading.physical import settings
from grading.scene.arrays import Floats, Matrix
from grading.scene.kinematics import IDENTITY, Coordinate, Link, Mechanism
from grading.scene.model import Scene
from grading.scene.physics import Joint

WORLD = None

HARD = (settings.TIME_CONSTANT_S, 1.0)
"""A `solref`: critically damped."""


class UnsimulableError(Exception):
    """The asset cannot be built as authored, or blew up. The message says why, for the report."""


class Draft:
    def __init__(self, spec: Any, scene: Scene, mechanism: Mechanism) -> None:
        self.spec = spec
        self.scene = scene
        self.mechanism = mechanism
        self.bodies: dict[str | None, Any] = {WORLD: spec.worldbody}
        self.joints: dict[Coordinate, Any] = {}
        self.drives: dict[Coordinate, Any] = {}
        self.equalities: dict[str, list[Any]] = defaultdict(list)
        self.approximations: dict[str, list[str]] = defaultdict(list)
        by_joint = defaultdict(list)
        for coordinate in mechanism.coordinates:
            by_joint[coordinate.joint].append(coordinate)
        self.coordinates: dict[Link, list[Coordinate]] = {
            link: by_joint[link.joint] for link in mechanism.links
        }

    def placement(self, body: str | None) -> Matrix:
        """From where a body is authored to where its joints put it."""
        return self.mechanism.assembly.get(body or "", IDENTITY)

    def approximate(self, message: str, path: str) -> None:
        self.approximations[message].append(path)


def is_breakable(joint: Joint) -> bool:
    return min(joint.break_force_n, joint.break_torque_nm) < math.inf


def impedance(value: float) -> tuple[float, ...]:
    """A `solimp` that does not vary with depth."""
    return (value, value, 0.001, 0.5, 2.0)


def quaternion(rotation: Floats) -> Floats:
    result = np.empty(4)
    mujoco.mju_mat2Quat(result, np.ascontiguousarray(rotation, dtype=float).ravel())
    return result
