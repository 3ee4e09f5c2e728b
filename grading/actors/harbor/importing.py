"""A Harbor job's trials as episodes. Each is imported once, however often or abruptly the import runs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from grading.actors.capture import captured_folder
from grading.actors.harbor.configs import config_of
from grading.actors.harbor.export import SUBMISSION
from grading.actors.harbor.trials import AgentResult, Trial, Unplaced, read_trials
from grading.actors.supplied import SuppliedTrajectory, take_trajectory
from grading.dataset import writer
from grading.dataset.episodes import Attempt, Outcome, add_episode
from grading.dataset.folder import Dataset
from grading.records.datasets import HarborExport
from grading.records.episodes import Episode, HarborTrial, Usage
from grading.records.errors import BadInputError
from grading.records.reports import Method

_REWARD_TOLERANCE = 1e-6
_LONGEST_DETAIL = 2_000
_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass
class Imported:
    added: list[Episode] = field(default_factory=list)
    present: list[Episode] = field(default_factory=list)
    """Imported before, into any campaign."""
    fixtures: list[str] = field(default_factory=list)
    """The oracle's trials. It copies the reference, so they never become episodes."""
    unplaced: list[Unplaced] = field(default_factory=list)


@dataclass(frozen=True)
class Disagreement:
    episode: Episode
    reward: float
    score: float


def import_job(
    dataset: Dataset,
    job: Path,
    campaign_id: str,
    *,
    scripted: bool = False,
    track: Callable[[list[Trial]], Iterable[Trial]] = iter,
) -> Imported:
    """Attempts are numbered in the order that the trials started. `track` wraps them, for a progress bar."""
    writer.check_slug("campaign id", campaign_id)
    found = list(read_trials(job))
    trials = sorted((one for one in found if isinstance(one, Trial)), key=_order)
    imported = Imported(unplaced=[one for one in found if isinstance(one, Unplaced)])
    importer = _Importer(dataset, campaign_id, trials, scripted)
    with writer.lock(dataset, "harbor-import"):
        known = {episode.harbor.trial_id: episode for episode in dataset.episodes() if episode.harbor}
        for trial in track(trials):
            if trial.is_oracle:
                imported.fixtures.append(trial.folder.name)
            elif trial.trial_id in known:
                imported.present.append(known[trial.trial_id])
            else:
                try:
                    known[trial.trial_id] = importer.add(trial)
                    imported.added.append(known[trial.trial_id])
                except BadInputError as error:
                    imported.unplaced.append(Unplaced(trial.folder.name, str(error)))
    return imported


def disagreements(dataset: Dataset, episodes: Iterable[Episode]) -> Iterator[Disagreement]:
    """Graded episodes whose reward in Harbor is not our objective score. No candidate should earn 0."""
    for listed in episodes:
        episode = dataset.episode(listed.campaign_id, listed.episode_id)
        links = [link for link in episode.reports if link.method is Method.OBJECTIVE]
        if episode.harbor is None or (reward := episode.harbor.reward) is None or not links:
            continue
        score = dataset.report(episode, links[-1]).score if episode.candidate else 0.0
        if score is not None and abs(score - reward) > _REWARD_TOLERANCE:
            yield Disagreement(episode, reward, score)


class _Importer:
    def __init__(self, dataset: Dataset, campaign_id: str, trials: list[Trial], scripted: bool) -> None:
        self._dataset, self._campaign_id, self._scripted = dataset, campaign_id, scripted
        self._task = cache(dataset.task)
        exports = dataset.exports()
        self._by_digest = {export.harbor_task_digest: export for export in exports}
        self._by_checksum = {export.harbor_checksum: export for export in exports if export.harbor_checksum}
        finished = [(trial, trial.result) for trial in trials if trial.result]
        # A killed trial records neither of these, so it takes them from the rest of its job.
        self._versions = {
            (one.folder.parent, one.agent_name): result.agent_info.version for one, result in finished
        }
        self._checksums = {_source_of(one): result.task_checksum for one, result in finished}

    def add(self, trial: Trial) -> Episode:
        if trial.config.source_trial:
            raise BadInputError("it regrades another trial, and is no new attempt. Import the original job")
        export = self._export_of(trial)
        task, supplied = self._task(export.task_revision), _trajectory_of(trial)
        config = config_of(trial, export, self._version_of(trial, supplied), scripted=self._scripted)
        (status, detail), (started_at, finished_at) = trial.ending(), trial.times
        with ExitStack() as stack:
            folder = trial.collected(SUBMISSION)
            outcome = Outcome(
                status,
                captured_by="simrepair harbor import",
                capture=stack.enter_context(captured_folder(folder, task)) if folder else None,
                detail=_detail(detail, supplied.problem),
                trajectory=supplied.document,
                attachments=supplied.attachments,
                usage=_usage(supplied.usage, (trial.result and trial.result.agent_result) or AgentResult()),
                started_at=started_at or supplied.started_at,
                finished_at=finished_at,
                harbor=HarborTrial(trial_id=trial.trial_id, reward=trial.reward),
            )
            attempt = Attempt(task, config, self._campaign_id, export.harbor_task_digest)
            return add_episode(self._dataset, attempt, outcome)

    def _export_of(self, trial: Trial) -> HarborExport:
        checksum = trial.result.task_checksum if trial.result else self._checksums.get(_source_of(trial))
        digest = trial.task_digest or checksum
        if digest is None:
            raise BadInputError("it has neither a lock.json nor a result.json, so its task is unknown")
        export = (self._by_digest if trial.task_digest else self._by_checksum).get(digest)
        if export is None:
            raise BadInputError(
                f"its task digest {digest[:12]} is not that of any export from this dataset: "
                "the task comes from elsewhere, or was edited after `harbor export`"
            )
        return export

    def _version_of(self, trial: Trial, supplied: SuppliedTrajectory) -> str | None:
        if trial.result:
            return trial.result.agent_info.version
        return self._versions.get((trial.folder.parent, trial.agent_name)) or supplied.agent_version


def _order(trial: Trial) -> tuple[datetime, str, str]:
    return trial.times[0] or _NEVER, trial.config.trial_name, trial.trial_id


def _source_of(trial: Trial) -> tuple[Path, str]:
    return trial.folder.parent, str(trial.config.task)


def _trajectory_of(trial: Trial) -> SuppliedTrajectory:
    folder = trial.folder / "agent"
    if folder.is_symlink() or not (folder / "trajectory.json").exists():
        return SuppliedTrajectory()
    try:
        return take_trajectory(folder, "trajectory.json")
    except BadInputError as error:
        return SuppliedTrajectory(problem=str(error))


def _detail(*sentences: str | None) -> str | None:
    detail = " ".join(sentence for sentence in sentences if sentence)
    if len(detail) > _LONGEST_DETAIL:
        return f"{detail[:_LONGEST_DETAIL]} … ({len(detail) - _LONGEST_DETAIL:,} more characters in the job)"
    return detail or None


def _usage(counted: Usage, reported: AgentResult) -> Usage:
    """The trajectory's figures, which leave out copied context, and Harbor's where it has none."""
    stated = Usage(
        input_tokens=reported.n_input_tokens,
        cached_tokens=reported.n_cache_tokens,
        output_tokens=reported.n_output_tokens,
        cost_usd=reported.cost_usd,
    )
    return stated.model_copy(update=counted.model_dump(exclude_none=True))
