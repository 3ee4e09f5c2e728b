"""Finding the record files that have changed since they were indexed."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from django.db import models

from gallery.models import Source

M = TypeVar("M", bound=models.Model)


def stamp_of(*paths: str) -> str:
    """Records are replaced by a rename, so the inode changes even within one tick of the clock."""
    stamps = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path, follow_symlinks=False)  # noqa: PTH116 (a Path costs more than the call)
            stamps.append(f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}")
    return " ".join(stamps)


def episode_stamps(root: Path) -> dict[str, str]:
    """By relative path. This is the whole cost of an index in which nothing has changed, so it avoids `glob`."""
    stamps = {}
    for campaign in root.glob("results/*/"):
        with suppress(NotADirectoryError), os.scandir(campaign) as entries:
            prefix = f"results/{campaign.name}"
            for entry in entries:
                if stamp := stamp_of(f"{entry.path}/episode.json"):
                    stamps[f"{prefix}/{entry.name}/episode.json"] = stamp
    return stamps


def refused(path: str, problem: Exception) -> Source:
    """It has no stamp, so the next pass tries it again: the fault may be in a file that it links."""
    return Source(path=path, stamp="", problem=str(problem))


def upsert(model: type[M], rows: Sequence[M]) -> None:
    fields = [field.name for field in model._meta.concrete_fields if not field.primary_key]
    model._default_manager.bulk_create(
        rows, update_conflicts=True, update_fields=fields, unique_fields=[model._meta.pk.name]
    )


def batches(paths: Iterable[str], size: int = 500) -> list[list[str]]:
    """Short transactions keep SQLite's one write lock free for workers and logins."""
    ordered = sorted(paths)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]
