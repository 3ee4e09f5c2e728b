"""A model configuration as a person types it, in JSON or TOML."""

import json
import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from grading.dataset.files import explain, read_typed
from grading.records.base import Record
from grading.records.configs import ModelConfig
from grading.records.errors import BadInputError
from grading.records.secrets import without_secrets

M = TypeVar("M", bound=BaseModel)

_FREE_TEXT = ("stop", "user")
_NOT_TEXT = re.compile(r"\s*(-?[\d.,]+|true|false)?\s*")


class Prices(Record):
    """US dollars per million tokens."""

    input: float = Field(ge=0, le=1e6)
    """For prompt tokens."""
    output: float = Field(ge=0, le=1e6)
    """For completion tokens, reasoning included."""
    cached: float | None = Field(default=None, ge=0, le=1e6)
    """For prompt tokens that the provider had cached. Null means the same as `input`."""

    def cost_usd(self, prompt_tokens: int, cached_tokens: int, completion_tokens: int) -> float:
        cached_tokens = min(cached_tokens, prompt_tokens)
        cached_price = self.input if self.cached is None else self.cached
        prompt = (prompt_tokens - cached_tokens) * self.input + cached_tokens * cached_price
        return (prompt + completion_tokens * self.output) / 1e6


class Access(Record):
    """How a model is reached and billed. Neither changes what it does, so neither is in its identity."""

    base_url: str | None = None
    """An OpenAI-compatible endpoint."""
    prices: Prices | None = None
    """Null leaves the cost to what the endpoint reports."""


@dataclass(frozen=True)
class ConfigFile:
    config: ModelConfig
    access: Access
    had_keys: bool = False
    """Whether anything was dropped because it looked like a key."""


def checked(kind: type[M], fields: object, source: str) -> M:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise BadInputError(f"{source}: {explain(error)}.") from error


def read_config(path: Path) -> ConfigFile:
    fields = _parse(path)
    kept = without_secrets(fields)
    had_keys = kept != fields
    known = [*ModelConfig.model_fields, *Access.model_fields]
    if unknown := sorted(kept.keys() - set(known)):
        raise BadInputError(
            f"{path}: {unknown[0]!r} is not a field of a configuration. They are {', '.join(known)}; "
            "a setting such as temperature goes under generation."
        )
    access = {name: kept.pop(name) for name in Access.model_fields if name in kept}
    config = checked(ModelConfig, kept, str(path))
    for name, value in {**config.generation, **config.reasoning}.items():
        if name not in _FREE_TEXT and isinstance(value, str) and _NOT_TEXT.fullmatch(value):
            advice = "Give its value without quotes" if value.strip() else "Give a value, or leave it out"
            raise BadInputError(f"{path}: {name} is the text {value!r}. {advice}.")
    return ConfigFile(config, checked(Access, access, str(path)), had_keys)


def _parse(path: Path) -> dict[str, Any]:
    text = read_typed(path)
    is_toml = path.suffix.lower() == ".toml"
    try:
        fields = tomllib.loads(text) if is_toml else json.loads(text, object_pairs_hook=_each_once)
        json.dumps(
            fields, indent=0
        )  # Refuses what later steps could not walk: TOML's dates, endless nesting.
    except (ValueError, TypeError, RecursionError) as error:
        raise BadInputError(
            f"{path} is not a {'TOML' if is_toml else 'JSON'} configuration: {error}."
        ) from error
    if not isinstance(fields, dict):
        raise BadInputError(f'{path} must hold one object, such as {{"model": "NAME"}}.')
    return fields


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{name!r} is given {count} times")
    return dict(pairs)
