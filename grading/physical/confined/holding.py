"""Holding joints still, so that a trial of one joint is not disturbed by the others.

A held joint is given an enormous armature. Unlike a weld, that adds nothing for the solver to do. Constraints
that act only on held joints are switched off: their forces would be as enormous, and drown the rest in rounding.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from grading.physical.confined.model import Model
from grading.scene.kinematics import Link

HOLDING_ARMATURE = 1e7
"""Times the heaviest joint's own inertia."""

_COLLISION_BITS = 31


def hold(model: Model, engine: Any, links: Collection[Link]) -> None:
    """`engine` is a copy of the model's."""
    held_bodies = [model.links[link] for link in links]
    is_held = np.isin(engine.dof_bodyid, held_bodies)
    engine.dof_armature[is_held] = HOLDING_ARMATURE * engine.dof_M0.max(initial=0)
    engine.dof_frictionloss[is_held] = 0
    joint_is_held = is_held[engine.jnt_dofadr]
    engine.jnt_limited[joint_is_held] = False
    engine.actuator_biasprm[joint_is_held[engine.actuator_trnid[:, 0]]] = 0
    for link in links:
        engine.eq_active0[model.equalities.get(link.joint.path, [])] = False
    _ignore_contacts_within_held_groups(engine, set(held_bodies))


def _ignore_contacts_within_held_groups(engine: Any, held_bodies: set[int]) -> None:
    groups = np.arange(engine.nbody)
    for body, parent in enumerate(engine.body_parentid.tolist()):
        if body in held_bodies or not engine.body_dofnum[body]:
            groups[body] = groups[parent]
    kinds, partners = np.ones(engine.nbody, np.int32), np.full(engine.nbody, -1, np.int32)
    for bit, group in zip(
        range(1, _COLLISION_BITS), sorted({groups[body] for body in held_bodies}), strict=False
    ):
        kinds[groups == group], partners[groups == group] = 1 << bit, ~(1 << bit)
    solid = engine.geom_contype != 0
    engine.body_contype[:], engine.body_conaffinity[:] = kinds, partners
    engine.geom_contype[solid] = kinds[engine.geom_bodyid[solid]]
    engine.geom_conaffinity[solid] = partners[engine.geom_bodyid[solid]]
