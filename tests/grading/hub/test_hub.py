import json
import subprocess
import threading

import pytest
import yaml

from grading.dataset import ledger
from grading.dataset.folder import Dataset
from grading.dataset.verification import faults
from grading.records.curation import Action
from tests.attempts import hinge_dataset
from tests.grading.hub.stand_in import REPOSITORY, StandIn
from tests.site import add_attempt, command, environment


@pytest.fixture
def hub(tmp_path):
    """Runs the real command against the stand-in. The client reads its address when it is imported."""
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hf"), "HF_TOKEN": "test"}
        settings |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "0"}

        def run(*arguments, fails=False):
            variables = environment(tmp_path / "state", **settings)
            done = subprocess.run(command(*arguments), env=variables, capture_output=True, text=True)
            assert bool(done.returncode) == fails, done.stderr
            assert "Traceback" not in done.stderr
            return done.stderr if fails else done.stdout.strip()

        server.run = run
        yield server
        server.shutdown()


def card_of(folder):
    return yaml.safe_load((folder / "README.md").read_text().split("---")[1])


def decide(bench, action, name):
    ledger.decide(
        bench.dataset, action, bench.episodes[name].episode_id, reason="Private.", decided_by="tests"
    )


def test_the_public_copy_leaves_out_fixtures_and_held_or_withdrawn_episodes(
    graded_bench, simrepair, tmp_path
):
    bench = graded_bench.copy_to(tmp_path / "dataset")
    decide(bench, Action.HOLD, "repaired")
    decide(bench, Action.WITHDRAW, "untouched")
    (bench.dataset.root / ".env").write_text("KEY=1")
    simrepair("publish", bench.dataset.root, "--out", tmp_path / "public")

    public = Dataset(tmp_path / "public")
    names = {"README.md", "results.jsonl", "tasks.jsonl", "dataset.json"}
    names |= {"gallery", "references", "configs", "results"}
    assert {path.name for path in public.root.iterdir()} == names
    assert set(public.episodes()) == {bench.episodes["partial"], bench.episodes["nothing"]}
    rows = [json.loads(line) for line in (public.root / "results.jsonl").read_text().splitlines()]
    assert {row["model"]: row["objective_score"] for row in rows} == {"partial": 0.5, "nothing": None}
    card = card_of(public.root)
    assert card["configs"][0]["data_files"][0]["path"] == "results.jsonl"
    assert [feature["name"] for feature in card["dataset_info"][0]["features"]] == list(rows[0])


def test_with_no_episode_the_tasks_are_the_table_that_loads(simrepair, tmp_path):
    dataset, task = hinge_dataset(tmp_path / "dataset")
    simrepair("publish", dataset.root, "--out", tmp_path / "public")
    (config,) = card_of(tmp_path / "public")["configs"]
    row = json.loads((tmp_path / "public" / config["data_files"][0]["path"]).read_text())
    assert config["default"] and row["brief"] == dataset.brief(task)
    assert (tmp_path / "public" / row["package"] / row["root_layer"]).is_file()


@pytest.mark.parametrize("action", [["publish"], ["harbor", "export"]])
def test_references_are_never_written_into_the_gallery(simrepair, tmp_path, action):
    root = hinge_dataset(tmp_path / "dataset")[0].root
    assert "own gallery/" in simrepair(*action, root, "-o", root / "gallery/copy", fails=True)


def test_a_dataset_that_does_not_verify_is_not_published(graded_bench, simrepair, tmp_path):
    bench = graded_bench.copy_to(tmp_path / "dataset")
    next(bench.dataset.root.glob("results/*/*/trajectory.json")).write_text("{}")
    assert "trajectory.json" in simrepair(
        "publish", bench.dataset.root, "--out", tmp_path / "public", fails=True
    )
    assert not (tmp_path / "public").exists()


def test_a_pinned_revision_is_published_pulled_verified_and_recorded(ungraded_bench, hub, tmp_path):
    bench = ungraded_bench.copy_to(tmp_path / "dataset")
    first = hub.run("publish", bench.dataset.root, "--repo", REPOSITORY)
    assert "private" in {*hub.created.values(), *(key for key, value in hub.created.items() if value is True)}
    decide(bench, Action.WITHDRAW, "repaired")
    second = hub.run("publish", bench.dataset.root, "--repo", REPOSITORY)
    assert not [path for path in hub.commits[second] if bench.episodes["repaired"].episode_id in path]
    assert add_attempt(bench.dataset, bench.task, "later", None).input.hub_revision == second

    assert hub.run("pull", REPOSITORY, tmp_path / "pulled", "--revision", first) == first
    pulled = Dataset(tmp_path / "pulled")
    assert (len(list(pulled.episodes())), list(faults(pulled))) == (4, [])
    assert not [path for path in pulled.root.rglob("*") if path.is_symlink() or path.name == ".cache"]
    assert add_attempt(pulled, bench.task, "later", None).input.hub_revision == first

    brief = next(path for path in hub.commits[second] if path.endswith("brief.md"))
    hub.commits[second][brief] = b"Changed on the hub."
    assert "brief.md: its bytes do not match" in hub.run(
        "pull", REPOSITORY, tmp_path / "tampered", fails=True
    )
    assert not (tmp_path / "tampered").exists()
    assert "404" in hub.run("pull", "owner/other", tmp_path / "other", fails=True)
