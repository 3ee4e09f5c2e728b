"""Where the lines and ticks of a trace's plot go, in the units of its SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from grading.records.physical import Trace, Version

LEFT, RIGHT, TOP, BOTTOM = 48, 410, 10, 180
MOST_TICKS = 5
LEAST_SPAN = 1.0
"""Millimetres or degrees. Without it, a part that stands still would have its rounding noise drawn large."""

# The candidate is drawn last, and so on top.
_ORDER = (Version.BROKEN, Version.REFERENCE, Version.CANDIDATE)


@dataclass(frozen=True)
class Tick:
    at: str
    label: str


@dataclass(frozen=True)
class Line:
    version: Version
    path: str
    """SVG path data. Empty if there was nothing to measure."""
    values: str
    """Separated by spaces, with NaN for a gap, for the reading that follows the scrubber."""


@dataclass(frozen=True)
class Plot:
    trace: Trace
    lines: list[Line]
    x_ticks: list[Tick]
    y_ticks: list[Tick]


@dataclass(frozen=True)
class _Scale:
    least: float
    greatest: float
    start: float
    end: float

    def place(self, value: float) -> str:
        share = (value - self.least) / (self.greatest - self.least)
        return f"{self.start + share * (self.end - self.start):.1f}"

    def ticks(self, least_step: float = 0.0) -> list[Tick]:
        step = max(_round_step(self.greatest - self.least), least_step)
        multiples = range(math.ceil(self.least / step - 1e-9), math.floor(self.greatest / step + 1e-9) + 1)
        return [Tick(self.place(n * step), f"{n * step:.5g}".replace("-", "−")) for n in multiples]


def plot_of(trace: Trace) -> Plot:
    count = len(trace.values[Version.REFERENCE])
    # A probe's number counts from 1, and time from 0.
    xs = [index * trace.interval_s if trace.interval_s else index + 1.0 for index in range(count)]
    across = _Scale(0, xs[-1] if trace.interval_s else count + 1, LEFT, RIGHT)
    known = [value for values in trace.values.values() for value in values if value is not None]
    up = _value_scale(known if trace.interval_s else [0, *known])
    lines = [
        Line(
            version,
            _path(xs, values, across, up, joined=trace.interval_s is not None),
            " ".join("NaN" if value is None else f"{value:g}" for value in values),
        )
        for version in _ORDER
        if (values := trace.values.get(version))
    ]
    return Plot(trace, lines, across.ticks(least_step=0 if trace.interval_s else 1), up.ticks())


def _value_scale(values: Sequence[float]) -> _Scale:
    least, greatest = min(values, default=0), max(values, default=0)
    span = max(greatest - least, LEAST_SPAN, abs(least) / 1000)
    margin = span / 20
    return _Scale(least - margin, least + span + margin, BOTTOM, TOP)


def _round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / MOST_TICKS))
    return next(factor * power for factor in (1, 2, 5, 10) if span / (factor * power) <= MOST_TICKS + 1e-9)


def _path(
    xs: Sequence[float], values: Sequence[float | None], across: _Scale, up: _Scale, joined: bool
) -> str:
    """A line that breaks at each gap, or dots: strokes of no length, which round caps make visible."""
    commands, pen_down = [], False
    for x, value in zip(xs, values, strict=True):
        if value is not None:
            point = f"{across.place(x)} {up.place(value)}"
            commands.append(f"L{point}" if pen_down else f"M{point}h0")
        pen_down = joined and value is not None
    return "".join(commands)
