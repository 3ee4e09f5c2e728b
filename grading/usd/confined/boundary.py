"""The edge of a package: which paths lie within it, and what stands in for those that do not."""

import os
import posixpath
import re
from functools import cached_property
from itertools import islice
from pathlib import Path

from pxr import Ar

# Nothing can exist below /dev/null, so USD finds a blocked path missing, on any host and in any package.
_BLOCKED = "/dev/null/blocked-"
_BLOCKED_PATH = re.compile(f"{_BLOCKED}((?:[0-9a-f]{{2}})*)")
_ABSOLUTE = re.compile(r"[/\\]|~[/\\]|[A-Za-z][A-Za-z0-9+.-]*:")
_FOLDERS_SEARCHED = 200


def blocked(asset_path: str) -> str:
    return _BLOCKED + asset_path.encode().hex()


def is_blocked(asset_path: str) -> bool:
    return _BLOCKED_PATH.fullmatch(asset_path) is not None


def as_authored(text: str) -> str:
    """Puts back the original of any blocked path."""
    return _BLOCKED_PATH.sub(lambda match: bytes.fromhex(match[1]).decode(errors="replace"), text)


def is_absolute(asset_path: str) -> bool:
    """URLs and Windows drives count too."""
    return _ABSOLUTE.match(asset_path) is not None


def climbs_out(relative_path: str) -> bool:
    return posixpath.normpath(relative_path.replace("\\", "/")).split("/")[0] == ".."


def outer_file(asset_path: str) -> str:
    """`a.usdz` for `a.usdz[b.png]`, and any other path as it is."""
    return str(Ar.SplitPackageRelativePathOuter(asset_path)[0]) if asset_path.endswith("]") else asset_path


class Boundary:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._prefix = f"{self.folder}/".replace("//", "/")
        self._linked = {"": False}

    def relative(self, text: str) -> str:
        """Takes the server's path to the package out of a path or message."""
        return text.replace(self._prefix, "") if self._prefix != "/" else text.removeprefix("/")

    def holds(self, resolved_path: str) -> bool:
        """Whether USD resolved a path to a plain file of the package, or to a member of one."""
        file = posixpath.normpath(outer_file(resolved_path))
        if not file.startswith(self._prefix) or self.is_linked(file.removeprefix(self._prefix)):
            return False
        return os.path.isfile(file)  # noqa: PTH113 (a Path costs more than the system call)

    def is_linked(self, path: str) -> bool:
        """Whether a normalised relative path is, or lies behind, a symbolic link."""
        if path not in self._linked:
            behind_link = self.is_linked(posixpath.dirname(path))
            self._linked[path] = behind_link or os.path.islink(self._prefix + path)  # noqa: PTH114
        return self._linked[path]

    def is_special(self, path: str) -> bool:
        """Whether a relative path names a folder, pipe or device. Opening a pipe would block for ever."""
        full = self._prefix + path
        return not os.path.isfile(full) and os.path.exists(full)  # noqa: PTH110, PTH113

    def why_missing(self, asset_path: str) -> str:
        """The rest of a sentence about a file that did not resolve."""
        if "\\" in asset_path:
            return "was not found: USD separates folders with /, not with a backslash."
        tail = re.sub(r"^(\.\.?/)*/?", "/", self.relative(asset_path))
        namesakes = self._files.get(posixpath.basename(tail).casefold(), [])
        alike = [file for file in namesakes if file.casefold().endswith(tail.casefold())]
        if alike and not any(file.endswith(tail) for file in alike):
            return f"was not found, but the package has {self.relative(min(alike))}: case matters."
        return "was not found."

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """By case-folded name. A lone layer may lie in a huge folder, so only so many are looked at."""
        files: dict[str, list[str]] = {}
        for folder, _, names in islice(os.walk(self.folder), _FOLDERS_SEARCHED):
            for name in names:
                files.setdefault(name.casefold(), []).append(f"{folder}/{name}")
        return files
