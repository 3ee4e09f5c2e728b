"""`simrepair task create`, `task revise` and `task qualify`."""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

from gallery.commands import mechanism_task
from gallery.commands.grade import grade_lacking
from gallery.commands.terminal import tell
from grading.authoring.damage import DAMAGE_KINDS, Damage
from grading.authoring.listing import Details
from grading.authoring.qualification import qualify
from grading.authoring.tasks import Authored, create_task, revise_task
from grading.dataset import writer
from grading.dataset.files import read_typed
from grading.dataset.folder import Dataset
from grading.records.errors import BadInputError
from grading.records.fixtures import Qualification
from grading.records.package import Package
from grading.records.tasks import Suite, Task
from grading.render.engine import MITSUBA
from grading.usd.edits import EDITOR
from grading.usd.engine import USD
from grading.usd.packages import open_package


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    kinds = "".join(f"\n  {name:<19} {kind.summary}" for name, kind in DAMAGE_KINDS.items())
    create = actions.add_parser(
        "create",
        help="make a task, qualify it and print its revision",
        epilog=f"damage kinds:{kinds}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    _add_create_arguments(create)
    revise = actions.add_parser(
        "revise", help="supersede a revision, under today's verifier or with a new brief"
    )
    again = actions.add_parser("qualify", help="generate and grade a revision's fixtures again")
    for action, function in ((create, _create), (revise, _revise), (again, _qualify)):
        action.add_argument("dataset", type=Path, metavar="DATASET")
        action.set_defaults(action=function)
    for action in (revise, again):
        action.add_argument(
            "--task", metavar="REV", help="a revision, or its first characters (default: all)"
        )
    for action in (create, revise):
        action.add_argument("--brief", type=Path, metavar="FILE", help="the brief, in Markdown")


def run(arguments: Namespace) -> int:
    return int(arguments.action(arguments))


def _add_create_arguments(create: ArgumentParser) -> None:
    create.add_argument("--case", required=True, metavar="ID", help="the object's lineage, such as R01")
    create.add_argument("--source", type=Path, metavar="PACKAGE", help="the intact asset")
    create.add_argument("--root", help="its root layer, where that is not clear")
    broken = create.add_mutually_exclusive_group()
    broken.add_argument("--broken", type=Path, metavar="PACKAGE", help="a copy that you have damaged")
    broken.add_argument("--damage", metavar="KIND,…", help="the damage to do, from the kinds below")
    create.add_argument("--broken-root", metavar="ROOT", help="the copy's root layer (default: the source's)")
    create.add_argument("--seed", type=int, default=0, metavar="N", help="chooses the places and amounts")
    create.add_argument("--title", help="default: from the root layer's name")
    create.add_argument("--category", help="such as furniture")
    create.add_argument("--licence", "--license", help="default: from the package's licence file")
    create.add_argument("--credit", help="default: from the package's copyright lines")
    create.add_argument("--supersedes", metavar="REV", help="the revision of this case that it replaces")
    mechanism_task.add_arguments(create)


def _create(arguments: Namespace) -> int:
    if mechanism_task.is_asked_for(arguments):
        return mechanism_task.create(arguments)
    writer.check_slug("case id", arguments.case)
    brief = read_typed(arguments.brief) if arguments.brief else None
    for engine in (USD, EDITOR, MITSUBA):  # Each takes a while to load, and they can do so side by side.
        engine.start()
    with _inputs(arguments) as (source, broken):
        dataset = writer.open_or_create(arguments.dataset)
        details = Details(arguments.title, arguments.category, arguments.licence, arguments.credit)
        authored = create_task(
            dataset,
            arguments.case,
            source,
            broken,
            details=details,
            brief=brief,
            supersedes=arguments.supersedes,
        )
    return _announce(authored)


@contextmanager
def _inputs(arguments: Namespace) -> Iterator[tuple[Package, Package | Damage]]:
    if not arguments.source or not (arguments.broken or arguments.damage is not None):
        raise BadInputError("Give --source, and either --broken or --damage.")
    kinds = (arguments.damage or "").replace("-", "_").replace(",", " ").split()
    damage = None if arguments.broken else Damage(tuple(kinds), arguments.seed)
    with ExitStack() as stack:
        source = stack.enter_context(open_package(arguments.source, arguments.root))
        yield (
            source,
            damage or stack.enter_context(open_package(arguments.broken, arguments.broken_root, source.root)),
        )


def _revise(arguments: Namespace) -> int:
    dataset = Dataset(arguments.dataset)
    if arguments.brief and not arguments.task:
        raise BadInputError("A brief is one task's own: name that task with --task.")
    brief = read_typed(arguments.brief) if arguments.brief else None
    codes = [_announce(revise_task(dataset, task, brief=brief)) for task in _chosen(dataset, arguments.task)]
    if any(dataset.episodes()):
        with redirect_stdout(sys.stderr):
            codes.append(grade_lacking(dataset))
    return max(codes)


def _qualify(arguments: Namespace) -> int:
    dataset = Dataset(arguments.dataset)
    codes = []
    for task in _chosen(dataset, arguments.task):
        qualification = qualify(dataset, task)
        print(f"{task.case_id} {task.task_revision}")
        for outcome in qualification.outcomes:
            surprise = "  WRONG" * (outcome.actual is not outcome.expected)
            verdicts = f"expected {outcome.expected}  actual {outcome.actual}"
            print(f"  {outcome.name:<20} {verdicts}  score {outcome.score:.2f}{surprise}")
        codes.append(_tell_verdict(qualification))
    return max(codes)


def _chosen(dataset: Dataset, revision: str | None) -> list[Task]:
    """Without a revision, each repair task that is neither superseded nor withdrawn, qualified or not."""
    if revision is not None:
        return [dataset.task(revision)]
    standing = dataset.standing()
    listed = [task for task in dataset.tasks() if not standing.hides(task.task_revision)]
    superseded = {task.supersedes for task in listed}
    tasks = [task for task in listed if task.suite is Suite.REPAIR and task.task_revision not in superseded]
    if not tasks:
        raise BadInputError(f"{dataset.root} has no repair task.")
    return tasks


def _announce(authored: Authored) -> int:
    for note in authored.notes:
        tell(note)
    print(authored.task.task_revision)
    return _tell_verdict(authored.qualification)


def _tell_verdict(qualification: Qualification) -> int:
    if qualification.qualified:
        tell(f"Qualified: all {len(qualification.outcomes)} fixtures got their expected verdicts.")
        return 0
    tell(f"Not qualified, so the revision stays out of the gallery and the ranking. {qualification.reason}")
    return 1
