"""Simulates with Newton: `newton_swing.py REQUEST.json ANSWER.json`.

Each swing of the request is loaded by Newton's own USD importer and left to the given gravity, in the stage's
axes. The answer has every body's pose at each sample, and the CPU time of the load and of the run. The steps
are replayed from a captured graph, which is Newton's fastest way.
"""

import json
import sys
import time
from pathlib import Path

import newton
import warp as wp


def swing(
    layer: str, gravity: list[float], collide: bool, step_s: float, steps_per_sample: int, samples: int
) -> dict:
    started = time.process_time()
    builder = newton.ModelBuilder()
    builder.default_joint_cfg.armature = 0.0
    bodies = builder.add_usd(layer, load_visual_shapes=False)["path_body_map"]
    model = builder.finalize()
    model.set_gravity(gravity)
    solver = newton.solvers.SolverFeatherstone(model, angular_damping=0.0)
    state, spare, control = model.state(), model.state(), model.control()
    pipeline = newton.CollisionPipeline(model) if collide else None
    contacts = pipeline.contacts() if collide else None
    newton.eval_fk(model, model.joint_q, model.joint_qd, state)
    loaded = time.process_time()

    poses = [state.body_q.numpy().tolist()]
    with wp.ScopedCapture() as capture:
        for _ in range(steps_per_sample // 2):
            for before, after in ((state, spare), (spare, state)):
                before.clear_forces()
                if collide:
                    pipeline.collide(before, contacts)
                solver.step(before, after, control, contacts, step_s)
    for _ in range(samples):
        wp.capture_launch(capture.graph)
        poses.append(state.body_q.numpy().tolist())
    return {
        "load_cpu_s": loaded - started,
        "run_cpu_s": time.process_time() - loaded,
        "poses": {path: [sample[index] for sample in poses] for path, index in bodies.items()},
    }


wp.set_device("cpu")
requests = json.loads(Path(sys.argv[1]).read_text())
Path(sys.argv[2]).write_text(json.dumps([swing(**request) for request in requests]))
