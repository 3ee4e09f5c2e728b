"""Many made-up episodes, written as our dataset and as a Harbor job. Their actors are marked as scripts.

Each has a 40-step trajectory, a real candidate and its real objective report, and made-up visual and physical
scores. Files are written directly: going through the commands would take hours at 100,000.
"""

import json
import random
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from benchmarks.trajectory_page import long_run
from grading.analysis.grade import grade_submission
from grading.dataset import layout, writer
from grading.dataset.folder import Dataset
from grading.dataset.revisions import TaskDraft, add_task, set_qualification
from grading.dataset.submissions import Evidence, Submission
from grading.objective.verifier import VERIFIER_VERSION, derive_requirements
from grading.records.base import Artifact, Manifest
from grading.records.configs import ModelConfig
from grading.records.datasets import Campaign
from grading.records.episodes import (
    Candidate,
    Episode,
    EpisodeInput,
    EpisodeStatus,
    ReportLink,
    Usage,
    episode_id_of,
)
from grading.records.fixtures import Qualification
from grading.records.package import Package
from grading.records.physical import PhysicalReport
from grading.records.reports import Method, Report, ReportStatus
from grading.records.tasks import Listing, Task
from grading.records.trajectories import with_capture
from grading.records.visual import VisualReport
from grading.usd.scenes import read_scene
from tests.site import blank_png, cabinet_package

CAMPAIGN = "synthetic"
STEPS = 40
_DAMAGE: list[dict[str, Any]] = [
    {"axis": "X", "door_mass": 2000},
    {"door_collides": "false", "travel": 0.05},
    {"door_colour": (0, 1, 0), "door_anchor": (-0.1, 0, 0)},
]


class Shape(NamedTuple):
    tasks: int
    configurations: int
    attempts: int


TEN_THOUSAND = Shape(100, 10, 10)
HUNDRED_THOUSAND = Shape(400, 25, 10)


@dataclass(frozen=True)
class Answer:
    """A candidate, with what is the same for every episode that submits it."""

    candidate: Candidate | None
    layer: bytes
    trajectory: bytes
    objective: Report | None


class Made(NamedTuple):
    episode: Episode
    config: ModelConfig
    answer: Answer


def write_dataset(root: Path, shape: Shape, *, link_copies: bool = False) -> list[Made]:
    """`link_copies` stores equal trajectories as hard links, to save gigabytes where they are not being timed."""
    dataset = writer.open_or_create(root)
    configs = [
        ModelConfig(model=f"synthetic-{number:02}", scripted=True) for number in range(shape.configurations)
    ]
    owners = {layout.config_file(config.model_config_id): config for config in configs}
    writer.write(dataset, ".", {**owners, layout.campaign_file(CAMPAIGN): Campaign(campaign_id=CAMPAIGN)})
    choose, picture, made = random.Random(1), blank_png(), []
    originals: dict[bytes, Path] = {}
    for task, answers in _tasks(dataset, shape.tasks):
        for (skill, config), attempt_id in product(enumerate(configs, 1), range(1, shape.attempts + 1)):
            answer = choose.choices(answers, weights=(skill, 3, len(configs) - skill, 1))[0]
            reports = _reports(task, answer, choose)
            episode = _episode(task, config, attempt_id, answer, reports, skill, choose)
            files = {link.path: data for link, data in reports}
            files |= {episode.input.picture.path: picture, "episode.json": episode.to_bytes()}
            files |= {f"{layout.CANDIDATE_PACKAGE}/cabinet.usda": answer.layer} if answer.candidate else {}
            folder = root / layout.episode_folder(episode)
            _write(folder, files)
            if link_copies and answer.trajectory in originals:
                (folder / "trajectory.json").hardlink_to(originals[answer.trajectory])
            else:
                _write(folder, {"trajectory.json": answer.trajectory})
                originals[answer.trajectory] = folder / "trajectory.json"
            made.append(Made(episode, config, answer))
    return made


def write_harbor_job(job: Path, model_trial: Path, made: list[Made]) -> None:
    """Each trial is a copy of one that Harbor itself wrote, with this episode's values."""
    shutil.copytree(model_trial.parent, job, ignore=shutil.ignore_patterns(model_trial.name))
    model = json.loads((model_trial / "result.json").read_text())
    for episode, config, answer in made:
        name = f"{episode.case_id}__{episode.episode_id}"
        agent = {**model["config"]["agent"], "model_name": config.model}
        usage = episode.usage
        result = model | {
            "id": str(UUID(episode.episode_id.ljust(32, "0"))),
            "task_name": episode.case_id,
            "trial_name": name,
            "config": {**model["config"], "trial_name": name, "agent": agent},
            "agent_info": {**model["agent_info"], "model_info": {"name": config.model, "provider": None}},
            "agent_result": {
                "n_input_tokens": usage.input_tokens,
                "n_output_tokens": usage.output_tokens,
                "cost_usd": usage.cost_usd,
            },
            "verifier_result": {"rewards": {"reward": answer.objective.score if answer.objective else 0}},
        }
        files = {
            "result.json": json.dumps(result).encode(),
            "config.json": json.dumps(result["config"]).encode(),
        }
        _write(job / name, files | {"agent/trajectory.json": answer.trajectory})


