"""The geometry of the ranking pages' small drawings."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe


def interval_bar(
    value: float, lower: float | None, upper: float | None, start: float, end: float
) -> SafeString:
    """A dot on a line from `start` to `end`, with its interval if it has one."""

    def at(position: float) -> str:
        return f"{100 * (position - start) / (end - start):.1f}%"

    span = "" if lower is None or upper is None else f'<line class="span" x1="{at(lower)}" x2="{at(upper)}"/>'
    zero = f'<line class="zero" x1="{at(0)}" x2="{at(0)}" y1="-12" y2="12"/>' if start < 0 else ""
    return mark_safe(
        f'<svg class="interval" aria-hidden="true"><line x2="100%"/>{zero}{span}<circle cx="{at(value)}" r="4"/></svg>'
    )


class Sample(NamedTuple):
    rank: int
    name: str
    cost_usd: float
    score: float


class Scatter(NamedTuple):
    """Positions are percentages of the plot, from its top left."""

    points: list[tuple[Sample, str, str]]
    cost_ticks: list[tuple[str, str]]
    score_ticks: list[tuple[str, str]]


def cost_scatter(samples: Sequence[Sample], maximum: float) -> Scatter | None:
    """Costs span orders of magnitude, so that axis is logarithmic. If any is 0, its first tick stands for 0."""
    if not samples:
        return None
    powers = [math.log10(sample.cost_usd) for sample in samples if sample.cost_usd > 0]
    has_free = len(powers) < len(samples)
    first = math.floor(min(powers, default=0)) - has_free
    last = max(math.ceil(max(powers, default=0)), first + 1)

    def across(cost_usd: float) -> str:
        power = math.log10(cost_usd) if cost_usd > 0 else first
        return f"{100 * (power - first) / (last - first):.1f}%"

    def down(score: float) -> str:
        return f"{100 - 100 * score / maximum:.1f}%"

    costs = [0.0 if has_free and power == first else 10.0**power for power in range(first, last + 1)]
    return Scatter(
        [(sample, across(sample.cost_usd), down(sample.score)) for sample in reversed(samples)],
        [(across(cost), f"${cost:g}") for cost in costs],
        [(down(tick * maximum / 4), f"{tick * maximum / 4:g}") for tick in range(5)],
    )
