"""A small graded dataset, and the site on top of any dataset."""

import io
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.request import urlopen

import pytest
from PIL import Image

from grading.dataset import writer
from grading.dataset.episodes import Attempt, Capture, Outcome, add_episode
from grading.dataset.folder import Dataset
from grading.records.configs import ModelConfig
from grading.records.episodes import Episode, EpisodeStatus
from grading.records.package import Package
from grading.records.tasks import Task
from tests.cabinet import write_cabinet

DAMAGE = {"axis": "X", "door_mass": 2000}
CANDIDATES = {"repaired": {}, "partial": {"door_mass": 2000}, "untouched": DAMAGE}


def blank_png(colour="white"):
    stream = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(stream, "PNG")
    return stream.getvalue()


def cabinet_package(folder, **changes):
    return Package.in_folder(write_cabinet(folder, **changes), "cabinet.usda")


def add_attempt(dataset, task, script, package, *, campaign="trial", **outcome):
    attempt = Attempt(task, ModelConfig(model=script, scripted=True), campaign)
    outcome = {"status": EpisodeStatus.COMPLETED, "captured_by": "tests", **outcome}
    return add_episode(dataset, attempt, Outcome(capture=package and Capture(package), **outcome))


@dataclass(frozen=True)
class Bench:
    """The cabinet with its hinge on the wrong axis and a door of two tonnes, and four attempts at it."""

    dataset: Dataset
    task: Task
    episodes: dict[str, Episode]
    """`repaired`, `partial`, `untouched` and `nothing`."""

    def copy_to(self, folder):
        shutil.copytree(self.dataset.root, folder)
        dataset = Dataset(folder)
        dataset.cache = self.dataset.cache
        return Bench(dataset, self.task, self.episodes)

    def url(self, name, page=""):
        return f"/results/episodes/{self.episodes[name].episode_id}/{page}"


def _bench_of(dataset, task):
    episodes = {dataset.config(episode.model_config_id).model: episode for episode in dataset.episodes()}
    return Bench(dataset, task, episodes)


@pytest.fixture(scope="session")
def ungraded_bench(tmp_path_factory):
    """Shared: copy it before changing it."""
    from grading.authoring.listing import Details
    from grading.authoring.tasks import create_task

    folder = tmp_path_factory.mktemp("bench")
    dataset = writer.open_or_create(folder / "dataset")
    source, broken = cabinet_package(folder / "source"), cabinet_package(folder / "broken", **DAMAGE)
    details = Details(title="Cabinet", category="furniture", licence="CC0-1.0")
    task = create_task(dataset, "C01", source, broken, details=details, picture=blank_png()).task
    for script, changes in CANDIDATES.items():
        add_attempt(dataset, task, script, cabinet_package(folder / script, **changes))
    add_attempt(dataset, task, "nothing", None)
    return _bench_of(dataset, task)


@pytest.fixture(scope="session")
def graded_bench(ungraded_bench, tmp_path_factory):
    """Graded by all three methods, with no judge. Shared: copy it before changing it."""
    from grading.analysis.grade import grade_dataset

    dataset = ungraded_bench.copy_to(tmp_path_factory.mktemp("graded") / "dataset").dataset
    grade_dataset(dataset)
    return _bench_of(dataset, ungraded_bench.task)


@pytest.fixture
def serve(db, settings):
    """Points the site at a dataset and indexes it. Call it again to pick up changes."""
    from gallery.indexing.update import update_index

    def point_at(dataset):
        settings.DATASET = dataset.root
        return update_index()

    return point_at


@pytest.fixture
def bench(graded_bench, serve):
    """The graded bench, served: for `client`, or for `page` with `live_server`."""
    serve(graded_bench.dataset)
    return graded_bench


@pytest.fixture
def own_bench(graded_bench, serve, tmp_path):
    """A served copy that a test may change."""
    copy = graded_bench.copy_to(tmp_path / "own")
    serve(copy.dataset)
    return copy


def command(*arguments):
    return [sys.executable, "-m", "simrepair_site", *map(str, arguments)]


def environment(state, **settings):
    """For a real process: the real settings, on SQLite and the filesystem broker unless told otherwise."""
    ours = ("DJANGO_", "DATABASE_URL", "CELERY_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return {**inherited, "SIMREPAIR_STATE": str(state), **settings}


@contextmanager
def running_site(dataset, state, *options, **settings):
    """`simrepair serve` as a user starts it. Yields the process, with its address as `.url`."""
    arguments = command("serve", dataset, "--port", 0, *options)
    with subprocess.Popen(
        arguments, env=environment(state, **settings), stdout=subprocess.PIPE, text=True
    ) as site:
        try:
            site.url = site.stdout.readline().strip().removesuffix("/")
            urlopen(f"{site.url}/healthz").close()
            yield site
        finally:
            site.terminate()


def eventually(condition, seconds=90, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
