import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from grading.actors.harness import script_config
from grading.actors.runner import Plan, run_campaign
from grading.dataset import layout
from grading.records.trajectories import captured_digest
from tests.attempts import ONLY_IN_REFERENCE, REPAIR, hinge_dataset, trajectory_of


@pytest.fixture
def hinge(tmp_path):
    return hinge_dataset(tmp_path / "dataset")


def play(hinge, actor, attempts=1, concurrency=1, **limits):
    dataset, task = hinge
    plan = Plan("trial", script_config("script", **limits), actor, [task], attempts, concurrency)
    return run_campaign(dataset, plan).episodes


def test_a_script_is_recorded_as_a_model_is_and_labelled(hinge):
    def repair(session):
        session.call("edit", say="Turning the hinge.", **REPAIR)
        session.call("submit")

    dataset, _ = hinge
    (episode,) = play(hinge, repair)
    trajectory = trajectory_of(dataset, episode)

    assert (episode.status, episode.usage.cost_usd, episode.usage.input_tokens) == ("completed", None, None)
    assert dataset.config(episode.model_config_id).scripted
    assert [step["source"] for step in trajectory["steps"]] == ["system", "user", "agent", "agent", "system"]
    assert trajectory["steps"][2]["tool_calls"][0]["arguments"] == REPAIR
    assert captured_digest(trajectory) == episode.candidate.package.digest
    assert REPAIR["new_text"] in (dataset.candidate(episode).folder / "cabinet.usda").read_text()
    assert not list((dataset.root / layout.STAGING).iterdir())


def test_no_tool_reaches_the_reference(hinge):
    dataset, task = hinge
    reference = dataset.reference(task).folder / "cabinet.usda"
    original = reference.read_text()
    paths = [str(reference), f"../../../{reference.relative_to(dataset.root)}"]
    refusals, probes = [], []

    def reach(session):
        for path in paths:
            refusals.append(session.call("read", path=path).failed)
            refusals.append(session.call("edit", path=path, new_text="").failed)
            session.call("list", folder=path)
            for arc in (f"(subLayers = [@{path}@])", f'def "Copy" (references = @{path}@) {{}}'):
                session.call("edit", path="cabinet.usda", new_text=f"#usda 1.0\n{arc}\n")
                probes.append(session.call("probe", as_json=True).text)
            session.call("edit", path="flat.usdc", new_text=f"#usda 1.0\n(subLayers = [@{path}@])\n")
            probes.append(session.call("read", path="flat.usdc").text)
        assert (next(dataset.root.glob(".staging/running-*/workspace")) / paths[1]).samefile(reference)
        session.call("submit")

    (episode,) = play(hinge, reach)

    assert episode.status == "completed", episode.detail
    assert refusals == [True] * 4
    assert len(probes) == 6
    assert not any("Hinge" in probe or "Door" in probe for probe in probes)
    assert ONLY_IN_REFERENCE in original
    assert ONLY_IN_REFERENCE not in json.dumps(trajectory_of(dataset, episode))
    assert reference.read_text() == original


def test_at_the_step_limit_the_last_submitted_version_counts_and_later_edits_do_not(hinge):
    def dawdle(session):
        session.call("edit", **REPAIR)
        session.call("submit", final=False)
        while True:
            session.call("edit", path="cabinet.usda", new_text="ruined")

    (episode,) = play(hinge, dawdle, max_steps=4)
    assert (episode.status, episode.usage.steps) == ("step_limit", 6)
    assert REPAIR["new_text"] in (hinge[0].candidate(episode).folder / "cabinet.usda").read_text()


def test_a_crash_is_an_episode_with_no_candidate_and_is_not_tried_again(hinge):
    (episode,) = play(hinge, lambda session: 1 / 0)
    assert (episode.status, episode.candidate) == ("crashed", None)
    assert "ZeroDivisionError" in episode.detail
    assert play(hinge, lambda session: 1 / 0) == []


def test_two_runs_at_once_make_each_attempt_once(hinge):
    both_started = threading.Barrier(2)

    def run(_):
        both_started.wait()
        return play(hinge, lambda session: session.call("submit"), attempts=6, concurrency=2)

    with ThreadPoolExecutor(2) as pool:
        made = [episode for episodes in pool.map(run, range(2)) for episode in episodes]

    assert sorted(episode.attempt_id for episode in made) == [1, 2, 3, 4, 5, 6]
    assert [episode.status for episode in hinge[0].episodes()] == ["completed"] * 6
