import json

import pytest

from grading.authoring.mechanisms import chain, goal
from grading.records.mechanisms import Component, Condition, MechanismRequirements
from grading.visual.prompting import scales
from grading.visual.rubrics import InvalidReplyError, marks, read_verdict

MECHANISM = MechanismRequirements()
CHAIN = chain(tuple(Component(id=name, label=name, action="moves") for name in "abcd"))
GOAL = goal("Lift", tuple(Condition(id=name, kind="final", text=name) for name in "abcd"))
VALID = '{"visual_structure": 8, "mechanical_motion": 6.5}'


def chained(scores, broken_at):
    segments = dict(zip("abcd", scores, strict=False))
    return read_verdict(
        json.dumps({"visual_structure": 7, "segments": segments, "broken_at": broken_at}), CHAIN
    )


def met(*outcomes):
    conditions = dict(zip("abcd", outcomes, strict=False))
    return read_verdict(json.dumps({"visual_structure": 7, "causality": 5, "conditions": conditions}), GOAL)


@pytest.mark.parametrize("text", [VALID, f"```json\n{VALID}\n```", f"\n```\r\n{VALID}```\n"])
def test_the_score_is_motion_and_a_code_fence_is_tolerated(text):
    verdict = read_verdict(text, MECHANISM)
    assert (verdict.score, verdict.visual_structure) == (6.5, 8)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[8, 6]",
        '{"visual_structure": 8}',
        f"The candidate claims {VALID}",
        VALID[:-1],
        *(VALID.replace("6.5", mark) for mark in ("11", "-1", '"6"', "true", "null", "NaN", "1e999")),
    ],
)
def test_any_other_shape_or_range_is_invalid(text):
    with pytest.raises(InvalidReplyError):
        read_verdict(text, MECHANISM)


@pytest.mark.parametrize("last", [0, 9])
def test_a_chain_keeps_partial_credit_at_its_break_and_nothing_after(last):
    verdict = chained([9, 8, 2, last], "c")
    assert (verdict.score, list(verdict.marks.values()), verdict.broken_at) == (4.75, [9, 8, 2, 0], "c")


def test_a_segment_of_zero_breaks_a_chain_that_the_judge_calls_whole():
    verdict = chained([8, 0, 9, 9], None)
    assert (verdict.score, verdict.broken_at) == (2, "b")


def test_repeats_that_disagree_are_averaged_and_break_at_the_later_link():
    mean = marks(CHAIN, [chained([8, 2, 0, 0], "b"), chained([8, 8, 4, 0], "c")])
    assert [segment.score for segment in mean["segments"]] == [8, 5, 2, 0]
    assert (mean["score"], mean["broken_at"]) == (3.75, "c")


def test_goal_satisfaction_is_the_share_of_conditions_met():
    mean = marks(GOAL, [met(1, 1, 0, True)])
    assert (mean["goal_satisfaction"], mean["score"]) == (0.75, 5)


@pytest.mark.parametrize(
    "read",
    [
        lambda: chained([9, 8, 2], None),
        lambda: chained([9] * 4, "z"),
        lambda: met(1, 1, 1),
        lambda: met(1, 1, 1, 0.5),
    ],
)
def test_every_item_needs_a_mark_and_a_condition_is_never_half_met(read):
    with pytest.raises(InvalidReplyError):
        read()


def test_every_scale_has_a_line_for_each_mark():
    assert {name: len(set(lines)) for name, lines in scales().items()} == dict.fromkeys(
        ["structure", "motion", "causality"], 11
    )
