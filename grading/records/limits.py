"""How large an input may be. Each limit is a setting: `prims` is read from SIMREPAIR_MAX_PRIMS."""

import os
from dataclasses import dataclass, fields
from functools import cache

from grading.records.errors import BadInputError


@dataclass(frozen=True)
class Limits:
    """The defaults are far above real assets. They exist so that an absurd input is refused quickly."""

    unpacked_bytes: int = 2 * 1024**3
    files: int = 20_000
    prims: int = 500_000
    triangles: int = 20_000_000
    texture_pixels: int = 16_384**2
    record_bytes: int = 256 * 1024**2
    cpu_seconds: int = 120
    memory_bytes: int = 6 * 1024**3

    def as_settings(self) -> dict[str, str]:
        """Those that differ from their defaults."""
        chosen = {limit: value for limit, value in vars(self).items() if value != getattr(Limits, limit)}
        return {setting_name(limit): str(value) for limit, value in chosen.items()}


def setting_name(limit: str) -> str:
    return f"SIMREPAIR_MAX_{limit.upper()}"


_SETTINGS = [setting_name(limit.name) for limit in fields(Limits)]


def current_limits() -> Limits:
    return _parsed(*map(os.environ.get, _SETTINGS))


@cache
def _parsed(*texts: str | None) -> Limits:
    chosen = {}
    for limit, name, text in zip(fields(Limits), _SETTINGS, texts, strict=True):
        if text:
            if not text.isdecimal() or int(text) == 0:
                raise BadInputError(f"{name} must be a positive whole number, not {text!r}.")
            chosen[limit.name] = int(text)
    return Limits(**chosen)
