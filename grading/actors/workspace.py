"""An actor's own copy of the broken package. It is all that any tool can reach."""

import errno
from dataclasses import dataclass, field
from pathlib import Path

from grading.actors.arrays import FoldedArrays
from grading.actors.texts import file_text, is_binary_layer, to_binary_layer
from grading.dataset import writer
from grading.dataset.atomic import write_file
from grading.dataset.cache import Cache
from grading.records.errors import BadInputError
from grading.records.limits import current_limits
from grading.records.package import Package, is_confined, plain_files
from grading.scene.model import Scene
from grading.usd.formats import is_usdz
from grading.usd.scenes import read_scene

_PATH_FAULTS = {errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG}


@dataclass
class Workspace:
    folder: Path
    root: str
    cache: Cache
    arrays: FoldedArrays = field(default_factory=FoldedArrays)

    @classmethod
    def copy_of(cls, package: Package, folder: Path, cache: Cache) -> "Workspace":
        if package.root is None:
            raise BadInputError("The tools repair USD packages, and this task's input has no layer.")
        writer.fill(folder.parent, {folder.name: package})
        return cls(folder, package.root, cache)

    def package(self) -> Package:
        return Package.in_folder(self.folder, self.root)

    def scene(self) -> Scene:
        return read_scene(self.package(), self.cache)

    def text(self, path: str) -> str:
        """A file's text, with Unix line endings. A binary layer is printed by the sandbox."""
        path, sizes = _confined(path), plain_files(self.folder)
        if path not in sizes:
            raise BadInputError(f"The package has no file {path!r}. `list` shows what it has.")
        text = file_text(self.package(), path, self.cache)
        if text is None:
            raise BadInputError(f"{path} is {sizes[path]:,} bytes that are neither text nor a USD layer.")
        return text

    def write(self, path: str, text: str) -> None:
        """A binary layer stays binary, so text that USD cannot parse leaves it unchanged."""
        path, sizes, limits = _confined(path), plain_files(self.folder), current_limits()
        target = self.folder / path
        if is_usdz(path):
            raise BadInputError("A usdz cannot be edited. Override its prims in a layer that uses it.")
        data = text.encode(errors="replace")
        if target.suffix.lower() == ".usdc" or (path in sizes and is_binary_layer(target)):
            data = to_binary_layer(data)
        sizes[path] = len(data)
        if len(sizes) + path.count("/") > limits.files or sum(sizes.values()) > limits.unpacked_bytes:
            raise BadInputError("That would take the package past its limit of files or bytes.")
        try:
            write_file(target, data, durable=False)
        except OSError as error:
            if error.errno not in _PATH_FAULTS:
                raise
            raise BadInputError(f"{path} cannot be written: {error.strerror}.") from error


def _confined(path: str) -> str:
    path = path.removeprefix("./")
    if not is_confined(path) or len(path) > 1000 or path.count("/") > 30:
        raise BadInputError(f"{path!r} is not a path within the package. Give it as `list` shows it.")
    return path
