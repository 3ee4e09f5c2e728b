"""Messages and progress bars. They go to stderr, so that stdout holds results alone."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def tracked(description: str, items: Sequence[T]) -> Iterator[T]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, redirect_stdout=False, disable=not items) as progress:
        yield from progress.track(items, description=description)
