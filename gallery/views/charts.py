"""The geometry of the ranking pages' small drawings."""

import math
from collections.abc import Iterable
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


class Point(NamedTuple):
    """Positions are percentages of the plot, from its top left."""

    label: str
    x: str
    y: str
    anchor: str


class Scatter(NamedTuple):
    points: list[Point]
    cost_ticks: list[tuple[str, str]]
    score_ticks: list[tuple[str, str]]


def cost_scatter(samples: Iterable[tuple[str, float, float]], maximum: float) -> Scatter | None:
    """Score against cost, from (label, cost in dollars, score)."""
    samples = list(samples)
    if not samples:
        return None
    dearest = max(cost for _, cost, _ in samples) or 1.0
    magnitude = 10.0 ** math.floor(math.log10(dearest / 4))
    step = next(factor * magnitude for factor in (1, 2, 2.5, 5, 10, 20) if 4 * factor * magnitude >= dearest)

    def across(cost: float) -> str:
        return f"{25 * cost / step:.1f}%"

    def down(score: float) -> str:
        return f"{100 - 100 * score / maximum:.1f}%"

    return Scatter(
        [
            Point(label, across(cost), down(score), "end" if cost > 2.5 * step else "start")
            for label, cost, score in samples
        ],
        [(across(tick * step), f"${tick * step:g}") for tick in range(5)],
        [(down(tick * maximum / 4), f"{tick * maximum / 4:g}") for tick in range(5)],
    )
