"""Adding episodes: whole, or opened when a run starts and sealed when it ends."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grading.dataset import layout, writer
from grading.dataset.folder import Dataset
from grading.dataset.screening import hold_if_secret
from grading.records.base import Artifact, Manifest, now
from grading.records.configs import ModelConfig
from grading.records.datasets import Campaign
from grading.records.digests import sha256_of_file
from grading.records.episodes import (
    Candidate,
    Episode,
    EpisodeInput,
    EpisodeStatus,
    HarborTrial,
    Usage,
    episode_id_of,
)
from grading.records.errors import BadInputError
from grading.records.package import Package, is_confined
from grading.records.tasks import Task
from grading.records.trajectories import Document, empty_trajectory, with_capture


@dataclass(frozen=True)
class Attempt:
    """Who attempts what, and who pays."""

    task: Task
    config: ModelConfig
    campaign_id: str
    harbor_task_digest: str | None = None
    """The export that the actor was given, if known. Otherwise the latest is recorded."""


@dataclass(frozen=True)
class Capture:
    """A submission as it was found."""

    package: Package
    archive: Path | None = None
    unreadable: str | None = None


@dataclass(frozen=True)
class Outcome:
    """All that an execution produced."""

    status: EpisodeStatus
    captured_by: str
    capture: Capture | None = None
    detail: str | None = None
    trajectory: Document | None = None
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    started_at: datetime | None = None
    finished_at: datetime | None = None
    harbor: HarborTrial | None = None


def add_episode(dataset: Dataset, attempt: Attempt, outcome: Outcome) -> Episode:
    """Record a finished execution under the next attempt number. It appears whole or not at all."""
    with writer.lock(dataset):
        episode, inputs = _next_episode(dataset, attempt)
        episode, outputs = _sealed(episode, attempt.config, outcome)
        hold_if_secret(dataset, episode.episode_id, outputs, public=attempt.task.package)
        writer.add_folder(dataset, layout.episode_folder(episode), {**inputs, **outputs})
    return episode


@contextmanager
def open_episode(dataset: Dataset, attempt: Attempt) -> Iterator[Episode]:
    """Reserve an attempt. It is on disk as `interrupted` at once, and counts as running inside the block."""
    with writer.lock(dataset):
        episode, inputs = _next_episode(dataset, attempt)
        running = writer.lock(dataset, _running_lock(episode)).acquire()
        writer.add_folder(dataset, layout.episode_folder(episode), {**inputs, "episode.json": episode})
    with running:
        yield episode
    (dataset.root / layout.LOCKS / _running_lock(episode)).unlink(missing_ok=True)


def is_running(dataset: Dataset, episode: Episode) -> bool:
    return not episode.sealed and writer.is_locked(dataset, _running_lock(episode))


def seal_episode(dataset: Dataset, episode: Episode, outcome: Outcome) -> Episode:
    """Record how an opened episode ended. That can happen once."""
    with writer.lock(dataset):
        episode = dataset.episode(episode.campaign_id, episode.episode_id)
        if episode.sealed:
            raise BadInputError(f"Episode {episode.episode_id} has ended, and what it produced is final.")
        episode, outputs = _sealed(episode, dataset.config(episode.model_config_id), outcome)
        public = dataset.task(episode.task_revision).package
        hold_if_secret(dataset, episode.episode_id, outputs, public=public)
        writer.write(dataset, layout.episode_folder(episode), outputs)
    return episode


def set_budget(dataset: Dataset, campaign_id: str, budget_usd: float | None) -> None:
    campaign = Campaign(campaign_id=writer.check_slug("campaign id", campaign_id), budget_usd=budget_usd)
    with writer.lock(dataset):
        writer.write(dataset, ".", {layout.campaign_file(campaign_id): campaign})


def _running_lock(episode: Episode) -> str:
    return f"running-{episode.episode_id}"


def _next_episode(dataset: Dataset, attempt: Attempt) -> tuple[Episode, writer.Contents]:
    task, config_id = attempt.task, attempt.config.model_config_id
    campaign_id = writer.check_slug("campaign id", attempt.campaign_id)
    owners = {
        layout.config_file(config_id): attempt.config,
        layout.campaign_file(campaign_id): Campaign(campaign_id=campaign_id),
    }
    writer.write(
        dataset, ".", {path: owner for path, owner in owners.items() if not (dataset.root / path).exists()}
    )
    attempt_id = _free_number(dataset, campaign_id, task.task_revision, config_id)
    given = _input_of(dataset, attempt)
    episode = Episode(
        episode_id=episode_id_of(campaign_id, task.task_revision, config_id, attempt_id),
        campaign_id=campaign_id,
        case_id=task.case_id,
        task_revision=task.task_revision,
        model_config_id=config_id,
        attempt_id=attempt_id,
        status=EpisodeStatus.INTERRUPTED,
        detail="The runner stopped before it could record an outcome.",
        sealed=False,
        started_at=now(),
        input=given,
        candidate=None,
    )
    return episode, {given.picture.path: dataset.picture(task)}


def _free_number(dataset: Dataset, campaign_id: str, task_revision: str, config_id: str) -> int:
    """Numbers are taken in order, so the next is found by bisection and a long import stays linear."""

    def is_free(attempt_id: int) -> bool:
        episode_id = episode_id_of(campaign_id, task_revision, config_id, attempt_id)
        return not (dataset.root / "results" / campaign_id / episode_id).exists()

    free = 1
    while not is_free(free):
        free *= 2
    return bisect_left(range(free), True, lo=free // 2 + 1, key=is_free)


def _input_of(dataset: Dataset, attempt: Attempt) -> EpisodeInput:
    task = attempt.task
    commits = [one.hub_revision for one in dataset.publications() if task.task_revision in one.task_revisions]
    exports = [export.harbor_task_digest for export in dataset.exports(task.task_revision)]
    return EpisodeInput(
        package_digest=task.package.digest,
        usd_digest=task.package.usd_digest,
        picture=task.picture.model_copy(update={"path": "input/input.png"}),
        hub_revision=commits[-1] if commits else None,
        harbor_task_digest=attempt.harbor_task_digest or (exports[-1] if exports else None),
    )


def _sealed(episode: Episode, config: ModelConfig, outcome: Outcome) -> tuple[Episode, writer.Contents]:
    candidate, captured = _candidate_of(outcome.capture) if outcome.capture else (None, {})
    steps = outcome.trajectory or empty_trajectory(config, episode.episode_id)
    trajectory = json.dumps(with_capture(steps, candidate, outcome.captured_by)).encode()
    produced = {
        "sealed": True,
        "status": outcome.status,
        "detail": outcome.detail and outcome.detail.encode(errors="replace").decode(),
        "started_at": outcome.started_at or episode.started_at,
        "finished_at": outcome.finished_at,
        "candidate": candidate,
        "trajectory": Artifact.of("trajectory.json", trajectory),
        "attachments": tuple(Artifact.of(path, data) for path, data in outcome.attachments.items()),
        "usage": outcome.usage,
        "harbor": outcome.harbor,
    }
    episode = Episode.model_validate({**dict(episode), **produced})
    return episode, {
        **outcome.attachments,
        **captured,
        "trajectory.json": trajectory,
        "episode.json": episode,
    }


def _candidate_of(capture: Capture) -> tuple[Candidate, writer.Contents]:
    contents: dict[str, Package | Path] = {layout.CANDIDATE_PACKAGE: capture.package}
    archive = None
    if original := capture.archive:
        path = f"candidate/archive/{original.name if is_confined(original.name) else 'submitted'}"
        archive = Artifact(path=path, sha256=sha256_of_file(original), size=original.stat().st_size)
        contents[path] = original
    return Candidate(
        package=Manifest.of(capture.package), archive=archive, unreadable=capture.unreadable
    ), contents
