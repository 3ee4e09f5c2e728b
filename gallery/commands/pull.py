from argparse import ArgumentParser, Namespace
from pathlib import Path

from grading.hub.pulling import pull


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="OWNER/NAME", help="the dataset repository")
    parser.add_argument("dataset", type=Path, metavar="DATASET", help="a new or empty folder")
    parser.add_argument("--revision", default="main", help="a commit, tag or branch (default main)")


def run(arguments: Namespace) -> None:
    print(pull(arguments.repo, arguments.revision, arguments.dataset))
