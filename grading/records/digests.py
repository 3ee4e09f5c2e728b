"""The hashes that identify things."""

import hashlib
from pathlib import Path
from typing import Any, BinaryIO

import rfc8785


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_of_file(path: Path) -> str:
    with path.open("rb", buffering=0) as stream:
        return sha256_of_stream(stream)


def sha256_of_stream(stream: BinaryIO) -> str:
    """`hashlib.file_digest` first clears a buffer, which takes longer than hashing a small file."""
    digest = hashlib.sha256()
    while chunk := stream.read(2**16):
        digest.update(chunk)
    return digest.hexdigest()


def canonical_hash(value: Any) -> str:
    """SHA-256 over RFC 8785 JSON, so key order and the spelling of numbers do not matter."""
    return sha256_of(rfc8785.dumps(value))


def file_lines(files: dict[str, str]) -> str:
    """The `path\\0sha256\\n` lines of some files, sorted by path."""
    return "".join(f"{path}\0{files[path]}\n" for path in sorted(files))


def package_digest(root: str | None, files: dict[str, str]) -> str:
    """Covers the root layer's path and every file's path and bytes."""
    return sha256_of(f"{root or ''}\n{file_lines(files)}".encode())
