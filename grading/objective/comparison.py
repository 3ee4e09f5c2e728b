"""Two Scenes side by side, with units and up axis factored out."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from grading.records.errors import PackageError
from grading.records.objective import Tolerances
from grading.scene.arrays import Floats, Matrix
from grading.scene.matching import Matching, match_parts
from grading.scene.measurements.parts import STATIC, Part, parts_of, scale_of
from grading.scene.measurements.pieces import Piece, pieces_in_same_box
from grading.scene.model import Scene


def _count_triangles(scene: Scene) -> int:
    meshes = [visual.mesh for visual in scene.visuals] + [collider.mesh for collider in scene.colliders]
    return sum(len(scene.meshes[mesh].triangles) for mesh in meshes)


_MOST_GROWTH = 10
_ALLOWANCES: dict[str, tuple[Callable[[Scene], int], int]] = {
    "bodies and joints": (lambda scene: len(scene.bodies) + len(scene.joints), 1_000),
    "shapes": (lambda scene: len(scene.visuals) + len(scene.colliders), 10_000),
    "triangles": (_count_triangles, 2_000_000),
}
"""How to count each, and how many a candidate may have beyond ten times the reference's."""


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Scene
    candidate: Scene
    tolerances: Tolerances
    matching: Matching
    parts: dict[str, Part]
    """The reference's."""
    counterparts: dict[str, Part]
    """The candidate's, by the reference's paths. One that is there but is no longer a body has no `body`."""
    split_from: dict[str, str]
    """Added bodies that are made of a reference part's pieces, and that part."""
    mass_ratio: float
    """What a wrong unit of mass has done to every body."""
    displaced: dict[str, Matrix] = field(default_factory=dict)
    """The rigid motion of each part that is intact but elsewhere. Judging the geometry fills it in."""

    @property
    def scale(self) -> float:
        return scale_of(self.matching.other_from_reference)

    def in_stage_axes(self, vector: Floats) -> Floats:
        return self.reference.stage_from_world @ vector

    def in_right_units(
        self, value: float, required: float, powers: Iterable[int], of_mass: bool = True
    ) -> float:
        """The value with the asset's wrong units undone.

        A wrong `metersPerUnit` scales what is authored in lengths, and a scaled root does not. A Scene
        does not say which happened, so the reading that is kinder to the candidate is taken.
        """
        if self.scale == self.mass_ratio == 1:
            return value
        masses = (1.0, self.mass_ratio) if of_mass else (1.0,)
        readings = [value / mass / self.scale**power for power in (0, *powers) for mass in masses]
        return min(readings, key=lambda reading: abs(reading - required))

    def corrections(self, path: str) -> list[Matrix]:
        """Ways to put back a frame on this part, which may or may not have travelled with its shape."""
        options: list[Matrix] = [np.eye(4)]
        if path in self.displaced:
            options.insert(0, np.linalg.inv(self.displaced[path]))
        if path == STATIC and not np.array_equal(self.matching.other_from_reference, options[-1]):
            options.append(self.matching.other_from_reference)
        return options

    def position_tolerance_m(self, part: Part) -> float:
        return self.tolerances.position_share * part.size_m

    def surface_tolerances_m(self, part: Part, pieces: Sequence[Piece]) -> Floats:
        """The part's, but tighter for a piece that could otherwise vanish within it."""
        share, sizes_m = self.tolerances.surface_share, np.array([piece.size_m for piece in pieces])
        usual_m = share * (part.size_m if part.body else np.maximum(part.size_m, sizes_m / 4))
        tolerances_m: Floats = np.clip(sizes_m / 5, usual_m / 10, usual_m)
        return tolerances_m


def compared(reference: Scene, candidate: Scene, tolerances: Tolerances) -> Comparison:
    _refuse_excess(reference, candidate)
    matching, parts = match_parts(reference, candidate), parts_of(reference)
    theirs = matching.aligned_parts
    counterparts = {path: theirs[other] for path, other in {**matching.bodies, STATIC: STATIC}.items()}
    _recall_unbodied([parts[path] for path in matching.missing_bodies], parts, counterparts)
    split_from = _recall_split([theirs[path] for path in matching.added_bodies], parts, counterparts)
    mass_ratio = _mass_ratio(reference, candidate, parts, counterparts, tolerances)
    return Comparison(reference, candidate, tolerances, matching, parts, counterparts, split_from, mass_ratio)


def _refuse_excess(reference: Scene, candidate: Scene) -> None:
    """Comparing runs outside the sandbox, so its work is bounded by the reference's size."""
    for what, (count, allowance) in _ALLOWANCES.items():
        if (found := count(candidate)) > (most := allowance + _MOST_GROWTH * count(reference)):
            raise PackageError(f"The package has {found:,} {what}. A repair of this asset may have {most:,}.")


def _recall_unbodied(lost: Sequence[Part], parts: dict[str, Part], counterparts: dict[str, Part]) -> None:
    """A prim that stops being a body leaves its shapes to the body above it, or to the world."""
    for path, heir in list(counterparts.items()) if lost else ():
        extra = _absent(heir.pieces, parts[path].pieces)
        for part in lost if extra else ():
            if part.path not in counterparts and (inherited := set(extra) - set(_absent(extra, part.pieces))):
                pieces = counterparts[path].pieces
                counterparts[path] = _with_pieces(heir, [one for one in pieces if one not in inherited])
                ghost = Part(part.path, None, size_m=part.size_m)
                counterparts[part.path] = _with_pieces(ghost, [one for one in pieces if one in inherited])


def _recall_split(
    added: Sequence[Part], parts: dict[str, Part], counterparts: dict[str, Part]
) -> dict[str, str]:
    """A shape that becomes a body of its own is one addition, and is not also a hole in its part."""
    split_from = {}
    for path in counterparts if added else ():
        lacking = _absent(parts[path].pieces, counterparts[path].pieces)
        for part in added if lacking else ():
            if part.pieces and part.path not in split_from and not _absent(part.pieces, lacking):
                split_from[part.path] = path
                counterparts[path] = _with_pieces(counterparts[path], counterparts[path].pieces + part.pieces)
    return split_from


def _absent(pieces: Sequence[Piece], among: Sequence[Piece]) -> list[Piece]:
    return [piece for piece, same in zip(pieces, pieces_in_same_box(pieces, among), strict=True) if not same]


def _with_pieces(part: Part, pieces: Sequence[Piece]) -> Part:
    by_kind = defaultdict(list)
    for piece in pieces:
        by_kind[piece.is_drawn].append(piece)
    return replace(part, visuals=tuple(by_kind[True]), colliders=tuple(by_kind[False]))


def _mass_ratio(
    reference: Scene,
    candidate: Scene,
    parts: dict[str, Part],
    counterparts: dict[str, Part],
    tolerances: Tolerances,
) -> float:
    """The ratio of the two stages' units of mass, if the authored masses were not converted to match."""
    ratio = candidate.kilograms_per_unit / reference.kilograms_per_unit
    if abs(ratio - 1) <= tolerances.mass_share:
        return 1.0
    bodies = [(parts[path].body, counterpart.body) for path, counterpart in counterparts.items()]
    ratios = [
        theirs.mass_kg / ours.mass_kg for ours, theirs in bodies if ours and theirs and ours.mass_kg > 0
    ]
    changed = [value for value in ratios if math.isclose(value, ratio, rel_tol=tolerances.mass_share)]
    return median(changed) if changed and 2 * len(changed) >= len(ratios) else 1.0
