"""Any list, whole and streamed, as `?format=csv` or `?format=jsonl`."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from django.http import StreamingHttpResponse
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

Row = Mapping[str, Any]


class Csv(JSONRenderer):
    """Lets DRF negotiate the format. Rows bypass it, so all that it renders is an error."""

    media_type = "text/csv"
    format = "csv"


class JsonLines(JSONRenderer):
    media_type = "application/jsonl"
    format = "jsonl"


RENDERERS = [JSONRenderer, Csv, JsonLines]


def wants_export(request: Request) -> bool:
    return isinstance(request.accepted_renderer, Csv | JsonLines)


def export(request: Request, name: str, fields: Sequence[str], rows: Iterable[Row]) -> StreamingHttpResponse:
    renderer = request.accepted_renderer
    lines = (
        _csv_lines(fields, rows) if isinstance(renderer, Csv) else (f"{json.dumps(row)}\n" for row in rows)
    )
    return StreamingHttpResponse(
        iter(lambda: "".join(islice(lines, 500)), ""),
        content_type=f"{renderer.media_type}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.{renderer.format}"'},
    )


def _csv_lines(fields: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield _csv_line(fields)
    for row in rows:
        yield _csv_line(row[field] for field in fields)


def _csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(spreadsheet_cell, values))
    return line.getvalue()


def spreadsheet_cell(value: object) -> object:
    """Null stays empty, and text that a spreadsheet would take for a formula gets a leading apostrophe."""
    if isinstance(value, list | dict):
        return json.dumps(value)
    if isinstance(value, str) and (
        value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return value
