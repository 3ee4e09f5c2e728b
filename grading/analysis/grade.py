"""Running the three graders, and recording what they say."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from os import cpu_count
from typing import Protocol, cast

from grading.analysis.explain import explain
from grading.dataset import writer
from grading.dataset.folder import Dataset
from grading.dataset.grades import add_report
from grading.dataset.submissions import Evidence, Submission
from grading.records.analysis import Analysis
from grading.records.episodes import Episode
from grading.records.errors import BadInputError, HostError, IntegrityError
from grading.records.kinds import REPORTS
from grading.records.reports import Method, Report, ReportStatus
from grading.records.tasks import Task

logger = logging.getLogger(__name__)


class Grader(Protocol):
    """What each `grading.<method>.grader` module offers."""

    def grader_name(self) -> str: ...
    def grade(self, submission: Submission, evidence: Evidence) -> Report: ...


@dataclass(frozen=True)
class Assignment:
    """One report that is lacking."""

    episode: Episode
    task: Task
    """The episode's revision, or a successor with the same input."""
    method: Method


def grader_of(method: Method) -> Grader:
    """Imported on use, so that grading by one method does not load the others' libraries."""
    return cast(Grader, import_module(f"grading.{method}.grader"))


def grade_submission(submission: Submission, method: Method, evidence: Evidence) -> Report:
    """A failure of the grader or its host becomes an `error` report, which has no number."""
    grader = grader_of(method)
    try:
        return grader.grade(submission, evidence)
    except (HostError, BadInputError) as error:
        reason = str(error)
    except Exception as error:
        logger.exception("The %s grader failed", method)
        reason = f"The grader failed ({type(error).__name__}). The log has the details."
    evidence.files.clear()
    return REPORTS[method](
        method=method,
        grader=grader.grader_name(),
        status=ReportStatus.ERROR,
        reason=reason,
        **submission.binding,
    )


def lacking_methods(episode: Episode, revision: str, graders: dict[Method, str]) -> list[Method]:
    """The methods that have not yet reported on an episode under a revision, with the given graders."""
    if not episode.sealed:
        return []
    settled = {
        (link.method, link.grader)
        for link in episode.counted_reports()
        if link.task_revision == revision and link.status is not ReportStatus.ERROR
    }
    reported = {method for method, _ in settled}
    # The revision fixes the objective verifier, and no grader has anything new to say of a missing candidate.
    final = reported if episode.candidate is None else reported & {Method.OBJECTIVE}
    return [
        method for method, name in graders.items() if method not in final and (method, name) not in settled
    ]


def current_graders(methods: Iterable[Method] = Method) -> dict[Method, str]:
    return {method: grader_of(method).grader_name() for method in methods}


def assignments(
    dataset: Dataset, methods: Iterable[Method] = Method, campaign_id: str = "*"
) -> list[Assignment]:
    """All that is lacking, quickest method first. What a curator has withdrawn is not graded."""
    graders, lineage, withdrawn = current_graders(methods), dataset.lineage(), dataset.standing().withdrawn
    known = {task.task_revision for task in dataset.tasks()} - withdrawn.keys()
    found = []
    for episode in dataset.episodes(campaign_id):
        if episode.task_revision in known and episode.episode_id not in withdrawn:
            task = lineage.graded_under(episode.task_revision)
            lacking = lacking_methods(episode, task.task_revision, graders)
            found += [Assignment(episode, task, method) for method in lacking]
    return sorted(found, key=lambda assignment: QUICKEST_FIRST.index(assignment.method))


QUICKEST_FIRST = (Method.OBJECTIVE, Method.PHYSICAL, Method.VISUAL)


def carry_out(dataset: Dataset, assignment: Assignment) -> Report | None:
    """Grade and record. Returns None if another process got there first."""
    episode, task, method = assignment.episode, assignment.task, assignment.method
    # Episodes share 256 locks a method, so that lock files do not grow with the dataset.
    with writer.lock(dataset, f"grade-{method}-{episode.episode_id[:2]}"):
        episode = dataset.episode(episode.campaign_id, episode.episode_id)
        if not lacking_methods(episode, task.task_revision, current_graders([method])):
            return None
        evidence = Evidence()
        report = _report_on(dataset, episode, task, method, evidence)
        add_report(dataset, episode, report, evidence, partial(_analyse, dataset, task))
    return report


def carry_out_all(dataset: Dataset, work: Iterable[Assignment]) -> Iterator[Report | IntegrityError | None]:
    """On every core, in order. An episode whose bytes have changed yields its error and stops no other."""

    def attempt(assignment: Assignment) -> Report | IntegrityError | None:
        try:
            return carry_out(dataset, assignment)
        except IntegrityError as error:
            return error

    pool = ThreadPoolExecutor(cpu_count())
    try:
        yield from pool.map(attempt, work)
    finally:
        pool.shutdown(cancel_futures=True)


def grade_dataset(
    dataset: Dataset,
    methods: Iterable[Method] = Method,
    campaign_id: str = "*",
    track: Callable[[list[Assignment]], Iterable[Assignment]] = iter,
) -> list[Report | IntegrityError]:
    """Grade all that lacks a report. `track` wraps the work, for a progress bar."""
    work = assignments(dataset, methods, campaign_id)
    results = zip(track(work), carry_out_all(dataset, work), strict=True)
    return [result for _, result in results if result is not None]


def _report_on(dataset: Dataset, episode: Episode, task: Task, method: Method, evidence: Evidence) -> Report:
    candidate = dataset.candidate(episode)
    if candidate is None or episode.candidate is None:
        return REPORTS[method](
            method=method,
            grader=grader_of(method).grader_name(),
            task_revision=task.task_revision,
            candidate_digest=None,
            status=ReportStatus.NOT_RUN,
            reason="The episode submitted no candidate, so there is nothing to grade.",
        )
    actor = dataset.config(episode.model_config_id).model
    submission = Submission.to(
        dataset, task, candidate, unreadable=episode.candidate.unreadable, actor_model=actor
    )
    return grade_submission(submission, method, evidence)


def _analyse(dataset: Dataset, task: Task, episode: Episode) -> Analysis:
    links = episode.leading_reports(task.task_revision).values()
    candidate_digest = episode.candidate.package.digest if episode.candidate else None
    return explain(
        task.task_revision, candidate_digest, [(link, dataset.report(episode, link)) for link in links]
    )
