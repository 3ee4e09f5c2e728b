"""`simrepair convert`: USD packages to GLB files."""

import os
import re
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count
from pathlib import Path

from grading.records.errors import BadInputError, HostError
from grading.usd.engine import USD

_PACKAGE_SUFFIX = re.compile(r"(?<=.)\.(tar\.\w+|\w+)$")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_PROBLEMS_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "packages", nargs="+", type=Path, metavar="PACKAGE", help="a folder, .usdz, zip, tar or root layer"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        help="FILE.glb for one package, or a folder for any number",
    )
    parser.add_argument("--root", help="the root layer, where a package has several")


def run(arguments: Namespace) -> int:
    packages: list[Path] = arguments.packages
    targets = _targets(packages, arguments.output)
    USD.start()  # It loads while this process loads the rest.
    from gallery.commands.terminal import tell, tracked

    if len(packages) == 1:
        for line in _convert(packages[0], arguments.root, targets[0]):
            tell(line)
        print(targets[0])
        return 0

    failures = 0
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        jobs = [
            (package, target, pool.submit(_convert, package, arguments.root, target))
            for package, target in zip(packages, targets, strict=True)
        ]
        for package, target, job in tracked("Converting", jobs):
            try:
                for line in job.result():
                    tell(f"{package}: {line}")
                print(target)
            except (BadInputError, HostError, OSError) as error:
                failures += 1
                tell(f"simrepair: {package}: {error}")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failures:
        tell(f"simrepair: {failures} of {len(packages)} packages were not converted.")
    return 1 if failures else 0


def _convert(package: Path, root: str | None, target: Path) -> list[str]:
    """Returns what the user should know about the result."""
    from grading.dataset.atomic import write_file
    from grading.gltf.glb import scene_to_glb
    from grading.usd.scenes import read_path

    scene = read_path(package, root, thumbnails=False)
    write_file(target, scene_to_glb(scene), durable=False)
    lines = [
        f"{problem.kind}: {problem.path}: {problem.message}" for problem in scene.problems[:_PROBLEMS_SHOWN]
    ]
    if len(scene.problems) > _PROBLEMS_SHOWN:
        lines.append(
            f"{len(scene.problems) - _PROBLEMS_SHOWN:,} more problems. `simrepair probe` lists them."
        )
    if not scene.visuals:
        lines.append("Nothing in the package is visible, so the GLB shows nothing.")
    return [_UNPRINTABLE.sub("?", line) for line in lines]  # They quote the package.


def _targets(packages: list[Path], output: Path) -> list[Path]:
    if output.suffix.lower() == ".glb" and not output.is_dir():
        if len(packages) > 1:
            raise BadInputError(f"{len(packages)} packages do not fit in {output.name}. Give -o a folder.")
        return [output]
    if output.is_file() or (output.suffix.lower() == ".gltf" and not output.is_dir()):
        raise BadInputError(f"-o takes a name that ends in .glb, or a folder. {output} is neither.")
    taken: set[str] = set()
    targets = []
    for package in packages:
        stem = package.resolve().name if package.is_dir() else _PACKAGE_SUFFIX.sub("", package.name)
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        # Without regard to case, since some file systems have none.
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        targets.append(output / f"{name}.glb")
    return targets
