"""Each kind of surface shader, in UsdPreviewSurface's terms."""

from dataclasses import replace
from pathlib import PurePosixPath

from pxr import Sdf

from grading.scene.model import ProblemKind
from grading.usd.confined.boundary import as_authored
from grading.usd.confined.looks.sources import FIRST_UV_SET, Numbers, Shader, Source, TextureSource, UvSource

Inputs = dict[str, Source | None]
"""By the name of the Material's field, and `normal`, `occlusion` and `displacement`."""

_COLOURS = {"base_colour", "emissive", "normal", "specular_colour"}
_PREVIEW_NAMES = {
    "base_colour": "diffuseColor",
    "emissive": "emissiveColor",
    "opacity": "opacity",
    "opacity_threshold": "opacityThreshold",
    "roughness": "roughness",
    "ior": "ior",
    "clearcoat": "clearcoat",
    "clearcoat_roughness": "clearcoatRoughness",
    "normal": "normal",
    "occlusion": "occlusion",
    "displacement": "displacement",
}
_MATERIALX_NAMES = {"base_colour": "base_color", "roughness": "specular_roughness"}
_LOOSE_NAMES = {
    "standard_surface_surfaceshader": {**_MATERIALX_NAMES, "metallic": "metalness"},
    "open_pbr_surface_surfaceshader": {**_MATERIALX_NAMES, "metallic": "base_metalness"},
    "OmniSurface": {
        "base_colour": "diffuse_reflection_color",
        "roughness": "specular_reflection_roughness",
        "metallic": "metalness",
    },
}
_FULL_EMISSION_NITS = 1000.0


def surface_inputs(shader: Shader) -> Inputs | None:
    """None for a shader of which nothing is known."""
    kind = shader.kind or _mdl_module(shader)
    if kind.startswith("UsdPreviewSurface"):
        specular = shader.number("useSpecularWorkflow", 0)
        workflow = (
            {"specular_colour": shader.source("specularColor", 3) or (0.0, 0.0, 0.0)}
            if specular
            else {"metallic": shader.source("metallic", 1)}
        )
        return _named(shader, _PREVIEW_NAMES) | workflow
    if kind.startswith("OmniPBR"):
        return _omni_pbr(shader)
    inputs = None
    if kind == "OmniGlass":
        inputs = _omni_glass(shader)
    elif kind in _LOOSE_NAMES:
        inputs = _named(shader, _LOOSE_NAMES[kind])
    drawn = "only its colour and finish are drawn" if inputs else "the display colour stands in"
    message = f"The {kind or 'unnamed'} shader is not run: {drawn}."
    shader.reading.report(ProblemKind.APPROXIMATED, shader.prim.GetPath().pathString, message)
    return inputs


def _named(shader: Shader, names: dict[str, str]) -> Inputs:
    return {field: shader.source(name, 3 if field in _COLOURS else 1) for field, name in names.items()}


def _mdl_module(shader: Shader) -> str:
    attribute = shader.prim.GetAttribute("info:mdl:sourceAsset")
    asset = attribute.Get() if attribute else None
    return PurePosixPath(as_authored(asset.path)).stem if isinstance(asset, Sdf.AssetPath) else ""


def _omni_glass(shader: Shader) -> Inputs:
    return {
        "base_colour": shader.numbers("glass_color", (1.0, 1.0, 1.0)),
        "roughness": shader.numbers("frosting_roughness", (0.0,)),
        "opacity": (0.25,),
    }


def _omni_pbr(shader: Shader) -> Inputs:
    packed = "ORM_texture" if shader.number("enable_ORM_texture", 0) else None
    tint = _times(
        shader.numbers("diffuse_tint", (1.0, 1.0, 1.0)), (shader.number("albedo_brightness", 1.0),) * 3
    )
    normal = _omni_texture(shader, "normalmap_texture", "RGB", "raw")
    inputs: Inputs = {
        "base_colour": _tinted(shader, "diffuse_texture", "diffuse_color_constant", (0.2, 0.2, 0.2), tint),
        "roughness": _blended(
            _omni_texture(shader, packed or "reflectionroughness_texture", "G", "raw"),
            shader.number("reflection_roughness_constant", 0.5),
            1.0 if packed else shader.number("reflection_roughness_texture_influence", 0.0),
        ),
        "metallic": _blended(
            _omni_texture(shader, packed or "metallic_texture", "B", "raw"),
            shader.number("metallic_constant", 0.0),
            1.0 if packed else shader.number("metallic_texture_influence", 0.0),
        ),
        "occlusion": _omni_texture(shader, packed or "ao_texture", "R", "raw"),
        "normal": normal and replace(normal, scale=(2.0, 2.0, 2.0, 1.0), bias=(-1.0, -1.0, -1.0, 0.0)),
    }
    if shader.number("enable_emission", 0):
        brightness = (min(1.0, shader.number("emissive_intensity", 40.0) / _FULL_EMISSION_NITS),) * 3
        inputs["emissive"] = _tinted(
            shader, "emissive_color_texture", "emissive_color", (1.0, 0.1, 0.1), brightness
        )
    if shader.number("enable_opacity", 0):
        band = "R" if shader.number("opacity_mode", 1) else "A"
        texture = _omni_texture(shader, "opacity_texture", band, "raw")
        inputs["opacity"] = _blended(
            texture, shader.number("opacity_constant", 1.0), shader.number("enable_opacity_texture", 0)
        )
        inputs["opacity_threshold"] = shader.numbers("opacity_threshold", (0.0,))
    return inputs


def _omni_texture(shader: Shader, name: str, bands: str, colour_space: str) -> TextureSource | None:
    file = shader.file(name)
    if file is None:
        return None
    uvs = UvSource(FIRST_UV_SET).followed_by(
        shader.numbers("texture_scale", (1.0, 1.0)),
        shader.number("texture_rotate", 0.0),
        shader.numbers("texture_translate", (0.0, 0.0)),
    )
    return TextureSource(file, bands, uvs, colour_space=colour_space)


def _tinted(shader: Shader, texture_name: str, constant_name: str, default: Numbers, tint: Numbers) -> Source:
    if texture := _omni_texture(shader, texture_name, "RGB", "sRGB"):
        return replace(texture, scale=(*tint, 1.0))
    return _times(shader.numbers(constant_name, default), tint)


def _blended(texture: TextureSource | None, constant: float, influence: float) -> Source:
    if texture is None or influence == 0:
        return (constant,)
    return replace(texture, scale=(influence,) * 4, bias=(constant * (1 - influence),) * 4)


def _times(first: Numbers, second: Numbers) -> Numbers:
    return tuple(one * other for one, other in zip(first, second, strict=True))
