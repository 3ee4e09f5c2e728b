"""Holding back an episode that seems to hold a secret, before anyone can see it."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grading.dataset import writer
from grading.dataset.folder import Dataset
from grading.dataset.ledger import decide
from grading.records.base import Manifest, Record
from grading.records.curation import Action
from grading.records.package import Package
from grading.records.secrets import find_secret, without_secrets

_CHUNK_BYTES = 8 * 1024**2
_OVERLAP_BYTES = 4096
_UNPACKED_BYTES = 64 * 1024**2


def hold_if_secret(dataset: Dataset, episode_id: str, contents: writer.Contents, *, public: Manifest) -> None:
    """Call it before the contents are written. Files of the `public` package are not read again."""
    for path, data in _texts(contents, {file.sha256 for file in public.files}):
        if kind := find_secret(data):
            reason = f"{without_secrets(path)} seems to hold {kind}."
            decide(dataset, Action.HOLD, episode_id, reason=reason, decided_by="secret check")
            return


def _texts(contents: writer.Contents, public: set[str]) -> Iterator[tuple[str, bytes]]:
    for path, content in contents.items():
        if isinstance(content, Package):
            for file in content.files:
                if file.sha256 not in public:
                    yield from _chunks(f"{path}/{file.path}", content.folder / file.path)
        elif isinstance(content, Path):
            yield from _chunks(path, content)
            yield from ((path, data) for data in _unpacked(content))
        else:
            yield path, content.to_bytes() if isinstance(content, Record) else content


def _chunks(name: str, file: Path) -> Iterator[tuple[str, bytes]]:
    with file.open("rb") as stream:
        tail = b""
        while chunk := stream.read(_CHUNK_BYTES):
            yield name, tail + chunk
            tail = chunk[-_OVERLAP_BYTES:]


def _unpacked(archive: Path) -> Iterator[bytes]:
    """An archive is published whole, with the `.git` folder or refused members that its package lacks.

    Each format is tried up to a limit that a bomb cannot exploit. A damaged archive fails in many ways,
    all of which mean only that there is no more to read.
    """
    for decompress in (gzip.open, bz2.open, lzma.open):
        with suppress(Exception), decompress(archive) as stream:
            yield stream.read(_UNPACKED_BYTES)
    room = _UNPACKED_BYTES
    with suppress(Exception), zipfile.ZipFile(archive) as zipped:
        for member in sorted(zipped.infolist(), key=lambda member: member.file_size):
            room -= member.file_size
            if room >= 0 and member.compress_type == zipfile.ZIP_DEFLATED:
                with zipped.open(member) as unzipped:
                    yield unzipped.read(member.file_size)
