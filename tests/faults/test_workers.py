"""The served site and its workers, under faults."""

import shutil
import socket
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from grading.records.package import Package
from tests.browser import unavailable
from tests.faults.conftest import listed_scores
from tests.site import add_attempt, eventually

pytestmark = pytest.mark.services


def doubling_references(levels):
    prims = [
        f'def "L{n}" {{ def "a" (references = </L{n + 1}>) {{}}\ndef "b" (references = </L{n + 1}>) {{}} }}'
        for n in range(levels)
    ]
    return "\n".join(["#usda 1.0", *prims, f'def Cube "L{levels}" {{}}'])


def test_two_workers_grade_new_episodes_once_despite_poison_and_a_kill(deployment):
    site = deployment.serve("--no-worker")
    doomed, _ = deployment.start_worker(), deployment.start_worker()
    (deployment.folder / "poison").mkdir()
    (deployment.folder / "poison/cabinet.usda").write_text(doubling_references(30))
    poison = Package.in_folder(deployment.folder / "poison", "cabinet.usda")
    episode = add_attempt(deployment.dataset, deployment.task, "poison", poison)
    deployment.add_repairs(8)
    eventually(lambda: deployment.reports_written() >= 4, pause=0.005)
    doomed.kill()

    deployment.assert_graded_once(9)
    eventually(lambda: None not in listed_scores(site))
    assert sorted(listed_scores(site)) == [0] + [1] * 8
    with pytest.raises(HTTPError, match="422"):
        eventually(
            lambda: urlopen(f"{site.url}/results/episodes/{episode.episode_id}/candidate/model.glb").close()
        )


def test_the_state_folder_can_be_deleted_and_serve_leaves_no_process_behind(deployment):
    deployment.add_repairs(2)
    site = deployment.serve()
    deployment.assert_graded_once(2)
    site.kill()
    site.wait()
    port = int(site.url.rpartition(":")[2])

    def port_is_free():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0

    eventually(port_is_free)
    eventually(lambda: shutil.rmtree(deployment.state, ignore_errors=True) or not deployment.state.exists())

    site = deployment.serve()
    assert listed_scores(site) == [1, 1]
    model = f"{site.url}/gallery/C01/{deployment.task.task_revision}/model.glb"
    eventually(lambda: urlopen(model).read(4) == b"glTF")
    deployment.assert_graded_once(2)


def test_work_goes_on_after_redis_restarts(deployment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    program = shutil.which("redis-server") or unavailable("redis-server is not on PATH")
    redis = [program, "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", deployment.folder]
    deployment.settings["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
    broker, site = deployment.spawn(redis), deployment.serve()
    deployment.add_repairs(1)
    deployment.assert_graded_once(1)
    broker.kill()
    broker.wait()

    (episode,) = deployment.add_repairs(1)
    eventually(lambda: len(listed_scores(site)) == 2)
    with urlopen(f"{site.url}/results/episodes/{episode.episode_id}/candidate/model.glb") as model:
        assert model.status == 202
    deployment.spawn(redis)
    deployment.assert_graded_once(2)
