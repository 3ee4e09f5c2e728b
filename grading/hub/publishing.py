"""Writing the public copy of a dataset, to a folder or to Hugging Face."""

import tempfile
from pathlib import Path

from grading.dataset import layout, ledger, writer
from grading.dataset.folder import Dataset
from grading.dataset.verification import require_sound
from grading.hub.card import TABLE_FILES, card_and_tables
from grading.hub.client import hub
from grading.hub.selection import Selection, select
from grading.records.base import now
from grading.records.datasets import Publication


def write_public_copy(dataset: Dataset, target: Path) -> Selection:
    writer.check_output(dataset, target)
    with writer.new_dataset(target) as folder:
        require_sound(dataset)
        selection = select(dataset)
        writer.fill(folder, {**selection.files, **card_and_tables(dataset, selection)}, durable=False)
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
            delete_patterns=[TABLE_FILES["results"], *(f"{folder}/*" for folder in layout.PUBLIC_FOLDERS)],
            commit_message=f"Publish {len(selection.tasks)} revisions and {len(selection.episodes)} episodes",
        ).oid
    if dataset.writable:
        revisions = tuple(task.task_revision for task in selection.tasks)
        record = Publication(
            repository=repository, hub_revision=commit, task_revisions=revisions, recorded_at=now()
        )
        ledger.add_publication(dataset, record)
    return selection, commit
