import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import packages_distributions

import pytest

from grading.actors.harbor.digests import task_checksum, task_digest
from grading.actors.harbor.importing import import_job
from grading.dataset import layout
from grading.dataset.ledger import add_export
from grading.records.base import now
from grading.records.datasets import HarborExport
from grading.records.digests import sha256_of, sha256_of_file
from tests.attempts import KEY, ONLY_IN_REFERENCE, atif, hinge_dataset, write_json
from tests.cabinet import write_cabinet
from tests.shared import SHARED, needs_shared

DIGEST, CHECKSUM = "d" * 64, "c" * 64


@pytest.fixture
def dataset(tmp_path):
    dataset, _ = hinge_dataset(tmp_path / "dataset")
    record_export(dataset, DIGEST, CHECKSUM)
    return dataset


def record_export(dataset, digest, checksum=None, network="allowlist"):
    (task,) = dataset.tasks()
    fields = {"harbor_task_digest": digest, "harbor_checksum": checksum, "network": network}
    add_export(dataset, HarborExport(task_revision=task.task_revision, exported_at=now(), **fields))


def write_trial(job, name, /, *, minute=0, reward=1, digest=DIGEST, exception=None, **agent):
    """The files of Harbor's that the importer reads, with a correct repair as the submission."""
    config = {
        "trial_name": name,
        "job_id": job.name,
        "agent": {"name": "coder", "model_name": "lab/m", **agent},
    }
    result = {
        "id": f"{job.name}-{name}",
        "task_checksum": CHECKSUM,
        "agent_info": {"name": "coder", "version": "2"},
        "agent_result": {"cost_usd": 0.25},
        "agent_execution": {"started_at": f"2027-01-01T10:{minute:02}:00"},
        "verifier_result": {"rewards": {"reward": reward}},
        "exception_info": exception and {"exception_type": exception},
    }
    write_json(job / name / "config.json", config)
    write_json(job / name / "result.json", result)
    write_json(job / name / "lock.json", {"task": {"digest": f"sha256:{digest}"}})
    write_json(job / name / "agent/trajectory.json", atif({"message": name}))
    write_cabinet(job / name / "artifacts/app/submission")
    return job / name


def snapshot(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and layout.LOCKS not in file.parts)
    return {file: sha256_of_file(file) for file in files}


def by_trial(dataset):
    return {episode.harbor.trial_id.removeprefix("job-"): episode for episode in dataset.episodes()}


@pytest.fixture
def exported(simrepair, dataset, tmp_path):
    digest, folder = simrepair("harbor", "export", dataset.root, "-o", tmp_path / "tasks").split()
    return tmp_path / folder, digest


def test_the_agent_gets_nothing_of_the_reference_and_a_restricted_network(exported, dataset):
    folder, digest = exported
    settings = tomllib.loads((folder / "task.toml").read_text())
    holders = {
        file.relative_to(folder).parts[0]
        for file in snapshot(folder)
        if ONLY_IN_REFERENCE.encode() in file.read_bytes()
    }
    carried = {entry.name for entry in (folder / "environment/simrepair/grading").iterdir()}

    assert holders == {"tests", "solution"}
    assert carried.isdisjoint({"objective", "authoring", "demo"})
    assert not list((folder / "environment").rglob("verifier.json"))
    assert (settings["agent"]["network_mode"], settings["verifier"]["environment_mode"]) == (
        "allowlist",
        "separate",
    )
    assert dataset.exports()[-1].harbor_task_digest == digest == task_digest(folder)


def test_exporting_again_gives_the_same_task_but_never_overwrites_an_edited_one(simrepair, exported, dataset):
    folder, digest = exported
    again = "harbor", "export", dataset.root, "-o", folder.parent
    assert simrepair(*again).split()[0] == digest
    assert simrepair(*again, "--open-network").split()[0] != digest
    (folder / "instruction.md").write_text("My own words.")
    assert "not an untouched export" in simrepair(*again, fails=True)
    assert "--open-network" in simrepair(*again, "--allow-host", "*.huggingface.co", fails=True)


