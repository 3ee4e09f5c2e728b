"""What makes a judge's reply valid under each rubric, and how valid replies become marks."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Annotated, TypedDict

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from grading.dataset.files import explain
from grading.records.mechanisms import MechanismRequirements, Rubric
from grading.records.visual import ConditionOutcome, Mark, Segment

FRAME_COUNTS = {Rubric.MECHANISM: 6, Rubric.CHAIN: 9, Rubric.GOAL: 9}

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class InvalidReplyError(Exception):
    """Says what is wrong, in words that the judge can act on."""


@dataclass(frozen=True)
class Verdict:
    """One valid reply."""

    score: float
    visual_structure: float
    marks: dict[str, float] = field(default_factory=dict)
    """By the id of a component or a condition."""
    broken_at: str | None = None


class Marks(TypedDict):
    """A report's fields that come from its rubric."""

    score: float | None
    visual_structure: float | None
    goal_satisfaction: float | None
    segments: tuple[Segment, ...]
    broken_at: str | None
    goal: str | None
    conditions: tuple[ConditionOutcome, ...]


class _Reply(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    visual_structure: Mark

    def verdict(self, requirements: MechanismRequirements) -> Verdict:
        raise NotImplementedError


class _MechanismReply(_Reply):
    mechanical_motion: Mark

    def verdict(self, requirements: MechanismRequirements) -> Verdict:
        return Verdict(self.mechanical_motion, self.visual_structure)


class _ChainReply(_Reply):
    segments: dict[str, Mark]
    broken_at: str | None

    def verdict(self, requirements: MechanismRequirements) -> Verdict:
        ids = [component.id for component in requirements.components]
        _expect_ids("segments", self.segments, ids)
        if self.broken_at not in (None, *ids):
            raise InvalidReplyError("broken_at must be null or the id of a component")
        # A segment that got nothing has broken the chain, whatever the judge calls the break.
        broken_at = next((name for name in ids if name == self.broken_at or self.segments[name] == 0), None)
        reached = ids if broken_at is None else ids[: ids.index(broken_at) + 1]
        marks = {name: self.segments[name] if name in reached else 0.0 for name in ids}
        return Verdict(fmean(marks.values()), self.visual_structure, marks, broken_at)


class _GoalReply(_Reply):
    causality: Mark
    conditions: dict[str, bool | Annotated[float, Field(ge=0, le=1, multiple_of=1)]]

    def verdict(self, requirements: MechanismRequirements) -> Verdict:
        _expect_ids("conditions", self.conditions, [condition.id for condition in requirements.conditions])
        marks = {name: float(met) for name, met in self.conditions.items()}
        return Verdict(self.causality, self.visual_structure, marks)


_REPLIES: dict[Rubric, type[_Reply]] = {
    Rubric.MECHANISM: _MechanismReply,
    Rubric.CHAIN: _ChainReply,
    Rubric.GOAL: _GoalReply,
}


def read_verdict(text: str, requirements: MechanismRequirements) -> Verdict:
    """Raises `InvalidReplyError`. A mark is never clamped, and never dug out of prose."""
    fenced = _FENCED.fullmatch(text.strip())
    try:
        reply = _REPLIES[requirements.rubric].model_validate_json(fenced[1] if fenced else text)
    except ValidationError as error:
        raise InvalidReplyError(explain(error)) from error
    return reply.verdict(requirements)


def nothing_shown(requirements: MechanismRequirements) -> Verdict:
    """The verdict on a candidate that cannot be read or drawn."""
    ids = [item.id for item in requirements.components] + [item.id for item in requirements.conditions]
    return Verdict(0.0, 0.0, dict.fromkeys(ids, 0.0), ids[0] if requirements.components else None)


def marks(requirements: MechanismRequirements, verdicts: Sequence[Verdict]) -> Marks:
    """The mean of the repeats. With no verdict, the components and conditions are listed unmarked."""

    def mean(values: list[float]) -> float | None:
        return fmean(values) if values else None

    def mean_mark(name: str) -> float | None:
        return mean([verdict.marks[name] for verdict in verdicts])

    met = [verdict.marks[condition.id] for verdict in verdicts for condition in requirements.conditions]
    breaks = {verdict.broken_at for verdict in verdicts}
    # Where repeats disagree, the last of their breaks: only after that one is every segment 0.
    broken = [component.id for component in requirements.components if component.id in breaks]
    return Marks(
        score=mean([verdict.score for verdict in verdicts]),
        visual_structure=mean([verdict.visual_structure for verdict in verdicts]),
        goal_satisfaction=mean(met),
        segments=tuple(Segment(**dict(one), score=mean_mark(one.id)) for one in requirements.components),
        broken_at=broken[-1] if broken and None not in breaks else None,
        goal=requirements.goal,
        conditions=tuple(
            ConditionOutcome(**dict(one), met=mean_mark(one.id)) for one in requirements.conditions
        ),
    )


def _expect_ids(name: str, given: Collection[str], expected: list[str]) -> None:
    if set(given) != set(expected):
        raise InvalidReplyError(f"{name} must have exactly these ids: {', '.join(expected)}")
