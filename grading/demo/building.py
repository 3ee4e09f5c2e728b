"""Filling the demo dataset. Every step looks for its result first, so starting again adds only what lacks."""

import tempfile
from pathlib import Path

from grading.authoring.qualification import qualify
from grading.authoring.tasks import create_task
from grading.dataset import writer
from grading.dataset.folder import Dataset
from grading.demo import chain
from grading.demo.catalogue import LICENCE, Exhibit
from grading.records.datasets import DatasetInfo
from grading.records.errors import BadInputError
from grading.records.tasks import Task

_INFO = DatasetInfo(title="SimRepair demo", licence=LICENCE)


def open_demo(root: Path) -> Dataset:
    dataset = writer.open_or_create(root, _INFO)
    if dataset.info != _INFO:
        raise BadInputError(
            f"{root} holds the dataset {dataset.info.title!r}, and the demo adds to none but its own. "
            "Name a new folder, or use `simrepair serve` to see this one."
        )
    return dataset


def repair_task(dataset: Dataset, exhibit: Exhibit) -> Task:
    task = _original(dataset, exhibit.case_id)
    if task is None:
        with tempfile.TemporaryDirectory(prefix="simrepair-demo-") as scratch:
            source = exhibit.write(Path(scratch))
            return create_task(dataset, exhibit.case_id, source, exhibit.damage, details=exhibit.details).task
    if dataset.qualification(task) is None:
        qualify(dataset, task)
    return task


def chain_task(dataset: Dataset) -> Task:
    return _original(dataset, chain.CASE_ID) or chain.create_chain_task(dataset)


def _original(dataset: Dataset, case_id: str) -> Task | None:
    """A curator who tries the demo may have added revisions since. Those are left alone."""
    revisions = [task for task in dataset.tasks() if task.case_id == case_id]
    return min(revisions, key=lambda task: task.created_at, default=None)
