"""The traces and the replay of judged trials."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from grading.physical.observations import Observation, moved_points
from grading.physical.settings import SAMPLE_S
from grading.physical.verdicts import JudgedTrial, shown
from grading.records.physical import Clip, Replay, Trace, Traces, Track, Version
from grading.scene.arrays import Floats

DECIMALS = 4
"""A tenth of a millimetre, and about a hundredth of a degree."""

_AT_REST = (0, 0, 0, 0, 0, 0, 1)


def traces_of(trials: Sequence[JudgedTrial]) -> Traces:
    return Traces(trials={judged.trial.id: tuple(_traces(judged)) for judged in trials})


def replay_of(trials: Sequence[JudgedTrial]) -> Replay:
    return Replay(interval_s=SAMPLE_S, clips={judged.trial.id: _clip(judged) for judged in trials})


def _traces(judged: JudgedTrial) -> Iterator[Trace]:
    for index, curve in enumerate(judged.curves[Version.REFERENCE]):
        values = {
            version: tuple(shown(value, curve.unit) for value in curves[index].values.tolist())
            for version, curves in judged.curves.items()
        }
        interval_s = SAMPLE_S if judged.trial.phases else None
        yield Trace(name=curve.name, unit=curve.unit, interval_s=interval_s, values=values)


def _clip(judged: JudgedTrial) -> Clip:
    trial, plan = judged.trial, judged.observations[Version.REFERENCE].plan
    probes_m = [] if trial.probes_m is None else trial.probes_m.round(DECIMALS).tolist()
    return Clip(
        duration_s=round(trial.duration_s, 6),
        tracks={version: tuple(_tracks(seen)) for version, seen in judged.observations.items()},
        floor_m=plan.floor_m if trial.under_gravity else None,
        probes_m=probes_m,
        missed_probes=judged.missed if probes_m else (),
    )


def _tracks(seen: Observation) -> Iterator[Track]:
    """One for each set of bodies that share a movement and were assembled alike."""
    movements = {
        body: index for index, movement in enumerate(seen.outcome.movements) for body in movement.bodies
    }
    groups = defaultdict(list)
    for body in seen.run.fits:
        assembled = (seen.run.assembly.get(body, np.eye(4)) - np.eye(4)).round(DECIMALS) + 0.0
        if body in movements or assembled.any():
            groups[movements.get(body), assembled.tobytes()].append(body)
    centres = {seen.pairing.get(part.path or ""): part.centre_m for part in seen.plan.parts}
    for bodies in groups.values():
        pivot = next((centres[body] for body in bodies if body in centres), np.zeros(3)).round(DECIMALS)
        poses = _poses(seen.body_motion(bodies[0]), pivot)
        if (poses != _AT_REST).any():
            yield Track(bodies=tuple(bodies), pivot_m=pivot.tolist(), poses=poses.ravel().tolist())


def _poses(motion: Floats, pivot: Floats) -> Floats:
    shifts = moved_points(motion, pivot[None])[:, 0] - pivot
    turns = Rotation.from_matrix(motion[:, :3, :3].copy()).as_quat(canonical=True)
    poses = np.hstack([shifts, turns]).round(DECIMALS) + 0.0
    changes = np.flatnonzero((poses != poses[-1]).any(axis=1))
    return poses[: changes[-1] + 2 if len(changes) else 1]
