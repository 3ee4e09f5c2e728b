"""The OpenAPI schema, and a page on which to read and try it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator


@cache
def _openapi() -> dict[str, Any]:
    document: dict[str, Any] = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return document


@require_safe
def schema(_request: HttpRequest) -> HttpResponse:
    return JsonResponse(_openapi())


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    operations = [
        {"path": path, "is_fixed": "{" not in path, "fields": _fields(item["get"]), **item["get"]}
        for path, item in _openapi()["paths"].items()
    ]
    return render(request, "results/api.html", {"operations": operations})


def _fields(operation: dict[str, Any]) -> list[str]:
    """The names in a response, or in its rows if it is a list."""
    shape = operation["responses"]["200"]["content"]["application/json"]["schema"]
    while True:
        if "$ref" in shape:
            shape = _openapi()["components"]["schemas"][shape["$ref"].rpartition("/")[2]]
        elif inner := shape.get("items") or shape.get("properties", {}).get("results"):
            shape = inner
        else:
            return list(shape.get("properties", ()))
