"""Holding back an episode that seems to hold a secret, before anyone can see it."""

from collections.abc import Iterator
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
        else:
            yield path, content.to_bytes() if isinstance(content, Record) else content


def _chunks(name: str, file: Path) -> Iterator[tuple[str, bytes]]:
    with file.open("rb") as stream:
        tail = b""
        while chunk := stream.read(_CHUNK_BYTES):
            yield name, tail + chunk
            tail = chunk[-_OVERLAP_BYTES:]
