"""A published dataset's card, and the flat tables of results and tasks that the card declares."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import NamedTuple, get_args, get_type_hints

from huggingface_hub import DatasetCardData

from grading.dataset import layout
from grading.dataset.folder import Dataset
from grading.hub.selection import Selection
from grading.ranking.summaries import Summary
from grading.records.reports import Method


class _TaskRow(NamedTuple):
    case_id: str
    task_revision: str
    supersedes: str | None
    suite: str
    title: str
    category: str
    licence: str | None
    defect_families: str
    brief: str
    picture: str
    package: str
    root_layer: str | None


class _Identity(NamedTuple):
    """The columns of an episode's row that come before its summary."""

    case_id: str
    suite: str
    task_revision: str
    graded_under: str
    model_config_id: str
    model: str
    scripted: bool
    network: str
    visual_grader: str | None


TABLE_FILES = {"results": "results.jsonl", "tasks": "tasks.jsonl"}
_SPLITS = {"results": "episodes", "tasks": "tasks"}
_COLUMNS = {"results": get_type_hints(_Identity) | get_type_hints(Summary), "tasks": get_type_hints(_TaskRow)}
_DTYPES = {str: "string", bool: "bool", int: "int64", float: "float64", datetime: "string"}

_CARD = """---
{metadata}
---

# {title}

Damaged OpenUSD simulation assets, and attempts to repair them, in SimRepair's dataset format {format}.
It holds {tasks} task revisions and {episodes} episodes.

`tasks.jsonl` has a row a revision, and `results.jsonl`, once there are any, a row an episode. A score is null unless
its status is `scored`. The three methods are never blended, and visual scores compare only within one `visual_grader`.
Rows with `scripted` set come from scripts, not models. The records beside the tables are the evidence: fetch and
check them with `simrepair pull`, then browse them with `simrepair serve`.

**`references/` and `results/` hold the answers.** Do not train on them, and keep them from a model under test.

## Assets

Each asset keeps its own licence.

| Case | Object | Licence | Credit |
|---|---|---|---|
{assets}
"""


def card_and_tables(dataset: Dataset, selection: Selection) -> dict[str, bytes]:
    """The card and its tables, by path. An empty table is left out, since `datasets` refuses to load one."""
    rows = {"results": list(_result_rows(dataset, selection)), "tasks": list(_task_rows(dataset, selection))}
    filled = [name for name in rows if rows[name]]
    tables = {TABLE_FILES[name]: _json_lines(list(_COLUMNS[name]), rows[name]) for name in filled}
    return {**tables, "README.md": _card(dataset, selection, filled)}


def _result_rows(dataset: Dataset, selection: Selection) -> Iterator[tuple[object, ...]]:
    config_of = cache(dataset.config)
    suites = {task.task_revision: task.suite for task in selection.tasks}
    for episode, graded_under, summary in selection.episodes:
        config, visual = (
            config_of(episode.model_config_id),
            episode.leading_reports(graded_under).get(Method.VISUAL),
        )
        identity = _Identity(
            case_id=episode.case_id,
            suite=suites[episode.task_revision],
            task_revision=episode.task_revision,
            graded_under=graded_under,
            model_config_id=episode.model_config_id,
            model=config.model,
            scripted=config.scripted,
            network=config.observation.network,
            visual_grader=visual.grader if visual else None,
        )
        yield (*identity, *summary)


def _task_rows(dataset: Dataset, selection: Selection) -> Iterator[tuple[object, ...]]:
    for task in selection.tasks:
        folder = layout.task_folder(task)
        yield _TaskRow(
            case_id=task.case_id,
            task_revision=task.task_revision,
            supersedes=task.supersedes,
            suite=task.suite,
            title=task.listing.title,
            category=task.listing.category,
            licence=task.listing.licence,
            defect_families=" ".join(task.defect_families),
            brief=dataset.brief(task),
            picture=f"{folder}/{task.picture.path}",
            package=f"{folder}/{layout.PACKAGE}",
            root_layer=task.package.root,
        )


def _json_lines(columns: list[str], rows: list[tuple[object, ...]]) -> bytes:
    lines = (json.dumps(dict(zip(columns, row, strict=True)), default=datetime.isoformat) for row in rows)
    return "".join(f"{line}\n" for line in lines).encode()


def _features(table: str) -> list[dict[str, str]]:
    hints = _COLUMNS[table].items()
    return [{"name": name, "dtype": _DTYPES[(get_args(hint) or [hint])[0]]} for name, hint in hints]


def _card(dataset: Dataset, selection: Selection, tables: list[str]) -> bytes:
    """Declaring the tables and their types stops the pictures, or a column of nulls, from deciding the loader."""
    metadata = DatasetCardData(
        pretty_name=dataset.info.title,
        tags=["benchmark", "openusd", "simulation", "3d"],
        configs=[
            {
                "config_name": name,
                "default": name == tables[0],
                "data_files": [{"split": _SPLITS[name], "path": TABLE_FILES[name]}],
            }
            for name in tables
        ],
        dataset_info=[{"config_name": name, "features": _features(name)} for name in tables],
    )
    assets = {
        (task.case_id, task.listing.title, task.listing.licence or "Not stated", task.listing.credit or "")
        for task in selection.tasks
    }
    licence = f"\nThe records are under {_text(dataset.info.licence)}.\n" if dataset.info.licence else ""
    text = _CARD.format(
        metadata=metadata.to_yaml(),
        title=_text(dataset.info.title),
        format=dataset.info.format,
        tasks=len(selection.tasks),
        episodes=len(selection.episodes),
        assets="\n".join(f"| {' | '.join(map(_text, asset))} |" for asset in sorted(assets)),
    )
    return (text + licence).encode()


def _text(words: str) -> str:
    """Curators' words stay text in Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&#!~]", r"\\\g<0>", " ".join(words.split()))
