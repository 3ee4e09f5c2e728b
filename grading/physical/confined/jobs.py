"""The sandbox's two jobs: study a reference, and put any other package through the plan that results."""

import math
from collections.abc import Mapping
from dataclasses import replace

import mujoco
import numpy as np

from grading.physical.confined.bench import Bench
from grading.physical.confined.draft import UnsimulableError
from grading.physical.confined.joints import joint_frames
from grading.physical.confined.model import Model, build_model
from grading.physical.confined.planning import plan_axes, plan_trials
from grading.physical.plan import Part, Plan
from grading.physical.runs import Fit, Load, Run, Study
from grading.physical.settings import GRAVITY_M_S2
from grading.records.objective import Tolerances
from grading.scene.bounds import bounds_of
from grading.scene.kinematics import IDENTITY, joint_tree
from grading.scene.model import Scene


def study(scene: Scene, parts: tuple[Part, ...], tolerances: Tolerances) -> Study:
    markers_m = np.vstack([part.markers_m for part in parts if part.path])
    plan = Plan(float(np.linalg.norm(np.ptp(markers_m, axis=0))), parts, free_parts=_free_bodies(scene))
    try:
        if plan.free_parts:
            solid = bounds_of(scene, (collider for collider in scene.colliders if collider.enabled))
            plan = replace(plan, floor_m=float(solid.lower[1] if solid else markers_m[:, 1].min()))
        model = build_model(scene, plan.floor_m)
        plan = replace(plan, axes=plan_axes(model, plan.size_m))
        bench = Bench(model, plan, {body.path: body.path for body in scene.bodies})
        plan = replace(plan, trials=plan_trials(bench, tolerances))
        variations = {
            trial.id: [bench.perform(trial, variation) for variation in trial.variations]
            for trial in plan.trials
        }
        return Study(plan, _run(bench, plan), variations)
    except (UnsimulableError, mujoco.FatalError) as error:
        return Study(plan, Run(failure=str(error)))


def follow(scene: Scene, plan: Plan, pairing: Mapping[str, str]) -> Run:
    try:
        return _run(Bench(build_model(scene, plan.floor_m), plan, pairing), plan)
    except (UnsimulableError, mujoco.FatalError) as error:
        return Run(failure=str(error))


def _run(bench: Bench, plan: Plan) -> Run:
    scene = bench.model.scene
    return Run(
        assembly=dict(bench.model.mechanism.assembly),
        fits=_fits(bench),
        faults=len(scene.problems),
        loads={
            body.path: Load(GRAVITY_M_S2 * body.mass_kg, body.centre_world_m)
            for body in scene.bodies
            if body.dynamic and body.mass_kg > 0
        },
        outcomes={trial.id: bench.perform(trial) for trial in plan.trials},
        approximations=bench.model.approximations,
    )


def _free_bodies(scene: Scene) -> tuple[str, ...]:
    anchored = {None, *(body.path for body in scene.bodies if not body.dynamic)}
    for link in joint_tree(scene):
        if link.parent in anchored:
            anchored.add(link.child)
    return tuple(body.path for body in scene.bodies if body.path not in anchored)


def _fits(bench: Bench) -> dict[str, Fit]:
    """A tree cannot show frames that disagree, since building it closes them. So they are measured apart."""
    model = bench.model
    worst = {body.path: np.zeros(3) for body in model.scene.bodies}
    for link, coordinates in model.coordinates.items():
        seat, far = joint_frames(model.mechanism, link, coordinates)
        authored = model.mechanism.assembly.get(link.parent or "", IDENTITY) @ far
        gap_m = math.dist(seat[:3, 3], authored[:3, 3])
        twist_rad = 2 * math.asin(min(1.0, np.linalg.norm(seat[:3, :3] - authored[:3, :3]) / math.sqrt(8)))
        for side in filter(None, (link.parent, link.child)):
            worst[side] = np.maximum(worst[side], (gap_m, twist_rad, 0))
    for path, depth_m in _penetrations(model, bench).items():
        worst[path][2] = depth_m
    return {path: Fit(*values.tolist()) for path, values in worst.items()}


def _penetrations(model: Model, bench: Bench) -> dict[str, float]:
    bench.reset(model.engine)
    mujoco.mj_collision(model.engine, bench.data)
    owners = {geom: path for path, geoms in model.geoms.items() for geom in geoms if path}
    depths_m: dict[str, float] = {}
    for pair, distance in zip(
        bench.data.contact.geom.tolist(), bench.data.contact.dist.tolist(), strict=True
    ):
        for path in filter(None, map(owners.get, pair)):
            depths_m[path] = max(depths_m.get(path, 0.0), -distance)
    return depths_m
