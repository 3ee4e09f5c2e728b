"""Evenly spaced frames from image files that nobody has vouched for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from grading.records.errors import PackageError
from grading.render.confined.developing import on_backdrop, png
from grading.render.footage import FORMATS, MOST_FRAME_PIXELS, MOST_FRAMES, Footage

Image.MAX_IMAGE_PIXELS = None  # Ours is lower, and its message names the file.


def sample(folder: Path, paths: Sequence[str], count: int, longest_side: int) -> Footage:
    """The frames are encoded afresh, so no metadata of the originals reaches a judge or a browser."""
    frames = _frames(folder, paths)
    chosen = np.linspace(0, len(frames) - 1, min(count, len(frames))).round().astype(int)
    images, captions = [], []
    for path, index in (frames[position] for position in chosen):
        with _opened(folder, path) as image:
            image.seek(index or 0)
            _check_size(image, path)
            images.append(png(_plain(image, longest_side)))
        captions.append(path if index is None else f"{path}, frame {index + 1}")
    return Footage(images, captions, len(frames))


def _frames(folder: Path, paths: Sequence[str]) -> list[tuple[str, int | None]]:
    """Stills win over an animation beside them, which is their preview, and that over a lone still."""
    lengths = {}
    for path in paths:
        with _opened(folder, path) as image:
            # A camera's JPEG may hold a second picture, which is no animation.
            lengths[path] = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    stills = [path for path in paths if lengths[path] == 1]
    animations = [path for path in paths if lengths[path] > 1]
    if len(stills) > 1 or not animations:
        return [(path, None) for path in stills]
    if len(animations) > 1:
        raise PackageError(f"Both {animations[0]} and {animations[1]} are animations. Keep just one.")
    if lengths[animations[0]] > MOST_FRAMES:
        raise PackageError(f"{animations[0]} has over {MOST_FRAMES:,} frames.")
    return [(animations[0], index) for index in range(lengths[animations[0]])]


@contextmanager
def _opened(folder: Path, path: str) -> Iterator[Image.Image]:
    try:
        with Image.open(folder / path, formats=sorted(set(FORMATS.values()))) as image:
            _check_size(image, path)
            yield image
    except (
        OSError,
        ValueError,
        SyntaxError,
        EOFError,
        IndexError,
    ) as error:  # All are Pillow's ways to say so.
        raise PackageError(f"{path} is damaged, or is not an image.") from error


def _check_size(image: Image.Image, path: str) -> None:
    if image.width * image.height > MOST_FRAME_PIXELS:
        raise PackageError(f"{path} is {image.width} × {image.height}: over {MOST_FRAME_PIXELS:,} pixels.")


def _plain(image: Image.Image, longest_side: int) -> Image.Image:
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):  # Pillow would clip it to white, not scale it.
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    upright = upright.convert("RGBA")
    upright.thumbnail((longest_side, longest_side))
    return on_backdrop(upright)
