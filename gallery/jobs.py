"""Queueing and running conversions and grades. A job's state lives in the database, never in the broker."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone

from gallery.models import Episode, Job, Revision
from gallery.models.jobs import LEASE, MAX_ATTEMPTS, JobKind
from gallery.packages import StoredPackage, input_of
from gallery.served import served_dataset
from grading.analysis.grade import Assignment, carry_out, current_graders, lacking_methods
from grading.records import episodes
from grading.records.errors import BadInputError, HostError
from grading.records.reports import Method, ReportStatus

logger = logging.getLogger(__name__)

CORES = os.cpu_count() or 1
_long_jobs = threading.BoundedSemaphore(CORES)


def queue_conversion(package: StoredPackage) -> Job:
    defaults = {"package": package.model_dump(mode="json")}
    return Job.objects.get_or_create(kind=JobKind.CONVERT, subject=package.model_key, defaults=defaults)[0]


def queue_grading(graded_under: Iterable[tuple[episodes.Episode, str]]) -> None:
    """Queue whatever each episode lacks under its revision. A read-only dataset queues nothing."""
    if served_dataset().writable:
        graders = current_graders()
        jobs = [
            Job(kind=JobKind[method.name], subject=episode.episode_id)
            for episode, revision in graded_under
            for method in lacking_methods(episode, revision, graders)
        ]
        # One that is already running may have read the episode too early. The new time keeps it queued.
        Job.objects.bulk_create(
            jobs, update_conflicts=True, update_fields=["queued_at"], unique_fields=["subject", "kind"]
        )


def queue_backlog() -> None:
    """What no change to the folder would queue: the gallery's models, and reports by newly configured graders."""
    for revision in Revision.objects.discoverable().current().select_related("source"):
        if not (package := input_of(revision)).is_converted:
            queue_conversion(package)
    rows = Episode.objects.public().values_list("source__content", "graded_under_id").iterator()
    queue_grading((episodes.Episode.model_validate_json(content), revision) for content, revision in rows)


def run_ready_jobs() -> None:
    """Until none is left. A worker has a thread more than it has cores, which is kept for conversions."""
    while True:
        may_grade = _long_jobs.acquire(blocking=False)
        try:
            job = (Job.objects.all() if may_grade else Job.objects.filter(kind=JobKind.CONVERT)).claim()
            if job is None:
                return
            _attempt(job)
        finally:
            if may_grade:
                _long_jobs.release()


def _attempt(job: Job) -> None:
    try:
        with _leased(job):
            _perform(job)
    except Exception as error:
        expected = isinstance(error, BadInputError | HostError)
        logger.warning("%s failed: %s", job, error, exc_info=not expected)
        pause = timedelta(seconds=5 * job.attempts**2 if job.attempts < MAX_ATTEMPTS else 0)
        message = str(error) if expected else f"It failed ({type(error).__name__}). The log has the details."
        Job.objects.filter(pk=job.pk).update(error=message, due_at=timezone.now() + pause)
    else:
        Job.objects.filter(pk=job.pk, queued_at=job.queued_at).delete()
        Job.objects.filter(pk=job.pk).update(attempts=0, due_at=timezone.now())


def _perform(job: Job) -> None:
    if job.kind == JobKind.CONVERT:
        StoredPackage.model_validate(job.package).convert()
    elif episode := Episode.objects.public().filter(pk=job.subject).first():
        method = Method[JobKind(job.kind).name]
        report = carry_out(served_dataset(), Assignment(episode.record, episode.graded_under.record, method))
        if report and report.status is ReportStatus.ERROR:
            raise HostError(report.reason)


@contextmanager
def _leased(job: Job) -> Iterator[None]:
    """Renew the lease while the block runs. If this process is killed, the job is soon ready again."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            try:
                Job.objects.filter(pk=job.pk).update(due_at=timezone.now() + LEASE)
            except DatabaseError:
                logger.warning("Could not renew the lease of %s", job, exc_info=True)
            finally:
                connection.close()

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        finished.set()
        renewer.join()
