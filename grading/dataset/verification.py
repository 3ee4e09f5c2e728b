"""Checking a dataset's digests and rules. `verify` runs every check; the index runs them on what changed."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice

from grading.dataset import layout
from grading.dataset.folder import Dataset
from grading.records.analysis import Analysis
from grading.records.curation import Decision
from grading.records.datasets import HarborExport, Publication
from grading.records.episodes import Episode
from grading.records.errors import IntegrityError
from grading.records.reports import Report
from grading.records.tasks import Task
from grading.records.trajectories import captured_digest


def checked_task(dataset: Dataset, path: str) -> Task:
    task = dataset.load_task(path)
    dataset.brief(task)
    dataset.picture(task)
    dataset.broken(task)
    dataset.qualification(task)
    if reference := dataset.verifier(task).reference:
        dataset.reference(task)
        if reference.digest == task.package.digest:
            raise IntegrityError(f"{path}: package: is the reference, which discovery must not hold.")
    return task


def checked_reports(dataset: Dataset, episode: Episode, tasks: Mapping[str, Task]) -> dict[str, Report]:
    """Check every file that an episode links. Returns its reports by path, since they had to be read."""
    folder = layout.episode_folder(episode)
    task = tasks.get(episode.task_revision)
    if task is None:
        raise IntegrityError(f"{folder}/episode.json: task_revision: names no readable task.")
    given = (
        episode.case_id,
        episode.input.package_digest,
        episode.input.usd_digest,
        episode.input.picture.sha256,
    )
    if given != (task.case_id, task.package.digest, task.package.usd_digest, task.picture.sha256):
        raise IntegrityError(f"{folder}/episode.json: input: is not the input of its task revision.")
    reports = {link.path: dataset.report(episode, link) for link in episode.reports}
    evidence = {artifact for report in reports.values() for artifact in report.evidence}
    for artifact in (*episode.produced_files(), *episode.analyses, *evidence):
        dataset.files.open_artifact(folder, artifact).close()
    dataset.candidate(episode)
    return reports


def faults(dataset: Dataset, track: Callable[[list[str]], Iterator[str]] = iter) -> Iterator[str]:
    """Every fault of a dataset, each naming its file."""
    tasks = {task.task_revision: task for task in dataset.tasks()}
    read = dataset.files.record
    checks: dict[str, Callable[[str], object]] = {
        **{f"{root}/*/*/task.json": partial(checked_task, dataset) for root in layout.TASK_ROOTS.values()},
        "fixtures/*/*/fixture.json": lambda path: dataset.fixture_package(dataset.load_fixture(path)),
        "configs/*.json": lambda path: dataset.config(path.removeprefix("configs/").removesuffix(".json")),
        "results/*/campaign.json": lambda path: dataset.campaign(path.split("/")[1]),
        "results/*/*/episode.json": partial(_check_episode, dataset, tasks),
        "curation/*.json": lambda path: read(path, Decision),
        "exports/*/*.json": lambda path: read(path, HarborExport),
        "publications/*.json": lambda path: read(path, Publication),
    }
    planned = {path: check for pattern, check in checks.items() for path in dataset.find(pattern)}
    for path in track(list(planned)):
        try:
            planned[path](path)
        except IntegrityError as error:
            yield str(error)
    yield from _strays(dataset, tasks)


def require_sound(dataset: Dataset) -> None:
    if found := list(islice(faults(dataset), 10)):
        raise IntegrityError("\n".join(["The dataset does not verify:", *found]))


def _check_episode(dataset: Dataset, tasks: Mapping[str, Task], path: str) -> None:
    episode = dataset.load_episode(path)
    folder = layout.episode_folder(episode)
    checked_reports(dataset, episode, tasks)
    for owner in (layout.config_file(episode.model_config_id), layout.campaign_file(episode.campaign_id)):
        dataset.files.open(owner).close()
    candidate_digest = episode.candidate.package.digest if episode.candidate else None
    linked = {link.sha256 for link in episode.reports}
    for link in episode.analyses:
        analysis = dataset.files.linked_record(folder, link, Analysis)
        if analysis.candidate_digest != candidate_digest or {one.sha256 for one in analysis.reports} - linked:
            raise IntegrityError(f"{folder}/{link.path}: is about another candidate or other reports.")
    if episode.sealed and not _is_captured(dataset, episode, candidate_digest):
        raise IntegrityError(f"{path}: trajectory: has no capture event for this candidate.")


def _is_captured(dataset: Dataset, episode: Episode, candidate_digest: str | None) -> bool:
    if episode.trajectory is None:
        return False
    data = dataset.files.read_artifact(layout.episode_folder(episode), episode.trajectory)
    try:
        return captured_digest(json.loads(data)) == candidate_digest
    except (LookupError, TypeError, ValueError, RecursionError):
        return False


def _strays(dataset: Dataset, tasks: Mapping[str, Task]) -> Iterator[str]:
    """Anything in `gallery/` that no task lists could be a reference, and an episode's folder needs its record."""
    expected = set()
    for task in tasks.values():
        folder = layout.task_folder(task)
        expected |= {f"{folder}/{name}" for name in ("task.json", task.brief.path, task.picture.path)}
        expected |= {f"{folder}/{layout.PACKAGE}/{file.path}" for file in task.package.files}
    for path in dataset.find("gallery/**/*"):
        in_a_package = path.split("/")[3:4] == [layout.PACKAGE]  # Its manifest has already been checked.
        is_record = path.endswith("/task.json")
        if path not in expected and not (in_a_package or is_record or (dataset.root / path).is_dir()):
            yield f"{path}: belongs to no readable task, and discovery holds broken inputs only."
    for folder in dataset.find("results/*/*/"):
        if (dataset.root / folder).is_dir() and not (dataset.root / folder / "episode.json").exists():
            yield f"{folder}/episode.json: is missing."
