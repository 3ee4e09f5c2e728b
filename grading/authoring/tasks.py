"""Making a task from an intact asset, and revising one."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from grading.authoring.brief import draft_brief, tidied_brief
from grading.authoring.damage import Damage, damage_package
from grading.authoring.handmade import accept_copy
from grading.authoring.listing import Details, listing_of
from grading.authoring.qualification import qualify, requirements_of
from grading.dataset import revisions, writer
from grading.dataset.folder import Dataset
from grading.dataset.revisions import TaskDraft
from grading.objective.verifier import VERIFIER_VERSION, derive_requirements
from grading.records.errors import BadInputError, PackageError
from grading.records.fixtures import Qualification
from grading.records.objective import RepairRequirements, Tolerances
from grading.records.package import Package
from grading.records.tasks import Task
from grading.render.picture import render_picture
from grading.scene.model import Scene
from grading.usd.scenes import read_scene


@dataclass(frozen=True)
class Authored:
    """A revision is stored whether or not it qualifies."""

    task: Task
    qualification: Qualification
    notes: tuple[str, ...] = ()
    """What the curator should know was done, or not done."""


def create_task(
    dataset: Dataset,
    case_id: str,
    source: Package,
    broken: Package | Damage,
    *,
    details: Details | None = None,
    brief: str | None = None,
    supersedes: str | None = None,
    picture: bytes | None = None,
) -> Authored:
    """The same arguments give the same revision. A missing brief is drafted, and a picture rendered."""
    writer.check_slug("case id", case_id)
    predecessor = _predecessor(dataset, case_id, supersedes) if supersedes else None
    reference = _read("source", source, dataset)
    if not reference.visuals and not reference.bodies:
        raise BadInputError("The source has nothing drawn and no rigid body, so there is nothing to repair.")
    notes: tuple[str, ...] = ()
    with tempfile.TemporaryDirectory(prefix="simrepair-task-") as scratch:
        if isinstance(broken, Damage):
            package = damage_package(source, broken, Path(scratch), dataset.cache)
        else:
            _read("broken package", broken, dataset)
            package, notes = accept_copy(source, broken, Path(scratch), dataset.cache)
        scene = read_scene(package, dataset.cache)
        requirements = _requirements(reference, scene)
        draft = TaskDraft(
            case_id=case_id,
            listing=listing_of(details or Details(), source, scene),
            brief=draft_brief(reference, requirements.tolerances) if brief is None else tidied_brief(brief),
            package=package,
            reference=source,
            requirements=requirements,
            verifier_version=VERIFIER_VERSION,
        )
        authored = _publish(
            dataset, draft, predecessor, lambda: picture or render_picture(scene, dataset.cache)
        )
    return replace(authored, notes=(*notes, *authored.notes))


def revise_task(dataset: Dataset, task: Task, *, brief: str | None = None) -> Authored:
    """The same input under today's verifier, with any new brief. Uploaded fixtures come along."""
    tolerances = requirements_of(dataset, task).tolerances
    source, package = dataset.reference(task), dataset.broken(task)
    scenes = read_scene(source, dataset.cache), read_scene(package, dataset.cache)
    draft = TaskDraft(
        case_id=task.case_id,
        listing=task.listing,
        brief=dataset.brief(task) if brief is None else tidied_brief(brief),
        package=package,
        reference=source,
        requirements=_requirements(*scenes, tolerances),
        verifier_version=VERIFIER_VERSION,
    )
    return _publish(dataset, draft, task, lambda: dataset.picture(task))


def _read(role: str, package: Package, dataset: Dataset) -> Scene:
    try:
        return read_scene(package, dataset.cache)
    except PackageError as error:
        raise PackageError(f"The {role} cannot be read. {error}") from error


def _requirements(
    reference: Scene, broken: Scene, tolerances: Tolerances | None = None
) -> RepairRequirements:
    requirements = derive_requirements(reference, broken, tolerances or Tolerances())
    if not requirements.defects:
        raise BadInputError("The verifier finds no defect: the broken package is within every tolerance.")
    return requirements


def _predecessor(dataset: Dataset, case_id: str, revision: str) -> Task:
    task = dataset.task(revision)
    if task.case_id != case_id:
        raise BadInputError(
            f"Revision {revision} is of case {task.case_id}, so {case_id} cannot supersede it."
        )
    return task


def _publish(
    dataset: Dataset, draft: TaskDraft, predecessor: Task | None, picture: Callable[[], bytes]
) -> Authored:
    """Each step finds what an interrupted run has left, and goes on from there."""
    draft = replace(draft, supersedes=predecessor.task_revision if predecessor else None)
    task, notes = revisions.existing_task(dataset, draft), []
    if task is None:
        task = revisions.add_task(dataset, draft, picture())
    elif predecessor and predecessor.task_revision not in (task.task_revision, task.supersedes):
        raise BadInputError(
            f"That is revision {task.task_revision[:12]}, which exists already and so cannot supersede "
            f"{predecessor.task_revision[:12]}. To go back to it, withdraw the later one."
        )
    else:
        kept = " It keeps its title, category, licence and credit." * (task.listing != draft.listing)
        notes.append(f"This revision already exists.{kept}")
    qualification = dataset.qualification(task) if dataset.is_qualified(task) else None
    if qualification is None:
        if predecessor and predecessor.package == task.package and predecessor != task:
            _inherit_uploads(dataset, predecessor, task)
        qualification = qualify(dataset, task)
    return Authored(task, qualification, tuple(notes))


def _inherit_uploads(dataset: Dataset, predecessor: Task, task: Task) -> None:
    own = {fixture.name for fixture in dataset.fixtures(task)}
    for fixture in dataset.fixtures(predecessor):
        if fixture.uploaded_by is not None and fixture.name not in own:
            inherited = fixture.model_copy(update={"task_revision": task.task_revision})
            revisions.add_fixture(dataset, inherited, dataset.fixture_package(fixture))
