"""From linear light to a PNG."""

import io

import numpy as np
from PIL import Image

from grading.render.shots import BACKDROP_SRGB
from grading.scene.arrays import Floats

_BRIGHTEST = 4.0
_STEPS = 16_383
_KNEE = 0.6
_GLASS_ALPHA = 0.5
_CONTOUR = (120, 124, 130)
_CONTOUR_OPACITY = 0.55


def _tone_curve() -> np.ndarray:
    """sRGB, with a shoulder so that white surfaces keep their shading."""
    light = np.linspace(0, _BRIGHTEST, _STEPS + 1)
    shoulder = _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE) * 0.7)
    shown = np.minimum(light, np.where(light > _KNEE, shoulder, light))
    srgb = np.where(shown <= 0.0031308, shown * 12.92, 1.055 * shown ** (1 / 2.4) - 0.055)
    return np.asarray((srgb * 255).round(), np.uint8)


_SRGB_FROM_LIGHT = _tone_curve()


def develop(frame: Floats, transparent: bool) -> bytes:
    frame = np.nan_to_num(frame, copy=False)
    alpha = frame[..., 3:].clip(0, 1)
    # Mitsuba counts a ray that leaves through glass as a miss, though the glass gave it some light.
    alpha[(alpha == 0) & (frame[..., 1:2] > 0)] = _GLASS_ALPHA
    steps = (frame[..., :3] * (_STEPS / _BRIGHTEST / alpha.clip(1e-3))).clip(0, _STEPS).astype(np.uint16)
    subject = Image.fromarray(np.dstack([_SRGB_FROM_LIGHT[steps], (alpha * 255).round().astype(np.uint8)]))
    if transparent:
        return png(Image.alpha_composite(_contour(alpha[..., 0]), subject))
    return png(on_backdrop(subject))


def on_backdrop(image: Image.Image) -> Image.Image:
    backdrop = Image.new("RGBA", image.size, BACKDROP_SRGB)
    return Image.alpha_composite(backdrop, image.convert("RGBA")).convert("RGB")


def png(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=4)
    return stream.getvalue()


def _contour(alpha: Floats) -> Image.Image:
    """A grey hairline, so that a white object shows on a light page and a black one on a dark page.

    The clear pixels hold the backdrop's colour, which is what a model sees if its provider drops alpha.
    """
    around = np.pad(alpha, 1)
    grown = np.maximum.reduce([around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]])
    colours = np.where(grown[..., None] > 0, _CONTOUR, BACKDROP_SRGB).astype(np.uint8)
    return Image.fromarray(np.dstack([colours, (grown * 255 * _CONTOUR_OPACITY).astype(np.uint8)]))
