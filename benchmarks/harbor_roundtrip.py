"""The real Harbor runs an exported task with three agents, and the jobs are imported.

    python -m benchmarks.harbor_roundtrip [--trials 10000]

Docker is not used: `peer_scripts/harbor_parts.py` maps the task's paths into folders, and runs its probe and
verifier on an interpreter that has only the task's pinned requirements. Then a job of many copies of the
scripted trial is imported, to see that time grows in proportion.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.measuring import exit_with
from benchmarks.peers import peer_python
from grading.actors.harbor.export import Terms, export_task
from grading.actors.harbor.importing import disagreements, import_job
from grading.actors.harness import script_config
from grading.actors.runner import Plan, run_campaign
from grading.actors.session import Session
from grading.analysis.grade import grade_dataset
from grading.dataset import layout
from grading.dataset.folder import Dataset
from grading.records.reports import Method, Report
from tests.attempts import REPAIR, hinge_dataset

HARBOR = "harbor==0.26.0"
AGENTS = {"oracle": 1, "nop": 0, "harbor_parts:HingeScript": 1}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2_000, help="the size of the larger import")
    trials = parser.parse_args().trials
    harbor = peer_python("harbor", HARBOR)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["SIMREPAIR_STATE"] = str(work / "state")
        dataset, task = hinge_dataset(work / "dataset")
        folder, export = export_task(dataset, task, work / "tasks", Terms())
        found = {agent: run_harbor(harbor, folder, agent, work / "jobs") for agent in AGENTS}
        results = {agent: json.loads((trial / "result.json").read_text()) for agent, trial in found.items()}
        rewards = {agent: result["verifier_result"]["rewards"]["reward"] for agent, result in results.items()}
        scripted = found["harbor_parts:HingeScript"]
        digest = json.loads((scripted / "lock.json").read_text())["task"]["digest"]

        imported = import_job(dataset, work / "jobs", "harbor", scripted=True)
        reports = grade_dataset(dataset, [Method.OBJECTIVE])
        scores = sorted(str(report.score) for report in reports if isinstance(report, Report))
        ours = run_campaign(dataset, Plan("ours", script_config("hinge"), repair, [task])).episodes
        trajectories = [
            dataset.root / layout.episode_folder(one) / "trajectory.json" for one in ours + imported.added
        ]
        print(f"rewards {rewards}; our scores {scores}")
        targets = {
            "Harbor rewards oracle 1, nop 0 and the script 1": rewards == AGENTS,
            "our task digest is Harbor's": digest == f"sha256:{export.harbor_task_digest}",
            "our checksum is Harbor's": results["nop"]["task_checksum"] == export.harbor_checksum,
            "Harbor asks for an allowlist in the agent's phase": "allowlist"
            in (scripted / "network.txt").read_text(),
            "the oracle makes no episode, and the others do": (len(imported.fixtures), scores)
            == (1, ["1.0", "None"]),
            "no reward differs from our score": not list(disagreements(dataset, imported.added)),
            "a second import adds nothing": not import_job(dataset, work / "jobs", "harbor").added,
            "Harbor's validator accepts our trajectories": all(
                is_valid(harbor, file) for file in trajectories
            ),
        }
        small, large = (import_cost(dataset, scripted, count, work) for count in (trials // 10, trials))
    exit_with({**targets, "ten times the trials cost under 1.5 times as much each": large < 1.5 * small})


def repair(session: Session) -> None:
    session.call("read", path="absent.usda")
    session.call("edit", **REPAIR)
    session.call("render")
    session.call("submit")


def run_harbor(harbor: Path, task: Path, agent: str, jobs: Path) -> Path:
    """Returns the trial's folder."""
    requirements = (task / "tests/requirements.txt").read_text().split()
    environment = {
        **os.environ,
        "HARBOR_TELEMETRY": "off",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "PYTHONPATH": str(Path(__file__).with_name("peer_scripts")),
        "TASK_PYTHON": str(peer_python("harbor-task", *requirements, python=sys.executable)),
    }
    name = agent.rpartition(":")[2]
    options = [
        "-p",
        str(task),
        "-a",
        agent,
        "-e",
        "harbor_parts:FolderEnvironment",
        "-o",
        str(jobs),
        "--job-name",
        name,
    ]
    subprocess.run(
        [harbor.with_name("harbor"), "run", *options], env=environment, check=True, stdout=subprocess.DEVNULL
    )
    return next(entry for entry in (jobs / name).iterdir() if entry.is_dir())


def is_valid(harbor: Path, trajectory: Path) -> bool:
    command = [str(harbor), "-m", "harbor.utils.trajectory_validator", str(trajectory)]
    return subprocess.run(command, env={**os.environ, "HARBOR_TELEMETRY": "off"}, check=False).returncode == 0


def import_cost(dataset: Dataset, trial: Path, count: int, work: Path) -> float:
    """CPU seconds a trial, all of one task and configuration, which is the worst case for numbering them."""
    job, result = work / f"copies-{count}", json.loads((trial / "result.json").read_text())
    for number in range(count):
        copy = shutil.copytree(
            trial,
            job / f"trial-{number}",
            copy_function=os.link,
            ignore=shutil.ignore_patterns("result.json", "verifier"),
        )
        (copy / "result.json").write_text(json.dumps({**result, "id": f"{count}-{number}"}))
    cpu_before, wall_before = time.process_time(), time.perf_counter()
    added = len(import_job(dataset, job, job.name).added)
    cpu_s, wall_s = time.process_time() - cpu_before, time.perf_counter() - wall_before
    print(f"{added:,} of {count:,} trials imported, not graded: {cpu_s:.1f} s of CPU, {wall_s:.1f} s in all")
    return cpu_s / added


if __name__ == "__main__":
    main()
