"""The lists of components and conditions that people type, as CSV or JSON."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias, TypeVar

from pydantic import ValidationError

from grading.dataset.files import explain, read_typed
from grading.records.errors import BadInputError
from grading.records.mechanisms import Component, Condition

Item = TypeVar("Item", Component, Condition)
Rows: TypeAlias = Iterator[tuple[str, dict[str, object]]]
"""Each row's place in its file, and its cells by column."""

_DELIMITERS = ",;\t|"
_LARGEST_BYTES = 1024**2


def read_items(path: Path, kind: type[Item]) -> tuple[Item, ...]:
    """An item with no id is numbered. Columns other than the record's fields are left aside."""
    if path.stat().st_size > _LARGEST_BYTES:
        raise BadInputError(f"{path} is over {_LARGEST_BYTES:,} bytes.")
    columns = [name for name in kind.model_fields if name != "id"]
    rows = _json_rows(path) if path.suffix.lower() == ".json" else _csv_rows(path, columns)
    items = []
    for number, (place, row) in enumerate(rows, start=1):
        cells = {name: row[name] for name in columns if name in row}
        if isinstance(stage := cells.get("kind"), str):
            cells["kind"] = stage.strip().casefold().replace("behavior", "behaviour")
        name = str(number if row.get("id") in (None, "") else row["id"])
        try:
            items.append(kind.model_validate({**cells, "id": name}))
        except ValidationError as error:
            raise BadInputError(f"{path}, {place}: {explain(error)}.") from error
    if not items:
        raise BadInputError(f"{path} lists no {kind.__name__.lower()}.")
    return tuple(items)


def _json_rows(path: Path) -> Rows:
    try:
        rows = json.loads(read_typed(path))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{path} is not JSON: {error}.") from error
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise BadInputError(f"{path} must hold a list of objects.")
    for number, row in enumerate(rows, start=1):
        yield f"item {number}", {_column(name): value for name, value in row.items()}


def _csv_rows(path: Path, columns: list[str]) -> Rows:
    """The header is the first line that names the columns, whatever is above it and whatever divides it."""
    lines = read_typed(path).splitlines(keepends=True)
    for number, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            header = [_column(cell) for cell in line.replace('"', "").split(delimiter)]
            if set(columns) <= set(header):
                return _below(path, header, _cells(path, lines, number, delimiter))
    raise BadInputError(f"{path} has no header line with the columns {' and '.join(columns)}.")


def _cells(path: Path, lines: list[str], skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strictly, or a quote left open would swallow the rows after it.
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield skipped + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadInputError(
            f"{path}, line {skipped + reader.line_num}: {error}. Check its quotes."
        ) from error


def _below(path: Path, header: list[str], lines: Iterator[tuple[int, list[str]]]) -> Rows:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise BadInputError(f"{path} has more than one column called {repeated[0]}.")
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise BadInputError(
                f"{path}, line {number}: has more cells than the header. Put quotes around text with commas."
            )
        if [_column(cell) for cell in cells] != header:
            yield f"line {number}", dict(zip(header, cells, strict=False))


def _column(name: str) -> str:
    return name.strip().casefold()
