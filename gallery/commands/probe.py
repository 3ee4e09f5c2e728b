"""`simrepair probe`: a package's joints, colliders, masses and problems."""

import argparse
from pathlib import Path

from grading.usd.engine import USD


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("package", type=Path, help="a folder, usdz, zip, tar or root layer")
    parser.add_argument("--root", help="the root layer's path within the package")
    parser.add_argument("--json", action="store_true", help="print JSON, in radians, instead of text")


def run(arguments: argparse.Namespace) -> None:
    USD.start()  # It loads OpenUSD on another core while we import the rest.
    from grading.scene.probe import probe, probe_json, probe_text
    from grading.usd.scenes import read_path

    measured = probe(read_path(arguments.package, arguments.root, thumbnails=False))
    print(probe_json(measured) if arguments.json else probe_text(measured))
