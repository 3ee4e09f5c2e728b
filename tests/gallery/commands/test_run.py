import base64
import json
import re
import signal
import subprocess
import sys
import threading

import pytest

from grading.actors.texts import is_binary_layer
from grading.actors.workspace import Workspace
from grading.analysis.grade import grade_dataset
from grading.dataset.cache import NO_CACHE
from grading.records.package import Package
from grading.records.reports import Method
from tests.attempts import BRIEF, KEY, REPAIR, dataset_with, hinge_dataset, trajectory_of, write_json
from tests.endpoint import Raw, in_turn, reply, scripted_endpoint, turn_of
from tests.shared import corpus, needs_shared
from tests.site import blank_png

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
PRICES = ("--input-price", 1000, "--output-price", 2000, "--cached-price", 500)  # One dollar a reply.
EDIT, SUBMIT = reply("Fixing.", ("edit", REPAIR), usage=USAGE), reply(None, ("submit", {}), usage=USAGE)


@pytest.fixture(autouse=True)
def no_ambient_endpoint(monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "SIMREPAIR_ACTOR_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def dataset(tmp_path):
    return hinge_dataset(tmp_path / "dataset")[0]


def command(dataset, endpoint, *options):
    return ["run", dataset.root, "--campaign", "trial", "--model", "m", "--base-url", endpoint.url, *options]


def episodes(dataset):
    return sorted(dataset.episodes(), key=lambda episode: episode.attempt_id)


def scores(dataset):
    return [report.score for report in grade_dataset(dataset, [Method.OBJECTIVE])]


def test_a_model_gets_the_brief_and_the_exact_picture_and_its_repair_is_recorded(simrepair, dataset):
    look = reply(None, ("probe", {}), ("render", ""), usage=USAGE, reasoning_content="Measure first.")
    with scripted_endpoint(in_turn(look, EDIT, SUBMIT)) as endpoint:
        printed = simrepair(*command(dataset, endpoint, *PRICES))
        assert simrepair(*command(dataset, endpoint, *PRICES)) == ""

    (episode,) = episodes(dataset)
    brief, picture = endpoint.requests[0]["messages"][1]["content"]
    probed, _, rendered = endpoint.requests[1]["messages"][-3:]
    assert (brief["text"], base64.b64decode(picture["image_url"]["url"].partition(",")[2])) == (
        BRIEF,
        blank_png(),
    )
    assert "Hinge" in probed["content"]
    assert rendered["content"][1]["type"] == "image_url"
    assert printed == f"{episode.episode_id}\n"
    assert dict(episode.usage) == {
        "steps": 5,
        "input_tokens": 3000,
        "cached_tokens": 1200,
        "output_tokens": 300,
        "cost_usd": 3,
    }
    assert trajectory_of(dataset, episode)["steps"][2]["reasoning_content"] == "Measure first."
    assert dict(dataset.config(episode.model_config_id).observation) == {
        "picture": "inline",
        "network": "none",
    }
    assert scores(dataset) == [1]


@needs_shared
def test_an_endpoint_repairs_a_corpus_task_from_what_the_tools_show_it(simrepair, tmp_path):
    folder, root = corpus()["physics/dvrk_ecm_arm"]
    reference = Package.in_folder(folder, root)
    damaged = Workspace.copy_of(reference, tmp_path / "broken", NO_CACHE)
    damaged.write(root, damaged.text(root).replace("physics:upperLimit = ", "physics:upperLimit = -", 1))
    dataset, _ = dataset_with(tmp_path / "dataset", reference, damaged.package())
    assert is_binary_layer(damaged.folder / root)

    def script(request):
        seen = request["messages"][-1]["content"]
        if turn_of(request) == 0:
            return reply(None, ("list", {}))
        if turn_of(request) == 1:
            layer = re.search(r"(?m)^(.+)\t\d+ bytes\troot layer", seen)[1]
            return reply(None, ("read", {"path": layer, "find": "upperLimit = -"}))
        if turn_of(request) == 2:
            layer, wrong = seen.partition(":")[0], seen.splitlines()[1].partition("\t")[2]
            return reply(
                None, ("edit", {"path": layer, "old_text": wrong, "new_text": wrong.replace("-", "")})
            )
        return SUBMIT

    with scripted_endpoint(script) as endpoint:
        simrepair(*command(dataset, endpoint))
    assert scores(dataset) == [1]


def test_settings_are_sent_and_a_key_in_the_file_is_neither_sent_nor_kept(
    simrepair, dataset, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-host")
    settings = {"model": "m", "api_key": KEY, "reasoning": {"effort": "high"}, "generation": {"top_k": 5}}
    with scripted_endpoint(in_turn(SUBMIT)) as endpoint:
        file = write_json(tmp_path / "m.json", {**settings, "base_url": endpoint.url})
        simrepair("run", dataset.root, "--campaign", "trial", "--config", file, "--no-picture")

    (request,), (episode,) = endpoint.requests, episodes(dataset)
    assert (request["reasoning_effort"], request["top_k"], request["messages"][1]["content"]) == (
        "high",
        5,
        BRIEF,
    )
    assert endpoint.headers[0]["Authorization"] == "Bearer none"
    assert KEY.encode() not in dataset.config(episode.model_config_id).to_bytes()
    assert (episode.usage.input_tokens, episode.usage.cost_usd) == (1000, None)


def test_there_is_no_default_host(simrepair, dataset):
    assert "--base-url" in simrepair("run", dataset.root, "--campaign", "trial", "--model", "m", fails=True)
    assert episodes(dataset) == []


def test_bad_calls_are_answered_and_a_model_that_stops_calling_ends_with_no_candidate(simrepair, dataset):
    with scripted_endpoint(
        in_turn(reply(None, ("read", '{"path": '), ("bash", {})), reply("Done."))
    ) as endpoint:
        simrepair(*command(dataset, endpoint))

    (episode,) = episodes(dataset)
    assert [message["content"][:6] for message in endpoint.requests[1]["messages"][-2:]] == ["Error:"] * 2
    assert (len(endpoint.requests), episode.status, episode.candidate) == (3, "completed", None)
    assert (episode.usage.input_tokens, episode.usage.cost_usd) == (None, None)


def test_a_refused_key_stops_the_run_is_not_recorded_and_is_retried_later(simrepair, dataset, monkeypatch):
    monkeypatch.setenv("SIMREPAIR_ACTOR_API_KEY", "an-unusual-key")
    options = "--attempts", 2, "--concurrency", 1
    with scripted_endpoint(lambda request: Raw(401, b"an-unusual-key is wrong")) as endpoint:
        said = simrepair(*command(dataset, endpoint, *options), fails=True)
    assert "401: it refused the key" in said and "unusual" not in said
    assert endpoint.headers[0]["Authorization"] == "Bearer an-unusual-key"
    with scripted_endpoint(in_turn(SUBMIT)) as endpoint:
        simrepair(*command(dataset, endpoint, *options))
    assert [episode.status for episode in episodes(dataset)] == ["provider_error", "completed", "completed"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Raw(429), "provider_error"),
        (Raw(200, b"<html>"), "provider_error"),
        (Raw(200, b'{"choices": []}'), "provider_error"),
        (Raw(307, headers={"Location": "/elsewhere"}), "provider_error"),
        (Raw(400, b'{"error": {"code": "context_length_exceeded"}}'), "crashed"),
        (Raw(400, b"The input token count exceeds the maximum"), "crashed"),
    ],
)
def test_a_failing_endpoint_is_told_from_a_failing_model(simrepair, dataset, answer, status):
    with scripted_endpoint(in_turn(EDIT, answer)) as endpoint:
        simrepair(*command(dataset, endpoint), fails=status == "provider_error")
    assert [(episode.status, episode.usage.input_tokens) for episode in episodes(dataset)] == [(status, 1000)]


