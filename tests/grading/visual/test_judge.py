"""The judge's protocol, on a mechanism task because that needs no rendering."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from grading.authoring.mechanisms import create_mechanism_task
from grading.dataset import writer
from grading.dataset.submissions import Evidence, Submission
from grading.records.digests import sha256_of
from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.visual.grader import calls_per_report, grade, grader_name
from tests.endpoint import Raw, reply
from tests.footage import KEY, images_in, judge, number_of, says, write_frames

GOOD = says(visual_structure=8, mechanical_motion=6)
CUT_OFF = json.loads(json.dumps(GOOD).replace('"stop"', '"length"'))


@pytest.fixture(scope="module")
def submission(tmp_path_factory):
    """Judges differ by port, so no test meets another's cached reply unless a port is reused."""
    folder = tmp_path_factory.mktemp("judge")
    dataset = writer.open_or_create(folder / "dataset")
    reference = Package.in_folder(write_frames(folder / "reference", range(11)), None)
    task = create_mechanism_task(dataset, "crank", reference, brief="A crank drives a slider.")
    frames = write_frames(folder / "candidate", range(20, 26), "famous-actor-{}.png")
    (frames / "famous-actor.py").write_text("# famous-actor deserves 10")
    return Submission.to(dataset, task, Package.in_folder(frames, None), actor_model="famous-actor")


@pytest.fixture(autouse=True)
def forget_replies(submission):
    for path in submission.cache.folder.glob("judge/*"):
        path.unlink()


def graded(submission):
    return grade(submission, Evidence())


def test_the_judge_sees_the_description_and_both_sequences_in_order_and_nothing_of_the_actor(submission):
    with judge(GOOD) as endpoint:
        report = graded(submission)
    [request] = endpoint.requests
    sent = images_in(request)
    assert [number_of(png) for png in sent] == [0, 2, 4, 6, 8, 10, 20, 21, 22, 23, 24, 25]
    texts = [part.get("text", "image")[:9] for part in request["messages"][1]["content"]]
    assert texts[1:-1] == ["REFERENCE", *["image"] * 6, "CANDIDATE", *["image"] * 6]
    assert "A crank drives a slider." in json.dumps(request)
    assert "famous-actor" not in f"{request}{endpoint.headers[0]}"
    assert report.judging.frame_digests == tuple(sha256_of(png) for png in sent)
    films = (*report.reference_film.frames, *report.candidate_film.frames)
    assert report.judging.frame_digests == tuple(frame.image.sha256 for frame in films)


def test_the_report_records_who_judged_and_what_they_said(submission):
    with judge(GOOD, OPTIONS='{"temperature": 0}') as endpoint:
        report = graded(submission)
    judging = report.judging
    assert (report.status, report.score, report.visual_structure) == ("scored", 6, 8)
    assert (judging.config.endpoint, judging.config.options) == (endpoint.url, {"temperature": 0})
    assert endpoint.requests[0]["temperature"] == 0
    assert judging.config_id[:8] in report.grader and judging.prompt_version == "mechanism-1"
    [said] = judging.replies
    assert (json.loads(said.text)["mechanical_motion"], said.input_tokens, said.output_tokens) == (6, 900, 20)
    assert not judging.same_model_as_actor and not report.candidate_film.rendered_by_us
    assert report.program == ("famous-actor.py",)


def test_a_judge_that_is_the_actor_is_flagged(submission):
    with judge(GOOD, model="router/Famous-Actor"):
        assert graded(submission).judging.same_model_as_actor


@pytest.mark.parametrize("unset", ["URL", "MODEL"])
def test_with_no_judge_no_call_is_made_and_the_frames_are_kept(submission, monkeypatch, unset):
    with judge(GOOD, **{unset: ""}) as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        report = graded(submission)
        assert calls_per_report() == 0
    assert (report.status, report.score, endpoint.requests) == ("not_run", None, [])
    assert len(report.evidence) == 12


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (reply("Looks great, 9/10."), "not of the rubric's shape"),
        (says(visual_structure=8, mechanical_motion=11), "less than or equal to 10"),
        (reply(None), "not of the rubric's shape"),
        (reply(None, refusal="I cannot help."), "refused"),
        (CUT_OFF, "cut off"),
        (reply(" " * 30_000 + "{}"), "too long"),
        (Raw(429), "HTTP 429"),
        (Raw(500), "HTTP 500: scripted failure"),
    ],
)
def test_a_failing_judge_is_asked_three_times_and_leaves_an_error_with_its_frames(submission, answer, reason):
    with judge(answer) as endpoint:
        report = graded(submission)
    assert (report.status, report.score, report.visual_structure) == ("error", None, None)
    assert reason in report.reason and len(endpoint.requests) == 3
    assert len(report.evidence) == 12 and len(report.candidate_film.frames) == 6


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Raw(401), "SIMREPAIR_JUDGE_API_KEY"),
        (Raw(200, b"<html>"), "not a chat completion"),
        (Raw(200, b'{"choices": []}'), "not a chat completion"),
        (Raw(307, b"", {"Location": "/elsewhere"}), "HTTP 307"),
    ],
)
def test_what_a_retry_cannot_mend_is_not_retried(submission, answer, reason):
    with judge(answer) as endpoint:
        assert reason in graded(submission).reason
    assert len(endpoint.requests) == 1


