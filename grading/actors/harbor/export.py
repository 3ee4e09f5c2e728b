"""A task revision as a Harbor task. The same revision, library and options always give the same bytes."""

import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from grading.actors.harbor import runtime
from grading.actors.harbor.digests import task_checksum, task_digest
from grading.dataset import layout, writer
from grading.dataset.folder import Dataset
from grading.dataset.ledger import add_export
from grading.objective.verifier import VERIFIER_VERSION
from grading.records.base import now
from grading.records.configs import Network
from grading.records.datasets import DatasetInfo, HarborExport
from grading.records.errors import BadInputError
from grading.records.tasks import Suite, Task

SUBMISSION = "/app/submission"

_HOW_TO_WORK = """

## Your environment

- The damaged package is in `/app/asset`. Its root layer is `{root}`.
- `/app/input.png` is a picture of it.
- `probe /app/asset` measures a package's joints, colliders and masses; `--json` gives every figure.
- `python3` has OpenUSD (`from pxr import Usd`), which reads and writes binary layers too.

Put the whole repaired package in `/app/submission`, with the same root layer. Nothing else is graded.
"""


@dataclass(frozen=True)
class Terms:
    """What the agent is allowed."""

    network: Network = Network.ALLOWLIST
    allowed_hosts: tuple[str, ...] = ()
    """Beside the model's own endpoint, which Harbor adds."""
    max_seconds: float = 1800


def export_task(dataset: Dataset, task: Task, into: Path, terms: Terms) -> tuple[Path, HarborExport]:
    """An earlier export in the same place is replaced. A folder that anyone has changed is not."""
    _check_exportable(dataset, task)
    writer.check_output(dataset, into)
    target = into / f"{task.case_id}-{task.task_revision[:12]}"
    ours = {export.harbor_task_digest for export in dataset.exports(task.task_revision)}
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=into) as scratch:
        folder = Path(scratch, "task")
        contents = _contents(dataset, task, terms)
        writer.fill(folder, contents)
        for script in (path for path in contents if path.endswith(".sh")):
            (folder / script).chmod(0o755)
        export = HarborExport(
            task_revision=task.task_revision,
            harbor_task_digest=task_digest(folder),
            harbor_checksum=task_checksum(folder),
            network=terms.network,
            exported_at=now(),
        )
        if target.exists() and task_digest(target) not in {*ours, export.harbor_task_digest}:
            raise BadInputError(
                f"{target} exists and is not an untouched export. Remove it, or use another -o."
            )
        add_export(dataset, export)
        if target.exists():
            target.rename(Path(scratch, "replaced"))
        folder.rename(target)
    return target, export


def _check_exportable(dataset: Dataset, task: Task) -> None:
    if task.suite is not Suite.REPAIR:
        raise BadInputError(f"{task.case_id} is a mechanism task, which has no objective verifier to export.")
    if dataset.verifier(task).version != VERIFIER_VERSION:
        raise BadInputError(f"{task.case_id} was made for an older verifier. Run `task revise` first.")


def _contents(dataset: Dataset, task: Task, terms: Terms) -> writer.Contents:
    instruction = dataset.brief(task).rstrip() + _HOW_TO_WORK.format(root=task.package.root)
    parts: dict[str, writer.Contents] = {
        "environment": _environment(dataset, task),
        "tests": _tests(dataset, task),
        "solution": {
            "package": dataset.reference(task),
            "solve.sh": _script(f"mkdir -p {SUBMISSION}", f"cp -R /solution/package/. {SUBMISSION}"),
        },
    }
    nested = {f"{name}/{path}": content for name, part in parts.items() for path, content in part.items()}
    return {"task.toml": _settings(task, terms), "instruction.md": instruction.encode(), **nested}


def _environment(dataset: Dataset, task: Task) -> writer.Contents:
    """All that the agent's image is built from. It takes nothing from `references/`."""
    return {
        **runtime.runtime_files(runtime.FOR_AGENT),
        "asset": dataset.broken(task),
        "input.png": dataset.picture(task),
        "probe.sh": _script(
            f'{runtime.python_command("probing")} {shlex.quote(task.package.root or "")} "$@"'
        ),
        "Dockerfile": runtime.dockerfile(
            "COPY probe.sh /usr/local/bin/probe",
            "RUN chmod +x /usr/local/bin/probe",
            "COPY asset /app/asset",
            "COPY input.png /app/input.png",
        ),
    }


def _tests(dataset: Dataset, task: Task) -> writer.Contents:
    """The verifier's own image, with a dataset of this one task."""
    public, private = layout.task_folder(task), layout.reference_folder(task)
    records = [f"{public}/{name}" for name in ("task.json", task.brief.path)] + [f"{private}/verifier.json"]
    return {
        **runtime.runtime_files(runtime.FOR_VERIFIER),
        **{f"dataset/{path}": dataset.files.read(path) for path in records},
        f"dataset/{layout.INFO}": DatasetInfo(title=task.case_id),
        f"dataset/{public}/{layout.PACKAGE}": dataset.broken(task),
        f"dataset/{private}/{layout.PACKAGE}": dataset.reference(task),
        "test.sh": _script(
            f"{runtime.python_command('verifying')} /tests/dataset {SUBMISSION} /logs/verifier"
        ),
        "Dockerfile": runtime.dockerfile("COPY dataset /tests/dataset", "COPY test.sh /tests/test.sh"),
    }


def _settings(task: Task, terms: Terms) -> bytes:
    """Only the agent's own phase is restricted: Harbor installs most agents from the network before it."""
    restricted = terms.network is Network.ALLOWLIST
    allowlist = {"network_mode": "allowlist", "allowed_hosts": sorted(terms.allowed_hosts)}
    settings = {
        "schema_version": "1.4",
        "artifacts": [SUBMISSION],
        "task": {
            "name": f"simrepair/{task.case_id}-{task.task_revision[:12]}",
            "description": task.listing.title,
        },
        "metadata": {"case_id": task.case_id, "task_revision": task.task_revision},
        "agent": {"timeout_sec": float(terms.max_seconds), **(allowlist if restricted else {})},
        "verifier": {"timeout_sec": 900.0, "environment_mode": "separate"},
        "environment": {"build_timeout_sec": 1200.0},
    }
    return tomli_w.dumps(settings).encode()


def _script(*commands: str) -> bytes:
    return "".join(f"{line}\n" for line in ("#!/bin/sh", "set -eu", *commands)).encode()