@pytest.mark.parametrize(
    "failure",
    [{"error": {"message": "Overloaded"}}, {"choices": [{"message": {}, "finish_reason": "error"}]}],
)
def test_a_failure_under_http_200_is_retried_and_never_held_against_the_model(
    simrepair, dataset, monkeypatch, failure
):
    monkeypatch.setattr("grading.actors.model.UPSTREAM_PAUSES_S", (0,))
    answers = iter([failure, failure, failure, SUBMIT])
    with scripted_endpoint(lambda request: next(answers)) as endpoint:
        simrepair(*command(dataset, endpoint, "--attempts", 2, "--concurrency", 1), fails=True)
    assert [episode.status for episode in episodes(dataset)] == ["provider_error", "completed"]


def test_an_odd_reply_is_kept_and_nothing_private_travels_either_way(simrepair, dataset, monkeypatch):
    monkeypatch.setenv("SIMREPAIR_ACTOR_API_KEY", "an-unusual-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "another-providers-account")
    content = [{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"text": "It is an-unusual-key."}]
    with scripted_endpoint(in_turn(reply(content, ("submit", {}), usage={"prompt_tokens": -1}))) as endpoint:
        simrepair(*command(dataset, endpoint))
    (episode,) = episodes(dataset)
    step = trajectory_of(dataset, episode)["steps"][2]
    assert (step["message"], step["reasoning_content"]) == ("It is [redacted].", "Hm.")
    assert episode.usage.input_tokens is None and "another" not in str(endpoint.headers[0])


def test_the_time_limit_ends_a_request_that_is_never_answered(simrepair, dataset):
    released = threading.Event()
    with scripted_endpoint(lambda request: released.wait(30) and SUBMIT) as endpoint:
        simrepair(*command(dataset, endpoint, "--max-seconds", 0.3))
        released.set()
    assert [episode.status for episode in episodes(dataset)] == ["timed_out"]


def test_the_budget_stops_spending_and_holds_for_later_runs_until_it_is_raised(simrepair, dataset):
    options = *PRICES, "--attempts", 3, "--concurrency", 1
    with scripted_endpoint(in_turn(EDIT, SUBMIT)) as endpoint:
        simrepair(*command(dataset, endpoint, *options, "--budget", 3))
        simrepair(*command(dataset, endpoint, *options))
        assert len(endpoint.requests) == 3
        simrepair(*command(dataset, endpoint, *options, "--budget", "inf"))
    assert [one.status for one in episodes(dataset)] == [
        "completed",
        "budget_spent",
        "completed",
        "completed",
    ]


def test_a_budget_that_cannot_be_enforced_is_refused_before_any_request(simrepair, dataset):
    with scripted_endpoint(in_turn(SUBMIT)) as endpoint:
        assert "--input-price" in simrepair(*command(dataset, endpoint, "--budget", 5), fails=True)
        assert endpoint.requests == []
        simrepair(*command(dataset, endpoint))
        assert "unknown" in simrepair(*command(dataset, endpoint, *PRICES, "--budget", 5), fails=True)
    assert dataset.campaign("trial").budget_usd is None


def test_an_endpoint_that_reports_no_usage_gets_one_request_under_a_budget(simrepair, dataset):
    with scripted_endpoint(in_turn(reply(None, ("list", {})))) as endpoint:
        simrepair(*command(dataset, endpoint, *PRICES, "--budget", 5, "--attempts", 3, "--concurrency", 1))
    assert len(endpoint.requests) == 1
    assert [(one.status, one.usage.cost_usd) for one in episodes(dataset)] == [("budget_spent", None)]


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_loses_nothing_and_the_next_does_only_what_is_missing(simrepair, dataset, blow):
    waiting, released = threading.Event(), threading.Event()

    def script(request):
        if len(endpoint.requests) == 5:
            waiting.set()
            released.wait(60)
        banked = reply(None, ("submit", {"final": False}), usage=USAGE)
        return (
            [EDIT, banked][turn_of(request)]
            if len(endpoint.requests) in (3, 4)
            else in_turn(EDIT, SUBMIT)(request)
        )

    with scripted_endpoint(script) as endpoint:
        arguments = list(map(str, command(dataset, endpoint, *PRICES, "--attempts", 2, "--concurrency", 1)))
        with subprocess.Popen(
            [sys.executable, "-m", "simrepair_site", *arguments],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert waiting.wait(60)
            process.send_signal(blow)
        released.set()
        assert [(one.status, one.sealed) for one in episodes(dataset)] == [
            ("completed", True),
            ("interrupted", blow == signal.SIGINT),
        ]
        simrepair(*arguments)

    _, cut, retry = episodes(dataset)
    assert (cut.status, cut.sealed, cut.usage.cost_usd, retry.status) == ("interrupted", True, 2, "completed")
    assert cut.candidate == retry.candidate
    assert "Fixing." in json.dumps(trajectory_of(dataset, cut))
