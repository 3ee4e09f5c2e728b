"""Fetching a dataset from Hugging Face into a plain folder."""

import shutil
from pathlib import Path

from grading.dataset import layout, ledger, writer
from grading.dataset.folder import Dataset
from grading.dataset.screening import hold_if_secret
from grading.dataset.verification import checked_reports, require_sound
from grading.hub.client import hub
from grading.hub.selection import episode_files
from grading.records.base import now
from grading.records.datasets import Publication
from grading.records.errors import BadInputError


def pull(repository: str, revision: str, target: Path) -> str:
    """A branch or tag is pinned to its commit first, which is returned. The folder appears only if it verifies."""
    with writer.new_dataset(target) as folder, hub(repository) as api:
        commit = str(api.dataset_info(repository, revision=revision).sha)
        api.snapshot_download(
            repository, repo_type="dataset", revision=commit, local_dir=folder, ignore_patterns=".*"
        )
        shutil.rmtree(folder / ".cache", ignore_errors=True)
        if not (folder / layout.INFO).is_file():
            raise BadInputError(f"{repository} is not a SimRepair dataset: it has no {layout.INFO}.")
        dataset = Dataset(folder)
        require_sound(dataset)
        tasks = {task.task_revision: task for task in dataset.tasks()}
        for episode in dataset.episodes():
            files = episode_files(dataset, episode, checked_reports(dataset, episode, tasks))
            hold_if_secret(dataset, episode.episode_id, files, public=tasks[episode.task_revision].package)
        record = Publication(
            repository=repository, hub_revision=commit, task_revisions=tuple(tasks), recorded_at=now()
        )
        ledger.add_publication(dataset, record)
    return commit
