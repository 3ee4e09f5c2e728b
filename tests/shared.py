"""The real assets and cases, which keep their own licences and live beside the checkout."""

import csv
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("SIMREPAIR_TEST_DATA", Path(__file__).parents[2] / "shared"))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real assets are not in ../shared")


def corpus(group=""):
    """{name: (folder, root layer)} for assets whose name starts with `group`; empty where they are absent."""
    if not SHARED.is_dir():
        return {}
    with (SHARED / "corpus/INDEX.tsv").open() as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["folder"].startswith(group)]
    return {row["folder"]: (SHARED / "corpus" / row["folder"], row["root_layer"]) for row in rows}
