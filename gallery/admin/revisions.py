"""Making, revising and qualifying tasks, and the fixtures that qualify them."""

from contextlib import ExitStack
from functools import partial
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern

from gallery.admin.curating import Done, FolderAdmin
from gallery.admin.forms import BriefForm, FixtureForm, QualifyingForm, TaskForm, opened_upload
from gallery.models import Revision
from gallery.packages import StoredPackage
from gallery.served import served_dataset
from gallery.templatetags.catalogue import minute
from gallery.views.packages import PackageLinks, package_urls
from grading.authoring.damage import Damage
from grading.authoring.listing import Details
from grading.authoring.qualification import add_uploaded_fixture, qualify
from grading.authoring.tasks import Authored, create_task, revise_task
from grading.dataset import layout
from grading.records.curation import Action
from grading.records.fixtures import Fixture, FixtureKind, Qualification, Verdict
from grading.records.tasks import Task

_FIXTURE = "<slug:pk>/fixtures/<slug:name>/"


@admin.register(Revision)
class RevisionAdmin(FolderAdmin[Revision]):
    list_display = ["case_id", "title", "revision", "state", "unqualified_reason", "made"]
    list_display_links = ["case_id", "title"]
    list_filter = ["qualified", "withdrawn", "superseded", "suite", "category"]
    search_fields = ["case_id", "title", "task_revision"]
    decisions = (Action.WITHDRAW, Action.RESTORE)
    list_title = "Task revisions"
    detail_template = "admin/gallery/revision.html"

    def revision(self, row: Revision) -> str:
        return row.pk[:10]

    @admin.display(ordering="created_at")
    def made(self, row: Revision) -> str:
        return minute(row.created_at)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<slug:pk>/brief/", self.edit_brief, "brief"),
            self.route("<slug:pk>/qualify/", self.requalify, "qualify"),
            self.route("<slug:pk>/upload/", self.upload_fixture, "upload"),
            self.route(_FIXTURE, self.preview_fixture, "fixture"),
            *package_urls(_FIXTURE, "fixture", self._fixture_package),
            *super().get_urls(),
        ]

    def details(self, row: Revision) -> dict[str, Any]:
        qualification = served_dataset().qualification(row.record)
        outcomes = {outcome.name: outcome for outcome in qualification.outcomes} if qualification else {}
        matrix = [(fixture, outcomes.get(fixture.name)) for fixture in served_dataset().fixtures(row.record)]
        matrix.sort(key=lambda pair: (bool(pair[1] and pair[1].actual is pair[1].expected), pair[0].kind))
        pairs = [(outcome.expected, outcome.actual) for outcome in outcomes.values()]
        counts = [(expected, [pairs.count((expected, actual)) for actual in Verdict]) for expected in Verdict]
        return {"matrix": matrix, "counts": counts}

    def add_view(self, request: HttpRequest, *_: Any, **__: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return self.form_page(request, "Create a task", TaskForm, _create)

    def edit_brief(self, request: HttpRequest, pk: str) -> HttpResponse:
        row, dataset = self.find(request, pk, to_change=True), served_dataset()

        def act(brief: str) -> Done:
            return _authored(revise_task(dataset, row.record, brief=brief), f"Edited the brief of {pk[:10]}.")

        return self.form_page(
            request, f"Edit the brief of {row}", BriefForm, act, brief=dataset.brief(row.record)
        )

    def requalify(self, request: HttpRequest, pk: str) -> HttpResponse:
        row = self.find(request, pk, to_change=True)
        act = partial(_qualified, row.record, "Ran qualification again.")
        return self.form_page(request, f"Generate and grade the fixtures of {row} again", QualifyingForm, act)

    def upload_fixture(self, request: HttpRequest, pk: str) -> HttpResponse:
        row = self.find(request, pk, to_change=True)
        act = partial(_upload, row.record, request.user.get_username())
        return self.form_page(request, f"Upload a fixture for {row}", FixtureForm, act)

    def preview_fixture(self, request: HttpRequest, pk: str, name: str) -> HttpResponse:
        fixture = self._fixture(request, pk, name)
        package = PackageLinks("admin:fixture", (pk, name), fixture.package)
        context = {"revision": self.find(request, pk), "fixture": fixture, "package": package}
        return render(request, "admin/gallery/fixture.html", context)

    def _fixture(self, request: HttpRequest, pk: str, name: str) -> Fixture:
        if not self.admin_site.has_permission(request):
            raise PermissionDenied
        fixtures = served_dataset().fixtures(self.find(request, pk).record)
        if fixture := next((fixture for fixture in fixtures if fixture.name == name), None):
            return fixture
        raise Http404

    def _fixture_package(self, request: HttpRequest, pk: str, name: str) -> StoredPackage:
        fixture = self._fixture(request, pk, name)
        folder = f"{layout.fixture_folder(fixture)}/{layout.PACKAGE}"
        return StoredPackage(folder=folder, manifest=fixture.package, name=name)


def _create(
    *,
    case_id: str,
    source: "UploadedFile[bytes]",
    root: str,
    broken: "UploadedFile[bytes] | None",
    damage: list[str],
    seed: int | None,
    brief: str,
    **listing: str,
) -> Done:
    details = Details(**{field: text or None for field, text in listing.items()})
    with ExitStack() as stack:
        intact = stack.enter_context(opened_upload(source, root))
        copy = stack.enter_context(opened_upload(broken, preferred_root=intact.root)) if broken else None
        harm = copy or Damage(tuple(damage), seed or 0)
        authored = create_task(served_dataset(), case_id, intact, harm, details=details, brief=brief or None)
    return _authored(authored, f"Created from {source.name}.")


def _upload(
    task: Task,
    curator: str,
    *,
    package: "UploadedFile[bytes]",
    root: str,
    name: str,
    kind: str,
    expected: str,
    description: str,
) -> Done:
    with opened_upload(package, root, task.package.root) as opened:
        add_uploaded_fixture(
            served_dataset(),
            task,
            opened,
            name=name,
            kind=FixtureKind(kind),
            expected=Verdict(expected),
            description=description,
            uploaded_by=curator,
        )
    return _qualified(task, f"Uploaded the fixture {name} ({kind}, expected to {expected}).")


def _qualified(task: Task, entry: str) -> Done:
    return Done(task.task_revision, f"{entry} {_verdict(qualify(served_dataset(), task))}")


def _authored(authored: Authored, entry: str) -> Done:
    return Done(authored.task.task_revision, f"{entry} {_verdict(authored.qualification)}", authored.notes)


def _verdict(qualification: Qualification) -> str:
    return "It qualified." if qualification.qualified else "It did not qualify."
