"""The `simrepair` command. A command's module is imported only when it runs, so `convert` loads no Django."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from grading.records.errors import BadInputError, HostError

COMMANDS = {
    "demo": "Build the demo dataset and serve it.",
    "serve": "Serve a dataset, with a worker that converts and grades.",
    "index": "Bring a dataset's index up to date.",
    "verify": "Check every digest and rule of a dataset.",
    "convert": "Convert USD packages to GLB.",
    "probe": "Measure a package's joints, colliders and masses.",
    "render": "Render the trusted picture of a package.",
    "task": "Create, revise or qualify a task.",
    "episode": "Record an attempt that was made elsewhere.",
    "run": "Give tasks to a model and record its attempts.",
    "harbor": "Export tasks to Harbor, or import its jobs.",
    "grade": "Grade what lacks a report, or one candidate.",
    "publish": "Upload a dataset to Hugging Face, or write it to a folder.",
    "pull": "Fetch a dataset from Hugging Face.",
    "schemas": "Write the JSON Schemas of the dataset's records.",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "simrepair_site.settings")
    if not arguments or arguments[0] in ("-h", "--help"):
        print(_overview())
        return 0
    try:
        return _run(arguments[0], arguments[1:])
    except (BadInputError, HostError) as error:
        return _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(
            f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
        )
    except KeyboardInterrupt:
        print("simrepair: interrupted.", file=sys.stderr)
        return 130


def _run(name: str, arguments: list[str]) -> int:
    if name not in COMMANDS:
        from django.core.management import execute_from_command_line

        execute_from_command_line(["simrepair", name, *arguments])
        return 0
    command = importlib.import_module(f"gallery.commands.{name}")
    parser = argparse.ArgumentParser(prog=f"simrepair {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    return command.run(parser.parse_args(arguments)) or 0


def _overview() -> str:
    commands = "\n".join(f"  {name:<9} {summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: simrepair COMMAND [--help]\n\n{commands}\n\n"
        "Django's own commands, such as createsuperuser, work too: set SIMREPAIR_DATASET for them."
    )


def _fail(message: str) -> int:
    print(f"simrepair: {message}", file=sys.stderr)
    return 1
