"""Indexing episodes, a batch at a time, with every digest checked."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from django.db import transaction
from django.db.models import F, Q

from gallery.indexing.sources import batches, refused, upsert
from gallery.indexing.tallies import mark_stale
from gallery.jobs import queue_grading
from gallery.models import Campaign, Configuration, Episode, Revision, Source
from grading.dataset.episodes import is_running
from grading.dataset.folder import Dataset
from grading.dataset.verification import checked_reports
from grading.ranking.columns import scores_of
from grading.ranking.summaries import summarise
from grading.records import episodes, wire
from grading.records.curation import Standing
from grading.records.errors import IntegrityError
from grading.records.tasks import Task


class EpisodeIndexer:
    """Holds what every episode of one pass is checked against. Nothing is loaded until an episode needs it."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def index(self, stamps: Mapping[str, str]) -> list[Source]:
        """Returns a source for each path, with its problem if it was refused. A running episode has none."""
        sources, loaded = [], []
        for path, stamp in stamps.items():
            try:
                record = self._dataset.load_episode(path)
                if is_running(self._dataset, record):
                    continue
                loaded.append((self._row(path, record), record))
                sources.append(Source(path=path, stamp=stamp, content=record.model_dump_json()))
            except IntegrityError as error:
                sources.append(refused(path, error))
        if loaded:
            # Read after the episodes: a hold is written before the episode that it holds back.
            standing = self._dataset.standing()
            for row, _ in loaded:
                row.hidden = standing.hides(row.pk) or standing.hides(row.revision_id)
            with transaction.atomic():
                upsert(Source, [source for source in sources if not source.problem])
                upsert(Episode, [row for row, _ in loaded])
                mark_stale((row.configuration_id, row.campaign_id) for row, _ in loaded)
                queue_grading((record, row.graded_under_id) for row, record in loaded if not row.hidden)
        return sources

    @cached_property
    def _revisions(self) -> dict[str, Revision]:
        return Revision.objects.select_related("source").in_bulk()

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        return {revision: row.record for revision, row in self._revisions.items()}

    @cached_property
    def _owners(self) -> dict[str, set[str]]:
        return {
            "model_config_id": set(Configuration.objects.values_list("pk", flat=True)),
            "campaign_id": set(Campaign.objects.values_list("pk", flat=True)),
        }

    def _row(self, path: str, record: episodes.Episode) -> Episode:
        for field, known in self._owners.items():
            if getattr(record, field) not in known:
                raise IntegrityError(f"{path}: {field}: names a record that is missing or unreadable.")
        reports = checked_reports(self._dataset, record, self._tasks)
        graded_under = self._revisions[record.task_revision].graded_under
        suite = self._tasks[graded_under].suite
        counted = (
            reports[link.path] for link in record.counted_reports() if link.task_revision == graded_under
        )
        return Episode(
            source_id=path,
            configuration_id=record.model_config_id,
            revision_id=record.task_revision,
            graded_under_id=graded_under,
            scores=wire.encode([score for report in counted for score in scores_of(report, suite)]),
            **summarise(record, graded_under, reports)._asdict(),
        )


def outdated_episodes(standing: Standing) -> set[str]:
    """The paths of episodes whose files are unchanged but whose visibility or grading revision is not."""
    subjects = {*standing.withdrawn, *standing.held}
    should_hide = _paths(Q(revision__withdrawn=True))
    for batch in batches(subjects):
        should_hide |= _paths(Q(pk__in=batch))
    regraded = _paths(~Q(graded_under=F("revision__graded_under")))
    return (should_hide ^ _paths(Q(hidden=True))) | regraded


def _paths(condition: Q) -> set[str]:
    return set(Episode.objects.filter(condition).values_list("source_id", flat=True))


def forget(paths: Iterable[str]) -> None:
    """Drop records that are gone or have gone bad, and every episode that depended on one."""
    for batch in batches(paths):
        owners = (
            "source",
            "revision__source",
            "graded_under__source",
            "configuration__source",
            "campaign__source",
        )
        with transaction.atomic():
            for owner in owners:
                lost = Episode.objects.filter(**{f"{owner}__in": batch})
                mark_stale(lost.values_list("configuration_id", "campaign_id").distinct())
                Source.objects.filter(episode__in=lost).update(stamp="")
            Source.objects.filter(pk__in=batch).delete()
