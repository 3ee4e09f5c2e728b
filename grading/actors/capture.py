"""Taking a submission as it is found. One that is not a readable package is kept too, with the reason."""

import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

from grading.dataset.archives import unpack
from grading.dataset.episodes import Capture
from grading.records.errors import BadInputError, PackageError
from grading.records.limits import current_limits, setting_name
from grading.records.package import Package, is_confined, is_litter
from grading.records.tasks import Suite, Task
from grading.usd.packages import is_archive, locate, open_package
from grading.visual.packages import open_frames


@contextmanager
def captured(path: Path, task: Task, root: str | None = None, *, can_ask: bool = True) -> Iterator[Capture]:
    """Where the root layer is in doubt, the error lists the choices. With nobody to ask, it is unreadable."""
    path = _lone_archive(path) or path
    _check_source(path)
    archive = path if is_archive(path) else None
    with ExitStack() as stack:
        unreadable = None
        try:
            if task.suite is Suite.MECHANISM:
                package = stack.enter_context(open_frames(path))
            else:
                package = stack.enter_context(open_package(path, root, task.package.root))
        except PackageError as error:
            if can_ask and task.suite is Suite.REPAIR and _root_is_in_doubt(path, root):
                raise
            unreadable = str(error)
            package = stack.enter_context(_salvaged(path))
        yield Capture(package, archive, unreadable)


@contextmanager
def captured_folder(folder: Path, task: Task) -> Iterator[Capture | None]:
    """An agent's submission folder. A missing or empty one is no candidate."""
    if folder.is_symlink() or not _first_entries(folder):
        yield None
        return
    with captured(folder, task, can_ask=False) as capture:
        yield capture


def _first_entries(folder: Path) -> list[Path]:
    entries = folder.iterdir() if folder.is_dir() else ()
    return list(islice((entry for entry in entries if not is_litter(entry.name)), 2))


def _lone_archive(folder: Path) -> Path | None:
    """A folder that holds just an archive stands for that archive."""
    match _first_entries(folder):
        case [only] if not only.is_symlink() and is_archive(only) and is_confined(only.name):
            return only
    return None


def _check_source(path: Path) -> None:
    if not path.is_dir() and not path.is_file():
        raise BadInputError(f"{path} {'is not a file or a folder' if path.exists() else 'does not exist'}.")
    limit = current_limits().unpacked_bytes
    if path.is_file() and path.stat().st_size > limit:
        raise BadInputError(f"{path} is over {limit:,} bytes ({setting_name('unpacked_bytes')}).")


def _root_is_in_doubt(path: Path, root: str | None) -> bool:
    with suppress(PackageError), locate(path) as source:
        return posixpath.normpath(root) not in source.layers if root else len(source.layers) > 1
    return False


@contextmanager
def _salvaged(path: Path) -> Iterator[Package]:
    """Whatever plain files there are, so that a reader can see what went wrong."""
    with tempfile.TemporaryDirectory(prefix="simrepair-salvage-") as scratch:
        with suppress(PackageError):
            (unpack if is_archive(path) else _copy_plain_files)(path, Path(scratch))
        try:
            package = Package.in_folder(Path(scratch), None)
        except PackageError:
            package = Package(Path(scratch), None, ())
        yield package


def _copy_plain_files(source: Path, into: Path) -> None:
    """Follows no link, and copies nothing of a folder that is past the limits."""
    limits = current_limits()
    files = {source.name: source} if source.is_file() else dict(islice(_walk(source), limits.files + 1))
    if (
        len(files) > limits.files
        or sum(file.stat().st_size for file in files.values()) > limits.unpacked_bytes
    ):
        return
    for name, file in files.items():
        if is_confined(name) and not is_litter(name):
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, into / name)


def _walk(source: Path) -> Iterator[tuple[str, Path]]:
    for folder, _, names in os.walk(source):
        for file in (Path(folder, name) for name in names):
            if file.is_file() and not file.is_symlink():
                yield file.relative_to(source).as_posix(), file
