"""How soon `simrepair demo` shows something, and whether the whole of it is what its manual says.

It is started as a user starts it, killed part-way, and started again until all is graded.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from benchmarks.measuring import exit_with
from grading.analysis.grade import assignments
from grading.dataset.folder import Dataset
from grading.dataset.verification import faults
from grading.demo.baselines.scripts import BASELINES
from grading.demo.campaign import CAMPAIGN_ID, REPLICATES
from grading.demo.catalogue import EXHIBITS
from grading.records.episodes import Episode
from grading.records.objective import ObjectiveReport
from grading.records.reports import Method

PATIENCE_S = 1800


@contextmanager
def started(folder: Path) -> Iterator[Callable[[], int]]:
    """Yields a count of the gallery's objects. It ends with SIGKILL."""
    command = [sys.executable, "-m", "simrepair_site", "demo", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as demo:
        assert demo.stdout
        address = demo.stdout.readline().decode().strip()

        def count() -> int:
            with urlopen(f"{address}api/gallery/") as response:
                return len(json.load(response)["results"])

        try:
            yield count
        finally:
            demo.kill()


def wait_until(condition: Callable[[], object], pause_s: float = 0.5) -> float:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"The demo did not get there in {PATIENCE_S} s.")
        time.sleep(pause_s)
    return time.monotonic()


def outcome_of(dataset: Dataset, episode: Episode) -> str:
    if not episode.status.had_its_chance:
        return "interrupted"
    if episode.candidate is None:
        return "missing"
    report = dataset.report(episode, episode.leading_reports(episode.task_revision)[Method.OBJECTIVE])
    assert isinstance(report, ObjectiveReport)
    if report.regressions:
        return "harmful"
    return "full" if report.passed else "partial" if report.score else "no gain"


def is_complete(dataset: Dataset) -> bool:
    wanted = len(EXHIBITS) * len(BASELINES) * REPLICATES
    ended = [one for one in dataset.episodes(CAMPAIGN_ID) if one.status.had_its_chance]
    return len(ended) == wanted and not assignments(dataset)


def main(folder: Path) -> None:
    os.environ["SIMREPAIR_STATE"] = str(folder / "state")
    start = time.monotonic()
    with started(folder) as count:
        first_s = wait_until(count) - start
        wait_until(lambda: count() >= 3)
    with started(folder) as count:
        gallery_s = wait_until(lambda: count() == len(EXHIBITS)) - start
        dataset = Dataset(folder / "demo-dataset")
        whole_s = wait_until(lambda: is_complete(dataset), pause_s=5) - start
    start, before = time.monotonic(), dataset.find("[!.]*/**/*")
    with started(folder) as count:
        again_s = wait_until(count) - start
        time.sleep(5)

    print(f"First object {first_s:.0f} s, all twelve {gallery_s:.0f} s, all graded {whole_s:.0f} s.")
    print(f"Second start {again_s:.1f} s.")
    outcomes = Counter(
        (dataset.config(episode.model_config_id).model, outcome_of(dataset, episode))
        for episode in dataset.episodes(CAMPAIGN_ID)
    )
    for (script, outcome), episodes in sorted(outcomes.items()):
        print(f"{script:<14} {outcome:<12} {episodes}")
    wanted = {"full", "partial", "harmful", "missing", "interrupted"}
    exit_with(
        {
            "the gallery is up within 30 s": first_s <= 30,
            "all is graded within five minutes, a kill included": whole_s <= 300,
            "a second start takes under 10 s": again_s < 10,
            "a second start adds nothing": dataset.find("[!.]*/**/*") == before,
            "every kind of outcome occurs": wanted <= {outcome for _, outcome in outcomes},
            "every digest and rule holds": not list(faults(dataset)),
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="simrepair-benchmark-", ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
