"""What a kind of damage proposes, and the choices that several kinds make alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from random import Random

import numpy as np
from scipy.spatial.transform import Rotation

from grading.authoring.anatomy import Anatomy
from grading.scene.arrays import Floats, Vector
from grading.usd.steps import Step


class Aspect(Flag):
    """What an injury alters. Two that alter the same aspect of one prim could mask each other."""

    AXIS = auto()
    ANCHOR = auto()
    LIMITS = auto()
    DRIVE = auto()
    MIMIC = auto()
    SIDES = auto()
    MASS = auto()
    CENTRE = auto()
    INERTIA = auto()
    DYNAMIC = auto()
    SPACE = auto()
    FRICTION = auto()
    PLACE = auto()
    FACING = auto()
    LOOK = auto()
    ARTICULATION = auto()
    LENGTH_UNIT = auto()
    MASS_UNIT = auto()
    UP_AXIS = auto()
    ENTRY = auto()
    ALL_THAT_SHOWS = PLACE | FACING | LOOK


EVERYTHING = ~Aspect(0)


@dataclass(frozen=True)
class Injury:
    paths: Sequence[str]
    """The part or joint that is harmed, then any that suffer with it."""
    aspects: Aspect
    steps: Sequence[Step]

    def collides_with(self, other: "Injury") -> bool:
        return bool(self.aspects & other.aspects) and not set(self.paths).isdisjoint(other.paths)


Injuries = Iterator[Injury]


def across(anatomy: Anatomy, axis: Vector | None, random: Random) -> Vector:
    """One of the stage's axes, either way, but not the one nearest to `axis`."""
    directions = list(anatomy.stage_axes)
    if axis is not None:
        del directions[int(np.abs(anatomy.stage_axes @ axis).argmax())]
    direction: Vector = random.choice(directions) * random.choice((-1, 1))
    return direction


def slip_m(size_m: float, random: Random) -> float:
    """A distance that shows on a part of this size, with as few digits as a person would type."""
    return float(f"{size_m * random.uniform(0.15, 0.3):.2g}")


def tilt(axis: Vector, random: Random) -> Floats:
    turn: Floats = Rotation.from_rotvec(axis * random.choice((15, 20, 25, 30)), degrees=True).as_matrix()
    return turn
