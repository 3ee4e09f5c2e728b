"""Reading a dataset's untrusted files: no link is followed and every digest is checked."""

import os
import stat
from io import BufferedReader
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from grading.records.base import Artifact, Manifest
from grading.records.digests import sha256_of, sha256_of_stream
from grading.records.errors import BadInputError, IntegrityError, PackageError
from grading.records.limits import current_limits, setting_name
from grading.records.package import Package, is_confined

R = TypeVar("R", bound=BaseModel)


def explain(error: ValidationError) -> str:
    """Which fields are wrong and how, without echoing their values."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
        for fault in error.errors()[:5]
    ]
    return "; ".join(faults).replace("Value error, ", "")


def read_typed(path: Path) -> str:
    """A text file that a person saved, such as a brief, with any byte-order mark and line endings."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


class DatasetFiles:
    """Paths are relative to the dataset. Every failure is an `IntegrityError` that names the file."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def open(self, path: str) -> BufferedReader:
        full = self._unlinked(path)
        try:
            handle = os.open(full, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            raise IntegrityError(f"{path}: {error.strerror}.") from error
        if not stat.S_ISREG(os.fstat(handle).st_mode):
            os.close(handle)
            raise IntegrityError(f"{path}: is not a plain file.")
        return os.fdopen(handle, "rb")

    def read(self, path: str) -> bytes:
        limit = current_limits().record_bytes
        with self.open(path) as stream:
            if os.fstat(stream.fileno()).st_size > limit:
                raise IntegrityError(f"{path}: is over {limit:,} bytes ({setting_name('record_bytes')}).")
            return stream.read()

    def record(self, path: str, kind: type[R]) -> R:
        return parse_record(path, self.read(path), kind)

    def open_artifact(self, folder: str, artifact: Artifact) -> BufferedReader:
        """The same handle that was hashed, so a file swapped in meanwhile is not the one read."""
        path = f"{folder}/{artifact.path}"
        stream = self.open(path)
        if sha256_of_stream(stream) != artifact.sha256:
            stream.close()
            raise _changed(path)
        stream.seek(0)
        return stream

    def read_artifact(self, folder: str, artifact: Artifact) -> bytes:
        path = f"{folder}/{artifact.path}"
        data = self.read(path)
        if sha256_of(data) != artifact.sha256:
            raise _changed(path)
        return data

    def linked_record(self, folder: str, artifact: Artifact, kind: type[R]) -> R:
        return parse_record(f"{folder}/{artifact.path}", self.read_artifact(folder, artifact), kind)

    def package(self, folder: str, manifest: Manifest) -> Package:
        """A package whose folder holds the manifest's files, unchanged, and nothing else."""
        location = self.root / folder
        if not manifest.files and not location.exists():  # Hubs and git keep no empty folder.
            return manifest.unchecked_package(location)
        self._unlinked(folder)
        if not location.is_dir():
            raise IntegrityError(f"{folder}: is missing.")
        try:
            package = Package.in_folder(location, manifest.root)
        except PackageError as error:
            raise IntegrityError(f"{folder}: {error}") from error
        if package.digest != manifest.digest:
            recorded = {(file.path, file.sha256) for file in manifest.files}
            path, _ = min(recorded ^ {(file.path, file.sha256) for file in package.files})
            raise IntegrityError(f"{folder}/{path}: was changed, added or removed after it was recorded.")
        return package

    def _unlinked(self, path: str) -> str:
        """The full path. `realpath` would tell the same, at the cost of hashing 50 KB."""
        steps = list(accumulate(path.split("/"), "{}/{}".format, initial=str(self.root)))
        if not is_confined(path) or any(map(os.path.islink, steps[1:])):
            raise IntegrityError(f"{path}: is, or lies behind, a link out of its folder.")
        return steps[-1]


def parse_record(name: str, data: bytes | str, kind: type[R]) -> R:
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        raise IntegrityError(f"{name}: {explain(error)}") from error


def _changed(path: str) -> IntegrityError:
    return IntegrityError(f"{path}: its bytes do not match the recorded SHA-256.")
