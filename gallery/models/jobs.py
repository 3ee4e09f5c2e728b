from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import F
from django.utils import timezone

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 3


class JobKind(models.IntegerChoices):
    """In order of priority: a visitor may be waiting for a model."""

    CONVERT = 0
    OBJECTIVE = 1
    PHYSICAL = 2
    VISUAL = 3


class JobQuerySet(models.QuerySet["Job"]):
    def ready(self) -> Self:
        """Queued jobs, and those whose worker has let its lease run out."""
        return self.filter(due_at__lte=timezone.now(), attempts__lt=MAX_ATTEMPTS)

    def failed(self) -> Self:
        return self.filter(due_at__lte=timezone.now(), attempts__gte=MAX_ATTEMPTS)

    def unfinished(self) -> Self:
        return self.exclude(due_at__lte=timezone.now(), attempts__gte=MAX_ATTEMPTS)

    def claim(self) -> "Job | None":
        """Take the most urgent ready job. The update is conditional, so two workers never get the same one."""
        while job := self.ready().order_by("kind", "pk").first():
            unclaimed = self.ready().filter(pk=job.pk, attempts=job.attempts)
            if unclaimed.update(attempts=F("attempts") + 1, due_at=timezone.now() + LEASE, error=""):
                job.attempts += 1
                return job
        return None

    def retry(self) -> int:
        return self.failed().update(attempts=0, error="")


class Job(models.Model):
    """Work that is waiting, running or has failed. A finished job is deleted: its result is the record of it."""

    kind = models.PositiveSmallIntegerField(choices=JobKind)
    subject = models.CharField(max_length=200)
    """An episode's id, or the key of a model to convert."""
    package = models.JSONField(null=True)
    """What a conversion reads."""
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    """When a worker may next take it: the end of a lease, or of the pause before a retry."""
    error = models.TextField(blank=True)
    queued_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "kind"], name="one_job_a_subject")]
        indexes = [models.Index(fields=["kind", "id"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.subject[:20]}"

    @property
    def state(self) -> str:
        if self.due_at > timezone.now():
            return "waiting to retry" if self.error else "running"
        return "failed" if self.attempts >= MAX_ATTEMPTS else "queued"

    @property
    def failure(self) -> str:
        return self.error or "Its worker stopped while running it."
