"""Indexing what episodes refer to: task revisions, configurations and campaigns."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db import models, transaction

from gallery.indexing.sources import refused, stamp_of, upsert
from gallery.models import Campaign, Configuration, Revision, Source
from grading.dataset.folder import Dataset
from grading.dataset.lineage import Lineage
from grading.dataset.verification import checked_task
from grading.records.base import Record
from grading.records.configs import Network
from grading.records.curation import Decision, Standing
from grading.records.errors import IntegrityError

Loaded = tuple[Record, models.Model | None]


@dataclass(frozen=True)
class Kind:
    patterns: tuple[str, ...]
    load: Callable[[Dataset, str], Loaded]


def catalogue_stamps(dataset: Dataset) -> dict[str, tuple[str, Kind]]:
    stamps = {}
    for kind in _KINDS:
        for path in (path for pattern in kind.patterns for path in dataset.find(pattern)):
            files = [path]
            if path.endswith("/task.json"):
                _, case_id, revision, _ = path.split("/")
                files.append(f"references/{case_id}/{revision}/qualification.json")
            stamps[path] = stamp_of(*(f"{dataset.root}/{file}" for file in files)), kind
    return stamps


def index_record(dataset: Dataset, path: str, stamp: str, kind: Kind) -> Source:
    """Returns what was stored, which names the problem if the record was refused."""
    try:
        record, row = kind.load(dataset, path)
    except IntegrityError as error:
        return refused(path, error)
    source = Source(path=path, stamp=stamp, content=record.model_dump_json())
    with transaction.atomic():
        upsert(Source, [source])
        if row is not None:
            upsert(type(row), [row])
    return source


def settle_revisions(standing: Standing) -> None:
    """Work out what depends on other records: which revisions are withdrawn, superseded or regraded."""
    revisions = list(Revision.objects.select_related("source"))
    listed = {row.pk for row in revisions if row.qualified and not standing.hides(row.pk)}
    lineage = Lineage((row.record for row in revisions), listed)
    for row in revisions:
        settled = {
            "withdrawn": standing.hides(row.pk),
            "superseded": lineage.is_superseded(row.pk),
            "graded_under": lineage.graded_under(row.pk).task_revision,
        }
        if any(getattr(row, field) != value for field, value in settled.items()):
            Revision.objects.filter(pk=row.pk).update(**settled)


def label_configurations() -> None:
    configurations = list(Configuration.objects.all())
    namesakes = Counter(row.model for row in configurations)
    for row in configurations:
        row.label = f"{row.model} · {row.pk[:6]}" if namesakes[row.model] > 1 else row.model
    Configuration.objects.bulk_update(configurations, ["label"], batch_size=200)


def _revision(dataset: Dataset, path: str) -> Loaded:
    task = checked_task(dataset, path)
    qualified = dataset.is_qualified(task)
    qualification = dataset.qualification(task)
    reason = qualification.reason if qualification else "Its qualification has not been run."
    return task, Revision(
        task_revision=task.task_revision,
        source_id=path,
        case_id=task.case_id,
        suite=task.suite,
        title=task.listing.title,
        category=task.listing.category,
        licence=task.listing.licence or "",
        credit=task.listing.credit or "",
        joint_tags=_tags(task.listing.joint_types),
        family_tags=_tags(task.defect_families),
        created_at=task.created_at,
        qualified=qualified,
        unqualified_reason="" if qualified else reason or "",
        withdrawn=True,  # Out of sight until `settle_revisions` has looked at the curators' decisions.
        graded_under=task.task_revision,
    )


def _tags(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _configuration(dataset: Dataset, path: str) -> Loaded:
    config = dataset.config(path.removeprefix("configs/").removesuffix(".json"))
    return config, Configuration(
        model_config_id=config.model_config_id,
        source_id=path,
        model=config.model,
        label=config.model,
        provider=config.provider or "",
        scripted=config.scripted,
        open_network=config.observation.network is Network.OPEN,
    )


def _campaign(dataset: Dataset, path: str) -> Loaded:
    campaign = dataset.campaign(path.split("/")[1])
    return campaign, Campaign(
        campaign_id=campaign.campaign_id, source_id=path, budget_usd=campaign.budget_usd
    )


_KINDS = (
    Kind(("gallery/*/*/task.json", "mechanisms/*/*/task.json"), _revision),
    Kind(("configs/*.json",), _configuration),
    Kind(("results/*/campaign.json",), _campaign),
    Kind(("curation/*.json",), lambda dataset, path: (dataset.files.record(path, Decision), None)),
)
