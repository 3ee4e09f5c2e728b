"""Numbers as people say them. Each is rounded twice, so that no processor's last bit shows."""

import math
from collections.abc import Sequence


def rounded(value: float, digits: int = 6) -> float:
    return float(f"{value:.{digits}g}") + 0.0


def number(value: float) -> str:
    if math.isnan(value):
        return "not a number"
    if math.isinf(value):
        return "unlimited"
    return f"{rounded(rounded(value, 5), 3):,.10g}".replace("-", "−")


def amount(value: float, unit: str) -> str:
    """Lengths are given in metres, and said in whichever unit suits them."""
    if not math.isfinite(value) or not unit:
        return number(value)
    if unit == "m" and 0 < abs(rounded(value, 3)) < 1:
        value, unit = (value * 100, "cm") if abs(rounded(value, 3)) >= 0.01 else (value * 1000, "mm")
    return f"{number(value)}{'' if unit in ('°', '%', '×') else ' '}{unit}"


def length(metres: float) -> str:
    return amount(round(metres, 7) if math.isfinite(metres) else metres, "m")


def listed(words: Sequence[str], most: int = 3) -> str:
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
