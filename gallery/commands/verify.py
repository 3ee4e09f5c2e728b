from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from gallery.commands.terminal import tell, tracked
from grading.dataset.folder import Dataset
from grading.dataset.verification import faults


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET")


def run(arguments: Namespace) -> int:
    found = list(faults(Dataset(arguments.dataset), partial(tracked, "Verifying")))
    for fault in found:
        print(fault)
    tell(f"Faults: {len(found)}." if found else "Every digest and rule holds.")
    return 1 if found else 0
