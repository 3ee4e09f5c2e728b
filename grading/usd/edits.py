"""Edited copies of packages, each made by one job in the sandbox."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from grading.records.package import Package
from grading.sandbox import jobs
from grading.usd.engine import USD
from grading.usd.steps import Comparison, Layout, Step


def edit_package(
    package: Package, steps: Sequence[Step], into: Path, layout: Layout = Layout.COMPACT
) -> Package | None:
    """Flatten a package, take the steps and save the result in an empty folder.

    None if there are steps and not one of them finds anything to change.
    """
    into.mkdir(parents=True, exist_ok=True)
    into = into.resolve()
    donors = {step.donor.folder for step in steps if hasattr(step, "donor")}
    root = jobs.run(
        USD,
        "grading.usd.confined.editing.job:edit",
        package,
        steps,
        into,
        layout,
        returns=str,
        reads=[package.folder, *donors],
        writes=[into],
    )
    return Package.in_folder(into, root) if root else None


def with_files(edited: Package, source: Package, paths: Iterable[str]) -> Package:
    """Adds files that no layer names, such as a licence, to an edited copy."""
    for path in paths:
        (edited.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.folder / path, edited.folder / path)
    return Package.in_folder(edited.folder, edited.root)


def compare_copy(original: Package, copy: Package) -> Comparison:
    job = "grading.usd.confined.editing.traces:compare_copy"
    return jobs.run(USD, job, original, copy, returns=Comparison, reads=[original.folder, copy.folder])
