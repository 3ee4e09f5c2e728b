import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.db import models
from django.urls import reverse

from gallery.models.revisions import Revision
from gallery.models.sources import Source
from grading.records import configs, episodes
from grading.records.reports import Method


class Configuration(models.Model):
    model_config_id = models.CharField(primary_key=True, max_length=64)
    source = models.OneToOneField(Source, on_delete=models.CASCADE)
    model = models.CharField(max_length=200)
    provider = models.CharField(max_length=200, blank=True)
    scripted = models.BooleanField()
    open_network = models.BooleanField()
    label = models.CharField(max_length=220)
    """The model's name, with the start of the id where several configurations share it."""

    class Meta:
        ordering = ["label"]

    def __str__(self) -> str:
        return f"{self.label} (script)" if self.scripted else self.label

    def get_absolute_url(self) -> str:
        return reverse("configuration", args=[self.pk])

    @cached_property
    def record(self) -> configs.ModelConfig:
        return configs.ModelConfig.model_validate_json(self.source.content)

    @property
    def settings(self) -> dict[str, str]:
        """Every value by its dotted name, such as `generation.temperature`."""
        return dict(_flattened("", self.record.model_dump(mode="json")))


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}".removeprefix("."), inner)
    elif value is not None:
        yield name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Campaign(models.Model):
    campaign_id = models.CharField(primary_key=True, max_length=64)
    source = models.OneToOneField(Source, on_delete=models.CASCADE)
    budget_usd = models.FloatField(null=True)

    class Meta:
        ordering = ["campaign_id"]

    def __str__(self) -> str:
        return self.campaign_id

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])


@dataclass(frozen=True)
class Grade:
    """One method's leading report, in brief."""

    method: Method
    status: str
    score: float | None


class EpisodeQuerySet(models.QuerySet["Episode"]):
    def public(self) -> Self:
        return self.filter(hidden=False)

    def visible_to(self, staff: bool) -> Self:
        return self if staff else self.public()


class Episode(models.Model):
    episode_id = models.CharField(primary_key=True, max_length=64)
    source = models.OneToOneField(Source, on_delete=models.CASCADE)
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, db_index=False)
    configuration = models.ForeignKey(Configuration, on_delete=models.CASCADE, db_index=False)
    revision = models.ForeignKey(Revision, on_delete=models.CASCADE, related_name="episodes")
    graded_under = models.ForeignKey(Revision, on_delete=models.CASCADE, related_name="+", db_index=False)
    attempt_id = models.PositiveIntegerField()
    status = models.CharField(max_length=20)
    hidden = models.BooleanField()
    """Withdrawn or held, itself or through its revision. Only staff see it."""
    has_candidate = models.BooleanField()
    started_at = models.DateTimeField()
    duration_s = models.FloatField(null=True)
    steps = models.BigIntegerField(null=True)
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    cost_usd = models.FloatField(null=True)
    objective_status = models.CharField(max_length=10)
    objective_score = models.FloatField(null=True)
    visual_status = models.CharField(max_length=10)
    visual_score = models.FloatField(null=True)
    physical_status = models.CharField(max_length=10)
    physical_score = models.FloatField(null=True)
    passed = models.BooleanField(null=True)
    """The objective verdict."""
    harbor_reward = models.FloatField(null=True)
    scores = models.BinaryField()
    """Every number that the ranking takes from this episode, under every grader: `ranking.columns.Score`s."""

    objects = EpisodeQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["started_at", "episode_id"]),
            models.Index(fields=["campaign", "started_at"]),
            models.Index(fields=["configuration", "started_at"]),
            models.Index(fields=["status", "started_at"]),
            models.Index(fields=["graded_under", "configuration"]),
            *(
                models.Index(fields=[measure, "episode_id"])
                for measure in ("objective_score", "visual_score", "physical_score", "cost_usd", "steps")
            ),
        ]

    def __str__(self) -> str:
        return self.episode_id

    def get_absolute_url(self) -> str:
        return reverse("episode", args=[self.pk])

    @cached_property
    def record(self) -> episodes.Episode:
        return episodes.Episode.model_validate_json(self.source.content)

    @property
    def folder(self) -> str:
        return self.source_id.removesuffix("/episode.json")

    @property
    def grades(self) -> list[Grade]:
        return [
            Grade(method, getattr(self, f"{method}_status"), getattr(self, f"{method}_score"))
            for method in Method
        ]

    @property
    def reward_differs(self) -> bool:
        """Whether Harbor recorded another reward than our verifier gives."""
        if self.harbor_reward is None or self.objective_score is None:
            return False
        return abs(self.harbor_reward - self.objective_score) > 1e-6


class Tally(models.Model):
    """One configuration's episodes in one campaign, summed by task, so that no page reads every episode."""

    configuration = models.ForeignKey(Configuration, on_delete=models.CASCADE)
    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE)
    stale = models.BooleanField(default=True)
    """Set in the transaction that changes an episode, so a kill cannot leave a wrong sum unnoticed."""
    statuses = models.JSONField(default=dict)
    """Public episodes by status."""
    input_tokens = models.BigIntegerField(null=True)
    """This and the next three include hidden episodes: the campaign paid for those too."""
    output_tokens = models.BigIntegerField(null=True)
    cost_usd = models.FloatField(null=True)
    unpriced = models.PositiveIntegerField(default=0)
    sums = models.BinaryField(default=bytes)
    """A `ranking.sums.Sums`."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["configuration", "campaign"], name="one_tally_a_pair")]

    def __str__(self) -> str:
        return f"{self.configuration_id} in {self.campaign_id}"
