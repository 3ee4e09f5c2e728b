"""Running the engine in the sandbox. Runs are cached, so a task's reference and input are simulated once."""

import numpy as np

from grading.dataset.cache import NO_CACHE, Cache
from grading.physical.engine import MUJOCO, cache_key
from grading.physical.plan import Plan
from grading.physical.runs import Entrant, Run, Study
from grading.physical.solids import marked_parts, solid_scene
from grading.records.errors import PackageError
from grading.records.objective import Tolerances
from grading.sandbox import jobs
from grading.scene.matching import match_parts
from grading.scene.model import Scene

_JOBS = "grading.physical.confined.jobs"


def study_reference(scene: Scene, tolerances: Tolerances, cache: Cache = NO_CACHE) -> Study:
    """Plans the trials and runs them. If that cannot be done, the study's run says why."""
    parts = marked_parts(scene)
    if not any(part.path for part in parts):
        return Study(Plan(0.0, ()), Run(failure="It has no rigid body with a shape."))
    try:
        with np.errstate(all="ignore"):
            solid = solid_scene(scene, cache)
        return cache.fetch(
            "studies",
            cache_key(solid, parts, tolerances.model_dump()),
            Study,
            lambda: jobs.run(MUJOCO, f"{_JOBS}:study", solid, parts, tolerances, returns=Study),
        )
    except PackageError as error:
        return Study(Plan(0.0, ()), Run(failure=str(error)))


def follow_plan(scene: Scene, reference: Scene, plan: Plan, cache: Cache = NO_CACHE) -> Entrant:
    """A package that crashes the engine, or takes it past a limit, has a run that says so."""
    try:
        pairing = dict(match_parts(reference, scene).bodies)
        with np.errstate(all="ignore"):
            solid = solid_scene(scene, cache)
        run = cache.fetch(
            "runs",
            cache_key(solid, plan, pairing),
            Run,
            lambda: jobs.run(MUJOCO, f"{_JOBS}:follow", solid, plan, pairing, returns=Run),
        )
    except PackageError as error:
        return Entrant(Run(failure=str(error)), {})
    return Entrant(run, pairing)
