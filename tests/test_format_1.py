"""`format_1/` was written by the first release. Never change it: every later release must open it whole."""

import shutil
from pathlib import Path

import pytest

from grading.dataset.folder import Dataset
from grading.dataset.verification import faults


@pytest.fixture
def dataset(tmp_path):
    return Dataset(shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "dataset"))


def test_it_verifies(dataset):
    assert list(faults(dataset)) == []
    assert sorted(task.case_id for task in dataset.tasks()) == ["C01", "M01"]
    assert len(list(dataset.episodes())) == 4
    assert (len(dataset.decisions()), len(dataset.exports()), len(dataset.publications())) == (1, 1, 1)


def test_its_results_are_served_as_they_were_recorded(dataset, serve, client):
    assert serve(dataset).problems == []
    rows = client.get("/api/results/episodes/").json()["results"]
    assert {row["model"]: row["objective_score"] for row in rows} == {
        "half": 0.5,
        "idle": None,
        "drawer": None,
    }
    for row in rows:
        for page in ("", "objective/", "visual/", "physical/", "trajectory/"):
            assert client.get(f"/results/episodes/{row['episode_id']}/{page}").status_code == 200
    assert client.get("/results/leaderboard/").status_code == 200


def test_it_takes_a_new_episode_under_a_stored_configuration(dataset, simrepair):
    before = dataset.find("configs/*")
    simrepair(
        "episode", "add", dataset.root, "--task", "C01", "--campaign", "first", "--model", "idle", "--script"
    )
    assert dataset.find("configs/*") == before
    assert list(faults(dataset)) == []
