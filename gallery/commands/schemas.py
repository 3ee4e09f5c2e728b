import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grading.records.kinds import RECORDS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write")


def run(arguments: Namespace) -> None:
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, record in RECORDS.items():
        path = arguments.out / f"{name}.schema.json"
        path.write_text(json.dumps(record.model_json_schema(), indent=2) + "\n")
        print(path)
