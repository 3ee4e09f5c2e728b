"""How soon a 2,000-step trajectory can be read in Chromium: our page against `harbor view`.

    python -m benchmarks.trajectory_page [--steps 2000]

Both show the same files from the same Harbor job. Both servers, and the browser's cache of their scripts, are
warmed on another trial, and each timing is of a trial that neither has shown before. The clock runs from the
start of navigation until the first agent step's text is laid out and the page has drawn a frame.
"""

import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.request import urlopen
from uuid import uuid4

from playwright.sync_api import Page, sync_playwright

from benchmarks.harbor_roundtrip import HARBOR, run_harbor
from benchmarks.measuring import exit_with
from benchmarks.peers import peer_python
from grading.actors.harbor.export import Terms, export_task
from grading.actors.harbor.importing import import_job
from grading.records.atif import Document
from tests.attempts import atif, hinge_dataset, tool_step, write_json
from tests.browser import chromium_path
from tests.cabinet import cabinet_usda
from tests.site import eventually, running_site

TARGET = 10

# Runs before each page's own scripts, so that neither page's time includes a round trip to the driver.
_STOPWATCH = """
window.readable = new Promise((resolve) => {
  const look = () => {
    if (!document.body?.innerText.includes("Looking at part 1.")) return requestAnimationFrame(look);
    requestAnimationFrame(() => resolve(performance.now()));
  };
  look();
});
"""


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    steps, repeats = arguments.steps, arguments.repeats
    harbor = peer_python("harbor", HARBOR)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["SIMREPAIR_STATE"] = str(work / "state")
        dataset, task = hinge_dataset(work / "dataset")
        model = run_harbor(
            harbor, export_task(dataset, task, work / "tasks", Terms())[0], "nop", work / "model"
        )
        job = shutil.copytree(model.parent, work / "jobs/long", ignore=shutil.ignore_patterns(model.name))
        names = {
            copy_trial(model, job / f"trial-{seed}", long_run(steps, seed)): f"trial-{seed}"
            for seed in range(repeats + 1)
        }
        episodes = import_job(dataset, job, "long").added
        with (
            running_site(dataset.root, work / "state", "--no-worker") as site,
            harbor_view(harbor, job.parent) as viewer,
            sync_playwright() as driver,
            driver.chromium.launch(executable_path=chromium_path()) as browser,
        ):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.add_init_script(_STOPWATCH)
            timings = [
                (
                    seconds_to_read(page, f"{site.url}/results/episodes/{episode.episode_id}/trajectory/"),
                    seconds_to_read(page, f"{viewer}/jobs/long/trials/{names[episode.harbor.trial_id]}"),
                )
                for episode in episodes
                if episode.harbor
            ]
        megabytes = (job / "trial-0/agent/trajectory.json").stat().st_size / 1e6
    ours, theirs = (statistics.median(column) for column in zip(*timings[1:], strict=True))
    print(f"{steps:,} steps, {megabytes:.1f} MB; median of {repeats}")
    print(f"SimRepair {ours:.3f} s, harbor view {theirs:.2f} s: {theirs / ours:.1f} times sooner")
    exit_with({f"readable {TARGET} times sooner than in harbor view": theirs / ours >= TARGET})


def long_run(steps: int, seed: int) -> Document:
    """Reasoning, a tool call and some fifteen lines of its result in every step."""
    choose, lines, start = random.Random(seed), cabinet_usda().splitlines(), datetime(2027, 1, 1, tzinfo=UTC)

    def step(number: int) -> Document:
        first = choose.randrange(len(lines) - 20)
        recorded: Document = tool_step(
            "bash",
            {"command": f"sed -n {first},{first + 20}p /app/asset/cabinet.usda"},
            "\n".join(lines[first : first + choose.randrange(10, 20)]),
            message=f"Looking at part {number}.",
            reasoning_content="The hinge may be about the wrong axis, so I compare it with the brief. " * 3,
            timestamp=(start + timedelta(seconds=3 * number)).isoformat(),
            metrics={"prompt_tokens": 900 + number, "completion_tokens": 80, "cost_usd": 0.004},
        )
        return recorded

    run: Document = atif({"source": "user", "message": "Repair the cabinet."}, *map(step, range(1, steps)))
    return run


def copy_trial(model: Path, folder: Path, trajectory: Document) -> str:
    """Returns the copy's trial id."""
    shutil.copytree(model, folder)
    result = {
        **json.loads((model / "result.json").read_text()),
        "id": str(uuid4()),
        "trial_name": folder.name,
    }
    write_json(folder / "result.json", result)
    write_json(folder / "agent/trajectory.json", trajectory)
    return str(result["id"])


@contextmanager
def harbor_view(harbor: Path, jobs: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [
        str(harbor.with_name("harbor")),
        "view",
        str(jobs),
        "--jobs",
        "--no-build",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]

    def answers() -> bool:
        with suppress(OSError), urlopen(url):
            return True
        return False

    with subprocess.Popen(
        command,
        env={**os.environ, "HARBOR_TELEMETRY": "off"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            eventually(answers)
            yield url
        finally:
            server.terminate()


def seconds_to_read(page: Page, url: str) -> float:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => window.readable", timeout=180_000)
    return float(page.evaluate("window.readable")) / 1000


if __name__ == "__main__":
    main()
