"""Starting Django on a dataset, for the commands that need the database."""

import gc
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError
from filelock import FileLock

from gallery.commands.terminal import tell, tracked
from grading.dataset.folder import Dataset
from grading.records.errors import HostError


def start_django(dataset: Path) -> None:
    os.environ["SIMREPAIR_DATASET"] = str(Dataset(dataset).root)
    django.setup()
    with FileLock(settings.STATE / "migrate.lock"):
        try:
            call_command("migrate", verbosity=0, skip_checks=True)
        except DatabaseError as error:
            raise HostError(f"The database cannot be used: {error}") from error


def index_with_progress() -> list[str]:
    """Returns the records that could not be indexed, having reported them."""
    from gallery.indexing.update import update_index

    gc.freeze()  # Reading records sets off many collections, and each would walk all of Django.
    try:
        changes = update_index(partial(tracked, "Indexing episodes"))
    except DatabaseError as error:
        raise HostError(f"The index could not be written: {error}") from error
    for problem in changes.problems:
        tell(f"Not indexed: {problem}")
    tell(f"Records: {changes.indexed} indexed, {changes.unchanged} unchanged, {changes.removed} removed.")
    return changes.problems


def collect_static() -> None:
    """Copy and compress the static files, once for each version of them."""
    target: Path = settings.COLLECTED_STATIC
    if target.is_dir():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.parent / "collect.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if not target.is_dir():
            settings.STATIC_ROOT = Path(scratch, "static")
            call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=["rest_framework"])
            shutil.move(settings.STATIC_ROOT, target)
    settings.STATIC_ROOT = target