def _write(folder: Path, files: dict[str, bytes]) -> None:
    for path, data in files.items():
        with suppress(FileExistsError):
            (folder / path).parent.mkdir(parents=True)
        (folder / path).write_bytes(data)


def _tasks(dataset: Dataset, count: int) -> Iterator[tuple[Task, list[Answer]]]:
    scratch = dataset.root.with_name(f"{dataset.root.name}-packages")
    reference = cabinet_package(scratch / "reference")
    for kind, damage in enumerate(_DAMAGE):
        broken = cabinet_package(scratch / f"broken-{kind}", **damage)
        half = cabinet_package(scratch / f"half-{kind}", **dict([next(iter(damage.items()))]))
        requirements = derive_requirements(read_scene(reference), read_scene(broken))
        answers: list[Answer] = []
        for number in range(kind, count, len(_DAMAGE)):
            listing = Listing(title=f"Cabinet {number}")
            draft = TaskDraft(
                f"S{number:03}", listing, "Repair it.", broken, reference, requirements, VERIFIER_VERSION
            )
            task = add_task(dataset, draft, blank_png())
            set_qualification(dataset, task, Qualification(task_revision=task.task_revision, qualified=True))
            answers = answers or [
                _answer(dataset, task, package) for package in (reference, half, broken, None)
            ]
            yield task, answers


def _answer(dataset: Dataset, task: Task, package: Package | None) -> Answer:
    candidate = Candidate(package=Manifest.of(package)) if package else None
    trajectory = json.dumps(with_capture(long_run(STEPS - 1, seed=1), candidate, "synthetic")).encode()
    if package is None:
        return Answer(None, b"", trajectory, None)
    report = grade_submission(Submission.to(dataset, task, package), Method.OBJECTIVE, Evidence())
    return Answer(candidate, (package.folder / "cabinet.usda").read_bytes(), trajectory, report)


def _reports(task: Task, answer: Answer, choose: random.Random) -> list[tuple[ReportLink, bytes]]:
    if answer.objective is None:
        return []
    binding: dict[str, Any] = {
        "task_revision": task.task_revision,
        "candidate_digest": answer.objective.candidate_digest,
        "grader": "synthetic",
        "status": ReportStatus.SCORED,
    }
    reports = [
        answer.objective.model_copy(update={"task_revision": task.task_revision}),
        VisualReport(**binding, score=choose.randint(0, 10), visual_structure=choose.randint(0, 10)),
        PhysicalReport(**binding, score=choose.random(), passed=False),
    ]
    return [ReportLink.to(report, number) for number, report in enumerate(reports, 1)]


def _episode(
    task: Task,
    config: ModelConfig,
    attempt_id: int,
    answer: Answer,
    reports: list[tuple[ReportLink, bytes]],
    skill: int,
    choose: random.Random,
) -> Episode:
    started_at = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=choose.randrange(10**6))
    tokens = choose.randrange(20_000, 90_000)
    return Episode(
        episode_id=episode_id_of(CAMPAIGN, task.task_revision, config.model_config_id, attempt_id),
        campaign_id=CAMPAIGN,
        case_id=task.case_id,
        task_revision=task.task_revision,
        model_config_id=config.model_config_id,
        attempt_id=attempt_id,
        status=choose.choices(list(EpisodeStatus), weights=(90, 2, 2, 1, 3, 1, 1))[0],
        started_at=started_at,
        finished_at=started_at + timedelta(seconds=120),
        input=EpisodeInput(
            package_digest=task.package.digest,
            usd_digest=task.package.usd_digest,
            picture=task.picture.model_copy(update={"path": "input/input.png"}),
        ),
        candidate=answer.candidate,
        trajectory=Artifact.of("trajectory.json", answer.trajectory),
        usage=Usage(
            steps=STEPS, input_tokens=tokens, output_tokens=tokens // 20, cost_usd=tokens * skill / 1e6
        ),
        reports=tuple(link for link, _ in reports),
    )
