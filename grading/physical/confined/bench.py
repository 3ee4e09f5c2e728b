"""The test bench: it holds, pushes and drops one model as a plan says, and notes how the parts move."""

import copy
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import mujoco
import numpy as np

from grading.physical.confined.draft import UnsimulableError, is_breakable
from grading.physical.confined.holding import hold
from grading.physical.confined.model import Model
from grading.physical.confined.probes import Surface
from grading.physical.confined.servos import Servos
from grading.physical.plan import Axis, Plan, Trial, Variation
from grading.physical.runs import Movement, Outcome
from grading.physical.settings import GRAVITY_M_S2, SAMPLE_S, STEPS_PER_SAMPLE
from grading.records.physical import TrialKind
from grading.scene.arrays import Floats
from grading.scene.kinematics import Link
from grading.scene.physics import Drive

STILL = 1e-6
"""In metres or radians, or either per second."""
SAMPLES_AT_REST = 2
RUNAWAY = 200.0
"""A loose part that a push has sped up this much has failed. Pushing on would blow the whole run up."""
AS_AUTHORED = Variation()
TUMBLE = Axis("", None, None, True, np.zeros(3), np.full(3, 3**-0.5), rest=0.0, span=0.0, driven=False)
"""A slanting axis. An object that lands flat shows nothing of its inertia, so that is felt about this."""

_DISABLE = mujoco.mjtDisableBit
_ALL_BUT_INERTIA = int(
    _DISABLE.mjDSBL_CONTACT | _DISABLE.mjDSBL_LIMIT | _DISABLE.mjDSBL_FRICTIONLOSS | _DISABLE.mjDSBL_ACTUATION
)
_WARNING = mujoco.mjtWarning
_BLOW_UPS = {
    _WARNING.mjWARN_BADQPOS: "a position became infinite",
    _WARNING.mjWARN_BADQVEL: "a speed became infinite",
    _WARNING.mjWARN_BADQACC: "an acceleration became infinite",
    _WARNING.mjWARN_CONTACTFULL: "there were too many contacts",
    _WARNING.mjWARN_CNSTRFULL: "there were too many constraints",
}


class Resistance(NamedTuple):
    """What opposes a push along an axis, with all that is geared to it."""

    inertia: float
    damping: float
    friction: float


