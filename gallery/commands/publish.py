from argparse import ArgumentParser, Namespace
from pathlib import Path

from gallery.commands.terminal import tell
from grading.dataset.folder import Dataset
from grading.hub.publishing import publish, write_public_copy
from grading.records.errors import BadInputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--repo", metavar="OWNER/NAME", help="the dataset repository to upload to")
    where.add_argument("-o", "--out", type=Path, metavar="DIR", help="write a folder and upload nothing")
    parser.add_argument("--public", action="store_true", help="if the repository is new, let anyone see it")


def run(arguments: Namespace) -> None:
    if arguments.public and arguments.out:
        raise BadInputError("--public is for a new repository, and --out uploads nothing.")
    dataset = Dataset(arguments.dataset)
    tell("Verifying and copying what is public.")
    if arguments.out:
        selection, result = write_public_copy(dataset, arguments.out), str(arguments.out)
    else:
        selection, result = publish(dataset, arguments.repo, public=arguments.public)
    tell(
        f"Revisions: {len(selection.tasks)}. Episodes: {len(selection.episodes)}, leaving out "
        f"{selection.withheld_episodes} that are held, withdrawn, unfinished or on an unqualified revision."
    )
    print(result)
