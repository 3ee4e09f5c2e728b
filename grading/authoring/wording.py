"""How the brief writes names and quantities: in SI units, and in the axes of the stage."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from grading.authoring.anatomy import Anatomy
from grading.scene.arrays import Vector
from grading.scene.bounds import Bounds
from grading.scene.measurements.parts import STATIC


class Wording:
    def __init__(self, anatomy: Anatomy) -> None:
        self._scene = scene = anatomy.scene
        sizes_m = [part.size_m for part in anatomy.parts.values()]
        finest_m = min(sizes_m, default=1.0) / 1000
        self._decimals = min(max(math.ceil(-math.log10(finest_m)), 3), 9)
        """Enough for a tenth of the tolerance on the smallest part."""
        paths = {
            piece.path for part in anatomy.parts.values() for piece in part.pieces
        } | anatomy.parts.keys()
        paths |= {joint.path for joint in scene.joints} | {material.path for material in scene.materials}
        self._endings = Counter(ending for path in paths for ending in _endings(path))

    def name(self, path: str | None) -> str:
        """The shortest end of a path that no other has."""
        if path is None or path == STATIC:
            return "the world"
        return code(next((ending for ending in _endings(path) if self._endings[ending] <= 1), path))

    def length(self, metres: float) -> str:
        return _rounded(metres, self._decimals)

    def point(self, world_m: Vector) -> str:
        return _triple(map(self.length, self._scene.stage_from_world @ world_m))

    def size(self, bounds: Bounds) -> str:
        return " × ".join(map(self.length, np.abs(self._scene.stage_from_world @ bounds.size)))

    def direction(self, world: Vector) -> str:
        parts = self._scene.stage_from_world @ world
        nearest = int(np.abs(parts).argmax())
        if abs(parts[nearest]) > 0.999999:
            return f"{'+' if parts[nearest] > 0 else '-'}{'XYZ'[nearest]}"
        return _triple(_rounded(part, 4) for part in parts)

    def position(self, value: float, turns: bool) -> str:
        """Along or about a joint's axis."""
        return f"{_rounded(math.degrees(value), 2)}°" if turns else f"{self.length(value)} m"


def number(value: float) -> str:
    return f"{float(f'{value:.4g}') + 0.0:g}"


def numbers(values: Iterable[float]) -> str:
    return _triple(map(number, values))


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def code(text: str) -> str:
    """A name from the asset, which stays text in a Markdown paragraph or table."""
    return f"`{re.sub(r'[`|]|[^ -~]', _stand_in, text)}`"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _stand_in(found: re.Match[str]) -> str:
    return found[0] if found[0].isprintable() and found[0] not in "`|" else "?"


def _endings(path: str) -> list[str]:
    names = path.split("/")[1:]
    return ["/".join(names[start:]) for start in reversed(range(len(names)))]


def _rounded(value: float, decimals: int) -> str:
    return np.format_float_positional(round(float(value), decimals) + 0.0, trim="-")


def _triple(parts: Iterable[str]) -> str:
    return f"({', '.join(parts)})"
