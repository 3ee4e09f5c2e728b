"""How surfaces look, in the metallic-roughness terms that UsdPreviewSurface and glTF share."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, eq=False)
class Image:
    """A texture that the sandbox has decoded and checked."""

    data: bytes
    media_type: str
    """`image/png` or `image/jpeg`."""
    thumbnail: bytes
    """16 × 16 RGBA pixels, for comparing looks without decoding `data` outside the sandbox."""


@dataclass(frozen=True, slots=True)
class Texture:
    image: int | None
    """Index into `Scene.images`. None if the file is missing or unreadable, which must look missing."""
    asset_path: str
    """As authored."""
    wrap: tuple[str, str] = ("repeat", "repeat")
    scale: tuple[float, float] = (1.0, 1.0)
    rotation_rad: float = 0.0
    translation: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Material:
    """Colours are linear, and each factor multiplies its texture."""

    path: str
    base_colour: tuple[float, float, float] = (0.18, 0.18, 0.18)
    opacity: float = 1.0
    opacity_threshold: float = 0.0
    metallic: float = 0.0
    roughness: float = 0.5
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    base_colour_texture: Texture | None = None
    """sRGB, with opacity in its alpha."""
    metallic_roughness_texture: Texture | None = None
    normal_texture: Texture | None = None
    occlusion_texture: Texture | None = None
    emissive_texture: Texture | None = None
