"""What curating a revision and an episode share: a form that acts on the folder, and decisions with reasons."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from pydantic import ValidationError

from gallery.admin.forms import ReasonForm
from gallery.indexing.update import update_index
from gallery.served import served_dataset
from grading.dataset import ledger
from grading.dataset.files import explain
from grading.records.curation import Action
from grading.records.errors import BadInputError, HostError

M = TypeVar("M", bound=models.Model)


@dataclass(frozen=True)
class Done:
    subject: str
    """The revision or episode to show next."""
    entry: str
    """For the audit trail, and for the curator."""
    warnings: Iterable[str] = ()


class RecordAdmin(admin.ModelAdmin[M]):
    """Rows that are never deleted by hand, under a title that says what they are."""

    list_title = ""
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": self.list_title})


class FolderAdmin(RecordAdmin[M]):
    """Its rows mirror the folder, so they are never edited in place."""

    actions = None
    decisions: tuple[Action, ...] = ()
    detail_template = ""

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<slug:pk>/<slug:action>/decide/", self.decide, "decide"), *super().get_urls()]

    def route(self, pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        return path(pattern, self.admin_site.admin_view(view), name=f"gallery_{self.opts.model_name}_{name}")

    def find(self, request: HttpRequest, pk: str, *, to_change: bool = False) -> M:
        allowed = self.has_change_permission if to_change else self.has_view_permission
        if not allowed(request):
            raise PermissionDenied
        return get_object_or_404(self.model, pk=pk)

    def details(self, row: M) -> dict[str, Any]:
        return {}

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        row, dataset = self.find(request, object_id), served_dataset()
        standing = dataset.standing()
        offered = {
            Action.RESTORE if row.pk in standing.withdrawn else Action.WITHDRAW,
            Action.RELEASE if row.pk in standing.held else Action.HOLD,
        }
        context = {
            "row": row,
            "may_change": self.has_change_permission(request) and dataset.writable,
            "decide_route": f"admin:gallery_{self.opts.model_name}_decide",
            "offered": [action.value for action in self.decisions if action in offered],
            "decisions": [decision for decision in dataset.decisions() if decision.subject == row.pk],
            **self.details(row),
        }
        return self.page(request, self.detail_template, str(row), context)

    def decide(self, request: HttpRequest, pk: str, action: str) -> HttpResponse:
        row = self.find(request, pk, to_change=True)
        if action not in self.decisions:
            raise PermissionDenied

        def act(reason: str) -> Done:
            ledger.decide(
                served_dataset(), Action(action), pk, reason=reason, decided_by=request.user.get_username()
            )
            return Done(pk, f"{action.capitalize()}: {reason}")

        return self.form_page(request, f"{action.capitalize()} {row}", ReasonForm, act)

    def form_page(
        self,
        request: HttpRequest,
        title: str,
        kind: type[forms.Form],
        act: Callable[..., Done],
        **initial: str,
    ) -> HttpResponse:
        """`act` gets the cleaned fields. If it refuses them, the form comes back with the reason."""
        form = kind(request.POST, request.FILES) if request.method == "POST" else kind(initial=initial)
        if form.is_valid():
            try:
                return self._finish(request, act(**form.cleaned_data))
            except (BadInputError, HostError) as error:
                form.add_error(None, str(error))
            except ValidationError as error:
                form.add_error(None, explain(error))
            except OSError as error:
                form.add_error(None, f"The dataset could not be written: {error.strerror}.")
        return self.page(request, "admin/gallery/form.html", title, {"form": form})

    def page(self, request: HttpRequest, template: str, title: str, context: dict[str, Any]) -> HttpResponse:
        return render(
            request,
            template,
            {**self.admin_site.each_context(request), "opts": self.opts, "title": title, **context},
        )

    def _finish(self, request: HttpRequest, done: Done) -> HttpResponse:
        update_index()
        self.log_change(request, get_object_or_404(self.model, pk=done.subject), done.entry)
        self.message_user(request, done.entry, messages.SUCCESS)
        for warning in done.warnings:
            self.message_user(request, warning, messages.WARNING)
        return redirect(reverse(f"admin:gallery_{self.opts.model_name}_change", args=[done.subject]))
