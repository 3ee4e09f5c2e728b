"""Adding the small records that only ever accumulate: decisions, exports and publications."""

from grading.dataset import writer
from grading.dataset.folder import Dataset
from grading.records.base import Record, now
from grading.records.curation import Action, Decision
from grading.records.datasets import HarborExport, Publication


def decide(dataset: Dataset, action: Action, subject: str, *, reason: str, decided_by: str) -> Decision:
    decision = Decision(
        action=action, subject=subject, reason=reason, decided_by=decided_by, decided_at=now()
    )
    _add(dataset, "curation", f"{decision.decided_at:%Y%m%dT%H%M%S%f}-{action}-{subject}", decision)
    return decision


def add_export(dataset: Dataset, export: HarborExport) -> None:
    _add(dataset, f"exports/{export.task_revision}", export.harbor_task_digest, export)


def add_publication(dataset: Dataset, publication: Publication) -> None:
    _add(dataset, "publications", publication.hub_revision, publication)


def _add(dataset: Dataset, folder: str, name: str, record: Record) -> None:
    with writer.lock(dataset, "ledger"):
        if not (dataset.root / folder / f"{name}.json").exists():
            writer.write(dataset, folder, {f"{name}.json": record})
