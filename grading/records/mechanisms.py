"""What a mechanism task asks for."""

import unicodedata
from collections import Counter
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from grading.records.base import Record

MECHANISM_VERSION = 1
"""A mechanism task's verifier version."""

MOST_ITEMS = 50


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if not line:
        raise ValueError("is empty")
    if any(unicodedata.category(character) == "Cc" for character in line):
        raise ValueError("holds a control character")
    return line


Name = Annotated[str, StringConstraints(max_length=120), AfterValidator(_one_line)]
Prose = Annotated[str, StringConstraints(max_length=2000), AfterValidator(_one_line)]


class Rubric(StrEnum):
    MECHANISM = "mechanism"
    """Against reference frames. Repairs are judged by it too."""
    CHAIN = "chain"
    GOAL = "goal"


class Component(Record):
    """One link of a chain reaction."""

    id: Name
    """Unique within the task. The judge answers by it."""
    label: Name
    """What it is."""
    action: Prose
    """What it must do once the link before it sets it off."""


class ConditionKind(StrEnum):
    INITIAL = "initial"
    BEHAVIOUR = "behaviour"
    FINAL = "final"


class Condition(Record):
    """Something that must be visibly true for a goal to be met."""

    id: Name
    """Unique within the task. The judge answers by it."""
    kind: ConditionKind
    """Whether it holds at the start, along the way or at the end."""
    text: Prose
    """What must be seen."""


class MechanismRequirements(Record):
    suite: Literal["mechanism"] = "mechanism"
    """Tells these from a repair's requirements."""
    rubric: Rubric = Rubric.MECHANISM
    """How a candidate is judged. For `mechanism`, the task's package holds the reference frames."""
    components: tuple[Component, ...] = Field(default=(), max_length=MOST_ITEMS)
    """A chain's, in the order in which they act."""
    goal: Prose | None = None
    """What a goal task's mechanism is for."""
    conditions: tuple[Condition, ...] = Field(default=(), max_length=MOST_ITEMS)
    """A goal's."""

    @model_validator(mode="after")
    def _suits_its_rubric(self) -> Self:
        if bool(self.components) != (self.rubric is Rubric.CHAIN):
            raise ValueError("a chain needs components, and no other task has any")
        if {bool(self.goal), bool(self.conditions)} != {self.rubric is Rubric.GOAL}:
            raise ValueError("a goal task needs a goal and conditions, and no other task has either")
        ids = Counter([item.id for item in self.components] + [item.id for item in self.conditions])
        if repeated := [name for name, count in ids.items() if count > 1]:
            raise ValueError(f"the id {repeated[0]!r} is used more than once")
        return self
