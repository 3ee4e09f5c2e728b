from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from gallery.models.sources import Source
from grading.records.tasks import Suite, Task


class RevisionQuerySet(models.QuerySet["Revision"]):
    def public(self) -> Self:
        """What may appear under results."""
        return self.filter(withdrawn=False)

    def discoverable(self) -> Self:
        """What may appear in the gallery, older revisions included."""
        return self.public().filter(suite=Suite.REPAIR, qualified=True)

    def current(self) -> Self:
        """One row a task: what the ranking counts."""
        return self.public().filter(qualified=True, superseded=False)

    def visible_to(self, staff: bool) -> Self:
        return self if staff else self.public()

    def tagged(self, field: str, tag: str) -> Self:
        return self.filter(**{f"{field}__contains": f" {tag} "})

    def search(self, text: str) -> Self:
        found = self
        for word in text.split()[:10]:
            fields = ("title", "case_id", "category", "joint_tags", "family_tags", "credit")
            anywhere = Q.create([(f"{field}__icontains", word) for field in fields], connector=Q.OR)
            found = found.filter(anywhere | Q(pk__startswith=word.lower()))
        return found


class Revision(models.Model):
    task_revision = models.CharField(primary_key=True, max_length=64)
    source = models.OneToOneField(Source, on_delete=models.CASCADE)
    case_id = models.CharField(max_length=64, db_index=True)
    suite = models.CharField(max_length=16)
    title = models.CharField(max_length=200)
    category = models.CharField(max_length=60)
    licence = models.CharField(max_length=200, blank=True)
    credit = models.TextField(blank=True)
    joint_tags = models.TextField()
    """Words with a space on each side, which both databases can search alike."""
    family_tags = models.TextField()
    created_at = models.DateTimeField()
    qualified = models.BooleanField(default=False)
    unqualified_reason = models.TextField(blank=True)
    withdrawn = models.BooleanField(default=False)
    superseded = models.BooleanField(default=False)
    graded_under = models.CharField(max_length=64)
    """This revision, or the successor under which its candidates are regraded."""

    objects = RevisionQuerySet.as_manager()

    class Meta:
        ordering = ["case_id", "-created_at"]
        verbose_name = "task revision"

    def __str__(self) -> str:
        return f"{self.case_id} {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.case_id, self.pk])

    @cached_property
    def record(self) -> Task:
        return Task.model_validate_json(self.source.content)

    @property
    def joint_types(self) -> list[str]:
        return self.joint_tags.split()

    @property
    def defect_families(self) -> list[str]:
        return self.family_tags.split()

    @property
    def is_repair(self) -> bool:
        return self.suite == Suite.REPAIR

    @property
    def is_discoverable(self) -> bool:
        return self.is_repair and self.qualified and not self.withdrawn

    def changes_from(self, earlier: "Revision | None") -> list[str]:
        """What differs from an earlier revision, in words. If no input does, it must be the grading."""
        if earlier is None:
            return []
        changed = [
            part
            for part in ("package", "brief")
            if getattr(self.record, part) != getattr(earlier.record, part)
        ]
        return changed or ["verifier"]

    @property
    def state(self) -> str:
        if self.withdrawn or not self.qualified:
            return "withdrawn" if self.withdrawn else "not qualified"
        return "superseded" if self.superseded else "current"
