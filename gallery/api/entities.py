"""Tasks, episodes, reports, campaigns and configurations."""

from typing import Any, Literal

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.pagination import CursorPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import ReadOnlyModelViewSet

from gallery.accounts import accounts
from gallery.api import serializers
from gallery.api.exports import RENDERERS, export, wants_export
from gallery.filters import EpisodeFilter, ResultTaskFilter, TaskFilter
from gallery.models import Campaign, Configuration, Episode, Revision
from gallery.views.episodes import latest_analysis
from gallery.views.reports import chosen_report
from grading.records.analysis import Analysis
from grading.records.base import Record
from grading.records.objective import ObjectiveReport
from grading.records.physical import PhysicalReport
from grading.records.reports import Method
from grading.records.visual import VisualReport


class Cursor(CursorPagination):
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 1000

    def get_ordering(self, request: Request, queryset: QuerySet[Any], view: Any) -> tuple[str, ...]:
        return ("pk",)  # Unique and fixed, so a walk meets every row once while episodes keep arriving.

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and "\0" in str(cursor.position):
            raise Http404(self.invalid_cursor_message)
        return cursor


class Entities(ReadOnlyModelViewSet[Any]):
    pagination_class = Cursor
    lookup_value_regex = "[A-Za-z0-9_-]+"
    detail_class: type[Serializer[Any]] | None = None

    def get_renderers(self) -> list[BaseRenderer]:
        return [renderer() for renderer in RENDERERS] if self.action == "list" else super().get_renderers()

    def get_serializer_class(self) -> Any:
        return self.detail_class if self.detail and self.detail_class else self.serializer_class

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.detail else super().filter_queryset(queryset)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:  # type: ignore[override]
        if not wants_export(request):
            return super().list(request, *args, **kwargs)
        serializer: Any = self.get_serializer()
        instances = self.filter_queryset(self.get_queryset()).order_by("pk").iterator(chunk_size=2000)
        name = request.path.split("/")[-2]
        return export(request, name, [*serializer.fields], map(serializer.to_representation, instances))


@extend_schema_view(
    retrieve=extend_schema(description="One task of the gallery, with its brief and its broken package.")
)
class Gallery(Entities):
    """The tasks of the gallery: broken inputs only."""

    queryset = Revision.objects.discoverable()
    serializer_class = serializers.GalleryRow
    detail_class = serializers.GalleryDetail
    filterset_class = TaskFilter


@extend_schema_view(
    retrieve=extend_schema(
        description="One revision, with its brief, both packages and the verifier's requirements."
    )
)
class Tasks(Entities):
    """Task revisions of both suites, superseded and unqualified ones included."""

    queryset = Revision.objects.public()
    serializer_class = serializers.TaskRow
    detail_class = serializers.TaskDetail
    filterset_class = ResultTaskFilter


_EARLIER = OpenApiParameter("report", int, description="The Nth of the episode's reports, counting from 1.")


@extend_schema_view(
    retrieve=extend_schema(description="One attempt, with its record and links to its files.")
)
class Episodes(Entities):
    """Attempts, with each method's status and score. A score is null unless its status is `scored`."""

    queryset = Episode.objects.public().select_related("configuration", "revision")
    serializer_class = serializers.EpisodeRow
    detail_class = serializers.EpisodeDetail
    filterset_class = EpisodeFilter

    @extend_schema(responses=ObjectiveReport, parameters=[_EARLIER])
    @action(detail=True, url_path="reports/objective")
    def objective(self, request: Request, pk: str) -> Response:
        """The objective report."""
        return self._report(Method.OBJECTIVE)

    @extend_schema(responses=VisualReport, parameters=[_EARLIER])
    @action(detail=True, url_path="reports/visual")
    def visual(self, request: Request, pk: str) -> Response:
        """The visual report."""
        return self._report(Method.VISUAL)

    @extend_schema(responses=PhysicalReport, parameters=[_EARLIER])
    @action(detail=True, url_path="reports/physical")
    def physical(self, request: Request, pk: str) -> Response:
        """The physical report."""
        return self._report(Method.PHYSICAL)

    @extend_schema(responses=Analysis)
    @action(detail=True)
    def analysis(self, request: Request, pk: str) -> Response:
        """What the three reports say together."""
        return _written(latest_analysis(self.get_object()))

    def _report(self, method: Method) -> Response:
        return _written(chosen_report(self.get_object(), method, self.request.GET.get("report")).report)


def _written(record: Record | None) -> Response:
    if record is None:
        raise Http404("It has not been written yet.")
    return Response(record.model_dump(mode="json"))


class Spenders(Entities):
    spender: Literal["campaign", "configuration"]

    def get_serializer_context(self) -> dict[str, Any]:
        return {} if getattr(self, "swagger_fake_view", False) else {"accounts": accounts(self.spender)}


@extend_schema_view(retrieve=extend_schema(description="One campaign."))
class Campaigns(Spenders):
    """Campaigns, with their episodes by status and what they have spent."""

    queryset = Campaign.objects.all()
    serializer_class = serializers.CampaignRow
    spender = "campaign"


@extend_schema_view(retrieve=extend_schema(description="One configuration, with all its settings."))
class Configurations(Spenders):
    """Model configurations, with what they have spent."""

    queryset = Configuration.objects.select_related("source")
    serializer_class = serializers.ConfigurationRow
    spender = "configuration"
    filterset_fields = ["scripted", "model"]
