"""Making a mechanism task: from reference frames, a chain of components, or a goal with conditions."""

import io
import tempfile
import textwrap
import unicodedata
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from pydantic import ValidationError

from grading.authoring.brief import tidied_brief
from grading.authoring.listing import Details, listing_of
from grading.dataset import revisions, writer
from grading.dataset.files import explain
from grading.dataset.folder import Dataset
from grading.dataset.revisions import TaskDraft
from grading.records.errors import BadInputError
from grading.records.mechanisms import MECHANISM_VERSION, Component, Condition, MechanismRequirements, Rubric
from grading.records.package import Package
from grading.records.tasks import Task
from grading.render.comparisons import sheet
from grading.render.footage import frame_paths, sample_footage
from grading.render.shots import BACKDROP_SRGB
from grading.scene.model import Scene
from grading.visual.rubrics import FRAME_COUNTS

_ASKS = {
    Rubric.MECHANISM: "Build and animate a mechanism that works as the one in the reference frames does.",
    Rubric.CHAIN: "Build and animate a chain reaction in which each component sets off the next.",
    Rubric.GOAL: "Design and animate a mechanism that achieves the goal and visibly meets every condition.",
}
_SUBMIT = (
    "Submit numbered frames in a folder called `frames`, or one animated image, with the program that made "
    "them. Only what the frames show is judged."
)
_CARD_SIZE = 512
_CARD_ROWS = 8


def chain(components: tuple[Component, ...]) -> MechanismRequirements:
    return _checked(rubric=Rubric.CHAIN, components=components)


def goal(text: str, conditions: tuple[Condition, ...]) -> MechanismRequirements:
    return _checked(rubric=Rubric.GOAL, goal=text, conditions=conditions)


def create_mechanism_task(
    dataset: Dataset,
    case_id: str,
    given: Package | MechanismRequirements,
    *,
    details: Details | None = None,
    brief: str | None = None,
    supersedes: str | None = None,
) -> Task:
    """`given` is the reference frames, or a chain or a goal. There is nothing to qualify."""
    writer.check_slug("case id", case_id)
    requirements = MechanismRequirements() if isinstance(given, Package) else given
    details = details or Details()
    details = Details(
        details.title or case_id, details.category or "mechanism", details.licence, details.credit
    )
    with tempfile.TemporaryDirectory(prefix="simrepair-mechanism-") as scratch:
        if isinstance(given, Package):
            package, picture = _only_frames(given), _contact_sheet(dataset, given)
        else:
            Path(scratch, f"{given.rubric}.json").write_bytes(given.to_bytes())
            package, picture = Package.in_folder(Path(scratch), None), _card(given)
        draft = TaskDraft(
            case_id=case_id,
            listing=listing_of(details, given if isinstance(given, Package) else package, Scene()),
            brief=_brief(requirements, brief),
            package=package,
            reference=None,
            requirements=requirements,
            verifier_version=MECHANISM_VERSION,
            supersedes=dataset.task(supersedes).task_revision if supersedes else None,
        )
        return revisions.add_task(dataset, draft, picture)


def _checked(**fields: object) -> MechanismRequirements:
    try:
        return MechanismRequirements.model_validate(fields)
    except ValidationError as error:
        raise BadInputError(f"The task cannot be made: {explain(error)}.") from error


def _only_frames(package: Package) -> Package:
    """Actors are given this package, and a program left beside the frames would be the answer."""
    frames = set(frame_paths(package))
    return Package(package.folder, None, tuple(file for file in package.files if file.path in frames))


def _brief(requirements: MechanismRequirements, description: str | None) -> str:
    steps = [
        f"{number}. **{component.label}**: {component.action}"
        for number, component in enumerate(requirements.components, start=1)
    ]
    conditions = [
        f"- *{condition.kind.capitalize()}*: {condition.text}" for condition in requirements.conditions
    ]
    paragraphs = [
        tidied_brief(description).strip() if description else _ASKS[requirements.rubric],
        requirements.goal and f"**Goal:** {requirements.goal}",
        "\n".join(steps + conditions),
        _SUBMIT,
    ]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph) + "\n"


def _contact_sheet(dataset: Dataset, frames: Package) -> bytes:
    cell_size = 384
    footage = sample_footage(frames, FRAME_COUNTS[Rubric.MECHANISM], cell_size, dataset.cache)
    if footage.total < 2:
        raise BadInputError(
            f"A reference needs two frames or more to show motion: {footage.captions[0]} is one."
        )
    return sheet(footage.pngs, 3, cell_size, dataset.cache)


def _card(requirements: MechanismRequirements) -> bytes:
    """A task with no frames has nothing to photograph, so its picture is its list."""
    labels = [one.label for one in requirements.components] + [one.text for one in requirements.conditions]
    if len(labels) > _CARD_ROWS:
        labels[_CARD_ROWS - 1 :] = [f"and {len(labels) - _CARD_ROWS + 1} more"]
    card = Image.new("RGB", (_CARD_SIZE, _CARD_SIZE), BACKDROP_SRGB)
    pen, font, pitch = ImageDraw.Draw(card), ImageFont.load_default(20), 58
    top = (_CARD_SIZE - pitch * (len(labels) - 1)) // 2
    if requirements.components:
        pen.line([(52, top), (52, top + pitch * (len(labels) - 1))], fill="#22262c", width=3)
    for row, label in enumerate(labels):
        middle = top + row * pitch
        pen.rounded_rectangle([(34, middle - 18), (70, middle + 18)], radius=8, fill="#22262c")
        pen.text((52, middle), str(row + 1), font=font, fill="white", anchor="mm")
        # Pillow's own font has ASCII only. The brief holds the exact words.
        plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
        wrapped = textwrap.fill(plain, 38, max_lines=2, placeholder="...")
        pen.text((88, middle), wrapped, font=font, fill="#22262c", anchor="lm", spacing=2)
    stream = io.BytesIO()
    card.save(stream, "PNG")
    return stream.getvalue()
