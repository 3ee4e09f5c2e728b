"""Derived data, kept outside the dataset. Any of it may be deleted at any time."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from grading.dataset.atomic import write_file
from grading.records import wire

T = TypeVar("T")


@dataclass(frozen=True)
class Cache:
    """Entries are named by kind and key. A key is a digest of all that the value depends on, versions too."""

    folder: Path | None

    def get(self, kind: str, key: str, returns: type[T]) -> T | None:
        if self.folder is not None:
            with suppress(OSError, msgspec.DecodeError):
                return wire.decode((self.folder / kind / key).read_bytes(), returns)
        return None

    def put(self, kind: str, key: str, value: object) -> None:
        if self.folder is not None:
            with suppress(OSError):  # A full disk costs the saving, not the result.
                write_file(self.folder / kind / key, wire.encode(value), durable=False)

    def fetch(self, kind: str, key: str, returns: type[T], compute: Callable[[], T]) -> T:
        """A failure of `compute` is never cached."""
        value = self.get(kind, key, returns)
        if value is None:
            value = compute()
            self.put(kind, key, value)
        return value


NO_CACHE = Cache(None)
