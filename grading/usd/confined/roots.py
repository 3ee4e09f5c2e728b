"""The root of a package that names none: the one layer that no other uses."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pxr import Sdf

from grading.records.errors import PackageError
from grading.usd.confined.boundary import Boundary, outer_file
from grading.usd.confined.parsing import open_layer
from grading.usd.confined.scan import Scan


def find_root(folder: Path, layers: Sequence[str], keep: list[Sdf.Layer] | None = None) -> str:
    """Layers put in `keep` stay parsed for as long as the caller holds it."""
    if len(layers) == 1:
        return layers[0]
    opened: list[Sdf.Layer] = []
    unused, refusals = _unused_by_arcs(Boundary(folder), layers, opened)
    if len(unused) > 1:
        opened.clear()  # A scan alters what it opens, so each must start from the files.
        unused = _unused_by_scans(folder, unused)
    if len(unused) != 1:
        raise _ambiguity(unused, layers, refusals)
    if keep is not None:
        keep += opened
    return unused[0]


def _unused_by_arcs(
    boundary: Boundary, layers: Sequence[str], opened: list[Sdf.Layer]
) -> tuple[list[str], dict[str, str]]:
    """A path with a backslash or in the wrong case is broken, but still shows which layer is on top."""
    used = set()
    refusals = {}
    for name in layers:
        try:
            opened.append(open_layer(f"{boundary.folder}/{name}", boundary))
        except PackageError as error:
            refusals[name] = str(error)
            continue
        for path in opened[-1].GetCompositionAssetDependencies():
            target = posixpath.join(posixpath.dirname(name), outer_file(path).replace("\\", "/"))
            used |= {posixpath.normpath(target).casefold()} - {name.casefold()}
    return [name for name in layers if name.casefold() not in used], refusals


def _unused_by_scans(folder: Path, candidates: list[str]) -> list[str]:
    """The slower, complete view: value clips, search paths and expressions too."""
    used: set[str] = set()
    for name in candidates:
        with suppress(PackageError):
            used |= Scan(folder, name).files - {name}
    return [name for name in candidates if name not in used]


def _ambiguity(unused: list[str], layers: Sequence[str], refusals: dict[str, str]) -> PackageError:
    choices = unused or layers
    listed = ", ".join(choices[:20]) + (f" and {len(choices) - 20} more" if len(choices) > 20 else "")
    reason = "Several layers could be the root" if unused else "Every layer is used by another"
    unreadable = [refusals[name] for name in choices if name in refusals]
    return PackageError(" ".join([*unreadable[:3], f"{reason}. Choose one with --root: {listed}."]))
