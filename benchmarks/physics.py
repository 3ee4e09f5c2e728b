"""Our simulation beside Newton's: whether the two agree on a swing, and what a cabinet costs each.

Newton reads the USD with its own importer, so agreement checks our reader and model as well as the engine.
Gravity leans, so that upright doors swing too. A swing is compared until just before a joint first meets a stop
or a part another, since the two engines model those differently.
"""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.measuring import cost_of, exit_with
from benchmarks.peers import peer_python
from grading.dataset.cache import NO_CACHE
from grading.physical.confined.bench import Bench
from grading.physical.confined.model import build_model
from grading.physical.observations import Observation, moved_points
from grading.physical.plan import Phase, Plan, Trial, Variation
from grading.physical.runs import Run
from grading.physical.settings import GRAVITY_M_S2, SAMPLE_S, STEP_S, STEPS_PER_SAMPLE
from grading.physical.simulation import follow_plan, study_reference
from grading.physical.solids import marked_parts, solid_scene
from grading.physical.verdicts import judge_trials
from grading.records.objective import Tolerances
from grading.records.physical import TrialKind
from grading.scene.arrays import Floats
from grading.scene.model import Scene
from grading.usd.scenes import read_path
from tests.shared import corpus

NEWTON = ("newton==1.9.0", "warp-lang==1.20.1", "newton-usd-schemas==0.6.0", "usd-core==26.11")
SCRIPT = Path(__file__).parent / "peer_scripts" / "newton_swing.py"
CABINET = "physics/cabinet_synth"
ROUNDS = 5
AGREEMENT = 0.02

SWINGS = {
    CABINET: ((0.0, -0.3), 0.36),
    "physics/faucet": ((20.0, 0.0), 1.0),
    "physics/dishwasher": ((0.0, -0.3), 0.4),
    "physics/anymal_c": ((0.3, 0.0), 0.26),
}
"""Gravity's lean toward the world's X and Z, and the seconds compared."""


def request(asset: str, gravity: Sequence[float], seconds: float, collide: bool = False) -> dict[str, object]:
    folder, root = corpus()[asset]
    timing = {"step_s": STEP_S, "steps_per_sample": STEPS_PER_SAMPLE, "samples": round(seconds / SAMPLE_S)}
    return {"layer": str(folder / root), "gravity": list(gravity), "collide": collide, **timing}


def newtons(python: Path, requests: Sequence[dict[str, object]]) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        question, answer = Path(scratch, "request.json"), Path(scratch, "answer.json")
        question.write_text(json.dumps(requests))
        subprocess.run(
            [python, "-W", "ignore", SCRIPT, question, answer], check=True, stdout=subprocess.DEVNULL
        )
        return json.loads(answer.read_text())


def our_swing(scene: Scene, lean: tuple[float, float], seconds: float) -> Observation:
    plan = Plan(1.0, marked_parts(scene))
    trial = Trial("swing", TrialKind.SETTLING, "Swing", "", phases=(Phase(seconds),))
    pairing = {body.path: body.path for body in scene.bodies}
    model = build_model(solid_scene(scene, NO_CACHE))
    outcome = Bench(model, plan, pairing).perform(trial, Variation(tilt_rad=lean))
    return Observation(plan, trial, Run(assembly=dict(model.mechanism.assembly)), pairing, outcome)


def motion_from(poses: Floats, scene: Scene) -> Floats:
    """Newton's poses of a body, as its motion since the first of them, in our world's axes."""
    matrices = np.tile(np.eye(4), (len(poses), 1, 1))
    matrices[:, :3, :3] = scene.stage_from_world.T @ Rotation.from_quat(poses[:, 3:]).as_matrix()
    matrices[:, :3, 3] = poses[:, :3] @ scene.stage_from_world
    motion: Floats = matrices @ np.linalg.inv(matrices[0])
    return motion


def compare_swings(python: Path) -> dict[str, bool]:
    scenes = {asset: read_path(*corpus()[asset]) for asset in SWINGS}
    requests = [
        request(asset, (scenes[asset].stage_from_world @ (x, -1, z) * GRAVITY_M_S2).tolist(), seconds)
        for asset, ((x, z), seconds) in SWINGS.items()
    ]
    targets = {}
    for (asset, scene), answer in zip(scenes.items(), newtons(python, requests), strict=True):
        seen = our_swing(scene, *SWINGS[asset])
        swing_m, apart_m = 0.0, 0.0
        for part in filter(lambda part: part.path, seen.plan.parts):
            ours = seen.markers_m(part)
            theirs = moved_points(motion_from(np.array(answer["poses"][part.path]), scene), part.markers_m)
            swing_m = max(swing_m, np.linalg.norm(ours - part.markers_m, axis=-1).max())
            apart_m = max(apart_m, np.linalg.norm(ours - theirs, axis=-1).max())
        print(f"{asset}: swings {swing_m * 1000:.0f} mm, at most {apart_m * 1000:.3f} mm from Newton's")
        targets[f"{asset} swings as in Newton, within {AGREEMENT:.0%}"] = apart_m < AGREEMENT * swing_m
    return targets


def compare_costs(python: Path) -> dict[str, bool]:
    asset = corpus()[CABINET]
    reference = read_path(*asset)
    study = study_reference(reference, Tolerances())

    def candidate() -> None:
        entrant = follow_plan(read_path(*asset), reference, study.plan)
        judge_trials(study, entrant, entrant, Tolerances())

    def whole_study() -> None:
        study_reference(read_path(*asset), Tolerances())

    ours_s, study_s = (min(cost_of(work).cpu_s for _ in range(ROUNDS)) for work in (candidate, whole_study))
    simulated_s = sum(trial.duration_s for trial in study.plan.trials)
    print(
        f"Read, {len(study.plan.trials)} trials ({simulated_s:g} s simulated) and verdicts: {ours_s:.3f} CPU s"
    )
    print(f"Read, planning, the trials and their variations, once a task: {study_s:.3f} CPU s")
    targets = {}
    for collide in (True, False):
        answers = newtons(python, [request(CABINET, (0, 0, -GRAVITY_M_S2), 2.0, collide)] * (1 + ROUNDS))
        theirs_s = min(answer["load_cpu_s"] + answer["run_cpu_s"] for answer in answers[1:])
        label = f"Newton's load and one 2 s run, {'with' if collide else 'without'} collision detection"
        print(f"{label}: {theirs_s:.3f} CPU s, {theirs_s / ours_s:.1f} times ours")
        targets[f"a cabinet's trials cost less than {label}"] = ours_s < theirs_s
    return targets


def main() -> None:
    python = peer_python("newton", *NEWTON, python="3.11")
    exit_with(compare_swings(python) | compare_costs(python))


if __name__ == "__main__":
    main()
