from argparse import ArgumentParser, Namespace
from pathlib import Path

from gallery.commands.startup import index_with_progress, start_django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    parser.add_argument("--rebuild", action="store_true", help="read every record again, changed or not")


def run(arguments: Namespace) -> int:
    start_django(arguments.dataset)
    if arguments.rebuild:
        from gallery.models import Source

        Source.objects.update(stamp="")
    return 1 if index_with_progress() else 0
