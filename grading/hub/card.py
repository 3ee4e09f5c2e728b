"""A published dataset's card, and the flat table of results that the card declares."""

import json
import re
from datetime import datetime
from functools import cache
from typing import get_args, get_type_hints

from huggingface_hub import DatasetCardData

from grading.dataset.folder import Dataset
from grading.hub.selection import Selection
from grading.ranking.summaries import Summary

TABLE = "results.jsonl"

_IDENTITY = {"case_id": str, "task_revision": str, "graded_under": str, "model_config_id": str}
_COLUMNS = {**_IDENTITY, "model": str, "scripted": bool, "network": str, **get_type_hints(Summary)}
_DTYPES = {str: "string", bool: "bool", int: "int64", float: "float64", datetime: "string"}

_CARD = """---
{metadata}
---

# {title}

Damaged OpenUSD simulation assets, and attempts to repair them, in SimRepair's dataset format {format}.
It holds {tasks} task revisions and {episodes} episodes.

`{table}` has a row an episode. A score is null unless its status is `scored`, and the three methods are never
blended. Rows with `scripted` set come from scripts, not models. The records beside it are the evidence: fetch and
check them with `simrepair pull`, then browse them with `simrepair serve`.

**`references/` and `results/` hold the answers.** Do not train on them, and keep them from a model under test.

## Assets

Each asset keeps its own licence.

| Case | Object | Licence | Credit |
|---|---|---|---|
{assets}
"""


def results_table(dataset: Dataset, selection: Selection) -> bytes:
    config_of, lines = cache(dataset.config), []
    for episode, graded_under, summary in selection.episodes:
        config = config_of(episode.model_config_id)
        identity = (episode.case_id, episode.task_revision, graded_under, episode.model_config_id)
        values = (*identity, config.model, config.scripted, config.observation.network, *summary)
        lines.append(json.dumps(dict(zip(_COLUMNS, values, strict=True)), default=datetime.isoformat) + "\n")
    return "".join(lines).encode()


def card(dataset: Dataset, selection: Selection) -> bytes:
    """Declaring the table and its types stops the pictures, or a column of nulls, from deciding how it loads."""
    features = [
        {"name": name, "dtype": _DTYPES[(get_args(hint) or [hint])[0]]} for name, hint in _COLUMNS.items()
    ]
    metadata = DatasetCardData(
        pretty_name=dataset.info.title,
        tags=["benchmark", "openusd", "simulation", "3d"],
        configs=[{"config_name": "default", "data_files": [{"split": "episodes", "path": TABLE}]}],
        dataset_info={"features": features},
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
        table=TABLE,
        assets="\n".join(f"| {' | '.join(map(_text, asset))} |" for asset in sorted(assets)),
    )
    return (text + licence).encode()


def _text(words: str) -> str:
    """Curators' words stay text in Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&#!~]", r"\\\g<0>", " ".join(words.split()))
