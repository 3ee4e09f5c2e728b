"""A task's catalogue entry: what the curator says, filled in from what the package itself states."""

import re
from dataclasses import dataclass

from pydantic import ValidationError

from grading.dataset.files import explain
from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.records.tasks import Listing
from grading.scene.model import Scene

_LICENCE_FILE = re.compile(
    r"(.*[-_ ])?(licen[cs]e|copying|notice)([-_ ][\w-]*)?(\.(txt|md|rst))?", re.IGNORECASE
)
_COPYRIGHT_LINE = re.compile(r"^\W*(copyright (?:\(c\) |© )?\d{4}.{1,160})$", re.IGNORECASE | re.MULTILINE)
_STATEMENT_BYTES = 200_000

# SPDX identifiers, each with words that only its own text holds.
_LICENCES = {
    "Apache-2.0": r"Apache License,? Version 2\.0",
    "MIT": r"Permission is hereby granted, free of charge",
    "BSD-3-Clause": r"Redistribution and use in source and binary forms.{0,1500}Neither the name",
    "BSD-2-Clause": r"Redistribution and use in source and binary forms(?!.{0,1500}Neither the name)",
    "CC0-1.0": r"CC0 1\.0",
    "CC-BY-4.0": r"Attribution 4\.0 International",
    "CC-BY-SA-4.0": r"Attribution-ShareAlike 4\.0",
    "CC-BY-NC-4.0": r"Attribution-NonCommercial 4\.0",
    "CC-BY-NC-SA-4.0": r"Attribution-NonCommercial-ShareAlike 4\.0",
}


@dataclass(frozen=True)
class Details:
    """What a curator says of an asset. Whatever is left out is taken from the package."""

    title: str | None = None
    category: str | None = None
    licence: str | None = None
    credit: str | None = None


def licence_files(package: Package) -> tuple[str, ...]:
    return tuple(file.path for file in package.files if _LICENCE_FILE.fullmatch(file.path.rpartition("/")[2]))


def listing_of(details: Details, source: Package, broken: Scene) -> Listing:
    statements = {path: _statement(source, path) for path in licence_files(source)}
    holders = [line.strip() for text in statements.values() for line in _COPYRIGHT_LINE.findall(text)]
    try:
        return Listing(
            title=details.title or _title(source),
            category=details.category or "other",
            licence=details.licence or _licence(statements),
            credit=details.credit or "; ".join(dict.fromkeys(holders)) or None,
            joint_types=tuple(sorted({joint.type.value for joint in broken.joints})),
        )
    except ValidationError as error:
        raise BadInputError(f"The task cannot be listed. {explain(error)}.") from error


def _statement(package: Package, path: str) -> str:
    with (package.folder / path).open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_STATEMENT_BYTES)


def _title(source: Package) -> str:
    stem = (source.root or "").rpartition("/")[2].rpartition(".")[0]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_\s]+", " ", stem).strip()
    return words.capitalize()[:200] or "Untitled"


def _licence(statements: dict[str, str]) -> str | None:
    text = " ".join(" ".join(statements.values()).split())
    named = [name for name, wording in _LICENCES.items() if re.search(wording, text, re.IGNORECASE)]
    if named:
        return " AND ".join(named)
    return f"See {next(iter(statements))}"[:200] if statements else None
