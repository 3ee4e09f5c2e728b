"""Texture files, decoded here in the sandbox, and glTF's images made from their channels."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import (
    BmpImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    TgaImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)
from PIL import Image as Pillow

from grading.scene.materials import THUMBNAIL_SIZE, Image

UNCHANGED = bytes(range(256))
DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError)
"""What Pillow raises for a damaged file."""

_READERS = (
    PngImagePlugin.PngImageFile,
    JpegImagePlugin.JpegImageFile,
    BmpImagePlugin.BmpImageFile,
    TiffImagePlugin.TiffImageFile,
    WebPImagePlugin.WebPImageFile,
    TgaImagePlugin.TgaImageFile,
)
_FORMATS = [str(reader.format) for reader in _READERS]
_GREYS = {"1", "L", "LA", "I", "I;16", "I;16B", "F"}
_BROWSER_MODES = {"PNG": {"1", "L", "LA", "P", "RGB", "RGBA"}, "JPEG": {"L", "RGB"}}
_EXIF_ORIENTATION = 0x0112
_JPEG_END = b"\xff\xd9"
_SAMPLED_SIZE = 16 * THUMBNAIL_SIZE

Pillow.preinit()  # Or each job imports the rest of the common plugins, for 15 ms.
Pillow.MAX_IMAGE_PIXELS = None  # Our own limit is checked before any pixel is decoded.


class Picture:
    """One file. Opening it reads only the header."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        stream = io.BytesIO(data)
        self.header = Pillow.open(stream, formats=_FORMATS)
        self._header_length = stream.tell()
        # Pillow has no mode for deep grey with alpha, and opens it as RGBA.
        self.is_grey = self.header.mode in _GREYS or any(tile.args == "LA;16B" for tile in self.header.tile)

    @property
    def is_srgb(self) -> bool:
        """`auto`, as usdview reads it: colour is sRGB unless tagged linear, and grey never is."""
        return not self.is_grey and bool(abs(self.header.info.get("gamma", 0) - 1) > 0.1)

    @property
    def suits_browsers(self) -> bool:
        """A browser would turn an image by its EXIF orientation, which USD ignores."""
        turned = "exif" in self.header.info and self.header.getexif().get(_EXIF_ORIENTATION, 1) != 1
        return self.header.mode in _BROWSER_MODES.get(self.header.format or "", ()) and not turned

    @cached_property
    def pixels(self) -> Pillow.Image:
        """RGBA, 8 bits a channel."""
        return _eight_bit(self._open()).convert("RGBA")

    def as_is(self, with_thumbnail: bool) -> Image:
        """Decoding a 4K PNG takes longer than the rest of a conversion, so only thumbnails pay for it."""
        self._check_whole()
        thumbnail = b""
        if with_thumbnail:
            image = self._open()
            image.draft(None, (_SAMPLED_SIZE, _SAMPLED_SIZE))  # A JPEG decodes faster at an eighth.
            thumbnail = _thumbnail(image)
        return Image(self.data, f"image/{str(self.header.format).lower()}", thumbnail)

    def _check_whole(self) -> None:
        """A PNG has checksums. A JPEG has none, and decoders draw what it holds unless it is cut short."""
        if self.header.format == "PNG":
            self._open().verify()
        # The header may hold a preview, with an end marker of its own.
        elif self.data.rfind(_JPEG_END) < self._header_length:
            raise EOFError

    def _open(self) -> Pillow.Image:
        return Pillow.open(io.BytesIO(self.data), formats=_FORMATS)


@dataclass(frozen=True, slots=True)
class Channel:
    picture: Picture
    band: str
    table: bytes
    """What each of the 256 levels becomes."""


@dataclass(frozen=True, slots=True)
class Recipe:
    channels: tuple[tuple[str, Channel], ...]
    """By the band of the image that each fills."""
    neutral: str
    """Bands that multiply a constant, and so must be full. The rest are never read."""
    border: tuple[bool, bool] = (False, False)
    """Along U and V: whether to add an edge of transparent black, for clamping to spread."""


def make_image(recipe: Recipe, with_thumbnail: bool) -> Image:
    """The file's own bytes wherever glTF can use them as they are: that is exact, small and fast."""
    pictures = [channel.picture for _, channel in recipe.channels]
    if _needs_no_change(recipe, pictures[0]):
        return pictures[0].as_is(with_thumbnail)
    size = max(picture.header.size for picture in pictures)
    filled = {
        band: channel.picture.pixels.getchannel(channel.band).resize(size).point(list(channel.table))
        for band, channel in recipe.channels
    }
    mode = "RGBA" if "A" in filled else "RGB"
    image = Pillow.merge(mode, [filled.get(band) or Pillow.new("L", size, 255) for band in mode])
    if any(recipe.border):
        across, down = recipe.border
        image = image.crop((-across, -down, image.width + across, image.height + down))
    encoded = io.BytesIO()
    if (
        mode == "RGB"
        and not any(recipe.border)
        and all(picture.header.format == "JPEG" for picture in pictures)
    ):
        image.save(encoded, "JPEG", quality=92, subsampling=0)
        return Image(encoded.getvalue(), "image/jpeg", _thumbnail(image))
    image.save(encoded, "PNG", compress_level=3)
    return Image(encoded.getvalue(), "image/png", _thumbnail(image))


def _needs_no_change(recipe: Recipe, picture: Picture) -> bool:
    full_bands = "" if picture.header.has_transparency_data else "A"
    return (
        picture.suits_browsers
        and not any(recipe.border)
        and set(recipe.neutral) <= set(full_bands)
        and all(
            channel.picture is picture
            and channel.table == UNCHANGED
            and (channel.band == band or (picture.is_grey and "A" not in (band, channel.band)))
            for band, channel in recipe.channels
        )
    )


def _eight_bit(image: Pillow.Image) -> Pillow.Image:
    """Pillow narrows deep colour as it reads, but would clip deep grey."""
    if image.mode != "F" and not image.mode.startswith("I"):
        return image
    levels = np.nan_to_num(np.asarray(image)) * (255 if image.mode == "F" else 1 / 257)
    return Pillow.fromarray(np.rint(levels.clip(0, 255)).astype(np.uint8))


def _thumbnail(image: Pillow.Image) -> bytes:
    """Each band is shrunk alone: Pillow would weigh colour by an alpha that the material may not use."""
    size = (THUMBNAIL_SIZE, THUMBNAIL_SIZE)
    sampled = image.resize((_SAMPLED_SIZE, _SAMPLED_SIZE), Pillow.Resampling.NEAREST)
    bands = [band.resize(size, Pillow.Resampling.BOX) for band in sampled.convert("RGBA").split()]
    return Pillow.merge("RGBA", bands).tobytes()
