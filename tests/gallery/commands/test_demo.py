import json
import shutil
import socket
import subprocess
from collections import Counter
from urllib.request import urlopen

import pytest

from gallery.commands import demo
from grading.dataset import writer
from grading.dataset.folder import Dataset
from grading.records.reports import Method
from simrepair_site.cli import main
from tests.site import command, environment, eventually


@pytest.fixture(scope="module", autouse=True)
def one_object(tmp_path_factory):
    """In this process only. `benchmarks.demo` builds all twelve."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "EXHIBITS", demo.EXHIBITS[:1])
        patch.setenv("SIMREPAIR_STATE", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("anywhere"))
        assert main(["demo", "--no-serve"]) == 0
    return Dataset(folder / "demo-dataset")


def files_of(root):
    return {path: path.stat().st_mtime_ns for path in root.glob("[!.]*/**/*") if path.is_file()}


def attempts_in(dataset):
    return Counter((dataset.config(one.model_config_id).model, one.status) for one in dataset.episodes())


def test_without_serving_it_builds_and_grades_everything(built, simrepair):
    simrepair("verify", built.root)
    assert {task.case_id: task.listing.licence for task in built.tasks()} == {
        "D01": "CC0-1.0",
        "M01": "CC0-1.0",
    }
    for episode in built.episodes():
        assert episode.leading_reports(episode.task_revision).keys() == set(Method)
        assert built.config(episode.model_config_id).scripted
        assert not any(
            episode.usage.model_dump(include={"input_tokens", "output_tokens", "cost_usd"}).values()
        )


def test_an_interrupted_attempt_is_retried_and_one_script_submits_nothing(built):
    attempts = attempts_in(built)
    assert (attempts["checklist", "interrupted"], attempts["checklist", "completed"]) == (1, 3)
    empty = [built.config(one.model_config_id).model for one in built.episodes() if one.candidate is None]
    assert Counter(empty) == {"onlooker": 3, "checklist": 1}


def test_the_chain_is_drawn_whole_once_and_stalls_twice(built):
    episodes = sorted(built.episodes("demo-mechanisms"), key=lambda episode: episode.attempt_id)
    packages = [built.candidate(episode) for episode in episodes]
    distinct = [len({file.sha256 for file in one.files if file.path.endswith(".png")}) for one in packages]
    assert distinct == [32, 16, 9]


def test_a_second_start_adds_nothing(built, simrepair):
    before = files_of(built.root)
    assert simrepair("demo", built.root, "--no-serve") == ""
    assert files_of(built.root) == before


def test_starting_again_makes_the_attempts_that_were_not_reached(built, simrepair, tmp_path):
    copy = Dataset(shutil.copytree(built.root, tmp_path / "copy"))
    for episode in list(copy.episodes()):
        if episode.attempt_id >= 3:
            shutil.rmtree(copy.root / "results" / episode.campaign_id / episode.episode_id)
    simrepair("demo", copy.root, "--no-serve")

    def submitted(dataset):
        return {one.episode_id: one.candidate and one.candidate.package.digest for one in dataset.episodes()}

    assert submitted(copy) == submitted(built)


def test_it_serves_while_it_builds_and_a_kill_leaves_a_sound_dataset(built, simrepair, tmp_path):
    root = shutil.copytree(built.root, tmp_path / "copy")
    arguments = command("demo", root, "--port", 0)
    with subprocess.Popen(arguments, env=environment(tmp_path / "state"), stdout=subprocess.PIPE) as site:
        try:
            with urlopen(site.stdout.readline().decode().strip() + "api/gallery/") as response:
                assert json.load(response)["results"][0]["case_id"] == "D01"
            eventually(lambda: (root / "gallery" / "D02").exists())
        finally:
            site.kill()
    simrepair("verify", root)


def test_it_refuses_a_dataset_or_a_folder_that_is_not_its_own(simrepair, tmp_path):
    writer.open_or_create(tmp_path / "ours")
    assert "adds to none but its own" in simrepair("demo", tmp_path / "ours", "--no-serve", fails=True)
    assert "not empty" in simrepair("demo", tmp_path, "--port", 0, fails=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["ours", "dataset.json"]


def test_a_port_in_use_is_reported_before_anything_is_built(simrepair, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in simrepair("demo", tmp_path / "new", "--port", taken.getsockname()[1], fails=True)
    assert not (tmp_path / "new").exists()
