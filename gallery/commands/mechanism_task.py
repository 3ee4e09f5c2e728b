"""The form of `simrepair task create` that makes a mechanism task."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from grading.authoring import mechanisms
from grading.authoring.listing import Details
from grading.authoring.mechanism_tables import read_items
from grading.dataset import writer
from grading.dataset.files import read_typed
from grading.records.errors import BadInputError
from grading.records.mechanisms import Component, Condition, MechanismRequirements
from grading.records.package import Package
from grading.visual.packages import open_frames


def add_arguments(create: ArgumentParser) -> None:
    group = create.add_argument_group("for a mechanism task, one of these in place of --source")
    inputs = group.add_mutually_exclusive_group()
    inputs.add_argument("--frames", type=Path, help="reference frames: a folder, archive or animated image")
    inputs.add_argument(
        "--components", type=Path, metavar="FILE", help="a chain: CSV or JSON of label, action"
    )
    inputs.add_argument("--goal", metavar="TEXT", help="what the mechanism must achieve; needs --conditions")
    group.add_argument(
        "--conditions", type=Path, metavar="FILE", help="the goal's: CSV or JSON of kind, text"
    )


def is_asked_for(arguments: Namespace) -> bool:
    return any(
        getattr(arguments, name) is not None for name in ("frames", "components", "goal", "conditions")
    )


def create(arguments: Namespace) -> int:
    if arguments.source or arguments.broken or getattr(arguments, "damage", None):
        raise BadInputError("A mechanism task takes no --source, --broken or --damage.")
    if (arguments.goal is None) != (arguments.conditions is None):
        raise BadInputError("--goal and --conditions go together.")
    brief = read_typed(arguments.brief) if arguments.brief else None
    given: Package | MechanismRequirements
    with ExitStack() as stack:
        if arguments.frames:
            given = stack.enter_context(open_frames(arguments.frames))
        elif arguments.components:
            given = mechanisms.chain(read_items(arguments.components, Component))
        else:
            given = mechanisms.goal(arguments.goal, read_items(arguments.conditions, Condition))
        task = mechanisms.create_mechanism_task(
            writer.open_or_create(arguments.dataset),
            arguments.case,
            given,
            details=Details(arguments.title, arguments.category, arguments.licence, arguments.credit),
            brief=brief,
            supersedes=arguments.supersedes,
        )
    print(task.task_revision)
    return 0
