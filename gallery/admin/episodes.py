"""Withdrawing, restoring, holding and releasing episodes."""

from django.contrib import admin
from django.http import HttpRequest

from gallery.admin.curating import FolderAdmin
from gallery.models import Episode
from gallery.templatetags.catalogue import number
from grading.records.curation import Action


@admin.register(Episode)
class EpisodeAdmin(FolderAdmin[Episode]):
    list_display = [
        "episode_id",
        "revision",
        "configuration",
        "attempt_id",
        "status",
        "objective",
        "public",
    ]
    list_filter = ["hidden", "status", "campaign"]
    list_select_related = ["revision", "configuration"]
    search_fields = ["^episode_id", "revision__case_id", "configuration__label"]
    ordering = ["-started_at"]
    decisions = tuple(Action)
    list_title = "Episodes"
    detail_template = "admin/gallery/episode.html"

    @admin.display(ordering="objective_score")
    def objective(self, row: Episode) -> str:
        return number(row.objective_score)

    @admin.display(boolean=True)
    def public(self, row: Episode) -> bool:
        return not row.hidden

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
