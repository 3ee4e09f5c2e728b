"""The OpenAPI schema, and a page on which to read and try it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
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
        {
            "path": path,
            "description": item["get"]["description"],
            "fields": _fields(item["get"]),
            "parameters": [{**one, "hint": _hint(one)} for one in item["get"].get("parameters", ())],
        }
        for path, item in _openapi()["paths"].items()
    ]
    episodes_url = request.build_absolute_uri(reverse("api-episode-list"))
    return render(request, "results/api.html", {"operations": operations, "episodes_url": episodes_url})


def _hint(parameter: dict[str, Any]) -> str:
    """A description without the list of choices that ends it, since the field's menu has those."""
    description: str = parameter.get("description", "")
    return description.partition("* `")[0].strip()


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
