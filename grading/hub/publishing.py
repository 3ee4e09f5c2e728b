"""Writing the public copy of a dataset, to a folder or to Hugging Face."""

import tempfile
from pathlib import Path

from grading.dataset import layout, ledger, writer
from grading.dataset.folder import Dataset
from grading.dataset.verification import require_sound
from grading.hub.card import TABLE, card, results_table
from grading.hub.client import hub
from grading.hub.selection import Selection, select
from grading.records.base import now
from grading.records.datasets import Publication

_OUR_FOLDERS = (*layout.TASK_ROOTS.values(), "references", "results", "configs", "exports")


def write_public_copy(dataset: Dataset, target: Path) -> Selection:
    with writer.new_dataset(target) as folder:
        require_sound(dataset)
        selection = select(dataset)
        extras = {TABLE: results_table(dataset, selection), "README.md": card(dataset, selection)}
        writer.fill(folder, {**selection.files, **extras})
        require_sound(Dataset(folder))
    return selection


def publish(dataset: Dataset, repository: str, *, public: bool) -> tuple[Selection, str]:
    """Makes our folders in the repository mirror the public copy. Returns it and the commit."""
    with tempfile.TemporaryDirectory(prefix="simrepair-publish-") as scratch, hub(repository) as api:
        selection = write_public_copy(dataset, Path(scratch, "dataset"))
        repository = api.create_repo(
            repository, repo_type="dataset", private=not public, exist_ok=True
        ).repo_id
        commit = api.upload_folder(
            repo_id=repository,
            repo_type="dataset",
            folder_path=Path(scratch, "dataset"),
            delete_patterns=[f"{folder}/*" for folder in _OUR_FOLDERS],
            commit_message=f"Publish {len(selection.tasks)} revisions and {len(selection.episodes)} episodes",
        ).oid
    if dataset.writable:
        revisions = tuple(task.task_revision for task in selection.tasks)
        record = Publication(
            repository=repository, hub_revision=commit, task_revisions=revisions, recorded_at=now()
        )
        ledger.add_publication(dataset, record)
    return selection, commit
