"""Curators' decisions. Nothing is deleted: the latest decision on a subject holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import Field

from grading.records.base import Moment, Record, Slug


class Action(StrEnum):
    WITHDRAW = "withdraw"
    RESTORE = "restore"
    HOLD = "hold"
    RELEASE = "release"


class Decision(Record):
    """`curation/<time>-<action>-<subject>.json`."""

    action: Action
    """`restore` undoes `withdraw`, and `release` undoes `hold`."""
    subject: Slug
    """A task revision or an episode id."""
    reason: str = Field(min_length=1)
    """Why."""
    decided_by: str
    """A curator's user name, or the check that acted."""
    decided_at: Moment
    """Orders the decisions on one subject."""


@dataclass
class Standing:
    """Which subjects are out of public view now, each with the decision that put it there."""

    withdrawn: dict[str, Decision] = field(default_factory=dict)
    held: dict[str, Decision] = field(default_factory=dict)

    @classmethod
    def after(cls, decisions: Iterable[Decision]) -> "Standing":
        standing = cls()
        for decision in sorted(decisions, key=lambda decision: decision.decided_at):
            is_hold = decision.action in (Action.HOLD, Action.RELEASE)
            subjects = standing.held if is_hold else standing.withdrawn
            if decision.action in (Action.WITHDRAW, Action.HOLD):
                subjects[decision.subject] = decision
            else:
                subjects.pop(decision.subject, None)
        return standing

    def hides(self, subject: str) -> bool:
        return subject in self.withdrawn or subject in self.held
