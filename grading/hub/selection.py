"""What of a dataset is public: linked files only, and no fixture, decision, or held or withdrawn record."""

from dataclasses import dataclass, field
from pathlib import Path

from grading.dataset import layout
from grading.dataset.folder import Dataset
from grading.dataset.verification import checked_reports
from grading.ranking.summaries import Summary, summarise
from grading.records.base import Record
from grading.records.episodes import Episode
from grading.records.package import Package
from grading.records.reports import Report
from grading.records.tasks import Task

Files = dict[str, Record | Package | Path]


@dataclass
class Selection:
    tasks: list[Task]
    episodes: list[tuple[Episode, str, Summary]] = field(default_factory=list)
    """Each with the revision that it is graded under."""
    files: Files = field(default_factory=dict)
    withheld_episodes: int = 0


def select(dataset: Dataset) -> Selection:
    episodes = list(dataset.episodes())
    standing = dataset.standing()  # After the episodes: a hold precedes its episode.
    lineage = dataset.lineage()
    listed = (task for task in dataset.tasks() if not standing.hides(task.task_revision))
    tasks = {task.task_revision: task for task in listed if dataset.is_qualified(task)}
    selection = Selection([], files={layout.INFO: dataset.info})
    for task in tasks.values():
        # Skip over a predecessor that is left out, or the one before it would count as a task again.
        supersedes = next((revision for revision in lineage.ancestors(task) if revision in tasks), None)
        selection.tasks.append(task.model_copy(update={"supersedes": supersedes}))
        selection.files |= _task_files(dataset, selection.tasks[-1])
    for episode in episodes:
        if not episode.sealed or episode.task_revision not in tasks or standing.hides(episode.episode_id):
            selection.withheld_episodes += 1
            continue
        reports = checked_reports(dataset, episode, tasks)
        graded_under = lineage.graded_under(episode.task_revision).task_revision
        selection.episodes.append((episode, graded_under, summarise(episode, graded_under, reports)))
        folder = layout.episode_folder(episode)
        selection.files |= {
            f"{folder}/{path}": file for path, file in episode_files(dataset, episode, reports).items()
        }
        for owner in (layout.config_file(episode.model_config_id), layout.campaign_file(episode.campaign_id)):
            selection.files[owner] = dataset.root / owner
    return selection


def episode_files(dataset: Dataset, episode: Episode, reports: dict[str, Report]) -> Files:
    """All that an episode links, by path within its folder."""
    evidence = (artifact for report in reports.values() for artifact in report.evidence)
    artifacts = (*episode.produced_files(), *episode.reports, *episode.analyses, *evidence)
    folder = dataset.root / layout.episode_folder(episode)
    files: Files = {artifact.path: folder / artifact.path for artifact in artifacts}
    if candidate := dataset.candidate(episode):
        files[layout.CANDIDATE_PACKAGE] = candidate
    return files | {"episode.json": episode}


def _task_files(dataset: Dataset, task: Task) -> Files:
    public, private = layout.task_folder(task), layout.reference_folder(task)
    copied = [f"{public}/{task.brief.path}", f"{public}/{task.picture.path}", f"{private}/verifier.json"]
    copied += dataset.find(f"{private}/qualification.json")
    copied += dataset.find(f"exports/{task.task_revision}/*.json")
    files: Files = {path: dataset.root / path for path in copied}
    if dataset.verifier(task).reference:
        files[f"{private}/{layout.PACKAGE}"] = dataset.reference(task)
    return files | {f"{public}/{layout.PACKAGE}": dataset.broken(task), f"{public}/task.json": task}
