"""How surfaces look, in the metallic-roughness terms that UsdPreviewSurface and glTF share."""

from dataclasses import dataclass, replace

import numpy as np

from grading.scene.arrays import Floats

THUMBNAIL_SIZE = 16


@dataclass(frozen=True, slots=True, eq=False)
class Image:
    """A texture that the sandbox has checked."""

    data: bytes
    media_type: str
    """`image/png` or `image/jpeg`."""
    thumbnail: bytes
    """16 × 16 RGBA pixels, for comparing looks without decoding `data` outside the sandbox.

    Empty in a Scene that was read without thumbnails, only to be converted.
    """


@dataclass(frozen=True, slots=True)
class Texture:
    image: int | None
    """Index into `Scene.images`. None if the file is missing or unreadable, which must look missing."""
    asset_path: str
    """As authored."""
    wrap: tuple[str, str] = ("repeat", "repeat")
    """Along U and V: `repeat`, `mirror` or `clamp`."""
    scale: tuple[float, float] = (1.0, 1.0)
    rotation_rad: float = 0.0
    translation: tuple[float, float] = (0.0, 0.0)

    def lookup(self, uvs: Floats) -> Floats:
        """Where a mesh's UVs fall on the image, before wrapping. The origin is at the bottom left."""
        cosine, sine = np.cos(self.rotation_rad), np.sin(self.rotation_rad)
        moved: Floats = (uvs * self.scale) @ np.array([[cosine, sine], [-sine, cosine]]) + self.translation
        return moved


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
    """Linear, with roughness in green and metallic in blue."""
    normal_texture: Texture | None = None
    occlusion_texture: Texture | None = None
    """Linear, in red."""
    emissive_texture: Texture | None = None
    opacity_textured: bool = False
    """Whether the base colour texture's alpha is in use."""
    ior: float = 1.5
    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.01
    specular_colour: tuple[float, float, float] | None = None
    """Reflectance seen head-on, in the specular workflow. None leaves that to `ior` and `metallic`."""

    @property
    def textures(self) -> tuple[Texture, ...]:
        slots = (
            self.base_colour_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        )
        return tuple(texture for texture in slots if texture)


UNBOUND = Material("")
"""USD's mid grey, for a surface with no material and no display colour."""

MISSING_TEXTURE = Material("", base_colour=(1.0, 0.0, 1.0), roughness=1.0, emissive=(0.2, 0.0, 0.2))
"""Glowing magenta, for a material that has lost a texture. It shows in shadow, and on a mesh without UVs."""

_UNDER_POINT_COLOURS = Material("", base_colour=(1.0, 1.0, 1.0))


def drawn_material(material: Material | None, has_point_colours: bool = False) -> Material:
    """What the viewer and the renderer draw for a visual's material. Each of its textures has an image."""
    if material is None:
        return _UNDER_POINT_COLOURS if has_point_colours else UNBOUND
    if all(texture.image is not None for texture in material.textures):
        return material
    return replace(MISSING_TEXTURE, path=material.path)
