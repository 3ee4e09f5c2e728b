"""The one module that writes a dataset folder.

A folder is built under `.staging/` and renamed into place, and a record is written after all that it
links to, so a kill at any moment leaves a dataset that verifies. Locks are the kernel's: they end with their
process.
"""

import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from grading.dataset import layout
from grading.dataset.atomic import write_file
from grading.dataset.folder import Dataset
from grading.records.base import SLUG_PATTERN, Record
from grading.records.datasets import DatasetInfo
from grading.records.digests import sha256_of_file
from grading.records.errors import BadInputError, IntegrityError
from grading.records.package import Package, is_confined

Contents = Mapping[str, bytes | Record | Package | Path]
"""What to write, by relative path. A Package becomes a folder; a Path is a file to copy."""


def check_slug(name: str, value: str) -> str:
    if not re.fullmatch(SLUG_PATTERN, value):
        raise BadInputError(f"The {name} {value!r} must be 1 to 64 letters, digits, hyphens or underscores.")
    return value


def check_output(dataset: Dataset, target: Path) -> None:
    """An export holds references, which must not land in `gallery/`."""
    for folder in layout.PUBLIC_FOLDERS:
        if target.resolve().is_relative_to(dataset.root / folder):
            raise BadInputError(f"{target} is within the dataset's own {folder}/. Choose another folder.")


def open_or_create(root: Path, info: DatasetInfo | None = None) -> Dataset:
    if not (root / layout.INFO).exists():
        strangers = [path for path in root.glob("[!.]*") if path.name != layout.INFO]
        if strangers and not (root / layout.INFO).exists():
            raise BadInputError(f"{root} is not a dataset and is not empty. Choose a new or empty folder.")
        write_file(root / layout.INFO, (info or DatasetInfo(title=root.resolve().name)).to_bytes())
    return Dataset(root)


@contextmanager
def new_dataset(root: Path) -> Iterator[Path]:
    """A folder to fill with a whole dataset. It takes its name only if the block succeeds."""
    root = root.resolve()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise BadInputError(f"{root} is not empty. Choose a new or empty folder.")
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{root.name}-", dir=root.parent) as scratch:
        folder = Path(scratch, root.name)
        folder.mkdir()
        yield folder
        folder.rename(root)


def lock(dataset: Dataset, name: str = "write") -> FileLock:
    """Excludes other threads and processes. Not re-entrant across calls."""
    if not dataset.writable:
        raise BadInputError(f"{dataset.root} is read-only.")
    return FileLock(dataset.root / layout.LOCKS / name)


def is_locked(dataset: Dataset, name: str) -> bool:
    if not dataset.writable or not (dataset.root / layout.LOCKS / name).exists():
        return False
    try:
        with lock(dataset, name).acquire(blocking=False):
            return False
    except Timeout:
        return True


def write(dataset: Dataset, folder: str, contents: Contents) -> None:
    """Add or replace files in place, in the order given: put the record that links the others last."""
    fill(dataset.root / folder, contents)


@contextmanager
def staged(dataset: Dataset, contents: Contents) -> Iterator[Path]:
    """A folder out of readers' sight, for `place`. It is deleted if it has not been placed by the end."""
    name = f"staging-{uuid.uuid4().hex}"
    folder = dataset.root / layout.STAGING / name
    with lock(dataset, name):
        try:
            _sweep_staging(dataset)
            folder.mkdir(parents=True)
            fill(folder, contents)
            yield folder
        finally:
            _discard(dataset, folder)


def place(dataset: Dataset, staging: Path, folder: str, contents: Contents | None = None) -> None:
    """Add any last files to a staged folder and move it into view, replacing what is there."""
    fill(staging, contents or {})
    target = dataset.root / folder
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        with staged(dataset, {}) as outgoing:
            target.rename(outgoing / "replaced")
    staging.rename(target)


def add_folder(dataset: Dataset, folder: str, contents: Contents) -> None:
    with staged(dataset, contents) as staging:
        place(dataset, staging, folder)


def fill(folder: Path, contents: Contents, *, durable: bool = True) -> None:
    """Write into any folder. Each file of a package is checked against its digest as it lands."""
    for path, content in contents.items():
        if not is_confined(path):
            raise BadInputError(f"{path!r} is not a path that a dataset can hold.")
        target = folder / path
        if isinstance(content, Package):
            _copy_package(content, target)
        elif isinstance(content, Path):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(content, target)
        else:
            write_file(
                target, content.to_bytes() if isinstance(content, Record) else content, durable=durable
            )


def _copy_package(package: Package, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in package.files:
        target = folder / file.path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(package.folder / file.path, target)
        if sha256_of_file(target) != file.sha256:
            raise IntegrityError(f"{file.path} changed while it was being copied.")


def _sweep_staging(dataset: Dataset) -> None:
    """Remove what killed writers left behind."""
    for folder in (dataset.root / layout.STAGING).glob("staging-*"):
        if not is_locked(dataset, folder.name):
            _discard(dataset, folder)


def _discard(dataset: Dataset, staging: Path) -> None:
    shutil.rmtree(staging, ignore_errors=True)
    (dataset.root / layout.LOCKS / staging.name).unlink(missing_ok=True)
