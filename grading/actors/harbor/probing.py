"""The `probe` command in an exported task's environment."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from grading.records.errors import BadInputError, HostError
from grading.scene.probe import probe, probe_json, probe_text
from grading.usd.packages import open_package
from grading.usd.scenes import read_scene


def main() -> None:
    parser = ArgumentParser(prog="probe", description="Measure a package's joints, colliders and masses.")
    parser.add_argument("package", type=Path, help="a folder, an archive or a root layer")
    parser.add_argument("--root", help="its root layer, if that is not the task's")
    parser.add_argument("--json", action="store_true", help="give every figure as JSON")
    task_root = sys.argv.pop(1)
    arguments = parser.parse_args()
    try:
        with open_package(arguments.package, arguments.root, task_root) as package:
            measured = probe(read_scene(package))
    except (BadInputError, HostError) as error:
        sys.exit(f"probe: {error}")
    print(probe_json(measured) if arguments.json else probe_text(measured))


if __name__ == "__main__":
    main()
