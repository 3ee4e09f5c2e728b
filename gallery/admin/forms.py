"""The forms that make tasks, briefs, fixtures and decisions."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from gallery.filters import choices_of
from grading.authoring.damage import DAMAGE_KINDS
from grading.records.errors import BadInputError
from grading.records.fixtures import FixtureKind, Verdict
from grading.records.package import Package
from grading.usd.packages import open_package

_PACKAGE = "A zip, tar or usdz, or a single layer."


class ReasonForm(forms.Form):
    action = "Save"
    reason = forms.CharField(
        widget=forms.Textarea({"rows": 3}), help_text="It is kept in the dataset folder."
    )


class QualifyingForm(forms.Form):
    action = "Qualify"
    qualifies = True


class TaskForm(QualifyingForm):
    action = "Create the task"
    case_id = forms.SlugField(label="Case", max_length=64, help_text="The object's lineage, such as R01.")
    source = forms.FileField(label="Intact asset", help_text=_PACKAGE)
    root = forms.CharField(label="Root layer", required=False, help_text="Only where that is not clear.")
    broken = forms.FileField(label="Damaged copy", required=False, help_text="Or choose damage below.")
    damage = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "kinds"}),
        choices=[(name, f"{name}: {kind.summary}") for name, kind in DAMAGE_KINDS.items()],
    )
    seed = forms.IntegerField(required=False, help_text="Chooses the places and amounts of the damage.")
    title = forms.CharField(required=False, max_length=200)
    category = forms.CharField(required=False, max_length=60, help_text="Such as furniture.")
    licence = forms.CharField(required=False, max_length=200, help_text="By default, the package's own.")
    credit = forms.CharField(required=False)
    brief = forms.CharField(
        required=False, widget=forms.Textarea, help_text="Leave it empty to have one drafted."
    )

    def clean(self) -> dict[str, Any]:
        if bool(self.cleaned_data.get("broken")) == bool(self.cleaned_data.get("damage")):
            raise forms.ValidationError("Upload a damaged copy or choose damage, but not both.")
        return self.cleaned_data


class BriefForm(QualifyingForm):
    action = "Save as a new revision"
    brief = forms.CharField(
        widget=forms.Textarea({"rows": 28}),
        help_text="Markdown. Saving makes a new revision, which supersedes this one and starts with no episodes.",
    )


class FixtureForm(QualifyingForm):
    action = "Upload"
    package = forms.FileField(help_text=_PACKAGE)
    root = forms.CharField(label="Root layer", required=False, help_text="Only where that is not clear.")
    name = forms.SlugField(max_length=64, help_text="An upload of the same name is replaced.")
    kind = forms.ChoiceField(choices=choices_of(FixtureKind))
    expected = forms.ChoiceField(
        choices=choices_of(Verdict), help_text="If the verifier disagrees, the revision no longer qualifies."
    )
    description = forms.CharField(help_text="What was done to make it.")


@contextmanager
def opened_upload(
    upload: "UploadedFile[bytes]", root: str = "", preferred_root: str | None = None
) -> Iterator[Package]:
    """Under its own name, which says what kind of file it is. Django has reduced that to a base name."""
    with tempfile.TemporaryDirectory(prefix="simrepair-upload-") as scratch:
        path = Path(scratch, str(upload.name))
        with path.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        try:
            with open_package(path, root or None, preferred_root) as package:
                yield package
        except BadInputError as error:
            raise BadInputError(str(error).replace(f"{scratch}/", "")) from error
