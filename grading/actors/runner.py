"""Running a campaign's missing attempts, several at a time, within its budget."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field

from grading.actors.accounts import Accounts
from grading.actors.journal import Journal
from grading.actors.session import Actor, Ending, Oversight, Session
from grading.actors.workspace import Workspace
from grading.dataset import writer
from grading.dataset.episodes import Attempt, open_episode, set_budget
from grading.dataset.folder import Dataset
from grading.records.base import now
from grading.records.configs import ModelConfig
from grading.records.episodes import Episode, EpisodeStatus
from grading.records.errors import BadInputError, HostError, IntegrityError
from grading.records.tasks import Suite, Task

logger = logging.getLogger(__name__)

_PROVIDER_ERRORS_IN_A_ROW = 5


@dataclass(frozen=True)
class Plan:
    campaign_id: str
    config: ModelConfig
    """From `in_harness` or `script_config`."""
    actor: Actor
    tasks: Sequence[Task]
    attempts: int = 1
    """How many each task should have in all, earlier runs' included."""
    concurrency: int = 1
    priced: bool = False
    """Whether the cost of each of the actor's steps will be known."""
    budget_usd: float | None = None
    """The campaign's new budget: infinity lifts it, and None leaves it as it is."""


@dataclass(frozen=True)
class Watcher:
    """Told of a run's progress, from its threads."""

    planned: Callable[[int], None] = lambda missing: None
    stepped: Callable[[Episode, int], None] = lambda episode, steps: None
    ended: Callable[[Episode], None] = lambda episode: None


@dataclass
class Summary:
    episodes: list[Episode] = field(default_factory=list)
    recovered: list[Episode] = field(default_factory=list)
    """Killed runs' episodes, which this one sealed."""
    stopped: Ending | None = None
    """Why attempts were left unstarted."""


def run_campaign(dataset: Dataset, plan: Plan, watcher: Watcher | None = None) -> Summary:
    """On Ctrl-C every running episode is sealed as interrupted before `KeyboardInterrupt` goes on."""
    run = _Run(dataset, plan, watcher or Watcher())
    slots = run.prepare()
    with ThreadPoolExecutor(plan.concurrency) as pool:
        try:
            for attempt in [pool.submit(run.attempt, task) for task in slots]:
                attempt.result()
        except BaseException:
            run.interrupted.set()
            raise
    return run.summary


class _Run:
    def __init__(self, dataset: Dataset, plan: Plan, watcher: Watcher) -> None:
        self.dataset, self.plan, self.watcher = dataset, plan, watcher
        self.accounts = Accounts(dataset, writer.check_slug("campaign id", plan.campaign_id))
        self.config_id = plan.config.model_config_id
        self.summary = Summary()
        self.interrupted = threading.Event()

    def prepare(self) -> list[Task]:
        """A task for each missing attempt, round by round, so that a spent budget leaves them even."""
        for task in self.plan.tasks:
            if task.suite is not Suite.REPAIR:
                raise BadInputError(
                    f"{task.case_id} is a mechanism task. Record its attempts with `episode add`."
                )
        with writer.lock(self.dataset, "claims"):
            self.summary.recovered = self.accounts.recover()
            self._settle_budget()
            done = [
                (task, self.accounts.attempts(task.task_revision, self.config_id)) for task in self.plan.tasks
            ]
        slots = [task for number in range(self.plan.attempts) for task, count in done if number >= count]
        self.watcher.planned(len(slots))
        return slots

    def attempt(self, task: Task) -> None:
        with ExitStack() as running:
            episode = self._claim(task, running)
            if episode is None:
                return
            journal = Journal.of(self.dataset, episode.episode_id)
            ending = self._play(task, episode, journal)
            episode = journal.seal(self.dataset, episode, ending.status, ending.detail, now())
        self.summary.episodes.append(episode)
        latest = [one.status for one in self.summary.episodes[-_PROVIDER_ERRORS_IN_A_ROW:]]
        if ending.stops_run or latest.count(EpisodeStatus.PROVIDER_ERROR) == _PROVIDER_ERRORS_IN_A_ROW:
            self.summary.stopped = self.summary.stopped or ending
        self.watcher.ended(episode)

    def _settle_budget(self) -> None:
        plan = self.plan
        budget_usd = self.accounts.budget_usd() if plan.budget_usd is None else plan.budget_usd
        budget_usd = None if budget_usd == float("inf") else budget_usd
        if budget_usd is not None and not plan.config.scripted:
            if not plan.priced:
                raise BadInputError(
                    f"The budget of ${budget_usd:g} cannot be enforced, because the model's cost is unknown. "
                    "Give its prices with --input-price and --output-price."
                )
            self.accounts.check_costs_are_known()
        if plan.budget_usd is not None:
            set_budget(self.dataset, plan.campaign_id, budget_usd)

    def _claim(self, task: Task, running: ExitStack) -> Episode | None:
        """Counting and opening happen under one lock, so two runs never both take the last attempt."""
        if self.interrupted.is_set() or self.summary.stopped:
            return None
        with writer.lock(self.dataset, "claims"):
            if self.accounts.attempts(task.task_revision, self.config_id) >= self.plan.attempts:
                return None
            if spent := self._spent():
                self.summary.stopped = spent
                return None
            attempt = Attempt(task, self.plan.config, self.plan.campaign_id)
            episode = running.enter_context(open_episode(self.dataset, attempt))
            Journal.of(self.dataset, episode.episode_id).begin(priced=self.plan.priced)
            return episode

    def _play(self, task: Task, episode: Episode, journal: Journal) -> Ending:
        dataset = self.dataset
        oversight = Oversight(
            self.interrupted,
            lambda: self._check_budget(journal),
            lambda steps: self.watcher.stepped(episode, steps),
        )
        self.watcher.stepped(episode, 0)
        try:
            workspace = Workspace.copy_of(dataset.broken(task), journal.folder / "workspace", dataset.cache)
            brief, picture = dataset.brief(task), dataset.picture(task)
            self.plan.actor(Session(self.plan.config, brief, picture, workspace, journal, oversight))
        except Ending as ending:
            return ending
        except (HostError, IntegrityError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            return Ending(EpisodeStatus.INTERRUPTED, f"The host failed: {cause}", stops_run=True)
        except Exception as error:
            logger.debug("The actor of %s crashed.", episode.episode_id, exc_info=True)
            return Ending(EpisodeStatus.CRASHED, f"{type(error).__name__}: {error}")
        return Ending(EpisodeStatus.COMPLETED, "The actor stopped without a final `submit`.")

    def _check_budget(self, journal: Journal) -> None:
        if spent := self._spent():
            raise spent
        if self.accounts.budget_usd() is not None and journal.spent_usd() is None:
            detail = "The cost of a reply is unknown, so the budget cannot be enforced."
            raise Ending(EpisodeStatus.BUDGET_SPENT, detail, stops_run=True)

    def _spent(self) -> Ending | None:
        budget_usd = self.accounts.budget_usd()
        if (
            budget_usd is None
            or self.plan.config.scripted
            or (spent_usd := self.accounts.spent_usd()) < budget_usd
        ):
            return None
        detail = f"The campaign has spent ${spent_usd:.4f} of its ${budget_usd:g}."
        return Ending(EpisodeStatus.BUDGET_SPENT, detail, stops_run=True)
