"""`simrepair task create`, `task revise` and `task qualify`."""

import argparse
from pathlib import Path

from grading.authoring.listing import Details
from grading.authoring.tasks import create_task
from grading.dataset import writer
from grading.dataset.files import read_typed
from grading.usd.packages import open_package


def add_arguments(parser: argparse.ArgumentParser) -> None:
    create = parser.add_subparsers(required=True, dest="action").add_parser("create")
    create.add_argument("dataset", type=Path)
    create.add_argument("--case", required=True)
    create.add_argument("--source", type=Path, required=True)
    create.add_argument("--broken", type=Path, required=True)
    create.add_argument("--brief", type=Path)
    for option in ("root", "title", "category", "licence", "credit", "supersedes"):
        create.add_argument(f"--{option}")


def run(arguments: argparse.Namespace) -> int:
    with (
        open_package(arguments.source, arguments.root) as source,
        open_package(arguments.broken, preferred_root=source.root) as broken,
    ):
        authored = create_task(
            writer.open_or_create(arguments.dataset),
            arguments.case,
            source,
            broken,
            details=Details(arguments.title, arguments.category, arguments.licence, arguments.credit),
            brief=read_typed(arguments.brief) if arguments.brief else None,
            supersedes=arguments.supersedes,
        )
    print(authored.task.task_revision)
    return 0 if authored.qualification.qualified else 1
