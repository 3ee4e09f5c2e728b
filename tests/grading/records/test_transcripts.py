import json
from codecs import BOM_UTF8

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.records.atif import parse_trajectory
from grading.records.errors import BadInputError
from grading.records.transcripts import Section, read_transcript
from tests.attempts import atif, damaged_trajectories


def read(main, **files):
    def load(path):
        if path not in files:
            raise BadInputError(f"{path} is missing.")
        return json.dumps(files[path]).encode()

    return read_transcript(Section(parse_trajectory("main", json.dumps(main).encode()), "main"), load)


def delegating(**link):
    return {"observation": {"results": [{"subagent_trajectory_ref": [link]}]}}


def metered(tokens, cost=None, **fields):
    return {"metrics": {"prompt_tokens": tokens, "cost_usd": cost}, **fields}


def test_numbers_are_read_as_leniently_as_harbor_reads_them():
    usage = read(atif(metered(12.0, "0.5"), metered("3", 1, step_id="2"))).usage()
    assert (usage.input_tokens, usage.cost_usd) == (15, 1.5)


def test_subagents_follow_their_step_and_the_main_line_runs_on_through_continuations():
    main = atif(
        delegating(trajectory_path="child"),
        delegating(trajectory_id="inner"),
        subagent_trajectories=[atif({}, trajectory_id="inner"), atif({}, trajectory_id="unnamed")],
        continued_trajectory_ref="more",
    )
    transcript = read(main, child=atif({}, {}), more=atif({}))
    assert [entry.label for entry in transcript.entries] == [
        "1",
        "1.1.1",
        "1.1.2",
        "2",
        "2.1.1",
        "2.2.1",
        "3",
    ]


def test_totals_leave_out_copied_context():
    more = atif(
        metered(100, 1, is_copied_context=True), metered(20, 0.5), final_metrics={"total_prompt_tokens": 220}
    )
    usage = read(atif(metered(100, 1), continued_trajectory_ref="more"), more=more).usage()
    assert (usage.steps, usage.input_tokens, usage.cost_usd, usage.output_tokens) == (2, 120, 1.5, None)


def test_a_cost_that_some_steps_lack_is_unknown_unless_the_file_states_it():
    steps = metered(1, 0.5), metered(1)
    assert read(atif(*steps)).usage().cost_usd is None
    assert read(atif(*steps, final_metrics={"total_cost_usd": 2})).usage().cost_usd == 2


def test_a_missing_file_and_a_circle_are_gaps_that_say_so():
    main = atif(delegating(trajectory_path="lost"), continued_trajectory_ref="main")
    (entry,) = read(main).entries
    assert "lost is missing" in entry.gaps[0]
    assert "linked again" in entry.gaps[1]


def test_what_agents_really_write_is_read():
    data = b'{"steps": [{"source": "agent", "message": "\\ud83d", "metrics": {"cost_usd": NaN}}]}'
    (step,) = parse_trajectory("run.json", BOM_UTF8 + data).steps
    assert (step.message, step.metrics.cost_usd) == ("?", None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"steps": [', "not valid JSON"),
        (b"\xff\xff\xff\xff\xff", "not valid JSON"),
        (b'{"messages": []}', "missing required field `steps`"),
        (b'{"steps": [{"source": "agent", "metrics": {"cost_usd": -1}}]}', r"steps\[0\].metrics.cost_usd"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_is_not_atif_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadInputError, match=cause):
        parse_trajectory("run.json", data)


@settings(max_examples=60)
@given(st.data())
def test_any_damaged_trajectory_is_read_or_refused(data):
    document = data.draw(damaged_trajectories())
    try:
        transcript = read(document, child=document)
    except BadInputError:
        return
    assert sum(entry.depth == 0 for entry in transcript.entries) >= len(document["steps"])
    assert len({entry.label for entry in transcript.entries}) == len(transcript.entries)
    assert transcript.usage().steps <= len(transcript.entries)
