"""The baselines' attempts at a repair task, through the same runner as a model's."""

from functools import partial
from random import Random

from grading.actors.runner import Plan, run_campaign
from grading.actors.session import Actor, Ending, Session
from grading.dataset.folder import Dataset
from grading.demo.baselines.scripts import BASELINES, Baseline
from grading.demo.baselines.workbench import Workbench
from grading.records.episodes import EpisodeStatus
from grading.records.errors import HostError
from grading.records.tasks import Task

CAMPAIGN_ID = "demo-repairs"
REPLICATES = 3


def attempt_task(dataset: Dataset, task: Task, replicate: int) -> None:
    """Does nothing for a baseline that has had so many attempts."""
    for baseline in BASELINES:
        random = Random(f"{baseline.name} {task.case_id} {replicate}")
        _run(dataset, task, baseline, partial(baseline.attempt, random), replicate)


def interrupt_once(dataset: Dataset, task: Task) -> None:
    """Cut the campaign's first attempt short, so that the site has an interruption and its retry to show."""
    if not dataset.episode_files(CAMPAIGN_ID):
        _run(dataset, task, BASELINES[0], _cut_short, 1)


def _cut_short(session: Session) -> None:
    Workbench(session)
    raise Ending(EpisodeStatus.INTERRUPTED, "The demo stopped this attempt on purpose, before any edit.")


def _run(dataset: Dataset, task: Task, baseline: Baseline, actor: Actor, attempts: int) -> None:
    summary = run_campaign(dataset, Plan(CAMPAIGN_ID, baseline.config, actor, [task], attempts))
    if summary.stopped:
        raise HostError(summary.stopped.detail)