class Bench:
    def __init__(self, model: Model, plan: Plan, pairing: Mapping[str, str]) -> None:
        """`pairing` gives the model's body for each of the plan's parts that it has."""
        self.model, self.plan = model, plan
        self.data = mujoco.MjData(model.engine)
        self._bodies: dict[str | None, str | None] = {None: None}
        self._bodies.update(pairing.items())
        self._links: dict[frozenset[int], list[Link]] = defaultdict(list)
        for link in model.links:
            self._links[frozenset(map(model.rigid_group, (link.parent, link.child)))].append(link)
        self._groups: dict[int, list[str]] = defaultdict(list)
        for body in model.scene.bodies:
            self._groups[model.rigid_group(body.path)].append(body.path)
        self._breakable = [link for link in model.links if is_breakable(link.joint)]
        self._max_efforts = np.full(model.engine.nu, np.inf)
        for coordinate, actuator in model.drives.items():
            self._max_efforts[actuator] = (coordinate.freedom.drive or Drive()).max_effort

    def perform(self, trial: Trial, variation: Variation = AS_AUTHORED) -> Outcome:
        if trial.probes_m is not None:
            return self._probe(trial.part, trial.probes_m)
        if not trial.phases:
            return Outcome()
        engine = self._rig(trial, variation)
        axis = self.plan.axes[trial.axes[0]] if trial.axes else None
        felt = replace(TUMBLE, child=trial.part) if trial.kind is TrialKind.DROP else axis
        resistance = self._resistance(engine, felt) if felt else None
        servos = Servos(engine, self.data, self._max_efforts)
        self.reset(engine)
        is_free = engine.jnt_type == mujoco.mjtJoint.mjJNT_FREE
        self.data.qpos[engine.jnt_qposadr[is_free] + 1] += trial.lift_m
        self._start_within_limits(engine)
        samples = [self._sample(engine)]
        broken: set[Link] = set()
        for phase in trial.phases:
            if axis and (drive := self._drive(axis)):
                actuator, sign = drive
                servos.shift_target(actuator, sign * phase.target_shift)
            end, resting = len(samples) + round(phase.duration_s / SAMPLE_S), 0
            # Most of a push is spent against a stop. Nothing changes there until the phase does.
            while len(samples) < end and resting < SAMPLES_AT_REST:
                if axis and phase.effort:
                    self.data.qfrc_applied = phase.effort * self._unit_push(engine, axis)
                servos.advance(STEPS_PER_SAMPLE)
                broken |= self._overloaded(engine)
                samples.append(self._sample(engine))
                speed = np.abs(self.data.qvel).max(initial=0)
                resting = resting + 1 if speed < STILL else 0
                if phase.effort and speed > RUNAWAY:
                    break
            samples += samples[-1:] * (end - len(samples))
            self._check_stable(trial)
        return Outcome(
            self._movements(np.array(samples)), resistance.inertia if resistance else None, len(broken)
        )

    def resistance(self, trial: Trial) -> Resistance | None:
        return self._resistance(self._rig(trial, AS_AUTHORED), self.plan.axes[trial.axes[0]])

    def reset(self, engine: Any) -> None:
        mujoco.mj_resetData(engine, self.data)
        mujoco.mj_kinematics(engine, self.data)

    def _start_within_limits(self, engine: Any) -> None:
        """A stop is a stiff spring, which would fling open a door that stands one degree past it."""
        single = np.isin(engine.jnt_type, (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE))
        limited = single & engine.jnt_limited.astype(bool)
        positions = engine.jnt_qposadr[limited]
        self.data.qpos[positions] = self.data.qpos[positions].clip(*engine.jnt_range[limited].T)

    def _probe(self, part: str | None, probes_m: Floats) -> Outcome:
        if part not in self._bodies:
            return Outcome()
        self.reset(self.model.engine)
        surface = Surface(self.model, self.data, self._bodies[part])
        clearances_m, frictions = np.array([surface.touch(probe) for probe in probes_m]).T
        return Outcome(clearances_m=clearances_m, frictions=frictions)

    def _rig(self, trial: Trial, variation: Variation) -> Any:
        """A copy of the model with gravity set, other joints held, and a pushed joint's drives let go."""
        engine = copy.copy(self.model.engine)
        toward_x, toward_z = variation.tilt_rad
        engine.opt.gravity = np.array([toward_x, -1, toward_z]) * GRAVITY_M_S2 * trial.under_gravity
        factors = np.where(np.unique(engine.body_weldid, return_inverse=True)[1] % 2, 1, -1)
        engine.body_mass *= variation.mass**factors
        engine.body_inertia *= variation.mass ** factors[:, None]
        engine.actuator_biasprm *= variation.gain
        if variation.mass != 1:
            mujoco.mj_setConst(engine, self.data)
        if self.model.floor is not None and not trial.under_gravity:
            engine.geom_contype[self.model.floor] = engine.geom_conaffinity[self.model.floor] = 0
        if trial.kind is TrialKind.SETTLING:
            return engine
        moving = [self.plan.axes[index] for index in trial.axes]
        hold(self.model, engine, self._links_to_hold(moving))
        if trial.kind is TrialKind.PUSH:
            for axis in moving:
                if axis.driven and (drive := self._drive(axis)):
                    engine.actuator_biasprm[drive[0]] = 0
        return engine

    def _links_to_hold(self, moving: list[Axis]) -> set[Link]:
        """A joint that the reference lacks is held as well, so that a part hung on the wrong one rides along.

        It is left free if it carries a part under trial, or closes a loop.
        """
        model = self.model
        tried = {model.rigid_group(side) for axis in moving for side in self._sides(axis) or ()}
        held = {link for axis in self.plan.axes for link in self._links_along(axis)}
        held |= {
            link
            for link, coordinates in model.coordinates.items()
            if coordinates and not link.closes_loop and model.rigid_group(link.child) not in tried
        }
        return held - {link for axis in moving for link in self._links_along(axis)}

    def _sides(self, axis: Axis) -> tuple[str | None, str | None] | None:
        """None if the model lacks either of the axis's parts."""
        if axis.parent in self._bodies and axis.child in self._bodies:
            return self._bodies[axis.parent], self._bodies[axis.child]
        return None

    def _links_along(self, axis: Axis) -> list[Link]:
        """The model's joints between the same two rigid groups, whichever bodies of them they name."""
        sides = self._sides(axis)
        return self._links.get(frozenset(map(self.model.rigid_group, sides)), []) if sides else []

    def _drive(self, axis: Axis) -> tuple[int, float] | None:
        """The actuator most nearly along an axis, and 1 or −1 for whether its position grows the same way."""
        alignments = {}
        for link in self._links_along(axis):
            same_way = self.model.rigid_group(link.child) == self.model.rigid_group(self._bodies[axis.child])
            for coordinate in self.model.coordinates[link]:
                if coordinate in self.model.drives and coordinate.freedom.turns == axis.turns:
                    alignment = float(coordinate.direction @ axis.direction)
                    alignments[self.model.drives[coordinate]] = alignment if same_way else -alignment
        if not alignments:
            return None
        actuator = max(alignments, key=lambda index: abs(alignments[index]))
        return actuator, math.copysign(1, alignments[actuator])

    def _unit_push(self, engine: Any, axis: Axis) -> Floats:
        """The joint-space force of a unit effort along the axis, wherever the parent has carried it."""
        force = np.zeros(engine.nv)
        if (sides := self._sides(axis)) is None:
            return force
        parent, child = (self.model.bodies[side] for side in sides)
        data = self.data
        mujoco.mj_comPos(engine, data)
        direction = data.xmat[parent].reshape(3, 3) @ axis.direction
        point = data.xpos[child] + data.xmat[child].reshape(3, 3) @ axis.point_m
        for body, effort in ((child, direction), (parent, -direction)):
            mujoco.mj_applyFT(
                engine, data, effort * (not axis.turns), effort * axis.turns, point, body, force
            )
        return force

    def _resistance(self, engine: Any, axis: Axis) -> Resistance | None:
        """From the first instant, before damping can hide it. Loops and mimics count; stops do not."""
        option = engine.opt
        usual = option.integrator, option.disableflags
        option.integrator = mujoco.mjtIntegrator.mjINT_EULER
        option.disableflags |= _ALL_BUT_INERTIA
        self.reset(engine)
        push = self._unit_push(engine, axis)
        accelerations = []
        for effort in (0.0, 1.0):
            self.data.qfrc_applied = effort * push
            mujoco.mj_forward(engine, self.data)
            accelerations.append(self.data.qacc.copy())
        option.integrator, option.disableflags = usual
        gained = accelerations[1] - accelerations[0]
        mobility = float(push @ gained)
        if not mobility > 1e-12:
            return None
        gearing = np.abs(gained / mobility)
        return Resistance(1 / mobility, engine.dof_damping @ gearing**2, engine.dof_frictionloss @ gearing)

    def _overloaded(self, engine: Any) -> set[Link]:
        if not self._breakable:
            return set()
        mujoco.mj_rnePostConstraint(engine, self.data)
        overloaded = set()
        for link in self._breakable:
            body = self.model.links[link]
            torque, force = np.split(self.data.cfrc_int[body], 2)
            anchor = self.data.xpos[body] + self.data.xmat[body].reshape(3, 3) @ link.joint.anchor0_world_m
            torque = torque + np.cross(self.data.subtree_com[engine.body_rootid[body]] - anchor, force)
            joint = link.joint
            if np.linalg.norm(force) > joint.break_force_n or np.linalg.norm(torque) > joint.break_torque_nm:
                overloaded.add(link)
        return overloaded

    def _sample(self, engine: Any) -> Floats:
        mujoco.mj_kinematics(engine, self.data)
        return np.concatenate([self.data.xpos, self.data.xquat], axis=1)

    def _movements(self, samples: Floats) -> tuple[Movement, ...]:
        moved = np.abs(samples - (0, 0, 0, 1, 0, 0, 0)).max(axis=(0, 2)) > STILL
        return tuple(
            Movement(tuple(bodies), samples[:, group])
            for group, bodies in self._groups.items()
            if moved[group]
        )

    def _check_stable(self, trial: Trial) -> None:
        """MuJoCo resets itself after a blow-up and carries on, so only its warnings tell."""
        for warning, cause in _BLOW_UPS.items():
            if self.data.warning[warning].number:
                raise UnsimulableError(f"The simulation blew up in the trial “{trial.title}”: {cause}.")
