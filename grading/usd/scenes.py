"""Packages into Scenes, each by one job in the sandbox."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from grading.dataset.cache import NO_CACHE, Cache
from grading.records.digests import sha256_of
from grading.records.errors import PackageError
from grading.records.package import Package
from grading.sandbox import jobs
from grading.scene.model import Scene
from grading.usd.engine import USD
from grading.usd.packages import locate


def read_scene(package: Package, cache: Cache = NO_CACHE) -> Scene:
    """Raises `PackageError` if USD refuses the root layer, or the package is past a limit."""
    root = package.root
    if root is None:
        raise PackageError("The package has no root layer.")
    if cache.folder is None:
        return _read(package.folder, [root])
    key = f"{package.digest}-{reader_digest()[:16]}"
    return cache.fetch("scenes", key, Scene, lambda: _read(package.folder, [root]))


def read_path(path: Path, root: str | None = None, thumbnails: bool = True) -> Scene:
    """Any PACKAGE, for a caller that needs no digest: nothing is hashed, and only an archive is copied.

    `thumbnails=False` spares decoding a texture just for `Image.thumbnail`, which only graders compare.
    """
    with locate(path, root) as source:
        return _read(source.folder, source.layers, thumbnails)


@cache
def reader_digest() -> str:
    """Changes with usd-core's version and with any code that shapes a Scene."""
    from importlib.metadata import version  # Slow to import, and `convert` and `probe` never come here.

    library = Path(__file__).parents[1]
    sources = sorted([*library.glob("usd/**/*.py"), *library.glob("scene/*.py")])
    return sha256_of(b"\0".join([version("usd-core").encode(), *(source.read_bytes() for source in sources)]))


def _read(folder: Path, layers: Sequence[str], thumbnails: bool = True) -> Scene:
    folder = folder.resolve()
    job = "grading.usd.confined.assembly:read_scene"
    return jobs.run(USD, job, folder, layers, thumbnails, returns=Scene, reads=[folder])
