"""Materials and textures, judged spot by spot, so that names, bindings and file formats do not matter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from grading.objective.comparison import Comparison
from grading.objective.departures import (
    Mismatch,
    Sheet,
    interpolated,
    share_unlike,
    values_on,
    worst_mismatch,
)
from grading.objective.findings import Measurement
from grading.objective.wording import number
from grading.records.objective import Criterion, Tolerances
from grading.scene.arrays import Floats
from grading.scene.materials import Material, Texture
from grading.scene.measurements.parts import Part
from grading.scene.measurements.pieces import Piece

_SLOTS = (
    *("base_colour_texture", "metallic_roughness_texture", "normal_texture"),
    *("occlusion_texture", "emissive_texture"),
)
_WRAPS: dict[str, Callable[[Floats], Floats]] = {
    "mirror": lambda u: 1 - np.abs(u % 2 - 1),
    "clamp": lambda u: u.clip(0, 1),
}


class _Trait(NamedTuple):
    criterion: Criterion
    label: str
    columns: slice
    """Of `_look`."""


_TRAITS = (
    _Trait(Criterion.COLOUR, "colour", slice(0, 3)),
    _Trait(Criterion.COLOUR, "opacity", slice(3, 4)),
    _Trait(Criterion.FINISH, "roughness", slice(4, 5)),
    _Trait(Criterion.FINISH, "metalness", slice(5, 6)),
    _Trait(Criterion.FINISH, "clear coat", slice(6, 7)),
    _Trait(Criterion.FINISH, "opacity threshold", slice(7, 8)),
    _Trait(Criterion.FINISH, "index of refraction", slice(8, 9)),
    _Trait(Criterion.FINISH, "glow", slice(9, 12)),
)
_LOOKUPS = slice(12, None)


def look_alike(ours: Piece, theirs: Piece) -> bool:
    """Whether two pieces with the same triangles are dressed in the very same way."""
    arrays = [(ours.mesh.colours, theirs.mesh.colours)]
    if ours.material.textures:
        arrays.append((ours.mesh.uvs, theirs.mesh.uvs))
    return outfit_of(ours) == outfit_of(theirs) and all(
        np.array_equal(np.asarray(first), np.asarray(second)) for first, second in arrays
    )


def outfit_of(piece: Piece) -> tuple[Material, tuple[bytes | None, ...]]:
    """Its material and the pixels of its textures, without their names."""
    return _anonymous(piece.material), _thumbnails(piece)


def _anonymous(material: Material) -> Material:
    textures = {slot: getattr(material, slot) for slot in _SLOTS}
    unnamed = {slot: replace(one, image=None, asset_path="") for slot, one in textures.items() if one}
    return replace(material, path="", **unnamed)


def _textures(piece: Piece) -> list[Texture | None]:
    return [getattr(piece.material, slot) for slot in _SLOTS]


def _thumbnails(piece: Piece) -> tuple[bytes | None, ...]:
    """For each slot. Empty where the file is missing, and None where there is no texture."""
    return tuple(
        None if texture is None else b"" if texture.image is None else piece.images[texture.image].thumbnail
        for texture in _textures(piece)
    )


def measure_looks(comparison: Comparison, part: Part, sheets: Sequence[Sheet]) -> Iterator[Measurement]:
    """Every trait is judged. Of those that pass, one for each criterion is reported."""
    owner, tolerances = f"the {part.name}", comparison.tolerances
    looks = [values_on(sheet, _look) for sheet in sheets]
    pieces = [*part.visuals, *(piece for sheet in sheets for piece in sheet.overlay.source.pieces)]
    if any(piece.material.textures for piece in pieces):
        yield from _measure_textures(owner, sheets, looks, tolerances)
    for trait in _TRAITS:
        values = [(required[:, trait.columns], measured[:, trait.columns]) for required, measured in looks]
        mismatch = worst_mismatch(sheets, values, partial(_within, tolerances.look))
        if mismatch and mismatch.share > tolerances.area_share:
            yield mismatch.located(_trait_failure(owner, trait, mismatch, tolerances))
        elif trait.label in ("colour", "roughness"):
            yield share_unlike(tolerances, trait.criterion, f"surface of another {trait.label}", mismatch)


def _measure_textures(
    owner: str, sheets: Sequence[Sheet], looks: Sequence[tuple[Floats, Floats]], tolerances: Tolerances
) -> Iterator[Measurement]:
    sets: dict[tuple[bytes | None, ...], int] = {}

    def texture_set(piece: Piece, indices: np.ndarray, _: Floats) -> Floats:
        return np.full(len(indices), sets.setdefault(_thumbnails(piece), len(sets)))

    def same_images(required: Floats, measured: Floats) -> np.ndarray:
        pairs, which = np.unique(np.column_stack([required, measured]), axis=0, return_inverse=True)
        known = list(sets)
        same = [
            all(map(partial(_same_image, tolerances), known[ours], known[theirs])) for ours, theirs in pairs
        ]
        return np.array(same, dtype=bool)[which]

    wrong = worst_mismatch(sheets, [values_on(sheet, texture_set) for sheet in sheets], same_images)
    complaint = f"{owner} {_texture_fault(*wrong.pieces)}" if wrong else ""
    images = share_unlike(tolerances, Criterion.TEXTURE, "surface of another texture", wrong, complaint)
    yield images
    if images.passed:
        lookups = [(required[:, _LOOKUPS], measured[:, _LOOKUPS]) for required, measured in looks]
        slipped = worst_mismatch(sheets, lookups, partial(_within_a_tile, tolerances.look))
        complaint = f"{owner} has its texture in the wrong place"
        yield share_unlike(tolerances, Criterion.TEXTURE, "surface mapped otherwise", slipped, complaint)


def _texture_fault(ours: Piece, theirs: Piece) -> str:
    if b"" in _thumbnails(theirs) or len(theirs.material.textures) < len(ours.material.textures):
        return "has lost its texture"
    return "has the wrong texture" if ours.material.textures else "has a texture, and should have none"


def _same_image(tolerances: Tolerances, required: bytes | None, measured: bytes | None) -> bool:
    if not required or not measured:
        return required == measured or required == b""
    ours, theirs = (np.frombuffer(data, np.uint8).reshape(-1, 4) / 255 for data in (required, measured))
    return bool(_within(tolerances.look, ours, theirs).mean() >= 1 - tolerances.area_share)


def _within(tolerance: float, required: Floats, measured: Floats) -> np.ndarray:
    near = (np.abs(measured - required) <= tolerance) | np.isnan(required)
    return np.asarray(near.all(axis=1))


def _within_a_tile(tolerance: float, required: Floats, measured: Floats) -> np.ndarray:
    return _within(tolerance, 0 * required, (measured - required + 0.5) % 1 - 0.5)


def _trait_failure(owner: str, trait: _Trait, mismatch: Mismatch, tolerances: Tolerances) -> Measurement:
    measured, required = (values.round(3) for values in (mismatch.measured, mismatch.required))
    single = len(measured) == 1
    said = [number(values[0]) if single else _hex(values) for values in (measured, required)]
    return Measurement(
        trait.criterion,
        trait.label,
        float(measured[0]) if single else measured,
        float(required[0]) if single else required,
        f"{owner}'s {trait.label} is {said[0]} and should be {said[1]}",
        "" if single else "sRGB",
        float(np.abs(mismatch.measured - mismatch.required).max()),
        tolerances.look,
    )


def _hex(colour: Floats) -> str:
    if not np.isfinite(colour).all():
        return "not a number"
    return "#" + bytes((colour.clip(0, 1) * 255).round().astype(np.uint8)).hex()


def _look(piece: Piece, indices: np.ndarray, weights: Floats) -> Floats:
    material, mesh = piece.material, piece.mesh
    finish = [material.roughness, material.metallic, material.clearcoat, material.opacity_threshold]
    lookups = [0.0] * 2 * len(_SLOTS)
    constant = [*material.base_colour, material.opacity, *finish, material.ior, *material.emissive, *lookups]
    look = np.tile(constant, (len(indices), 1))
    if mesh.colours is not None:
        look[:, :4] *= interpolated(mesh.colours, indices, weights)
    for columns in (slice(0, 3), slice(9, 12)):
        linear = look[:, columns].clip(0)
        look[:, columns] = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    uvs = np.zeros((len(indices), 2)) if mesh.uvs is None else interpolated(mesh.uvs, indices, weights)
    for slot, texture in enumerate(_textures(piece)):
        if texture is not None:
            for axis, along in enumerate(texture.lookup(uvs).T):
                wrap = _WRAPS.get(texture.wrap[axis], np.asarray)
                look[:, _LOOKUPS.start + 2 * slot + axis] = wrap(along)
    return look