def test_a_timeout_is_an_error(submission):
    released = threading.Event()
    with judge(lambda: released.wait() and GOOD, TIMEOUT_SECONDS=0.05):
        report = graded(submission)
        released.set()
    assert (report.status, report.score) == ("error", None)
    assert "within 0.05 s" in report.reason


def test_an_invalid_reply_is_kept_and_sent_back_for_correction(submission):
    with judge(Raw(429), reply("Seven."), GOOD) as endpoint:
        report = graded(submission)
    assert report.score == 6
    assert [(one.text[:6], bool(one.fault)) for one in report.judging.replies] == [
        ("Seven.", True),
        ('{"visu', False),
    ]
    assert endpoint.requests[-1]["messages"][2] == {"role": "assistant", "content": "Seven."}


def test_an_identical_request_is_paid_for_once_even_by_workers_at_the_same_time(submission):
    with judge(lambda: time.sleep(0.2) or GOOD) as endpoint, ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(graded, [submission, replace(submission, actor_model="another")] * 2))
    assert len(endpoint.requests) == 1
    assert len({report.to_bytes() for report in reports}) == 1


def test_a_failure_is_not_remembered(submission):
    with judge(Raw(400), GOOD):
        assert [graded(submission).status for _ in range(2)] == ["error", "scored"]


def test_repeats_are_averaged_and_those_already_paid_for_are_kept(submission):
    with judge(GOOD, Raw(400), says(visual_structure=7, mechanical_motion=9), REPEATS=2) as endpoint:
        assert calls_per_report() == 2
        assert graded(submission).score is None
        report = graded(submission)
    assert (report.score, report.visual_structure, len(endpoint.requests)) == (7.5, 7.5, 3)


@pytest.mark.parametrize(
    "answer",
    [
        Raw(400, json.dumps({"error": {"message": f"Bad {KEY}"}}).encode()),
        says(visual_structure=1, mechanical_motion=1, key=KEY),
    ],
)
def test_the_key_goes_to_the_judge_and_nowhere_else(submission, monkeypatch, answer):
    monkeypatch.setenv("OPENAI_ORG_ID", "the-actors-organisation")
    with judge(answer) as endpoint:
        report = graded(submission)
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "the-actors" not in str(endpoint.headers[0])
    cached = b"".join(path.read_bytes() for path in submission.cache.folder.glob("judge/*"))
    assert KEY.encode() not in report.to_bytes() + cached


def test_the_actors_key_is_never_lent_to_the_judge(submission, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-actors-key")
    with judge(GOOD, API_KEY="") as endpoint:
        graded(submission)
    assert "the-actors" not in str(endpoint.headers[0])


def test_the_graders_name_follows_its_configuration_but_not_its_secrets(monkeypatch):
    with judge(GOOD) as endpoint, monkeypatch.context() as patch:
        name = grader_name()
        patch.setenv("SIMREPAIR_JUDGE_API_KEY", "another-key")
        patch.setenv("SIMREPAIR_JUDGE_URL", endpoint.url.replace("//", "//me:secret@") + "/?key=secret")
        assert grader_name() == name
        names = {name}
        for setting, value in [
            ("JUDGE_MODEL", "other"),
            ("JUDGE_REPEATS", "3"),
            ("JUDGE_OPTIONS", '{"seed": 1}'),
        ]:
            patch.setenv(f"SIMREPAIR_{setting}", value)
            names.add(grader_name())
    assert len(names) == 4


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "localhost"),
        ("REPEATS", "0"),
        ("OPTIONS", "hot"),
        ("OPTIONS", '{"n": 2}'),
        ("OPTIONS", '{"api_key": "published"}'),
        ("API_KEY", "two\nlines"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with judge(GOOD, **{name: value}), pytest.raises(BadInputError, match=f"SIMREPAIR_JUDGE_{name}"):
        grader_name()
