"""Visual evidence beside Blender's Cycles, at the same size, samples, lamps and bounces.

`python -m benchmarks.rendering [DATASET] [--tasks N]`; with no dataset it builds the demo. Cycles renders
each distinct frame once, and is charged that time whenever a report shows the frame. The ratio without
that charge is printed too.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.conversion import BLENDER
from benchmarks.measuring import cost_of, exit_with
from benchmarks.peers import peer_python
from grading.dataset.cache import NO_CACHE, Cache
from grading.dataset.folder import Dataset
from grading.dataset.submissions import Evidence, Submission
from grading.gltf.glb import scene_to_glb
from grading.records.errors import PackageError
from grading.records.tasks import Suite, Task
from grading.render.cameras import FIELD_OF_VIEW_DEG
from grading.render.fingerprints import Fingerprint
from grading.render.frames import render_frames
from grading.render.picture import render_picture
from grading.render.quality import STANDARD
from grading.render.shots import LAMPS, Film, Shot
from grading.scene.model import Scene
from grading.usd.scenes import read_scene
from grading.visual.exhibits import repair_exhibits, task_cameras
from grading.visual.staging import shots_of

SCRIPT = Path(__file__).parent / "peer_scripts" / "blender_render.py"
FILM = Film(STANDARD.frame_size, STANDARD.samples)


@dataclass(frozen=True)
class Take:
    scene: Scene
    shots: dict[str, Shot]
    """By the key of the frame that each gives."""
    shown: int
    """How many of them a report shows: of the broken input's, only the one in the thumbnail."""


def submissions_to(dataset: Dataset, task: Task, cache: Cache) -> Iterator[Submission]:
    for episode in dataset.episodes():
        if episode.task_revision == task.task_revision and (candidate := dataset.candidate(episode)):
            yield replace(Submission.to(dataset, task, candidate), cache=cache)


def takes_of(submission: Submission) -> Iterator[Take]:
    """The frames of one report: the reference's, the candidate's, and the broken input's sweep."""
    assert submission.reference is not None
    reference = read_scene(submission.reference, submission.cache)
    cameras = task_cameras(submission, reference)
    skipped = [(submission.reference, 0), (submission.candidate, 0), (submission.broken, len(cameras.stills))]
    for package, first in skipped:
        try:
            scene = read_scene(package, submission.cache)
        except PackageError:
            return
        fingerprint = Fingerprint.of(scene)
        shots = {fingerprint.key(shot, FILM): shot for shot in shots_of(scene, reference, cameras)[first:]}
        yield Take(scene, shots, shown=1 if first else len(shots))


def cycles_costs(takes: list[Take], folder: Path) -> dict[str, float]:
    """CPU seconds for each distinct frame."""
    assets, planned = [], set[str]()
    for take in takes:
        if fresh := {key: _as_json(shot) for key, shot in take.shots.items() if key not in planned}:
            planned.update(fresh)
            glb = folder / f"{len(planned)}.glb"
            glb.write_bytes(scene_to_glb(replace(take.scene, colliders=())))
            assets.append({"glb": str(glb), "shots": fresh})
    film = {"size": FILM.size, "samples": FILM.samples, "field_of_view_deg": FIELD_OF_VIEW_DEG}
    (folder / "plan.json").write_text(json.dumps({**film, "lamps": LAMPS, "assets": assets}))
    python = peer_python("blender", BLENDER, python="3.13")
    subprocess.run([python, SCRIPT, folder / "plan.json"], check=True, stdout=subprocess.DEVNULL)
    costs: dict[str, float] = json.loads((folder / "costs.json").read_text())
    return costs


def _as_json(shot: Shot) -> dict[str, object]:
    pose = {body: move.tolist() for body, move in shot.pose.items()}
    return {"view": shot.camera.view_from_world.tolist(), "pose": pose}


def measure(dataset: Dataset, task: Task, folder: Path) -> dict[str, float]:
    """CPU seconds and frame counts for one task. Scenes are read beforehand, for both sides."""
    submissions = list(submissions_to(dataset, task, Cache(folder / "cache")))
    takes = [take for submission in submissions for take in takes_of(submission)]
    if not takes:
        return {}
    theirs = cycles_costs(takes, folder)
    reference, shots = takes[0].scene, takes[0].shots
    return {
        "frame": cost_of(partial(render_frames, reference, list(shots.values()), FILM, NO_CACHE)).cpu_s
        / len(shots),
        "their frame": sum(theirs[key] for key in shots) / len(shots),
        "evidence": sum(cost_of(partial(repair_exhibits, one, Evidence())).cpu_s for one in submissions),
        "their evidence": sum(fmean(theirs[key] for key in take.shots) * take.shown for take in takes),
        "their distinct": sum(theirs.values()),
        "picture": cost_of(partial(render_picture, reference)).cpu_s,
        "reports": len(submissions),
        "frames": sum(take.shown for take in takes),
        "distinct": len(theirs),
        "rendered": len(list((folder / "cache/frames").iterdir())),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, nargs="?")
    parser.add_argument("--tasks", type=int, help="measure only the first N tasks")
    arguments = parser.parse_args()
    os.environ["SIMREPAIR_RENDER_QUALITY"] = STANDARD.name
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.dataset or _demo(Path(scratch))
        dataset = Dataset(root)
        tasks = [task for task in dataset.current_tasks() if task.suite is Suite.REPAIR]
        print(f"CPU s, {FILM.size} px, {FILM.samples} samples  picture   frame  Cycles  evidence  Cycles")
        for task in tasks[: arguments.tasks]:
            if row := measure(dataset, task, Path(tempfile.mkdtemp(dir=scratch))):
                rows.append(row)
                print(
                    f"{task.listing.title[:24]:24}{row['picture']:9.2f}{row['frame']:8.2f}"
                    f"{row['their frame']:8.2f}{row['evidence']:10.1f}{row['their evidence']:8.1f}",
                    flush=True,
                )
    total = {name: sum(row[name] for row in rows) for name in rows[0]}
    print(f"{total['reports']} reports show {total['frames']} frames, {total['distinct']} distinct.")
    print(f"A frame: {total['frame'] / total['their frame']:.2f} of Cycles' CPU.")
    ours = total["evidence"]
    print(f"All evidence: {ours:.1f} s, {ours / total['their evidence']:.2f} of Cycles' CPU.")
    print(f"If Cycles too rendered no frame twice: {ours / total['their distinct']:.2f}.")
    exit_with(
        {
            "On every task, a frame takes less CPU than in Cycles": all(
                row["frame"] < row["their frame"] for row in rows
            ),
            "All evidence takes at most half of Cycles' CPU": total["evidence"]
            <= total["their evidence"] / 2,
            "Exactly the distinct frames were rendered": total["rendered"] == total["distinct"],
        }
    )


def _demo(scratch: Path) -> Path:
    """Its own grading is not what is measured, so that runs at draft quality and with no judge."""
    settings = {
        "SIMREPAIR_STATE": str(scratch / "state"),
        "SIMREPAIR_RENDER_QUALITY": "draft",
        "SIMREPAIR_JUDGE_URL": "",
    }
    command = [sys.executable, "-m", "simrepair_site", "demo", str(scratch / "demo"), "--no-serve"]
    subprocess.run(command, check=True, env=os.environ | settings, stdout=subprocess.DEVNULL)
    return scratch / "demo"


if __name__ == "__main__":
    main()
