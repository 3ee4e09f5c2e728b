"""What staff watch: jobs, records that could not be indexed, and the audit trail."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import LogEntry
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from gallery.admin.curating import RecordAdmin
from gallery.models import Job, Source
from gallery.models.jobs import JobKind
from gallery.tasks import wake_worker
from gallery.templatetags.catalogue import minute
from grading.sandbox.confinement import landlock_version


class ListAdmin(RecordAdmin[Any]):
    """A list to read. Its rows have no page of their own."""

    list_display_links = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class JobState(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("unfinished", "Queued or running"), ("failed", "Failed")]

    def queryset(self, request: HttpRequest, jobs: Any) -> Any:
        return {"unfinished": jobs.unfinished(), "failed": jobs.failed()}.get(self.value() or "", jobs)


@admin.register(Job)
class JobAdmin(ListAdmin):
    list_title = "Queued, running and failed jobs"
    list_display = ["kind", "about", "state", "attempts", "problem", "queued"]
    list_filter = [JobState, "kind"]
    ordering = ["-attempts", "kind", "pk"]
    actions = ["retry"]

    def about(self, job: Job) -> str:
        if job.kind == JobKind.CONVERT:
            return str((job.package or {}).get("name", job.subject[:10]))
        return format_html('<a href="{}">{}</a>', reverse("episode", args=[job.subject]), job.subject)

    @admin.display(ordering="queued_at")
    def queued(self, job: Job) -> str:
        return minute(job.queued_at)

    def problem(self, job: Job) -> str:
        return job.failure if job.state == "failed" else job.error

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("gallery.change_job")

    @admin.action(description="Retry the selected failed jobs", permissions=["retry"])
    def retry(self, request: HttpRequest, jobs: Any) -> None:
        for job in jobs.failed():
            self.log_change(request, job, "Retried.")
        self.message_user(request, f"Jobs queued again: {jobs.retry()}.")
        wake_worker()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not landlock_version():
            warning = (
                "This kernel has no Landlock, so only the path scan keeps a package from reading other files."
            )
            self.message_user(request, warning, messages.WARNING)
        return super().changelist_view(request)


@admin.register(Source)
class RefusedRecordAdmin(ListAdmin):
    list_title = "Records that could not be indexed"
    list_display = ["path", "problem"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        return Source.objects.filter(stamp="").exclude(problem="").order_by("path")


@admin.register(LogEntry)
class AuditTrailAdmin(ListAdmin):
    list_title = "Audit trail"
    list_display = ["when", "user", "subject", "entry"]
    list_filter = ["user", ("content_type", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["object_id", "object_repr", "change_message"]

    @admin.display(ordering="action_time")
    def when(self, row: LogEntry) -> str:
        return minute(row.action_time)

    def subject(self, row: LogEntry) -> str:
        return row.object_repr

    def entry(self, row: LogEntry) -> str:
        return row.get_change_message()
