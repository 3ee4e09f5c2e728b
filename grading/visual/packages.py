"""From what someone names as frames (a folder, an archive or an animated image) to a Package with no root."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from grading.dataset.archives import unpack
from grading.records.errors import BadInputError
from grading.records.package import Package, is_litter
from grading.usd.packages import is_archive


@contextmanager
def open_frames(path: Path) -> Iterator[Package]:
    """Every file but litter is kept, a program among them. Nothing is decoded until it is graded."""
    if path.is_dir():
        found = Package.in_folder(path.resolve(), None)
        yield replace(found, files=tuple(file for file in found.files if not is_litter(file.path)))
        return
    if not path.is_file():
        raise BadInputError(f"{path} does not exist, or is neither a folder nor a file.")
    with tempfile.TemporaryDirectory(prefix="simrepair-frames-") as scratch:
        if is_archive(path):
            unpack(path, Path(scratch))
        else:
            shutil.copyfile(path, Path(scratch, path.name))
        yield Package.in_folder(Path(scratch), None)