@pytest.mark.parametrize("part", ["environment", "tests"])
def test_a_task_carries_or_pins_every_module_that_it_imports(exported, part):
    context = exported[0] / part
    pinned = {line.split("==")[0] for line in (context / "requirements.txt").read_text().split()}
    distributions = packages_distributions()
    nodes = [node for file in context.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    for module in modules:
        top, path = module.partition(".")[0], context / "simrepair" / module.replace(".", "/")
        if top == "grading":
            assert path.is_dir() or path.with_suffix(".py").is_file(), module
        elif top not in sys.stdlib_module_names:
            assert {name.replace("_", "-").lower() for name in distributions[top]} & pinned, module


def test_the_carried_verifier_rewards_the_solution(exported, tmp_path):
    folder, _ = exported
    arguments = folder / "tests/dataset", folder / "solution/package", tmp_path / "logs"
    subprocess.run(
        [sys.executable, "-B", "-P", "-m", "grading.actors.harbor.verifying", *arguments],
        env={**os.environ, "PYTHONPATH": str(folder / "tests/simrepair")},
        check=True,
    )
    assert json.loads((tmp_path / "logs/reward.json").read_text()) == {"reward": 1}


def test_both_hashes_follow_their_definitions(tmp_path):
    (tmp_path / "tests/empty").mkdir(parents=True)
    (tmp_path / "tests/a").write_bytes(b"1")
    inner = sha256_of(f"data:{sha256_of(b'1')}\0name:a".encode())
    assert task_checksum(tmp_path) == sha256_of(f"dirhash:{inner}\0name:tests".encode())
    (tmp_path / "tests/a~").write_bytes(b"ignored")
    assert task_digest(tmp_path) == sha256_of(f"tests/a\0{sha256_of(b'1')}\n".encode())


def test_a_job_is_graded_flagged_and_imported_only_once(simrepair, dataset, tmp_path):
    job = tmp_path / "job"
    write_trial(job, "a", minute=2, env={"MY_CREDS": "hunter2", "MAX_TURNS": "9"}, kwargs={"api_key": KEY})
    write_trial(job, "b", minute=1, reward=0.5, env={"MAX_TURNS": "9"}, n_concurrent=4)
    write_trial(job, "stranger", digest="e" * 64)
    command = "harbor", "import", dataset.root, job, "--campaign", "trial"

    assert "1 of the trials could not be placed" in simrepair(*command, fails=True)
    shutil.rmtree(job / "stranger")
    before = snapshot(dataset.root)
    printed = simrepair(*command)

    first, second = by_trial(dataset)["b"], by_trial(dataset)["a"]
    config = dataset.config(first.model_config_id)
    assert snapshot(dataset.root) == before
    assert (first.attempt_id, second.attempt_id, second.model_config_id) == (1, 2, first.model_config_id)
    assert config.harness == {
        "name": "harbor",
        "agent": "coder",
        "agent_version": "2",
        "env": {"MAX_TURNS": "9"},
    }
    assert dict(config.observation) == {"picture": "file", "network": "allowlist"}
    assert (first.input.harbor_task_digest, first.usage.cost_usd) == (DIGEST, 0.25)
    assert printed.splitlines()[1:] == [f"{first.episode_id}: the reward differs: 0.5 in Harbor, 1 here."]


def test_imports_that_overlap_or_are_cut_short_still_make_each_episode_once(dataset, tmp_path):
    job = tmp_path / "job"
    for minute, name in enumerate("fedcba"):
        write_trial(job, name, minute=minute)
    import_job(dataset, job, "trial", track=lambda trials: trials[:2])
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda campaign: import_job(dataset, job, campaign), ["trial"] * 2))
    assert sorted(len(result.added) for result in results) == [0, 4]
    assert {name: one.attempt_id for name, one in by_trial(dataset).items()} == dict(
        zip("fedcba", range(1, 7), strict=True)
    )
    assert import_job(dataset, job, "another").added == []


