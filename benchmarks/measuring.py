"""Timing that counts sandbox children, and targets that can be missed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from grading.sandbox.jobs import metered


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    child_peak_rss: int


def cost_of(work: Callable[[], object]) -> Cost:
    with metered() as children:
        cpu_before, wall_before = time.process_time(), time.perf_counter()
        work()
        cpu_s, wall_s = time.process_time() - cpu_before, time.perf_counter() - wall_before
    return Cost(cpu_s + children.cpu_seconds, wall_s, children.peak_rss)


def exit_with(targets: dict[str, bool]) -> None:
    """Print whether each target was met, and exit 1 if any was not."""
    for target, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'}  {target}")
    raise SystemExit(0 if all(targets.values()) else 1)
