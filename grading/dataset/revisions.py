"""Adding task revisions, and what qualifies them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grading.dataset import layout, writer
from grading.dataset.folder import Dataset
from grading.records.base import Artifact, Manifest, now
from grading.records.fixtures import Fixture, Qualification
from grading.records.mechanisms import MechanismRequirements
from grading.records.objective import RepairRequirements
from grading.records.package import Package
from grading.records.tasks import Listing, Suite, Task, Verifier


@dataclass(frozen=True)
class TaskDraft:
    """All of a revision but its picture, which is slow to make and differs between processors."""

    case_id: str
    listing: Listing
    brief: str
    package: Package
    reference: Package | None
    requirements: RepairRequirements | MechanismRequirements
    verifier_version: int
    supersedes: str | None = None

    @property
    def verifier(self) -> Verifier:
        reference = Manifest.of(self.reference) if self.reference else None
        return Verifier(version=self.verifier_version, reference=reference, requirements=self.requirements)

    def task(self, picture: Artifact) -> Task:
        defects = self.requirements.defects if isinstance(self.requirements, RepairRequirements) else ()
        return Task(
            case_id=writer.check_slug("case id", self.case_id),
            task_revision="0" * 64,
            supersedes=self.supersedes,
            suite=Suite(self.requirements.suite),
            listing=self.listing,
            defect_families=tuple(sorted({defect.family for defect in defects})),
            brief=Artifact.of("brief.md", self.brief.encode()),
            picture=picture,
            package=Manifest.of(self.package),
            created_at=now(),
        ).identified(self.verifier)


def existing_task(dataset: Dataset, draft: TaskDraft) -> Task | None:
    """The revision that matches a draft in all but the picture."""
    same_case = (task for task in dataset.tasks() if task.case_id == draft.case_id)
    return next(
        (task for task in same_case if draft.task(task.picture).task_revision == task.task_revision), None
    )


def add_task(dataset: Dataset, draft: TaskDraft, picture_png: bytes) -> Task:
    """Returns the existing revision if there is one. The task appears only once its reference is in place."""
    task = draft.task(Artifact.of("input.png", picture_png))
    reference = {layout.PACKAGE: draft.reference} if draft.reference else {}
    public: writer.Contents = {
        layout.PACKAGE: draft.package,
        task.brief.path: draft.brief.encode(),
        task.picture.path: picture_png,
        "task.json": task,
    }
    with writer.lock(dataset):
        if existing := existing_task(dataset, draft):
            return existing
        writer.add_folder(
            dataset, layout.reference_folder(task), {**reference, "verifier.json": draft.verifier}
        )
        writer.add_folder(dataset, layout.task_folder(task), public)
    return task


def add_fixture(dataset: Dataset, fixture: Fixture, package: Package) -> None:
    """Replaces a fixture of the same name."""
    contents: writer.Contents = {layout.PACKAGE: package, "fixture.json": fixture}
    with writer.staged(dataset, contents) as staging, writer.lock(dataset):
        writer.place(dataset, staging, layout.fixture_folder(fixture))


class FixtureShelf:
    """Stores one run's generated fixtures. They are mostly the same files, so those are hard links."""

    def __init__(self, dataset: Dataset, task: Task) -> None:
        self._dataset, self._task = dataset, task
        self._names: set[str] = set()
        self._stored: dict[str, Path] = {}

    def add(self, fixture: Fixture, package: Package) -> None:
        add_fixture(self._dataset, fixture, package)
        self._names.add(fixture.name)
        folder = self._dataset.root / layout.fixture_folder(fixture) / layout.PACKAGE
        # On a disk without hard links the copies stay.
        with writer.staged(self._dataset, {}) as staging, suppress(OSError):
            for file in package.files:
                first = self._stored.setdefault(file.sha256, folder / file.path)
                if first != folder / file.path:
                    (staging / "link").hardlink_to(first)
                    (staging / "link").replace(folder / file.path)

    def drop_other_generated(self) -> None:
        """Those of an earlier run that this one did not make."""
        for fixture in self._dataset.fixtures(self._task):
            if fixture.uploaded_by is None and fixture.name not in self._names:
                with writer.staged(self._dataset, {}) as outgoing:
                    (self._dataset.root / layout.fixture_folder(fixture)).rename(outgoing / "dropped")


def set_qualification(dataset: Dataset, task: Task, qualification: Qualification) -> None:
    with writer.lock(dataset):
        writer.write(dataset, layout.reference_folder(task), {"qualification.json": qualification})
