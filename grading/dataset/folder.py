"""A dataset folder, for reading. The folder is the truth; the site's database only indexes it."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from grading.dataset import layout
from grading.dataset.cache import Cache
from grading.dataset.files import DatasetFiles, parse_record
from grading.dataset.lineage import Lineage
from grading.dataset.state import state_folder
from grading.records.base import SLUG_PATTERN, Record, now
from grading.records.configs import ModelConfig
from grading.records.curation import Action, Decision, Standing
from grading.records.datasets import Campaign, DatasetInfo, HarborExport, Publication
from grading.records.digests import sha256_of
from grading.records.episodes import Episode, ReportLink, episode_id_of
from grading.records.errors import BadInputError, IntegrityError
from grading.records.fixtures import Fixture, Qualification
from grading.records.kinds import REPORTS
from grading.records.package import Package, is_litter
from grading.records.reports import Report
from grading.records.tasks import Suite, Task, Verifier

T = TypeVar("T")
R = TypeVar("R", bound=Record)

logger = logging.getLogger(__name__)


class Dataset:
    """Methods that load one record raise `IntegrityError`. Those that list many log a bad one and go on."""

    def __init__(self, root: Path) -> None:
        if not (root / layout.INFO).is_file():
            raise BadInputError(f"{root} is not a dataset: it has no {layout.INFO}. `task create` makes one.")
        self.files = DatasetFiles(root)
        self.root = self.files.root
        self.info = self.files.record(layout.INFO, DatasetInfo)
        self.cache = Cache(state_folder(root) / "cache")

    @property
    def writable(self) -> bool:
        return os.access(self.root, os.W_OK)

    def find(self, pattern: str) -> list[str]:
        """The relative paths that match a glob, sorted, without what a file manager has left."""
        paths = (path.relative_to(self.root).as_posix() for path in self.root.glob(pattern))
        return sorted(path for path in paths if not is_litter(path))

    # Tasks

    def task_files(self, revision: str = "*") -> list[str]:
        roots = layout.TASK_ROOTS.values()
        return [path for root in roots for path in self.find(f"{root}/*/{revision}/task.json")]

    def load_task(self, path: str) -> Task:
        task = self.files.record(path, Task)
        _expect_at(path, f"{layout.task_folder(task)}/task.json")
        return task

    def tasks(self) -> list[Task]:
        """Oldest first."""
        return sorted(_readable(self.task_files(), self.load_task), key=lambda task: task.created_at)

    def task(self, revision: str) -> Task:
        """By its revision, the first characters of that, or its case if that has one current revision."""
        matches = set(self.task_files(f"{revision.lower()}*") if revision.isalnum() else [])
        if re.fullmatch(SLUG_PATTERN, revision) and self.find(f"references/{revision}"):
            of_case = (task for task in self.current_tasks() if task.case_id == revision)
            matches |= {f"{layout.task_folder(task)}/task.json" for task in of_case}
        if not matches:
            raise BadInputError(
                f"No task revision in {self.root} starts with {revision!r}, or is current for such a case."
            )
        if len(matches) > 1:
            choices = ", ".join(path.split("/")[2][:12] for path in sorted(matches)[:10])
            raise BadInputError(f"More than one task revision matches {revision!r}: {choices}.")
        return self.load_task(matches.pop())

    def lineage(self) -> Lineage:
        tasks, standing = self.tasks(), self.standing()
        qualified = {task.task_revision for task in tasks if self.is_qualified(task)}
        return Lineage(tasks, {revision for revision in qualified if not standing.hides(revision)})

    def current_tasks(self) -> list[Task]:
        """The revisions that count: qualified, and neither superseded nor withdrawn."""
        return self.lineage().current

    def brief(self, task: Task) -> str:
        return self.files.read_artifact(layout.task_folder(task), task.brief).decode(errors="replace")

    def picture(self, task: Task) -> bytes:
        return self.files.read_artifact(layout.task_folder(task), task.picture)

    def broken(self, task: Task) -> Package:
        return self.files.package(f"{layout.task_folder(task)}/{layout.PACKAGE}", task.package)

    def verifier(self, task: Task) -> Verifier:
        """Checked through the revision, which is the only link to it."""
        path = f"{layout.reference_folder(task)}/verifier.json"
        data = self.files.read(path)
        verifier = parse_record(path, data, Verifier)
        if task.revision_under(verifier, sha256_of(data)) != task.task_revision:
            raise IntegrityError(f"{path}: with its task.json, it does not hash to their task_revision.")
        return verifier

    def reference(self, task: Task) -> Package:
        manifest = self.verifier(task).reference
        if manifest is None:
            raise BadInputError(f"{task.case_id} is a mechanism task, and has no reference package.")
        return self.files.package(f"{layout.reference_folder(task)}/{layout.PACKAGE}", manifest)

    def qualification(self, task: Task) -> Qualification | None:
        path = f"{layout.reference_folder(task)}/qualification.json"
        return self.files.record(path, Qualification) if (self.root / path).exists() else None

    def is_qualified(self, task: Task) -> bool:
        if task.suite is Suite.MECHANISM:
            return True
        return any(run is not None and run.qualified for run in _readable([task], self.qualification))

    # Fixtures

    def load_fixture(self, path: str) -> Fixture:
        fixture = self.files.record(path, Fixture)
        _expect_at(path, f"{layout.fixture_folder(fixture)}/fixture.json")
        return fixture

    def fixtures(self, task: Task) -> list[Fixture]:
        return list(_readable(self.find(f"fixtures/{task.task_revision}/*/fixture.json"), self.load_fixture))

    def fixture_package(self, fixture: Fixture) -> Package:
        return self.files.package(f"{layout.fixture_folder(fixture)}/{layout.PACKAGE}", fixture.package)

    # Results

    def config(self, model_config_id: str) -> ModelConfig:
        path = layout.config_file(model_config_id)
        config = self.files.record(path, ModelConfig)
        _expect_at(path, layout.config_file(config.model_config_id))
        return config

    def campaign(self, campaign_id: str) -> Campaign:
        path = layout.campaign_file(campaign_id)
        campaign = self.files.record(path, Campaign)
        _expect_at(path, layout.campaign_file(campaign.campaign_id))
        return campaign

    def episode_files(self, campaign_id: str = "*") -> list[str]:
        return self.find(f"results/{campaign_id}/*/episode.json")

    def load_episode(self, path: str) -> Episode:
        episode = self.files.record(path, Episode)
        _expect_at(path, f"{layout.episode_folder(episode)}/episode.json")
        identity = episode.campaign_id, episode.task_revision, episode.model_config_id, episode.attempt_id
        if episode.episode_id != episode_id_of(*identity):
            raise IntegrityError(f"{path}: episode_id: is not that of its campaign, task, actor and attempt.")
        return episode

    def episode(self, campaign_id: str, episode_id: str) -> Episode:
        return self.load_episode(f"results/{campaign_id}/{episode_id}/episode.json")

    def episodes(self, campaign_id: str = "*") -> Iterator[Episode]:
        return _readable(self.episode_files(campaign_id), self.load_episode)

    def candidate(self, episode: Episode) -> Package | None:
        if episode.candidate is None:
            return None
        folder = f"{layout.episode_folder(episode)}/{layout.CANDIDATE_PACKAGE}"
        return self.files.package(folder, episode.candidate.package)

    def report(self, episode: Episode, link: ReportLink) -> Report:
        folder = layout.episode_folder(episode)
        report = self.files.linked_record(folder, link, REPORTS[link.method])
        candidate_digest = episode.candidate.package.digest if episode.candidate else None
        bound_to = report.candidate_digest, report.task_revision, report.grader
        if bound_to != (candidate_digest, link.task_revision, link.grader):
            raise IntegrityError(f"{folder}/{link.path}: is for another candidate, revision or grader.")
        return report

    # Curation and provenance

    def decisions(self) -> list[Decision]:
        """Oldest first. An unreadable one holds its subject back: it may have been the one that did."""
        return sorted(map(self._decision, self.find("curation/*.json")), key=lambda one: one.decided_at)

    def _decision(self, path: str) -> Decision:
        try:
            return self.files.record(path, Decision)
        except IntegrityError as error:
            subject = path.removesuffix(".json").rpartition("-")[2]
            return Decision.model_construct(
                action=Action.HOLD,
                subject=subject,
                reason=str(error),
                decided_by="SimRepair",
                decided_at=now(),
            )

    def standing(self) -> Standing:
        return Standing.after(self.decisions())

    def exports(self, revision: str = "*") -> list[HarborExport]:
        """Oldest first."""
        return sorted(self._all(f"exports/{revision}/*.json", HarborExport), key=lambda one: one.exported_at)

    def publications(self) -> list[Publication]:
        """Oldest first."""
        return sorted(self._all("publications/*.json", Publication), key=lambda one: one.recorded_at)

    def _all(self, pattern: str, kind: type[R]) -> Iterator[R]:
        return _readable(self.find(pattern), lambda path: self.files.record(path, kind))


S = TypeVar("S")


def _readable(sources: Iterable[S], load: Callable[[S], T]) -> Iterator[T]:
    for source in sources:
        try:
            yield load(source)
        except IntegrityError as error:
            logger.warning("Skipped %s", error)


def _expect_at(path: str, expected: str) -> None:
    if path != expected:
        raise IntegrityError(f"{path}: its contents identify it as {expected}.")
