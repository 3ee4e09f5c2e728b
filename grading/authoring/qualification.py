"""Trying a revision's verifier on submissions whose verdict is known."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from grading.authoring.anatomy import Anatomy
from grading.authoring.case import Case, Recipe
from grading.authoring.cheats import CHEATS
from grading.authoring.equivalents import EQUIVALENTS, rewrite
from grading.authoring.partials import mends_everything, partial_repairs
from grading.dataset import layout, revisions, writer
from grading.dataset.folder import Dataset
from grading.objective.verifier import VERIFIER_VERSION, compare
from grading.records.base import Manifest
from grading.records.errors import BadInputError, IntegrityError, PackageError
from grading.records.fixtures import Fixture, FixtureKind, FixtureOutcome, Qualification, Verdict
from grading.records.objective import RepairRequirements
from grading.records.package import Package
from grading.records.tasks import Task
from grading.usd.scenes import read_scene

_RECONSTRUCTION = "reconstruction"
_GENERATED_NAME = re.compile(
    "|".join([_RECONSTRUCTION, *EQUIVALENTS, *CHEATS, r"partial-\d+"]), re.IGNORECASE
)
_FAULTS_NAMED = 3


def qualify(dataset: Dataset, task: Task) -> Qualification:
    """Generate the fixtures afresh, grade them and the uploaded ones, and record the result."""
    case = _case_of(dataset, task)
    with (
        writer.lock(dataset, f"qualify-{task.task_revision}"),
        tempfile.TemporaryDirectory(prefix="simrepair-fixtures-") as scratch,
    ):
        outcomes, faults = [], []
        shelf = revisions.FixtureShelf(dataset, task)
        for recipe, made in try_recipes(case, recipes_for(case), Path(scratch)):
            if isinstance(made, PackageError):
                faults.append(f"The fixture {recipe.name} could not be generated. {made}")
                continue
            package, outcome = made
            shelf.add(_fixture(task, recipe, package), package)
            outcomes.append(outcome)
        shelf.drop_other_generated()
        for fixture in (fixture for fixture in dataset.fixtures(task) if fixture.uploaded_by is not None):
            try:
                package = dataset.fixture_package(fixture)
                outcomes.append(try_fixture(case, fixture.name, fixture.kind, fixture.expected, package))
            except IntegrityError as error:
                faults.append(f"{error} Upload {fixture.name} again.")
        qualification = _concluded(task, outcomes, faults)
        revisions.set_qualification(dataset, task, qualification)
    return qualification


def add_uploaded_fixture(
    dataset: Dataset,
    task: Task,
    package: Package,
    *,
    name: str,
    kind: FixtureKind,
    expected: Verdict,
    description: str,
    uploaded_by: str,
) -> Fixture:
    """Replaces an upload of the same name. It is graded by the next `qualify`."""
    requirements_of(dataset, task)
    if _GENERATED_NAME.fullmatch(writer.check_slug("fixture name", name)):
        raise BadInputError(f"{name} is the name of a generated fixture. Choose another.")
    fixture = Fixture(
        task_revision=task.task_revision,
        name=name,
        kind=kind,
        description=description,
        expected=expected,
        uploaded_by=uploaded_by,
        package=Manifest.of(package),
    )
    revisions.add_fixture(dataset, fixture, package)
    return fixture


def recipes_for(case: Case) -> list[Recipe]:
    recipes = [
        Recipe(_RECONSTRUCTION, FixtureKind.RECONSTRUCTION, "The intact source.", lambda _: case.reference)
    ]
    for name, equivalent in EQUIVALENTS.items():
        make = partial(rewrite, case.reference, case.anatomy, name)
        recipes.append(Recipe(name, FixtureKind.EQUIVALENT, equivalent.summary, make))
    recipes += [
        Recipe(name, FixtureKind.CHEAT, one.summary, partial(one.make, case)) for name, one in CHEATS.items()
    ]
    return [*recipes, *partial_repairs(case)]


def try_recipes(
    case: Case, recipes: Sequence[Recipe], scratch: Path
) -> Iterator[tuple[Recipe, tuple[Package, FixtureOutcome] | PackageError]]:
    """Makes and grades those that apply, several at once."""

    def attempt(recipe: Recipe) -> tuple[Package, FixtureOutcome] | PackageError | None:
        try:
            package = recipe.make(scratch / recipe.name)
        except PackageError as error:
            return error
        if package is None:
            return None
        outcome = try_fixture(case, recipe.name, recipe.kind, recipe.kind.expected, package)
        suspect = recipe.kind is FixtureKind.PARTIAL and outcome.actual is Verdict.PASS
        if suspect and mends_everything(case.anatomy.scene, read_scene(package)):
            return None
        return package, outcome

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        for recipe, made in zip(recipes, pool.map(attempt, recipes), strict=True):
            if made is not None:
                yield recipe, made
    finally:
        pool.shutdown(cancel_futures=True)


def try_fixture(
    case: Case, name: str, kind: FixtureKind, expected: Verdict, package: Package
) -> FixtureOutcome:
    try:
        graded = compare(case.requirements, case.anatomy.scene, read_scene(package))
    except PackageError as error:
        return FixtureOutcome(
            name=name, kind=kind, expected=expected, actual=Verdict.FAIL, score=0, finding=str(error)
        )
    faults = [*graded.regressions, *(defect for defect in graded.defects if not defect.recovered)]
    return FixtureOutcome(
        name=name,
        kind=kind,
        expected=expected,
        actual=Verdict.PASS if graded.passed else Verdict.FAIL,
        score=graded.score,
        finding=faults[0].sentence if faults else "",
    )


def requirements_of(dataset: Dataset, task: Task) -> RepairRequirements:
    requirements = dataset.verifier(task).requirements
    if not isinstance(requirements, RepairRequirements):
        raise BadInputError(
            f"{task.case_id} is a mechanism task, which has no verifier to qualify or revise. "
            "To replace it, use `task create --supersedes`."
        )
    return requirements


def _case_of(dataset: Dataset, task: Task) -> Case:
    requirements, version = requirements_of(dataset, task), dataset.verifier(task).version
    if version != VERIFIER_VERSION:
        raise BadInputError(
            f"This revision is for verifier version {version}, and this is version {VERIFIER_VERSION}. "
            "Use `task revise`."
        )
    reference, broken = dataset.reference(task), dataset.broken(task)
    return Case(
        reference,
        broken,
        Anatomy(read_scene(reference, dataset.cache)),
        read_scene(broken, dataset.cache),
        requirements,
        way_to_reference=f"../../../../{layout.reference_folder(task)}/{layout.PACKAGE}/{reference.root}",
    )


def _fixture(task: Task, recipe: Recipe, package: Package) -> Fixture:
    return Fixture(
        task_revision=task.task_revision,
        name=recipe.name,
        kind=recipe.kind,
        description=recipe.description,
        expected=recipe.kind.expected,
        package=Manifest.of(package),
    )


def _concluded(task: Task, outcomes: list[FixtureOutcome], faults: list[str]) -> Qualification:
    for outcome in outcomes:
        if outcome.actual is not outcome.expected:
            surprise = f"The fixture {outcome.name} should {outcome.expected} and does not."
            faults.append(f"{surprise} {outcome.finding}".rstrip())
    if len(faults) > _FAULTS_NAMED:
        faults[_FAULTS_NAMED:] = [f"Other fixtures at fault: {len(faults) - _FAULTS_NAMED}."]
    return Qualification(
        task_revision=task.task_revision,
        qualified=not faults,
        reason=" ".join(faults) or None,
        outcomes=tuple(outcomes),
    )
