"""Stepping a model whose drives have a greatest effort.

MuJoCo clamps the effort that a drive asks for at the start of a step, and integrates a clamped drive
explicitly. A stiff drive on a light part then flips between its limits at every step: a robot's fingers shake
by tens of degrees, and a drone's gimbal blows up. So the clamp is applied here, to the effort at the end of
the step. A step that turns out to have guessed wrongly which drives are saturated is taken again.
"""

from typing import Any

import mujoco
import numpy as np

from grading.scene.arrays import Floats

ATTEMPTS = 6

_STATE = int(mujoco.mjtState.mjSTATE_FULLPHYSICS | mujoco.mjtState.mjSTATE_WARMSTART)


class Servos:
    def __init__(self, engine: Any, data: Any, max_efforts: Floats) -> None:
        self._engine, self._data, self._max_efforts = engine, data, max_efforts
        self._laws = engine.actuator_biasprm[:, :3].copy()
        joints = engine.actuator_trnid[:, 0]
        self._positions, self._speeds = engine.jnt_qposadr[joints], engine.jnt_dofadr[joints]
        self._can_saturate = bool((self._laws.any(axis=1) & np.isfinite(max_efforts)).any())
        self._saturation = np.zeros(engine.nu)
        self._before = np.empty(mujoco.mj_stateSize(engine, _STATE))

    def shift_target(self, actuator: int, distance: float) -> None:
        self._laws[actuator, 0] -= self._laws[actuator, 1] * distance
        self._saturate(self._saturation)

    def advance(self, steps: int) -> None:
        if not self._can_saturate:
            mujoco.mj_step(self._engine, self._data, steps)
            return
        for _ in range(steps):
            self._step()

    def _step(self) -> None:
        engine, data = self._engine, self._data
        constant, per_position, per_speed = self._laws.T
        mujoco.mj_getState(engine, data, self._before, _STATE)
        for attempt in range(ATTEMPTS):
            if attempt:
                mujoco.mj_setState(engine, data, self._before, _STATE)
            mujoco.mj_step(engine, data)
            asked = constant + per_position * data.qpos[self._positions] + per_speed * data.qvel[self._speeds]
            saturation = np.trunc(asked / self._max_efforts).clip(-1, 1)
            if (saturation == self._saturation).all():
                return
            # A drive that overshot at one limit belongs between the limits, not at the other.
            self._saturate(np.where(saturation * self._saturation < 0, 0, saturation))

    def _saturate(self, saturation: Floats) -> None:
        self._saturation = saturation
        laws, saturated = self._laws.copy(), saturation != 0
        laws[saturated] = 0
        laws[saturated, 0] = saturation[saturated] * self._max_efforts[saturated]
        self._engine.actuator_biasprm[:, :3] = laws
