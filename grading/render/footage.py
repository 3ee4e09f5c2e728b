"""Frames that someone else rendered: a folder of images, or an animated image."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import PurePosixPath

from grading.dataset.cache import Cache
from grading.records.digests import canonical_hash
from grading.records.errors import PackageError
from grading.records.package import Package
from grading.render.engine import PILLOW
from grading.render.fingerprints import renderer_digest
from grading.sandbox import jobs

FORMATS = {
    ".png": "PNG",
    ".apng": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".gif": "GIF",
    ".webp": "WEBP",
    ".avif": "AVIF",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".bmp": "BMP",
    ".tga": "TGA",
    ".ppm": "PPM",
}
MOST_FRAMES = 10_000
MOST_FRAME_PIXELS = 8192**2

_COUNT = r"([0-9]+)"
_TIME = r"([0-9]+(?:\.[0-9]+)?)"


@dataclass(frozen=True)
class Footage:
    pngs: list[bytes]
    captions: list[str]
    total: int


def sample_footage(package: Package, count: int, longest_side: int, cache: Cache) -> Footage:
    """Up to `count` frames, evenly spaced, with the first and the last. Raises `PackageError`."""
    folder, paths = package.folder.absolute(), frame_paths(package)
    key = canonical_hash([renderer_digest(), package.digest, paths, count, longest_side])
    job = "grading.render.confined.footage:sample"
    return cache.fetch(
        "footage",
        key,
        Footage,
        lambda: jobs.run(PILLOW, job, folder, paths, count, longest_side, returns=Footage, reads=[folder]),
    )


def frame_paths(package: Package) -> list[str]:
    """The images in `frames/`, or else in the only folder that has any, as people number them."""
    folders: dict[PurePosixPath, list[str]] = defaultdict(list)
    for path in _visible_paths(package):
        if path.suffix.lower() in FORMATS:
            folders[path.parent].append(str(path))
    choices = [folder for folder in folders if folder.name.lower() == "frames"] or list(folders)
    if not choices:
        raise PackageError(f"There are no frames: no file ends in {', '.join(FORMATS)}.")
    if len(choices) > 1:
        raise PackageError(
            f"There are images in both {choices[0]}/ and {choices[1]}/. Put the frames in frames/."
        )
    if len(folders[choices[0]]) > MOST_FRAMES:
        raise PackageError(f"There are over {MOST_FRAMES:,} frames.")
    return _in_order(_without_strays(folders[choices[0]]))


def program_paths(package: Package) -> list[str]:
    return [str(path) for path in _visible_paths(package) if path.suffix.lower() not in FORMATS]


def _visible_paths(package: Package) -> list[PurePosixPath]:
    """Without what a file browser leaves behind, such as the `._frame1.png` of a zip from a Mac."""
    paths = (PurePosixPath(file.path) for file in package.files)
    return [path for path in paths if not any(part.startswith((".", "__MACOSX")) for part in path.parts)]


def _without_strays(paths: list[str]) -> list[str]:
    """Among numbered frames `preview.png` has no place in time, though `shot.png` precedes `shot (2).png`."""
    numbered = {stem for stem in map(_stem, paths) if re.search(_COUNT, stem)}
    if len(numbered) < 2:
        return paths
    first = min(numbered)
    return [path for path in paths if _stem(path) in numbered or first.startswith(_stem(path))]


def _in_order(paths: list[str]) -> list[str]:
    """Names such as `t0.25` and `t0.5` are times. `take0.1` and `take0.10` cannot be, since they would tie."""
    times = {path: _pieces(path, _TIME) for path in paths}
    from_zero = any(re.search(r"(?<![0-9])0+\.[0-9]", _stem(path)) for path in paths)
    if from_zero and len(set(times.values())) == len(paths):
        return sorted(paths, key=times.__getitem__)
    return sorted(paths, key=lambda path: _pieces(path, _COUNT))


def _pieces(path: str, number: str) -> tuple[str | Decimal, ...]:
    pieces = re.split(number, _stem(path))
    return tuple(Decimal(piece) if position % 2 else piece for position, piece in enumerate(pieces))


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.casefold()
