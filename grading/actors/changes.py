"""How one package differs from another: by file, and line by line."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum

from grading.actors.arrays import FoldedArrays
from grading.actors.texts import file_text
from grading.dataset.cache import Cache
from grading.records.base import Artifact, Manifest
from grading.records.package import Package

CONTEXT_LINES = 3
MAX_DIFF_LINES = 3_000
_MAX_LINE_CHARACTERS = 2_000
_MAX_MATCHED_LINES = 20_000
"""difflib is quadratic at worst. A longer changed stretch is shown as removed and added whole."""

Opcode = tuple[str, int, int, int, int]


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class FileChange:
    path: str
    change: Change
    before: Artifact | None
    after: Artifact | None


@dataclass(frozen=True)
class DiffLine:
    kind: str
    """`added`, `removed`, `same`, or `gap` for unchanged lines that are left out."""
    text: str
    before: int | None = None
    after: int | None = None


@dataclass(frozen=True)
class Diff:
    lines: list[DiffLine]
    """Empty if the texts are the same."""
    added: int
    removed: int
    left_out: int = 0
    """Lines of the diff beyond `MAX_DIFF_LINES`."""


def changed_files(before: Manifest, after: Manifest) -> list[FileChange]:
    """Every file of either package, by path. A root layer with a new name is paired with the old one."""
    old, new = ({file.path: file for file in manifest.files} for manifest in (before, after))
    if before.root and after.root and before.root not in new and after.root not in old:
        old[after.root] = old.pop(before.root)
    paths = sorted(old.keys() | new.keys(), key=lambda path: path.split("/"))
    return [
        FileChange(path, _change(old.get(path), new.get(path)), old.get(path), new.get(path))
        for path in paths
    ]


def file_diff(before: Package, after: Package, path: str, cache: Cache) -> Diff | None:
    """None for a file that is not text. Long arrays are folded: equal markers mean equal numbers."""
    change = next(one for one in changed_files(Manifest.of(before), Manifest.of(after)) if one.path == path)
    old = file_text(before, change.before.path, cache) if change.before else ""
    new = file_text(after, change.after.path, cache) if change.after else ""
    if old is None or new is None:
        return None
    arrays = FoldedArrays()
    return text_diff(arrays.fold(old), arrays.fold(new))


def text_diff(before: str, after: str) -> Diff:
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    return _counted(list(_lines(old, new)) if old != new else [])


def patch_diff(patch: str) -> Diff:
    """A diff that someone else wrote, line for line."""
    kinds = {"+": "added", "-": "removed", " ": "same"}
    return _counted(
        [
            DiffLine(kinds[line[0]], shortened(line[1:]))
            if line[:1] in kinds and not line.startswith(("+++ ", "--- "))
            else DiffLine("gap", shortened(line))
            for line in patch.removesuffix("\n").split("\n")
        ]
    )


def shortened(line: str) -> str:
    extra = len(line) - _MAX_LINE_CHARACTERS
    return f"{line[:_MAX_LINE_CHARACTERS]} … ({extra:,} more characters)" if extra > 0 else line


def _counted(lines: list[DiffLine]) -> Diff:
    added, removed = (sum(line.kind == kind for line in lines) for kind in ("added", "removed"))
    return Diff(lines[:MAX_DIFF_LINES], added, removed, max(0, len(lines) - MAX_DIFF_LINES))


def _change(before: Artifact | None, after: Artifact | None) -> Change:
    if before is None or after is None:
        return Change.ADDED if after else Change.REMOVED
    return Change.UNCHANGED if before.sha256 == after.sha256 else Change.CHANGED


def _lines(old: list[str], new: list[str]) -> Iterator[DiffLine]:
    for tag, old_start, old_end, new_start, new_end in _opcodes(old, new):
        if tag != "equal":
            yield from (
                DiffLine("removed", shortened(old[at]), before=at + 1) for at in range(old_start, old_end)
            )
            yield from (
                DiffLine("added", shortened(new[at]), after=at + 1) for at in range(new_start, new_end)
            )
            continue
        count = old_end - old_start
        leading = CONTEXT_LINES if old_start or new_start else 0
        trailing = CONTEXT_LINES if old_end < len(old) or new_end < len(new) else 0
        hidden = range(leading, count - trailing) if count > leading + trailing + 1 else range(0)
        for at in range(count):
            if at not in hidden:
                yield DiffLine("same", shortened(old[old_start + at]), old_start + at + 1, new_start + at + 1)
            elif at == hidden.start:
                yield DiffLine("gap", f"{len(hidden):,} unchanged lines")


def _opcodes(old: list[str], new: list[str]) -> Iterator[Opcode]:
    """A repair is small, so the lines that start and end both files are set aside before matching."""
    head = _common_run(old, new)
    tail = _common_run(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    yield "equal", 0, head, 0, head
    if max(old_end, new_end) - head > _MAX_MATCHED_LINES:
        yield "replace", head, old_end, head, new_end
    else:
        matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end])
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            yield tag, head + old_from, head + old_to, head + new_from, head + new_to
    yield "equal", old_end, len(old), new_end, len(new)


def _common_run(old: list[str], new: list[str]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differences, min(len(old), len(new)))
