"""USD's textures in glTF's layout. Where channel, scale, bias or colour space differ, pixels are changed."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from pxr import Sdf, Usd, UsdShade

from grading.records.errors import PackageError
from grading.records.limits import setting_name
from grading.scene.materials import Texture
from grading.scene.model import ProblemKind
from grading.usd.confined.boundary import as_authored, is_blocked
from grading.usd.confined.looks.pictures import DECODING_ERRORS, Channel, Picture, Recipe, make_image
from grading.usd.confined.looks.sources import Numbers, TextureSource
from grading.usd.confined.reading import Reading

_UNDECODED_SUFFIXES = (
    ".exr",
    ".hdr",
    ".dds",
    ".ktx",
    ".ktx2",
    ".avif",
    ".ptx",
    ".tx",
    ".tex",
    ".psd",
    ".gif",
)


@dataclass(frozen=True, slots=True)
class Slot:
    """Where glTF keeps an input."""

    texture: str
    bands: str
    encoding: str = "linear"
    """`linear`, `srgb`, or `signed` for values from −1 to 1."""
    has_factor: bool = True


SLOTS = {
    "base_colour": Slot("base_colour_texture", "RGB", "srgb"),
    "opacity": Slot("base_colour_texture", "A"),
    "roughness": Slot("metallic_roughness_texture", "G"),
    "metallic": Slot("metallic_roughness_texture", "B"),
    "emissive": Slot("emissive_texture", "RGB", "srgb"),
    "normal": Slot("normal_texture", "RGB", "signed", has_factor=False),
    "occlusion": Slot("occlusion_texture", "R", has_factor=False),
}


def factors(field: str, source: TextureSource) -> Numbers:
    """The part of a texture's scale that the material's factor can carry, leaving the pixels alone."""
    carried = []
    for band in source.bands:
        scale, bias = source.scale["RGBA".index(band)], source.bias["RGBA".index(band)]
        fits = SLOTS[field].has_factor and bias == 0 and scale > 0 and (scale <= 1 or field == "emissive")
        carried.append(scale if fits else 1.0)
    return tuple(carried)


class TextureLibrary:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._pictures: dict[str, Picture] = {}
        self._by_content = cache(Picture)
        self._image_index = cache(self._add_image)
        self._images: dict[bytes, int] = {}

    def can_decode(self, source: TextureSource) -> bool:
        """False for a format that is sound, but that we do not read."""
        asset = source.file.Get(self._reading.time)
        if asset.resolvedPath and asset.path.lower().endswith(_UNDECODED_SUFFIXES):
            self._report(ProblemKind.APPROXIMATED, source.file, "is in a format that is not drawn.")
            return False
        return True

    def texture(self, sources: dict[str, TextureSource], neutral: str) -> Texture:
        """One texture for the inputs that share a slot. It has no image if any of their files is at fault."""
        first = next(iter(sources.values()))
        pictures = {field: self._picture(source.file) for field, source in sources.items()}
        channels: list[tuple[str, Channel]] = []
        for field, source in sources.items():
            if (picture := pictures[field]) is None:
                return Texture(None, self._authored(source.file))
            if (source.uvs, source.wrap) != (first.uvs, first.wrap):
                self._report(
                    ProblemKind.APPROXIMATED, source.file, f"is placed as {self._authored(first.file)} is."
                )
            channels += _channels(field, source, picture)

        turned = first.uvs.rotation_rad != 0
        if turned and "black" in first.wrap:
            self._report(
                ProblemKind.APPROXIMATED, first.file, "is clamped at its edges, not black beyond them."
            )
        border = (first.wrap[0] == "black" and not turned, first.wrap[1] == "black" and not turned)
        try:
            image = self._image_index(Recipe(tuple(channels), neutral, border))
        except DECODING_ERRORS:
            self._report(ProblemKind.MATERIAL, first.file, "is damaged, or one that is drawn with it is.")
            return Texture(None, self._authored(first.file))
        size = np.array(max(channel.picture.header.size for _, channel in channels))
        padded = size + 2 * np.array(border)
        u_scale, v_scale = (first.uvs.scale * (size / padded)).tolist()
        u, v = (first.uvs.translation * (size / padded) + border / padded).tolist()
        wrap_u, wrap_v = (wrap.replace("black", "clamp") for wrap in first.wrap)
        return Texture(
            image,
            self._authored(first.file),
            (wrap_u, wrap_v),
            (u_scale, v_scale),
            first.uvs.rotation_rad,
            (u, v),
        )

    def _add_image(self, recipe: Recipe) -> int:
        image = make_image(recipe, self._reading.thumbnails)
        if image.data not in self._images:
            self._images[image.data] = len(self._reading.images)
            self._reading.images.append(image)
        return self._images[image.data]

    def _picture(self, file: Usd.Attribute) -> Picture | None:
        asset = self._first_tile(file)
        if asset.resolvedPath in self._pictures:
            return self._pictures[asset.resolvedPath]
        data = self._reading.read_asset(asset, file.GetPrimPath().pathString, file.GetName())
        if data is None:
            return None
        try:
            picture = self._by_content(data)
        except DECODING_ERRORS:
            self._report(ProblemKind.MATERIAL, file, "is not an image.")
            return None
        (width, height), limit = picture.header.size, self._reading.limits.texture_pixels
        if width * height > limit:
            raise PackageError(
                f"The texture {self._authored(file)} is {width:,} × {height:,}, "
                f"over {limit:,} pixels ({setting_name('texture_pixels')})."
            )
        self._pictures[asset.resolvedPath] = picture
        return picture

    def _first_tile(self, file: Usd.Attribute) -> Sdf.AssetPath:
        asset = file.Get(self._reading.time)
        if "<UDIM>" not in asset.path or is_blocked(asset.path):
            return asset
        tiles = UsdShade.UdimUtils.ResolveUdimTilePaths(asset.path, file.GetPropertyStack()[0].layer)
        if len(tiles) > 1:
            self._report(
                ProblemKind.APPROXIMATED, file, f"has {len(tiles)} tiles. The first is drawn on all."
            )
        return Sdf.AssetPath(asset.path, tiles[0][0]) if tiles else asset

    def _authored(self, file: Usd.Attribute) -> str:
        return as_authored(file.Get(self._reading.time).path)

    def _report(self, kind: ProblemKind, file: Usd.Attribute, predicate: str) -> None:
        message = f"The texture {self._authored(file)} {predicate}"
        self._reading.report(kind, file.GetPrimPath().pathString, message, file.GetName())


def _channels(field: str, source: TextureSource, picture: Picture) -> list[tuple[str, Channel]]:
    slot = SLOTS[field]
    # Taken at its word, `auto` would bend every normal map that is not marked raw. No exporter means that.
    automatic = source.colour_space not in ("raw", "sRGB") and picture.is_srgb and field != "normal"
    srgb = automatic or source.colour_space == "sRGB"
    channels = []
    for target, band, factor in zip(slot.bands, source.bands, factors(field, source), strict=True):
        scale, bias = source.scale["RGBA".index(band)], source.bias["RGBA".index(band)]
        table = _table(srgb and band != "A", scale / factor, bias, slot.encoding)
        channels.append((target, Channel(picture, band, table)))
    return channels


@lru_cache(maxsize=256)
def _table(from_srgb: bool, scale: float, bias: float, encoding: str) -> bytes:
    levels = np.arange(256) / 255
    if from_srgb:
        levels = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    levels = levels * scale + bias
    levels = (levels / 2 + 0.5 if encoding == "signed" else levels).clip(0, 1)
    if encoding == "srgb":
        levels = np.where(levels <= 0.0031308, levels * 12.92, 1.055 * levels ** (1 / 2.4) - 0.055)
    return bytes(np.rint(levels * 255).astype(np.uint8))
