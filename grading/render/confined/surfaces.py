"""Materials as Mitsuba's scattering functions."""

import io
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from grading.render.confined.library import mi
from grading.scene.arrays import Floats
from grading.scene.materials import Material, Texture
from grading.scene.model import Scene

Plugin: TypeAlias = dict[str, Any]
"""One of Mitsuba's objects, described as `load_dict` takes it."""

BACK_FACE = {"type": "diffuse", "reflectance": {"type": "rgb", "value": (0.9, 0.03, 0.02)}}
"""The back of a single-sided face is bright red, so that a flipped face cannot pass for a sound one."""

# Two lamps leave a mirror nothing to reflect and black no shape, so each keeps some diffuse light.
_MOST_METALLIC = 0.45
_LEAST_ROUGHNESS = 0.38
_LEAST_REFLECTANCE = 0.035

# With no randomness, a ray goes on only through what is less than half opaque. So glass is drawn just below
# that unless it is nearly solid, and never so clear that it vanishes for want of reflections.
_GLASS_OPACITY = (0.25, 0.49)
_SOLID_OPACITY = 0.85

_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)
_LINEAR_FROM_SRGB = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


def is_see_through(material: Material) -> bool:
    return material.opacity_textured or material.opacity < (material.opacity_threshold or _SOLID_OPACITY)


def reflectance(material: Material, colours: Floats) -> Floats:
    """A material's colour under a texture's or a mesh's. Glow brightens it but lights nothing else."""
    glow = (0.0, 0.0, 0.0) if material.emissive_texture else material.emissive
    tinted = colours[..., :3] * np.array(material.base_colour, np.float32) + np.array(glow, np.float32)
    lifted: Floats = np.nan_to_num(tinted).clip(0, 1) * (1 - _LEAST_REFLECTANCE) + _LEAST_REFLECTANCE
    return lifted


@dataclass
class Surfaces:
    scene: Scene
    texture_size: int
    """Mitsuba has no mipmaps, so finer textures would only sparkle."""
    _pixels: dict[int, Floats] = field(default_factory=dict)
    _fronts: dict[tuple[Material, bool, bool], Any] = field(default_factory=dict)

    def scattering(self, material: Material, *, coloured: bool, mapped: bool, double_sided: bool) -> Plugin:
        """`coloured` and `mapped` say whether the mesh has colours and UVs of its own."""
        if (material, coloured, mapped) not in self._fronts:
            self._fronts[material, coloured, mapped] = mi.load_dict(self._front(material, coloured, mapped))
        sides = {"type": "twosided", "a": self._fronts[material, coloured, mapped]}
        if is_see_through(material):
            return {"type": "mask", "opacity": self._opacity(material, mapped), "sides": sides}
        return sides if double_sided else sides | {"b": BACK_FACE}

    def _front(self, material: Material, coloured: bool, mapped: bool) -> Plugin:
        texture = material.base_colour_texture
        if texture and mapped:
            colour = _bitmap(reflectance(material, self._decoded(texture)), texture)
        elif coloured:
            colour = {"type": "mesh_attribute", "name": "vertex_colour"}
        else:
            colour = {"type": "rgb", "value": reflectance(material, self._mean(texture)).tolist()}
        _, roughness, metallic = self._mean(material.metallic_roughness_texture, srgb=False).tolist()
        return {
            "type": "principled",
            "base_color": colour,
            "metallic": _MOST_METALLIC * _share(material.metallic * metallic),
            "roughness": max(_LEAST_ROUGHNESS, _share(material.roughness * roughness)),
            "specular": 0.35,
        }

    def _opacity(self, material: Material, mapped: bool) -> Plugin | float:
        texture = material.base_colour_texture if material.opacity_textured and mapped else None
        alpha = (self._decoded(texture)[..., 3:] if texture else np.ones(1)) * _share(material.opacity)
        if material.opacity_threshold:
            alpha = (alpha >= material.opacity_threshold).astype(np.float32)
        elif texture is None:
            alpha = alpha.clip(*_GLASS_OPACITY)
        return _bitmap(alpha, texture) if texture else float(alpha.item())

    def _mean(self, texture: Texture | None, srgb: bool = True) -> Floats:
        if texture is None or texture.image is None:
            return np.ones(3)
        pixels = np.frombuffer(self.scene.images[texture.image].thumbnail, np.uint8).reshape(-1, 4)
        mean: Floats = (_LINEAR_FROM_SRGB if srgb else _LEVELS)[pixels[:, :3]].mean(axis=0)
        return mean

    def _decoded(self, texture: Texture) -> Floats:
        """Linear RGBA, bottom row first."""
        assert texture.image is not None
        if texture.image not in self._pixels:
            image = Image.open(io.BytesIO(self.scene.images[texture.image].data))
            image.draft(None, (self.texture_size, self.texture_size))
            # Band by band, or Pillow would blacken the colours wherever alpha is 0.
            factors = [max(1, side // self.texture_size) for side in image.size]
            *colour, alpha = (
                np.asarray(band.reduce((factors[0], factors[1]))) for band in image.convert("RGBA").split()
            )
            bands = [*(_LINEAR_FROM_SRGB[band] for band in colour), _LEVELS[alpha]]
            self._pixels[texture.image] = np.dstack(bands)[::-1]
        return self._pixels[texture.image]


def _bitmap(pixels: Floats, texture: Texture) -> Plugin:
    # Mitsuba refuses a side of one pixel, and has one wrap mode for both axes.
    padding = [(0, int(side == 1)) for side in pixels.shape[:2]]
    padded = np.pad(pixels, [*padding, (0, 0)], mode="edge").astype(np.float32)
    wrap = "repeat" if "repeat" in texture.wrap else texture.wrap[0]
    return {"type": "bitmap", "data": mi.TensorXf(padded), "raw": True, "wrap_mode": wrap}


def _share(value: float) -> float:
    return float(np.nan_to_num(value).clip(0, 1))
