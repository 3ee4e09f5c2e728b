"""Edited copies of packages, each made by one job in the sandbox."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from grading.records.package import Package
from grading.sandbox import jobs
from grading.sandbox.engines import Engine
from grading.usd.steps import Borrowing, Comparison, Layout, Step

# Apart from the reader's fork server, whose start `convert` and `probe` have to wait for.
EDITOR = Engine(*(f"grading.usd.confined.{name}" for name in ("preload", "editing.job", "editing.traces")))


def edit_package(
    package: Package, steps: Sequence[Step], into: Path, layout: Layout = Layout.COMPACT
) -> Package | None:
    """Flatten a package, take the steps and save the result in an empty folder.

    None if there are steps and not one of them finds anything to change.
    """
    into.mkdir(parents=True, exist_ok=True)
    into = into.resolve()
    package, steps = _absolute(package), [_with_absolute_donor(step) for step in steps]
    donors = {step.donor.folder for step in steps if isinstance(step, Borrowing)}
    root = jobs.run(
        EDITOR,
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
    original, copy = _absolute(original), _absolute(copy)
    return jobs.run(EDITOR, job, original, copy, returns=Comparison, reads=[original.folder, copy.folder])


def _absolute(package: Package) -> Package:
    """A job has a working folder of its own."""
    return replace(package, folder=package.folder.resolve())


def _with_absolute_donor(step: Step) -> Step:
    return replace(step, donor=_absolute(step.donor)) if isinstance(step, Borrowing) else step
