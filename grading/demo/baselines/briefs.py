"""What a script can make of a drafted brief: the figures in its sentences."""

import re
from dataclasses import dataclass

import numpy as np

from grading.scene.arrays import Floats

_NUMBER = r"(-?[\d.]+(?:e[-+]\d+)?)"
_TRIPLE = r"\([^()]+\)"
_DIRECTION = rf"([-+][XYZ]|{_TRIPLE})"


@dataclass(frozen=True)
class BriefedBody:
    path: str
    mass_kg: float
    is_dynamic: bool
    origin_m: Floats
    axes: Floats
    """Its own X, Y and Z, as rows."""
    centre_m: Floats

    def local(self, point_m: Floats) -> Floats:
        return self.axes @ (point_m - self.origin_m)


@dataclass(frozen=True)
class BriefedJoint:
    """A hinge or a slide between two bodies."""

    path: str
    turns: bool
    sides: tuple[BriefedBody, BriefedBody]
    anchor_m: Floats
    axis: Floats
    limits: tuple[float, ...]
    """Degrees or metres. Empty if it has none."""
    gains: tuple[float, ...]
    """Its drive's stiffness and damping, in SI. Empty if it has none."""
    mimic: tuple[str, float] | None
    """The leader's name and the ratio."""


@dataclass(frozen=True)
class Brief:
    metres_per_unit: float
    articulation_roots: list[str]
    bodies: list[BriefedBody]
    joints: list[BriefedJoint]


def read_brief(text: str) -> Brief:
    entries = re.findall(r"^- `(/\S+)` is (.*)$", text, re.MULTILINE)
    bodies = {name_of(path): _body(path, words) for path, words in entries if "rigid body" in words}
    moving = [(path, words) for path, words in entries if words.startswith(("a hinge", "a slide"))]
    return Brief(
        metres_per_unit=_numbers(rf"unit of length is {_NUMBER} m", text)[0],
        articulation_roots=[path for path, words in entries if "root of an articulation" in words],
        bodies=list(bodies.values()),
        joints=[_joint(path, words, bodies) for path, words in moving],
    )


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _body(path: str, words: str) -> BriefedBody:
    axes = _groups(rf"own axes along {_DIRECTION}, {_DIRECTION}, {_DIRECTION}", words) or ("+X", "+Y", "+Z")
    return BriefedBody(
        path=path,
        mass_kg=_numbers(rf"body of {_NUMBER} kg", words)[0],
        is_dynamic=words.startswith("a dynamic"),
        origin_m=_vector(*_groups(rf"origin is at ({_TRIPLE})", words)),
        axes=np.array([_vector(axis) for axis in axes]),
        centre_m=_vector(*_groups(rf"centre of mass is at ({_TRIPLE})", words)),
    )


def _joint(path: str, words: str, bodies: dict[str, BriefedBody]) -> BriefedJoint:
    child, parent, anchor = _groups(rf"holds `(\S+)` to `(\S+)` at ({_TRIPLE})", words)
    mimic = _groups(rf"\+ {_NUMBER} × that of `(\S+)`", words)
    return BriefedJoint(
        path=path,
        turns=words.startswith("a hinge"),
        sides=(bodies[name_of(parent)], bodies[name_of(child)]),
        anchor_m=_vector(anchor),
        axis=_vector(*_groups(rf"(?:turns about|slides along) {_DIRECTION}", words)),
        limits=_numbers(rf"from {_NUMBER}(?:°| m) to {_NUMBER}", words),
        gains=_numbers(rf"stiffness {_NUMBER} \S+ and damping {_NUMBER}", words),
        mimic=(mimic[1], float(mimic[0])) if mimic else None,
    )


def _groups(pattern: str, text: str) -> tuple[str, ...]:
    found = re.search(pattern, text)
    return found.groups() if found else ()


def _numbers(pattern: str, text: str) -> tuple[float, ...]:
    return tuple(map(float, _groups(pattern, text)))


def _vector(text: str) -> Floats:
    if text.startswith("("):
        return np.array(text.strip("()").split(","), float)
    return np.array([float(f"{text[0]}1") * (axis == text[1]) for axis in "XYZ"])
