"""An episode as one flat row, for the site's index and the published table."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from grading.records.episodes import Episode
from grading.records.reports import Method, Report

PENDING = "pending"
"""A method's status before it has written a report."""


class Summary(NamedTuple):
    episode_id: str
    campaign_id: str
    attempt_id: int
    status: str
    has_candidate: bool
    started_at: datetime
    duration_s: float | None
    steps: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    harbor_reward: float | None
    passed: bool | None
    objective_status: str
    objective_score: float | None
    visual_status: str
    visual_score: float | None
    physical_status: str
    physical_score: float | None


def summarise(episode: Episode, graded_under: str, reports: Mapping[str, Report]) -> Summary:
    """`reports` are the episode's, by path."""
    leading = {method: reports[link.path] for method, link in episode.leading_reports(graded_under).items()}

    def grade(method: Method) -> tuple[str, float | None]:
        return (leading[method].status, leading[method].score) if method in leading else (PENDING, None)

    return Summary(
        episode.episode_id,
        episode.campaign_id,
        episode.attempt_id,
        episode.status,
        episode.candidate is not None,
        episode.started_at,
        (episode.finished_at - episode.started_at).total_seconds() if episode.finished_at else None,
        episode.usage.steps,
        episode.usage.input_tokens,
        episode.usage.output_tokens,
        episode.usage.cost_usd,
        episode.harbor.reward if episode.harbor else None,
        leading[Method.OBJECTIVE].passed if Method.OBJECTIVE in leading else None,
        *grade(Method.OBJECTIVE),
        *grade(Method.VISUAL),
        *grade(Method.PHYSICAL),
    )
