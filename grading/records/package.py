"""A package on disk: a folder of plain files, one of which is the root layer."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grading.records.digests import package_digest, sha256_of_file
from grading.records.errors import PackageError
from grading.records.limits import current_limits, setting_name

# Backslashes and control characters mean other things elsewhere; surrogates are bytes that are not UTF-8.
_UNPORTABLE = re.compile(r"[\\\x00-\x1f\x7f\ud800-\udfff]")

_BROWSERS_NOTES = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})
"""Merely looking at a folder leaves these in it, so no package includes them. USD reads none as a layer."""
_LITTER = _BROWSERS_NOTES | {"__MACOSX", ".git"}


def is_litter(path: str) -> bool:
    """Whether a file manager, an archiver or git left this file, rather than its author."""
    return any(part in _LITTER or part.startswith("._") for part in path.split("/"))


def is_confined(path: str) -> bool:
    """Whether a relative POSIX path stays below the folder that it starts from."""
    return not _UNPORTABLE.search(path) and {"", ".", ".."}.isdisjoint(path.split("/"))


@dataclass(frozen=True)
class PackageFile:
    path: str
    sha256: str
    size: int


@dataclass(frozen=True)
class Package:
    folder: Path
    root: str | None
    """The root layer's path. None where there is no layer, as in a folder of frames."""
    files: tuple[PackageFile, ...]

    @classmethod
    def in_folder(cls, folder: Path, root: str | None) -> "Package":
        """Hash all that a folder holds. Links, devices and anything past the limits are refused."""
        sizes = plain_files(folder)
        files = (PackageFile(path, sha256_of_file(folder / path), sizes[path]) for path in sorted(sizes))
        return cls(folder, root, tuple(files))

    @cached_property
    def digest(self) -> str:
        return package_digest(self.root, {file.path: file.sha256 for file in self.files})


def plain_files(folder: Path) -> dict[str, int]:
    """The size of each file below a folder, by relative path."""
    limits = current_limits()
    sizes = {}
    total_bytes = 0
    for count, (path, entry) in enumerate(_entries(folder), start=1):
        if count > limits.files:
            raise PackageError(f"The package has over {limits.files:,} files ({setting_name('files')}).")
        if not is_confined(path):
            raise PackageError(f"The name {path!r} has a backslash, a control character or non-UTF-8 bytes.")
        if entry.is_dir(follow_symlinks=False):
            continue
        if not entry.is_file(follow_symlinks=False):
            kind = "a symbolic link" if entry.is_symlink() else "a pipe, socket or device"
            raise PackageError(f"{path} is {kind}. A package holds plain files only.")
        if entry.name in _BROWSERS_NOTES:
            continue
        sizes[path] = entry.stat().st_size
        total_bytes += sizes[path]
        if total_bytes > limits.unpacked_bytes:
            setting = setting_name("unpacked_bytes")
            raise PackageError(f"The package is over {limits.unpacked_bytes:,} bytes ({setting}).")
    return sizes


def _entries(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                yield prefix + entry.name, entry
                if entry.is_dir(follow_symlinks=False):
                    prefixes.append(f"{prefix}{entry.name}/")
