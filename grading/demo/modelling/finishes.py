"""The one palette that every object is finished from."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL.Image import Image

from grading.demo.modelling import textures


@dataclass(frozen=True)
class Finish:
    name: str
    look: str | Callable[[], Image]
    """An sRGB colour, or what paints its texture."""
    roughness: float
    metallic: float = 0
    tile_mm: float | None = None
    """How often its texture repeats. With none, it is stretched once over each piece's plan."""


def _patterned(pattern: Callable[[], textures.Pattern], dark: str, light: str) -> Callable[[], Image]:
    return lambda: textures.tinted(pattern(), dark, light)


def nameplate(text: str) -> Finish:
    return Finish("Nameplate", lambda: textures.nameplate(text), 0.4)


WALNUT = Finish("Walnut", _patterned(textures.grain, "#3d2214", "#96623c"), 0.45, tile_mm=380)
OAK = Finish("Oak", _patterned(textures.grain, "#8c5f32", "#dfb982"), 0.55, tile_mm=380)
TWEED = Finish("Tweed", _patterned(textures.weave, "#a8691a", "#e8b34a"), 0.95, tile_mm=220)
STEEL = Finish("Steel", _patterned(textures.brushing, "#a9aeb4", "#dadde1"), 0.38, 0.8, tile_mm=160)
IRON = Finish("Iron", _patterned(textures.speckle, "#22252a", "#474b52"), 0.6, 0.2, tile_mm=200)
BLUE_CASTING = Finish("BlueCasting", _patterned(textures.speckle, "#24507c", "#4179ab"), 0.4, tile_mm=110)
GREEN_CASTING = Finish("GreenCasting", _patterned(textures.speckle, "#3b6a58", "#5f927b"), 0.4, tile_mm=200)
CONCRETE = Finish("Concrete", _patterned(textures.speckle, "#96938b", "#cfccc3"), 0.9, tile_mm=1800)
HAZARD = Finish("Hazard", _patterned(textures.stripes, "#23262b", "#eab430"), 0.5, tile_mm=700)
DIAL = Finish("Dial", textures.dial, 0.3)
VINYL = Finish("Vinyl", textures.record, 0.35)

CHROME = Finish("Chrome", "#e4e7ea", 0.22, 0.9)
BRASS = Finish("Brass", "#dfb565", 0.32, 0.85)
RUBBER = Finish("Rubber", "#222326", 0.8)
GRAPHITE = Finish("Graphite", "#383c43", 0.45)
SMOKED_GLASS = Finish("SmokedGlass", "#14181d", 0.08)
CREAM = Finish("Cream", "#efe7d4", 0.35)
MINT = Finish("Mint", "#8fc7b8", 0.25)
TEAL = Finish("Teal", "#2c7078", 0.35)
NAVY = Finish("Navy", "#2b4468", 0.25)
RED = Finish("Red", "#bb352b", 0.25)
ORANGE = Finish("Orange", "#e0722c", 0.35)
