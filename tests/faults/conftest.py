"""Real processes on real services: SQLite and the filesystem broker, or PostgreSQL and Redis where CI has them."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from urllib.request import urlopen

import psycopg
import pytest

from grading.dataset.folder import Dataset
from grading.dataset.verification import faults
from grading.records.tasks import Task
from tests.attempts import hinge_dataset
from tests.site import add_attempt, cabinet_package, command, environment, eventually, running_site


@dataclass
class Deployment:
    folder: Path
    dataset: Dataset
    task: Task
    settings: dict[str, str]
    stack: ExitStack = field(default_factory=ExitStack)

    @property
    def state(self):
        return self.folder / "state"

    def spawn(self, arguments):
        variables = environment(
            self.state, SIMREPAIR_DATASET=str(self.dataset.root), C_FORCE_ROOT="1", **self.settings
        )
        process = self.stack.enter_context(
            subprocess.Popen(arguments, env=variables, stdout=subprocess.DEVNULL)
        )
        self.stack.callback(process.kill)
        return process

    def start(self, *arguments):
        return self.spawn(command(*arguments))

    def start_worker(self):
        return self.spawn(
            [sys.executable, "-m", "celery", "--quiet", "--app", "simrepair_site.celery", "worker"]
        )

    def serve(self, *options):
        return self.stack.enter_context(
            running_site(self.dataset.root, self.state, *options, **self.settings)
        )

    def add_repairs(self, count):
        package = cabinet_package(self.folder / "repair")
        return [add_attempt(self.dataset, self.task, "script", package) for _ in range(count)]

    def reports_written(self):
        return len(list(self.dataset.root.glob("results/*/*/reports/analysis-*.json")))

    def assert_graded_once(self, count):
        """Nothing is lost or doubled, and the folder verifies."""
        eventually(lambda: sum(len(episode.reports) for episode in self.dataset.episodes()) >= 3 * count)
        methods = [sorted(link.method for link in episode.reports) for episode in self.dataset.episodes()]
        assert methods == [["objective", "physical", "visual"]] * count
        assert list(faults(self.dataset)) == []


def listed_scores(site):
    with urlopen(f"{site.url}/api/results/episodes/?limit=1000") as response:
        return [row["objective_score"] for row in json.load(response)["results"]]


@pytest.fixture(scope="session")
def static_root(tmp_path_factory):
    return str(tmp_path_factory.mktemp("static"))


@pytest.fixture
def deployment(tmp_path, static_root):
    settings = {"SIMREPAIR_SIMULATION": "off", "SIMREPAIR_STATIC_ROOT": static_root}
    if server := os.environ.get("DATABASE_URL"):
        name = f"faults_{uuid.uuid4().hex}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        settings["DATABASE_URL"] = f"{server.rpartition('/')[0]}/{name}"
    if broker := os.environ.get("CELERY_BROKER_URL"):
        queue = 1 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        settings["CELERY_BROKER_URL"] = f"{broker.rpartition('/')[0]}/{queue}"
    made = Deployment(tmp_path, *hinge_dataset(tmp_path / "dataset"), settings)
    with made.stack:
        yield made
