"""Bodies and the joints between them. All is modelled in place, with every joint at zero."""

from dataclasses import dataclass, field

import numpy as np

from grading.demo.modelling.finishes import Finish
from grading.demo.modelling.forms import Form, Point, joined, shift, turn
from grading.scene.arrays import Matrix


@dataclass(frozen=True)
class Drive:
    """In SI units. A stiff drive holds the joint where it stands."""

    stiffness: float = 0
    damping: float = 0
    speed: float = 0
    """Degrees a second."""


@dataclass(frozen=True)
class Joint:
    turns: bool
    axis: str
    anchor: Point
    limits: tuple[float, float] | None = None
    stands: float = 0
    """Its position in the saved pose."""
    drive: Drive | None = None
    follows: "tuple[Body, float] | None" = None
    """The body whose joint it mimics, and the ratio in radians and metres."""

    @property
    def motion(self) -> Matrix:
        if self.turns:
            return turn(self.axis, self.stands)
        return shift(np.eye(3)["XYZ".index(self.axis)] * self.stands)


@dataclass
class Body:
    name: str
    mass_kg: float
    parent: "Body | None" = None
    joint: Joint | None = None
    drawn: dict[Finish, Form] = field(default_factory=dict)
    colliding: Form = field(default_factory=Form)
    children: "list[Body]" = field(default_factory=list)
    closes: "tuple[Body, Joint] | None" = None
    """A second joint, which closes a loop."""

    def solid(self, finish: Finish, *forms: Form) -> None:
        """Drawn, and each piece collides as the box or cylinder around it."""
        self.trim(finish, *forms)
        self.unseen(*forms)

    def trim(self, finish: Finish, *forms: Form) -> None:
        self.drawn[finish] = joined([self.drawn.get(finish, Form()), *forms])

    def unseen(self, *forms: Form) -> None:
        self.colliding = joined([self.colliding, *forms])

    def carry(self, name: str, mass_kg: float, joint: Joint) -> "Body":
        self.children.append(Body(name, mass_kg, self, joint))
        return self.children[-1]

    @property
    def origin(self) -> Point:
        return self.joint.anchor if self.joint else (0, 0, 0)

    @property
    def pose(self) -> Matrix:
        """From its own frame to the world, as it is saved."""
        if self.parent is None or self.joint is None:
            return np.eye(4)
        return self.parent.pose @ shift(np.subtract(self.origin, self.parent.origin)) @ self.joint.motion

    def family(self) -> "list[Body]":
        return [self, *(body for child in self.children for body in child.family())]


def hinge(
    axis: str,
    anchor: Point,
    limits: tuple[float, float] | None = None,
    *,
    stands: float = 0,
    drive: Drive | None = None,
    follows: tuple[Body, float] | None = None,
) -> Joint:
    return Joint(True, axis, anchor, limits, stands, drive, follows)


def slide(
    axis: str, anchor: Point, limits: tuple[float, float], *, stands: float = 0, drive: Drive | None = None
) -> Joint:
    return Joint(False, axis, anchor, limits, stands, drive)
