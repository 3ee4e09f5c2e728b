import json
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from gallery.jobs import queue_grading, run_ready_jobs
from gallery.models import Episode, Job, Source
from gallery.models.jobs import JobKind
from grading.dataset import layout
from grading.dataset.episodes import Attempt, open_episode
from grading.dataset.folder import Dataset
from grading.records.configs import ModelConfig
from tests.site import add_attempt, cabinet_package

pytestmark = pytest.mark.services


def folder_of(bench, name):
    return bench.dataset.root / layout.episode_folder(bench.episodes[name])


def ranked(client):
    return {row["model"] for row in client.get("/api/results/leaderboard/").json()}


def test_only_what_changed_is_read_again(own_bench, serve):
    assert serve(own_bench.dataset).indexed == 0
    add_attempt(own_bench.dataset, own_bench.task, "nothing", None)
    assert (serve(own_bench.dataset).indexed, Episode.objects.count()) == (1, 5)


def test_a_bad_record_is_reported_by_file_and_field_and_the_others_are_indexed(own_bench, serve, client):
    path = folder_of(own_bench, "partial") / "episode.json"
    sound = path.read_text()
    path.write_text(json.dumps({**json.loads(sound), "status": "splendid"}))
    (problem,) = serve(own_bench.dataset).problems
    assert problem.startswith(f"{path.relative_to(own_bench.dataset.root)}: status: ")
    assert ranked(client) == {"repaired", "untouched", "nothing"}
    path.write_text(sound)
    assert serve(own_bench.dataset).problems == []
    assert "partial" in ranked(client)


def test_every_digest_is_checked(graded_bench, serve, tmp_path):
    copy = graded_bench.copy_to(tmp_path / "copy")
    (folder_of(copy, "partial") / "trajectory.json").write_text("{}")
    (problem,) = serve(copy.dataset).problems
    assert "trajectory.json: its bytes do not match" in problem
    assert Episode.objects.count() == 3


def test_episodes_come_back_when_their_task_is_mended(own_bench, serve):
    path = own_bench.dataset.root / layout.task_folder(own_bench.task) / "task.json"
    sound = path.read_text()
    path.write_text("")
    assert (len(serve(own_bench.dataset).problems), Episode.objects.count()) == (5, 0)
    path.write_text(sound)
    assert (len(serve(own_bench.dataset).problems), Episode.objects.public().count()) == (0, 4)


def test_a_removed_episode_leaves_the_index_and_the_ranking(own_bench, serve, client):
    shutil.rmtree(folder_of(own_bench, "repaired"))
    assert serve(own_bench.dataset).removed == 1
    assert "repaired" not in ranked(client)


def test_the_index_can_be_deleted_and_rebuilt(bench, serve, client):
    urls = ("/api/results/episodes/", "/api/results/leaderboard/", "/api/results/campaigns/", "/api/gallery/")
    before = [client.get(url).json() for url in urls]
    Source.objects.all().delete()
    serve(bench.dataset)
    assert [client.get(url).json() for url in urls] == before


def test_an_episode_is_listed_once_it_is_no_longer_running(own_bench, serve):
    with open_episode(
        own_bench.dataset, Attempt(own_bench.task, ModelConfig(model="slow"), "trial")
    ) as episode:
        serve(own_bench.dataset)
        assert not Episode.objects.filter(pk=episode.episode_id).exists()
    serve(own_bench.dataset)
    assert Episode.objects.get(pk=episode.episode_id).status == "interrupted"


def test_a_new_episode_is_queued_and_graded(own_bench, serve, tmp_path):
    episode = add_attempt(own_bench.dataset, own_bench.task, "new", cabinet_package(tmp_path / "new"))
    serve(own_bench.dataset)
    assert sorted(Job.objects.values_list("kind", flat=True)) == [
        JobKind.OBJECTIVE,
        JobKind.PHYSICAL,
        JobKind.VISUAL,
    ]
    run_ready_jobs()
    serve(own_bench.dataset)
    assert [grade.score for grade in Episode.objects.get(pk=episode.episode_id).grades] == [1, None, 1]
    assert not Job.objects.exists()


def test_a_job_that_is_queued_again_while_it_runs_is_not_lost(own_bench, serve, monkeypatch):
    episode = add_attempt(own_bench.dataset, own_bench.task, "new", None)
    serve(own_bench.dataset)
    Job.objects.all().delete()
    Job.objects.create(kind=JobKind.OBJECTIVE, subject=episode.episode_id)
    revisions = []

    def grade_as_the_task_is_revised(_dataset, assignment):
        revisions.append(assignment.task.task_revision)
        if len(revisions) == 1:
            queue_grading([(episode, "a later revision")])
            Job.objects.exclude(kind=JobKind.OBJECTIVE).delete()

    monkeypatch.setattr("gallery.jobs.carry_out", grade_as_the_task_is_revised)
    run_ready_jobs()
    assert (len(revisions), Job.objects.count()) == (2, 0)


def test_a_read_only_dataset_is_served_and_queues_no_grading(ungraded_bench, serve, client, monkeypatch):
    monkeypatch.setattr(Dataset, "writable", False)  # Permission bits do not bind root, as whom CI may run.
    serve(ungraded_bench.dataset)
    assert not Job.objects.exists()
    assert client.get(ungraded_bench.url("partial", "candidate/model.glb")).status_code == 200


def test_a_job_whose_workers_keep_dying_is_taken_up_again_and_then_given_up(db):
    Job.objects.create(kind=JobKind.OBJECTIVE, subject="poison")
    for attempt in (1, 2, 3):
        assert Job.objects.all().claim().attempts == attempt
        assert Job.objects.all().claim() is None
        Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    assert Job.objects.all().claim() is None
    assert Job.objects.get().state == "failed"
    assert Job.objects.all().retry() == 1
    assert Job.objects.all().claim().attempts == 1
