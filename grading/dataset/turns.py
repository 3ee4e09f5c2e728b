"""Taking turns at cache entries that are too dear to compute twice."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock

from grading.dataset.cache import Cache


@contextmanager
def turn(cache: Cache, *keys: str) -> Iterator[None]:
    """Wait until no other thread or process is at work on these keys. Look in the cache again inside."""
    with ExitStack() as held:
        if cache.folder is not None:
            with suppress(OSError):  # A cache that cannot be written has nothing to wait for.
                for key in sorted(set(keys)):  # One order for all, so that no two wait for each other.
                    held.enter_context(FileLock(cache.folder / "turns" / key))
        yield
