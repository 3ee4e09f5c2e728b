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
            drawing(pen, min(frame / FRAMES_A_LINK, links_that_fire) - link)
        picture.reduce(2).save(folder / f"{frame:03}.png")


def _ball(pen: Pen, beats: float) -> None:
    """`beats` runs from 0 to 1 while it is a component's turn, and on from there."""
    pen.polygon([(40, _FLOOR), (40, 370), (370, 496), (370, _FLOOR)], _OAK)
    x = 85 + 304 * _falling(beats) + 14 * _falling(8 * (beats - 1))
    on_the_ramp = 337 + (x - 40) * 126 / 330
    centre = (x, on_the_ramp + (_FLOOR - 31 - on_the_ramp) * _falling(2 * (beats - 1)))
    pen.circle(centre, 31, _ORANGE)
    pen.circle(_about(centre, x / 31, [(17, 0)])[0], 6, _PAPER)


def _dominoes(pen: Pen, beats: float) -> None:
    """From the last to the first, because each can lean only as far as what it rests on allows."""
    last_x, pitch, width, height = 697, 85, 22, 160
    rest_x, rest_y = _plank(beats - 1)[0]
    furthest_rad = math.atan2(rest_x - last_x, _FLOOR - rest_y)
    for index in range(4):
        lean_rad = min(3 * max(beats - 0.16 * (3 - index), 0) ** 1.3, furthest_rad)
        outline = [(-width, 0), (-width, -height), (0, -height), (0, 0)]
        pen.polygon(_about((last_x - pitch * index, _FLOOR), lean_rad, outline), _TEAL)
        furthest_rad = lean_rad + math.asin((pitch * math.cos(lean_rad) - width) / height)


def _seesaw(pen: Pen, beats: float) -> None:
    pen.polygon([(950, 548), (920, _FLOOR), (980, _FLOOR)], _INK)
    pen.polygon(_plank(beats), _OAK)


def _plank(beats: float) -> list[Spot]:
    outline = [(-160, -7), (160, -7), (160, 7), (-160, 7)]
    return _about((950, 548), math.radians(16 - 24 * _falling(beats)), outline)


def _bell(pen: Pen, beats: float) -> None:
    hook, swing = (1130, 380), -0.5 * abs(math.sin(1.7 * math.pi * max(beats, 0))) * (1 - beats / 2)
    pen.line([(1240, _FLOOR), (1240, 370), (1120, 370)], _INK, 12, "curve")
    half = [(4, 0), (4, 34), (26, 44), (36, 66), (40, 108), (56, 138)]
    pen.circle(_about(hook, swing / 2, [(0, 142)])[0], 11, _INK)
    pen.polygon(_about(hook, swing, [*half, *((-x, y) for x, y in reversed(half))]), _BRASS)


def _falling(beats: float) -> float:
    return min(max(beats, 0), 1) ** 2


def _about(origin: Spot, angle_rad: float, outline: Sequence[Spot]) -> list[Spot]:
    cosine, sine = math.cos(angle_rad), math.sin(angle_rad)
    return [(origin[0] + x * cosine - y * sine, origin[1] + x * sine + y * cosine) for x, y in outline]


_DRAWINGS: dict[str, Callable[[Pen, float], None]] = {
    "Ball": _ball,
    "Dominoes": _dominoes,
    "Seesaw": _seesaw,
    "Bell": _bell,
}
