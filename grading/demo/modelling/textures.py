"""Procedural pictures. A pattern is a square of shades from 0 to 1 that tiles; a decal is drawn once."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

Pattern = NDArray[np.float64]


_SIZE = 256
_ACROSS: Pattern = np.tile(np.arange(_SIZE) / _SIZE, (_SIZE, 1))
_DOWN = _ACROSS.T
_INK, _PAPER = "#23262b", "#f3eee2"


def tinted(pattern: Pattern, dark: str, light: str) -> Image.Image:
    """In 32 shades, which keeps the file small and cannot be told from 256."""
    shades = (np.clip(pattern, 0, 1) * 31).round().astype(np.uint8) * 8
    return ImageOps.colorize(Image.fromarray(shades), dark, light).quantize(32)


def grain() -> Pattern:
    rings = (9 * _DOWN + 0.5 * _noise(1, 1.2, 3)) % 1
    return 0.66 - 0.3 * rings**3 + 0.1 * _noise(2, 3, 70) + 0.09 * _noise(3, 1, 6)


def weave() -> Pattern:
    threads: Pattern = np.sin(64 * np.pi * _ACROSS) * np.sin(64 * np.pi * _DOWN)
    return 0.5 + 0.2 * threads + 0.1 * _noise(4, 6, 80) + 0.1 * _noise(5, 80, 6)


def brushing() -> Pattern:
    return 0.5 + 0.18 * _noise(6, 1.5, 90)


def speckle() -> Pattern:
    return 0.5 + 0.16 * _noise(7, 45, 45) + 0.07 * _noise(8, 4, 4)


def stripes() -> Pattern:
    wave: Pattern = np.sin(4 * np.pi * (_ACROSS + _DOWN))
    return 0.5 + 12 * wave


def dial() -> Image.Image:
    picture = Image.new("RGB", (_SIZE, _SIZE), _PAPER)
    pen = ImageDraw.Draw(picture)
    for minute in range(60):
        is_hour = minute % 5 == 0
        pen.line([_polar(92 if is_hour else 108, minute * 6), _polar(118, minute * 6)], _INK, 2 + 4 * is_hour)
    pen.line([_polar(-14, 305), _polar(60, 305)], _INK, 9)
    pen.line([_polar(-18, 60), _polar(88, 60)], "#b8402e", 6)
    return picture.quantize(8)


def record() -> Image.Image:
    radius = np.hypot(_ACROSS - 0.5, _DOWN - 0.5)
    sheen = np.cos(2 * np.arctan2(_DOWN - 0.5, _ACROSS - 0.5)).clip(0) ** 6
    grooves = (0.25 + 0.1 * np.sin(420 * radius) + 0.5 * sheen) * (np.sin(95 * radius) < 0.93)
    picture = tinted(grooves * (radius > 0.2), "#0c0c0e", "#4b4d55").convert("RGB")
    pen = ImageDraw.Draw(picture)
    pen.circle((128, 128), 43, "#d9622b")
    pen.chord((85, 85, 171, 171), 20, 160, _PAPER)
    pen.text((128, 108), "SIDE A", _PAPER, ImageFont.load_default(14), "mm")
    return picture.quantize(48)


def nameplate(text: str) -> Image.Image:
    picture = Image.new("RGB", (_SIZE, _SIZE // 4), _INK)
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((4, 4, 251, 59), 6, outline=_PAPER, width=2)
    pen.text((128, 32), text, _PAPER, ImageFont.load_default(34), "mm")
    return picture.quantize(8)


def _noise(seed: int, across: float, down: float) -> Pattern:
    """Unit variance, with detail up to about so many cycles each way. Filtering by FFT makes it tile."""
    cycles = np.fft.fftfreq(_SIZE, 1 / _SIZE)
    passed = np.exp(-((cycles / across) ** 2) - (cycles[:, None] / down) ** 2)
    white = np.random.default_rng(seed).normal(size=(_SIZE, _SIZE))
    field: Pattern = np.fft.ifft2(np.fft.fft2(white) * passed).real
    return (field - float(field.mean())) / float(field.std())


def _polar(radius: float, degrees: float) -> tuple[float, float]:
    angle = math.radians(degrees)
    return _SIZE / 2 + radius * math.sin(angle), _SIZE / 2 - radius * math.cos(angle)
