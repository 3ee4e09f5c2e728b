from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path

from gallery.commands.grade import grade_lacking
from gallery.commands.serve import add_address_arguments, listen, serving
from gallery.commands.terminal import tell, tracked
from grading.dataset import writer
from grading.dataset.folder import Dataset
from grading.demo.building import chain_task, open_demo, repair_task
from grading.demo.campaign import REPLICATES, attempt_task, interrupt_once
from grading.demo.catalogue import EXHIBITS
from grading.demo.chain import attempt_chain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "dataset",
        type=Path,
        nargs="?",
        default=Path("demo-dataset"),
        metavar="DATASET",
        help="default ./demo-dataset",
    )
    add_address_arguments(parser)
    parser.add_argument("--no-serve", action="store_true", help="build and grade everything, then exit")


def run(arguments: Namespace) -> int:
    if arguments.no_serve:
        dataset = open_demo(arguments.dataset)
        _build(dataset)
        return grade_lacking(dataset)
    with listen(arguments.host, arguments.port) as listener:
        dataset = open_demo(arguments.dataset)
        tell("Opening the gallery with its first object. The others will follow.")
        repair_task(dataset, EXHIBITS[0])
        with serving(arguments.dataset, listener) as site:
            _build(dataset)
            tell("All tasks and episodes are in. The worker grades any that lack a report.")
            site.wait()
    return 0


def _build(dataset: Dataset) -> None:
    """The gallery first, then one replicate everywhere before the next, so that rankings are even early."""
    with writer.lock(dataset, "demo"):
        tasks = [repair_task(dataset, exhibit) for exhibit in tracked("Objects", EXHIBITS)]
        for task in tasks:
            if not dataset.is_qualified(task):
                tell(
                    f"{task.case_id} does not qualify, so the gallery leaves it out. `task qualify` says why."
                )
        attempt_chain(dataset, chain_task(dataset))
        interrupt_once(dataset, tasks[0])
        for replicate, task in tracked("Scripts", list(product(range(1, REPLICATES + 1), tasks))):
            attempt_task(dataset, task, replicate)
