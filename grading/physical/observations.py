"""One trial's outcome in the plan's terms: where the reference's parts, or what stands for them, went."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from grading.physical.plan import Axis, Part, Plan, Trial
from grading.physical.runs import Fit, Load, Outcome, Run
from grading.physical.settings import SAMPLE_S
from grading.scene.arrays import Floats
from grading.scene.kinematics import IDENTITY

UNMEASURED = Fit(np.nan, np.nan, np.nan)
WEIGHTLESS = Load(0.0, np.full(3, np.nan))


@dataclass(frozen=True, eq=False)
class Observation:
    """Every array is NaN for a part that the package lacks."""

    plan: Plan
    trial: Trial
    run: Run
    pairing: Mapping[str, str]
    outcome: Outcome
    _travels: dict[Axis, Floats] = field(default_factory=dict)

    @cached_property
    def times_s(self) -> Floats:
        return np.arange(round(self.trial.duration_s / SAMPLE_S) + 1) * SAMPLE_S

    def fit(self, part: Part) -> Fit:
        return self.run.fits.get(self.pairing.get(part.path or "", ""), UNMEASURED)

    def load(self, part: Part) -> Load:
        return self.run.loads.get(self.pairing.get(part.path or "", ""), WEIGHTLESS)

    def motion(self, part: str | None) -> Floats:
        """Shape (samples, 4, 4): what moves a part from where it was authored."""
        if part is not None and part not in self.pairing:
            return np.full((len(self.times_s), 4, 4), np.nan)
        return self.body_motion(self.pairing[part] if part else "")

    def body_motion(self, body: str) -> Floats:
        """The same, by the package's own path."""
        assembled = self.run.assembly.get(body, IDENTITY)
        if body in self._movements:
            return self._movements[body] @ assembled
        return np.broadcast_to(assembled, (len(self.times_s), 4, 4))

    def markers_m(self, part: Part) -> Floats:
        """Shape (samples, markers, 3)."""
        return moved_points(self.motion(part.path), part.markers_m)

    def relative_motion(self, axis: Axis) -> Floats:
        """Of an axis's child, seen from its parent."""
        parent, child = self.motion(axis.parent), self.motion(axis.child).copy()
        child[:, :3, 3] -= parent[:, :3, 3]
        child[:, :3] = parent[:, :3, :3].transpose(0, 2, 1) @ child[:, :3]
        return child

    def travel(self, axis: Axis) -> Floats:
        """How far the child has turned about the axis or slid along it, in radians or metres."""
        if axis not in self._travels:
            motion = self.relative_motion(axis)
            self._travels[axis] = _turn(motion, axis) if axis.turns else self._slide(motion, axis)
        return self._travels[axis]

    def _slide(self, motion: Floats, axis: Axis) -> Floats:
        centre = self.plan.carried_by(axis).centre_m
        slid: Floats = (moved_points(motion, centre[None])[:, 0] - centre) @ axis.direction
        return slid

    @cached_property
    def _movements(self) -> dict[str, Floats]:
        motions = {}
        for movement in self.outcome.movements:
            motions.update(dict.fromkeys(movement.bodies, _matrices(movement.poses)))
        return motions


def moved_points(motions: Floats, points: Floats) -> Floats:
    moved: Floats = points @ motions[:, :3, :3].transpose(0, 2, 1) + motions[:, None, :3, 3]
    return moved


def _turn(motion: Floats, axis: Axis) -> Floats:
    """The twist about the axis, counted on through whole turns."""
    rotation = motion[:, :3, :3]
    skew = (rotation - rotation.transpose(0, 2, 1))[:, (2, 0, 1), (1, 2, 0)]
    cosine = np.trace(rotation, axis1=1, axis2=2) - axis.direction @ rotation @ axis.direction
    angles: Floats = np.unwrap(np.arctan2(skew @ axis.direction, cosine))
    return angles


def _matrices(poses: Floats) -> Floats:
    w, vector = poses[:, 3, None, None], poses[:, 4:]
    cross = np.zeros((len(poses), 3, 3))
    cross[:, (2, 0, 1), (1, 2, 0)] = vector
    cross[:, (1, 2, 0), (2, 0, 1)] = -vector
    matrices = np.tile(IDENTITY, (len(poses), 1, 1))
    matrices[:, :3, :3] += 2 * w * cross + 2 * cross @ cross
    matrices[:, :3, 3] = poses[:, :3]
    return matrices
