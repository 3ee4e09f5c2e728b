"""A script that draws a chain reaction, frame by frame. It is keyframed, and simulates nothing."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw

FRAMES_A_LINK = 8

_SIZE, _FLOOR = (1280, 720), 600
_PAPER, _INK, _OAK, _TEAL, _ORANGE, _BRASS = "#f3eee2", "#383c43", "#c49a62", "#2c7078", "#e0722c", "#d4a648"

Pen = ImageDraw.ImageDraw
Spot = tuple[float, float]


def draw_frames(brief: str, links_that_fire: int, folder: Path) -> None:
    """Draws the brief's components that it has a drawing for. Those after a break stay at rest."""
    labels = re.findall(r"^\d+\. \*\*(.+?)\*\*", brief, re.MULTILINE)
    drawings = [_DRAWINGS[label] for label in labels if label in _DRAWINGS]
    folder.mkdir(parents=True)
    for frame in range(FRAMES_A_LINK * len(drawings) + 1):
        picture = Image.new("RGB", _SIZE, _PAPER)
        pen = ImageDraw.Draw(picture)
        pen.rectangle((0, _FLOOR, *_SIZE), "#ddd5c2")
        for link, drawing in enumerate(drawings):
            progress = min(frame / FRAMES_A_LINK, links_that_fire) - link
            drawing(pen, min(max(progress, 0), 1))
        picture.reduce(2).save(folder / f"{frame:03}.png")


def _ball(pen: Pen, progress: float) -> None:
    pen.polygon([(40, _FLOOR), (40, 370), (380, 500), (380, _FLOOR)], _OAK)
    x = 85 + 304 * progress**2
    centre = (x, 370 + (x - 40) * 130 / 340 - 33)
    pen.circle(centre, 31, _ORANGE)
    pen.circle(_about(centre, x / 31, [(17, 0)])[0], 6, _PAPER)


def _dominoes(pen: Pen, progress: float) -> None:
    for index, rest_deg in enumerate((73, 71, 66, 51)):
        fall = min(max(progress * 2.5 - index / 2, 0), 1) ** 2
        outline = [(-22, 0), (-22, -160), (0, -160), (0, 0)]
        pen.polygon(_about((442 + 85 * index, _FLOOR), math.radians(rest_deg) * fall, outline), _TEAL)


def _seesaw(pen: Pen, progress: float) -> None:
    pivot = (950, 548)
    pen.polygon([pivot, (920, _FLOOR), (980, _FLOOR)], _INK)
    plank = [(-160, -7), (160, -7), (160, 7), (-160, 7)]
    pen.polygon(_about(pivot, math.radians(16 - 26 * progress**2), plank), _OAK)


def _bell(pen: Pen, progress: float) -> None:
    hook, swing = (1130, 380), -0.5 * math.sin(2.6 * math.pi * progress) * (1 - progress / 2)
    pen.line([(1240, _FLOOR), (1240, 370), (1120, 370)], _INK, 12, "curve")
    half = [(4, 0), (4, 34), (26, 44), (36, 66), (40, 108), (56, 138)]
    pen.circle(_about(hook, swing / 2, [(0, 142)])[0], 11, _INK)
    pen.polygon(_about(hook, swing, [*half, *((-x, y) for x, y in reversed(half))]), _BRASS)


def _about(origin: Spot, angle_rad: float, outline: Sequence[Spot]) -> list[Spot]:
    cosine, sine = math.cos(angle_rad), math.sin(angle_rad)
    return [(origin[0] + x * cosine - y * sine, origin[1] + x * sine + y * cosine) for x, y in outline]


_DRAWINGS: dict[str, Callable[[Pen, float], None]] = {
    "Ball": _ball,
    "Dominoes": _dominoes,
    "Seesaw": _seesaw,
    "Bell": _bell,
}
