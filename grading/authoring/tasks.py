"""Making a task from an intact asset, and revising one."""

from dataclasses import dataclass

from grading.authoring.brief import draft_brief
from grading.authoring.listing import Details, listing_of
from grading.authoring.qualification import qualify
from grading.dataset import revisions, writer
from grading.dataset.folder import Dataset
from grading.dataset.revisions import TaskDraft
from grading.records.errors import BadInputError
from grading.records.fixtures import Qualification
from grading.records.package import Package
from grading.records.tasks import Task


@dataclass(frozen=True)
class Authored:
    task: Task
    qualification: Qualification
    notes: tuple[str, ...] = ()


def create_task(
    dataset: Dataset,
    case_id: str,
    source: Package,
    broken: Package,
    *,
    details: Details = Details(),  # noqa: B008
    brief: str | None = None,
    supersedes: str | None = None,
    picture: bytes | None = None,
) -> Authored:
    from grading.objective.verifier import VERIFIER_VERSION, derive_requirements
    from grading.usd.scenes import read_scene

    writer.check_slug("case id", case_id)
    reference, scene = read_scene(source, dataset.cache), read_scene(broken, dataset.cache)
    requirements = derive_requirements(reference, scene)
    if not requirements.defects:
        raise BadInputError("The verifier finds no defect in the broken package.")
    draft = TaskDraft(
        case_id,
        listing_of(details, source, scene),
        brief or draft_brief(reference),
        broken,
        source,
        requirements,
        VERIFIER_VERSION,
        dataset.task(supersedes).task_revision if supersedes else None,
    )
    task = revisions.existing_task(dataset, draft)
    if task is None:
        if picture is None:
            from grading.render.picture import render_picture

            picture = render_picture(scene, dataset.cache)
        task = revisions.add_task(dataset, draft, picture)
    return Authored(task, qualify(dataset, task))