def test_the_oracle_never_makes_an_episode(dataset, tmp_path):
    write_trial(tmp_path / "job", "named", name="oracle")
    write_trial(tmp_path / "job", "by-default", name=None)
    assert import_job(dataset, tmp_path / "job", "trial").fixtures == ["by-default", "named"]
    assert list(dataset.episodes()) == []


def test_an_older_job_is_placed_by_its_checksum(dataset, tmp_path):
    trial = write_trial(tmp_path / "job", "old")
    (trial / "lock.json").unlink()
    (trial / "artifacts/app/submission").rename(trial / "artifacts/submission")
    (episode,) = import_job(dataset, tmp_path / "job", "trial").added
    assert episode.candidate.package.root == "cabinet.usda"
    assert episode.started_at.isoformat() == "2027-01-01T10:00:00+00:00"
    assert dataset.config(episode.model_config_id).observation.network == "unknown"


def test_damaged_trials_are_kept_where_they_can_be_and_listed_where_not(dataset, tmp_path):
    job = tmp_path / "job"
    (write_trial(job, "cut-result") / "result.json").write_text('{"id": ')
    (write_trial(job, "cut-trajectory") / "agent/trajectory.json").write_text(f'{{"steps": ["{KEY}')
    write_trial(job, "limited", exception="ApiRateLimitError")
    write_trial(job, "stranger", digest="e" * 64)
    linked = write_trial(job, "linked") / "artifacts/app/submission"
    shutil.rmtree(linked)
    linked.symlink_to(dataset.reference(dataset.tasks()[0]).folder)
    write_trial(job, "misshapen", reward="high")
    (job / "empty/agent").mkdir(parents=True)

    imported = import_job(dataset, job, "trial")

    episodes = by_trial(dataset)
    assert [episodes[name].status for name in ("job/cut-result", "limited")] == [
        "interrupted",
        "provider_error",
    ]
    assert len({episode.model_config_id for episode in imported.added}) == 1
    assert "not valid JSON" in episodes["cut-trajectory"].detail
    assert list(dataset.standing().held) == [episodes["cut-trajectory"].episode_id]
    assert episodes["linked"].candidate is None
    assert {one.name: one.reason[:28] for one in imported.unplaced} == {
        "empty": "its config.json is missing o",
        "misshapen": "its result.json is not as Ha",
        "stranger": "its task digest eeeeeeeeeeee",
    }


def test_an_open_network_is_labelled_whether_the_task_or_the_job_opened_it(dataset, tmp_path):
    record_export(dataset, "0" * 64, network="open")
    write_trial(tmp_path / "job", "task", digest="0" * 64)
    write_trial(tmp_path / "job", "flag", extra_allowed_hosts=["huggingface.co"])
    write_trial(tmp_path / "job", "search", kwargs={"disable_web_search": False})
    added = import_job(dataset, tmp_path / "job", "trial").added
    assert [dataset.config(one.model_config_id).observation.network for one in added] == ["open"] * 3


@needs_shared
def test_every_trial_state_that_harbor_wrote_is_understood(dataset):
    jobs = SHARED / "harbor/jobs"
    for lock in jobs.glob("*/*/lock.json"):
        record_export(dataset, json.loads(lock.read_text())["task"]["digest"].removeprefix("sha256:"))

    imported = import_job(dataset, jobs, "trial")

    def state(episode):
        model = dataset.config(episode.model_config_id).model
        return model, episode.attempt_id, episode.status, bool(episode.candidate), episode.harbor.reward

    assert (imported.unplaced, len(imported.fixtures)) == ([], 1)
    assert sorted(map(state, imported.added)) == [
        ("nop", 1, "completed", False, 0),
        ("x/crash", 1, "crashed", False, 0),
        ("x/crash", 2, "crashed", False, 0),
        ("x/fix", 1, "completed", True, 1),
        ("x/fix", 2, "completed", True, 1),
        ("x/hang", 1, "timed_out", True, 1),
        ("x/hang", 2, "timed_out", True, 1),
        ("x/hang", 3, "interrupted", True, None),
        ("x/hang", 4, "interrupted", False, None),
    ]
