"""Differences between frames, and sheets of them. Like all decoding, both happen in the sandbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from grading.dataset.cache import Cache
from grading.records import wire
from grading.records.digests import sha256_of
from grading.render.engine import PILLOW
from grading.render.fingerprints import renderer_digest
from grading.sandbox import jobs

T = TypeVar("T")


@dataclass(frozen=True)
class Difference:
    silhouette: float
    colour: float | None


def differences(pairs: Sequence[tuple[bytes, bytes]], cache: Cache) -> list[Difference]:
    """For pairs of our own opaque frames."""
    return _fetch(cache, "differences", list[Difference], pairs)


def sheet(pngs: Sequence[bytes | None], columns: int, cell_size: int, cache: Cache) -> bytes:
    """One PNG with the frames in a grid. None leaves a cell empty."""
    return _fetch(cache, "sheet", bytes, pngs, columns, cell_size)


def _fetch(cache: Cache, function: str, returns: type[T], *arguments: object) -> T:
    key = sha256_of(wire.encode([renderer_digest(), arguments]))
    job = f"grading.render.confined.comparing:{function}"
    return cache.fetch(function, key, returns, lambda: jobs.run(PILLOW, job, *arguments, returns=returns))
