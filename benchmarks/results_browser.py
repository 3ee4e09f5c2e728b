"""The results pages at 10,000 episodes beside `harbor view`, and at 100,000 beside themselves.

    python -m benchmarks.results_browser [--skip-large]

Each figure is the median time of a whole HTTP request to the real server, warm. Neither server caches responses.
Our pages are complete HTML; Harbor's calls are the JSON from which its page is still to be drawn.
"""

import statistics
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from urllib.request import urlopen

from benchmarks import synthetic
from benchmarks.harbor_roundtrip import HARBOR, run_harbor
from benchmarks.measuring import exit_with
from benchmarks.peers import peer_python
from benchmarks.trajectory_page import harbor_view
from grading.actors.harbor.export import Terms, export_task
from grading.dataset.folder import Dataset
from tests.site import running_site

TARGET, GOAL, MOST_SLOWDOWN = 20, 50, 3
JOB = f"/api/jobs/{synthetic.CAMPAIGN}"
NEAREST_CALLS = {
    "list": f"{JOB}/trials",
    "filter options": f"{JOB}/tasks/filters",
    "matrix": f"/api/compare?job={synthetic.CAMPAIGN}",
    "leaderboard": f"{JOB}/tasks",
}


def pages_of(made: list[synthetic.Made]) -> dict[str, str]:
    episode = next(one.episode for one in made[len(made) // 2 :] if one.answer.candidate)
    return {
        "list": "/results/",
        "filter options": "/api/results/filters/",
        "matrix": "/results/matrix/",
        "leaderboard": "/results/leaderboard/",
        "list, filtered and sorted": f"/results/?config={episode.model_config_id}&outcome=partial&sort=-cost",
        "list, searched": "/results/?q=cabinet+17",
        "list, page 50": "/results/?sort=objective&page=50",
        "head to head": "/results/head-to-head/",
        "tasks": "/results/tasks/",
        "task": f"/results/tasks/{episode.task_revision}/",
        "episode": f"/results/episodes/{episode.episode_id}/",
        "objective report": f"/results/episodes/{episode.episode_id}/objective/",
        "campaign": f"/results/campaigns/{synthetic.CAMPAIGN}/",
        "models": "/results/configs/",
        "gallery": "/",
        "API list": "/api/results/episodes/",
        "API leaderboard": "/api/results/leaderboard/",
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--skip-large", action="store_true", help="leave out 100,000 episodes, which take minutes"
    )
    skip_large = parser.parse_args().skip_large
    harbor = peer_python("harbor", HARBOR)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        made = synthetic.write_dataset(work / "small", synthetic.TEN_THOUSAND)
        dataset = Dataset(work / "small")
        exported = export_task(dataset, dataset.tasks()[0], work / "tasks", Terms())[0]
        model_trial = run_harbor(harbor, exported, "nop", work / "model")
        synthetic.write_harbor_job(work / "jobs" / synthetic.CAMPAIGN, model_trial, made)
        with harbor_view(harbor, work / "jobs") as viewer:
            theirs = {name: median_ms(viewer + call, repeats=5) for name, call in NEAREST_CALLS.items()}
        ours = time_pages(work / "small", pages_of(made))
        large = {}
        if not skip_large:
            made = synthetic.write_dataset(work / "large", synthetic.HUNDRED_THOUSAND, link_copies=True)
            large = time_pages(work / "large", pages_of(made))
    for name, ms in ours.items():
        peer = f"; harbor view {theirs[name]:.0f} ms, {theirs[name] / ms:.0f}×" if name in theirs else ""
        grown = f"; at 100,000 {large[name]:.1f} ms, {large[name] / ms:.1f}× slower" if large else ""
        print(f"{name:<26}{ms:6.1f} ms{grown}{peer}")
    targets = {
        f"{name}: {TARGET} times faster (the goal is {GOAL})": ms >= TARGET * ours[name]
        for name, ms in theirs.items()
    }
    if large:
        slowest = max(large[name] / ms for name, ms in ours.items())
        targets[f"no page over {MOST_SLOWDOWN} times slower at 100,000"] = slowest <= MOST_SLOWDOWN
    exit_with(targets)


def time_pages(dataset: Path, pages: dict[str, str]) -> dict[str, float]:
    with running_site(dataset, dataset.with_suffix(".state"), "--no-worker") as site:
        return {name: median_ms(site.url + page, repeats=41) for name, page in pages.items()}


def median_ms(url: str, repeats: int) -> float:
    timings = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        with urlopen(url) as response:
            response.read()
        timings.append(1000 * (time.perf_counter() - started))
    return statistics.median(timings[1:])


if __name__ == "__main__":
    main()
