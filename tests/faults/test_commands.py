"""Commands that are killed, run twice at once, or run out of disk. A killed `run` is in commands/test_run.py."""

import json
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.request import urlopen

import pytest
from filelock import FileLock, Timeout

from grading.dataset.folder import Dataset
from grading.dataset.verification import faults
from tests.cabinet import write_cabinet
from tests.faults.conftest import listed_scores
from tests.grading.actors.harbor.test_exchange import CHECKSUM, DIGEST, record_export, write_trial
from tests.site import eventually

pytestmark = pytest.mark.services


def kill_when(process, condition):
    eventually(lambda: condition() or process.poll() is not None, pause=0.002)
    assert process.poll() is None, "it finished before it could be killed"
    process.kill()
    process.wait()


def test_a_killed_import_is_finished_by_the_next_while_twenty_readers_see_no_error(deployment):
    dataset, job = deployment.dataset, deployment.folder / "job"
    record_export(dataset, DIGEST, CHECKSUM)
    for minute in range(30):
        write_trial(job, f"trial-{minute}", minute=minute)
    arguments = ("harbor", "import", dataset.root, job, "--campaign", "imported")
    kill_when(deployment.start(*arguments), lambda: len(dataset.episode_files()) >= 3)
    assert 3 <= len(dataset.episode_files()) < 30
    assert list(faults(dataset)) == []

    site, importing = deployment.serve(), deployment.start(*arguments)

    def read(reader):
        page = ("", "results/", "results/leaderboard/", "results/matrix/", "api/results/episodes/")[
            reader % 5
        ]
        statuses = set()
        while not statuses or importing.poll() is None:
            with urlopen(f"{site.url}/{page}") as response:
                statuses.add(response.status)
            time.sleep(0.3)
        return statuses

    with ThreadPoolExecutor(20) as readers:
        assert set().union(*readers.map(read, range(20))) == {200}
    assert importing.returncode == 0
    eventually(lambda: listed_scores(site) == [1] * 30)
    assert sorted(episode.attempt_id for episode in dataset.episodes()) == list(range(1, 31))
    assert list(faults(dataset)) == []


def test_a_killed_grader_is_finished_by_two_at_once(deployment):
    deployment.add_repairs(8)
    kill_when(deployment.start("grade", deployment.dataset.root), lambda: deployment.reports_written() >= 2)
    assert list(faults(deployment.dataset)) == []
    graders = [deployment.start("grade", deployment.dataset.root) for _ in range(2)]
    assert [grader.wait() for grader in graders] == [0, 0]
    deployment.assert_graded_once(8)


def test_a_killed_index_is_finished_by_two_at_once(deployment):
    deployment.add_repairs(40)
    index_lock = FileLock(deployment.state / "index.lock")

    def is_indexing():
        with suppress(Timeout), index_lock.acquire(blocking=False):
            return False
        return True

    kill_when(deployment.start("index", deployment.dataset.root), is_indexing)
    indexers = [deployment.start("index", deployment.dataset.root) for _ in range(2)]
    assert [indexer.wait() for indexer in indexers] == [0, 0]
    site = deployment.serve("--no-worker")
    assert len(listed_scores(site)) == 40
    with urlopen(f"{site.url}/api/results/campaigns/trial/") as campaign:
        assert json.load(campaign)["episodes"] == 40


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk, ungraded_bench, simrepair, tmp_path):
    dataset = Dataset(
        shutil.copytree(ungraded_bench.dataset.root, small_disk / "d", ignore=lambda *_: ["fixtures"])
    )
    add = ("episode", "add", dataset.root, "--task", ungraded_bench.task.task_revision, "--campaign", "trial")
    add += ("--model", "late", "--candidate", write_cabinet(tmp_path / "repair"))
    grade = ("grade", dataset.root, "--method", "objective")
    for spare_bytes in (0, 8192):  # It fills before the first file, and then part of the way through.
        (small_disk / "ballast").write_bytes(b"")
        (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - spare_bytes))
        for arguments in (add, grade):
            assert "No space left" in simrepair(*arguments, fails=True)
            assert list(faults(dataset)) == []
    (small_disk / "ballast").unlink()
    simrepair(*add)
    simrepair(*grade)
    assert [(episode.attempt_id, len(episode.reports)) for episode in dataset.episodes()] == [(1, 1)] * 5
    assert list(faults(dataset)) == []
