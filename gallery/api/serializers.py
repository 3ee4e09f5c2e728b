"""Lists are flat rows, so that they are also tables. A detail adds the record itself and links to files."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gallery.accounts import Account
from gallery.models import Campaign, Configuration, Episode, Revision
from gallery.served import served_dataset
from gallery.views.lookups import candidate_links, input_links, reference_links
from gallery.views.packages import PackageLinks
from gallery.views.reports import file_url
from grading.records import configs, episodes, tasks
from grading.records.base import Record


def record_field(kind: type[Record], source: str | None = None) -> serializers.Field[Any, Any, Any, Any]:
    @extend_schema_field(kind)  # type: ignore[arg-type]
    class RecordField(serializers.ReadOnlyField):
        def to_representation(self, value: Record) -> Any:
            return value.model_dump(mode="json")

    return RecordField(source=source) if source else RecordField()


class PackageUrls(serializers.Serializer[PackageLinks]):
    glb = serializers.CharField(source="model", help_text="Answers 202 until it has been converted.")
    zip = serializers.CharField()
    root = serializers.CharField(allow_null=True, help_text="The root layer.")  # type: ignore[assignment]


def _urls(links: PackageLinks | None) -> dict[str, str | None] | None:
    return {"glb": links.model, "zip": links.zip, "root": links.root} if links else None


class GalleryRow(serializers.ModelSerializer[Revision]):
    """Discovery's view of a task: nothing here may lead to a reference, candidate or report."""

    joint_types = serializers.ListField(child=serializers.CharField())
    defect_families = serializers.ListField(child=serializers.CharField())
    url = serializers.CharField(source="get_absolute_url")
    poster = serializers.SerializerMethodField()

    class Meta:
        model = Revision
        fields = [
            *("task_revision", "case_id", "title", "category", "licence", "credit", "joint_types"),
            *("defect_families", "created_at", "superseded", "url", "poster"),
        ]

    def get_poster(self, revision: Revision) -> str:
        return reverse("poster", args=[revision.case_id, revision.pk])


class GalleryDetail(GalleryRow):
    record = record_field(tasks.Task)
    brief = serializers.SerializerMethodField()
    input = serializers.SerializerMethodField()

    class Meta(GalleryRow.Meta):
        fields = [*GalleryRow.Meta.fields, "brief", "input", "record"]

    def get_brief(self, revision: Revision) -> str:
        return served_dataset().brief(revision.record)

    @extend_schema_field(PackageUrls)
    def get_input(self, revision: Revision) -> object:
        return _urls(PackageLinks("input", (revision.case_id, revision.pk), revision.record.package))


class TaskRow(GalleryRow):
    url = serializers.SerializerMethodField()  # type: ignore[assignment]

    class Meta(GalleryRow.Meta):
        fields = [*GalleryRow.Meta.fields, "suite", "qualified", "graded_under"]

    def get_url(self, revision: Revision) -> str:
        return reverse("task-results", args=[revision.pk])

    def get_poster(self, revision: Revision) -> str:
        return reverse("results-poster", args=[revision.pk])


class TaskDetail(TaskRow, GalleryDetail):
    reference = serializers.SerializerMethodField()
    verifier = serializers.SerializerMethodField()

    class Meta(TaskRow.Meta):
        fields = [*TaskRow.Meta.fields, "brief", "input", "reference", "record", "verifier"]

    @extend_schema_field(PackageUrls)
    def get_input(self, revision: Revision) -> object:
        return _urls(input_links(revision))

    @extend_schema_field(PackageUrls(allow_null=True))
    def get_reference(self, revision: Revision) -> object:
        return _urls(reference_links(revision))

    @extend_schema_field(tasks.Verifier)  # type: ignore[arg-type]
    def get_verifier(self, revision: Revision) -> object:
        return served_dataset().verifier(revision.record).model_dump(mode="json")


class EpisodeRow(serializers.ModelSerializer[Episode]):
    campaign_id = serializers.CharField()
    case_id = serializers.CharField(source="revision.case_id")
    task_revision = serializers.CharField(source="revision_id")
    graded_under = serializers.CharField(
        source="graded_under_id", help_text="The revision that the scores are for."
    )
    model_config_id = serializers.CharField(source="configuration_id")
    model = serializers.CharField(source="configuration.model")
    scripted = serializers.BooleanField(source="configuration.scripted")
    open_network = serializers.BooleanField(source="configuration.open_network")

    class Meta:
        model = Episode
        fields = [
            *("episode_id", "campaign_id", "case_id", "task_revision", "graded_under", "model_config_id"),
            *("model", "scripted", "open_network", "attempt_id", "status", "has_candidate", "started_at"),
            *("duration_s", "steps", "input_tokens", "output_tokens", "cost_usd", "passed", "harbor_reward"),
            *("objective_status", "objective_score", "visual_status", "visual_score"),
            *("physical_status", "physical_score"),
        ]


class EpisodeDetail(EpisodeRow):
    record = record_field(episodes.Episode)
    candidate = serializers.SerializerMethodField()
    trajectory = serializers.SerializerMethodField(help_text="The ATIF file.")

    class Meta(EpisodeRow.Meta):
        fields = [*EpisodeRow.Meta.fields, "candidate", "trajectory", "record"]

    @extend_schema_field(PackageUrls(allow_null=True))
    def get_candidate(self, episode: Episode) -> object:
        return _urls(candidate_links(episode))

    def get_trajectory(self, episode: Episode) -> str | None:
        return file_url(episode, episode.record.trajectory) if episode.record.trajectory else None


class WithAccount(serializers.ModelSerializer[Any]):
    """The view puts every account in the context, so a list costs no query a row."""

    episodes = serializers.IntegerField(source="account.episodes")
    statuses = serializers.DictField(source="account.statuses", child=serializers.IntegerField())
    input_tokens = serializers.IntegerField(source="account.input_tokens", allow_null=True)
    output_tokens = serializers.IntegerField(source="account.output_tokens", allow_null=True)
    cost_usd = serializers.FloatField(source="account.cost_usd", allow_null=True)
    unpriced = serializers.IntegerField(source="account.unpriced", help_text="Episodes of unknown cost.")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.account = self.context["accounts"].get(instance.pk, Account())
        return super().to_representation(instance)


_ACCOUNT_FIELDS = ("episodes", "statuses", "input_tokens", "output_tokens", "cost_usd", "unpriced")


class CampaignRow(WithAccount):
    class Meta:
        model = Campaign
        fields = ["campaign_id", "budget_usd", *_ACCOUNT_FIELDS]


class ConfigurationRow(WithAccount):
    record = record_field(configs.ModelConfig)

    class Meta:
        model = Configuration
        fields = [
            *("model_config_id", "label", "model", "provider", "scripted", "open_network"),
            *(*_ACCOUNT_FIELDS, "record"),
        ]
