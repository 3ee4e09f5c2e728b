"""Keeping each configuration's sums in step with its episodes."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Count, Q, Sum

from gallery.models import Episode, Tally
from grading.ranking.columns import Score
from grading.ranking.sums import Result, sum_results
from grading.records import wire
from grading.records.episodes import EpisodeStatus


def mark_stale(pairs: Iterable[tuple[str, str]]) -> None:
    tallies = [
        Tally(configuration_id=config_id, campaign_id=campaign_id) for config_id, campaign_id in set(pairs)
    ]
    Tally.objects.bulk_create(
        tallies, update_conflicts=True, update_fields=["stale"], unique_fields=["configuration", "campaign"]
    )


def refresh_tallies() -> None:
    for pk, config_id, campaign_id in list(
        Tally.objects.filter(stale=True).values_list("pk", "configuration_id", "campaign_id")
    ):
        episodes = Episode.objects.filter(configuration_id=config_id, campaign_id=campaign_id)
        rows = episodes.public().values_list(
            "graded_under_id", "status", "has_candidate", "cost_usd", "scores"
        )
        results = [
            Result(revision, EpisodeStatus(status), has_candidate, cost_usd, wire.decode(scores, list[Score]))
            for revision, status, has_candidate, cost_usd, scores in rows
        ]
        spending = episodes.aggregate(
            unpriced=Count("pk", filter=Q(cost_usd=None)),
            **{f"{field}_sum": Sum(field) for field in ("input_tokens", "output_tokens", "cost_usd")},
        )
        Tally.objects.filter(pk=pk).update(
            stale=False,
            statuses=Counter(result.status for result in results),
            sums=wire.encode(sum_results(results)),
            **{field.removesuffix("_sum"): value for field, value in spending.items()},
        )
