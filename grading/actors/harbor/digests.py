"""Harbor's two hashes of a task's folder, computed as it computes them."""

from fnmatch import fnmatchcase
from pathlib import Path

from grading.records.digests import file_lines, sha256_of, sha256_of_file

_IGNORED = ("__pycache__", "*.pyc", ".DS_Store", "*.swp", "*.swo", "*~")


def task_digest(folder: Path) -> str:
    """`task.digest` in a trial's `lock.json`."""
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    counted = {path: sha256_of_file(file) for path, file in files.items() if not _is_ignored(path)}
    return sha256_of(file_lines(counted).encode())


def task_checksum(folder: Path) -> str:
    """`task_checksum` in a trial's `result.json`, by the Dirhash standard. Older jobs have no other."""
    entries = [
        f"dirhash:{task_checksum(entry)}\0name:{entry.name}"
        if entry.is_dir()
        else f"data:{sha256_of_file(entry)}\0name:{entry.name}"
        for entry in folder.iterdir()
        if entry.is_file() or any(file.is_file() for file in entry.rglob("*"))
    ]
    return sha256_of("\0\0".join(sorted(entries)).encode())


def _is_ignored(path: str) -> bool:
    return any(fnmatchcase(part, pattern) for part in path.split("/") for pattern in _IGNORED)
