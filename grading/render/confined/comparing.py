"""Measuring frames against each other, and laying them side by side."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from grading.render.comparisons import Difference
from grading.render.confined.developing import png
from grading.render.shots import BACKDROP_SRGB


def differences(pairs: Sequence[tuple[bytes, bytes]]) -> list[Difference]:
    return [_difference(*pair) for pair in pairs]


def sheet(pngs: Sequence[bytes | None], columns: int, cell_size: int) -> bytes:
    rows = -(-len(pngs) // columns)
    canvas = Image.new("RGB", (columns * cell_size, rows * cell_size), BACKDROP_SRGB)
    for position, data in enumerate(pngs):
        if data:
            cell = ImageOps.pad(Image.open(io.BytesIO(data)), (cell_size, cell_size), color=BACKDROP_SRGB)
            row, column = divmod(position, columns)
            canvas.paste(cell, (column * cell_size, row * cell_size))
    return png(canvas)


def _difference(first_png: bytes, second_png: bytes) -> Difference:
    if first_png == second_png:
        return Difference(0.0, 0.0)
    first, second = (np.asarray(Image.open(io.BytesIO(data)), np.int16) for data in (first_png, second_png))
    in_first, in_second = ((pixels != BACKDROP_SRGB).any(axis=2) for pixels in (first, second))
    both, either = in_first & in_second, in_first | in_second
    colour = float(np.abs(first - second)[both].mean() / 255) if both.any() else None
    return Difference(float((either & ~both).sum() / max(1, either.sum())), colour)
