"""One pass of the index. It reads only what changed, and any pass repairs what a killed one left."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock

from gallery.indexing.catalogue import catalogue_stamps, index_record, label_configurations, settle_revisions
from gallery.indexing.episodes import EpisodeIndexer, forget, outdated_episodes
from gallery.indexing.sources import batches, episode_stamps, upsert
from gallery.indexing.tallies import refresh_tallies
from gallery.models import Source
from gallery.served import served_dataset
from grading.dataset.folder import Dataset

Track = Callable[[list[str]], Iterable[str]]


@dataclass(frozen=True)
class Changes:
    indexed: int
    unchanged: int
    removed: int
    problems: list[str]


def update_index(track: Track = iter) -> Changes:
    """`track` wraps the episodes that have to be read, for a progress bar."""
    dataset = served_dataset()
    with FileLock(settings.STATE / "index.lock"):
        # Episodes first: whatever one of them refers to was written before it, so the second scan sees it.
        episodes, catalogue = episode_stamps(dataset.root), catalogue_stamps(dataset)
        known = dict(Source.objects.values_list("path", "stamp"))
        gone = known.keys() - episodes.keys() - catalogue.keys()
        changed = {path: found for path, found in catalogue.items() if known.get(path) != found[0]}
        sources: list[Source] = []
        if gone or changed:
            with transaction.atomic():
                forget(gone)
                sources = [
                    index_record(dataset, path, stamp, kind) for path, (stamp, kind) in changed.items()
                ]
                _record_problems(sources)
                _settle(dataset)
            known = dict(Source.objects.values_list("path", "stamp"))
        unread = sorted(path for path, stamp in episodes.items() if known.get(path) != stamp)
        sources += _index_episodes(dataset, {path: episodes[path] for path in unread}, track)
        refresh_tallies()
    problems = [source.problem for source in sources if source.problem]
    if len(sources) > 1000:
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    unchanged = len(episodes) + len(catalogue) - len(unread) - len(changed)
    return Changes(len(sources) - len(problems), unchanged, len(gone), problems)


def _settle(dataset: Dataset) -> None:
    standing = dataset.standing()
    settle_revisions(standing)
    label_configurations()
    for batch in batches(outdated_episodes(standing)):
        Source.objects.filter(pk__in=batch).update(stamp="")


def _index_episodes(dataset: Dataset, stamps: dict[str, str], track: Track) -> list[Source]:
    indexer, progress = EpisodeIndexer(dataset), iter(track(list(stamps)))
    sources = []
    for batch in batches(stamps):
        indexed = indexer.index({path: stamps[path] for path, _ in zip(batch, progress, strict=False)})
        _record_problems(indexed)
        sources += indexed
    next(progress, None)
    return sources


def _record_problems(sources: list[Source]) -> None:
    if refused := [source for source in sources if source.problem]:
        with transaction.atomic():
            forget(source.path for source in refused)
            upsert(Source, refused)
