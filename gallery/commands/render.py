"""`simrepair render`: the trusted picture of a package."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grading.records.errors import BadInputError
from grading.render.engine import MITSUBA
from grading.usd.engine import USD

_SIZES = range(16, 4097)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("package", type=Path, help="a folder, .usdz, zip, tar or root layer")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.png")
    parser.add_argument("--root", help="the root layer, where the package has several")
    parser.add_argument("--size", type=int, default=512, help="the picture's side in pixels (default 512)")


def run(arguments: Namespace) -> None:
    if arguments.size not in _SIZES:
        raise BadInputError(f"--size must be from {_SIZES[0]} to {_SIZES[-1]}, not {arguments.size}.")
    if arguments.output.suffix.lower() != ".png":
        raise BadInputError(f"The picture is a PNG, so its name must end in .png, unlike {arguments.output}.")
    # The engines load while this process loads the rest.
    USD.start()
    MITSUBA.start()
    from grading.dataset.atomic import write_file
    from grading.render.picture import render_picture
    from grading.usd.scenes import read_path

    scene = read_path(arguments.package, arguments.root)
    write_file(arguments.output, render_picture(scene, size=arguments.size), durable=False)
