"""Where a surface's inputs get their values: a constant, a texture or a primvar."""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from pxr import Sdf, Usd, UsdShade

from grading.scene.geometry import LARGEST_DRAWABLE
from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading

Numbers: TypeAlias = tuple[float, ...]

FIRST_UV_SET = "<first>"
"""Stands for a primvar's name, where MDL and MaterialX ask for UVs by number."""

_LONGEST_CHAIN = 16
_MATERIALX_WRAPS = {"constant": "black", "clamp": "clamp", "mirror": "mirror"}


@dataclass(frozen=True, slots=True)
class UvSource:
    primvar: str | None
    """None reads the whole surface at (0, 0)."""
    scale: tuple[float, float] = (1.0, 1.0)
    rotation_rad: float = 0.0
    translation: tuple[float, float] = (0.0, 0.0)

    def followed_by(self, scale: Numbers, rotation_deg: float, translation: Numbers) -> "UvSource":
        outer = _turn(math.radians(rotation_deg)) * scale
        linear = outer @ (_turn(self.rotation_rad) * self.scale)
        rotation_rad = math.atan2(linear[1, 0], linear[0, 0])
        u_scale, v_scale = np.diagonal(_turn(-rotation_rad) @ linear).round(9).tolist()
        u, v = (outer @ self.translation + translation).tolist()
        return replace(self, scale=(u_scale, v_scale), rotation_rad=rotation_rad, translation=(u, v))


@dataclass(frozen=True, slots=True)
class TextureSource:
    file: Usd.Attribute
    bands: str
    """Which of R, G, B and A the input takes, in order."""
    uvs: UvSource
    wrap: tuple[str, str] = ("repeat", "repeat")
    colour_space: str = "auto"
    scale: Numbers = (1.0, 1.0, 1.0, 1.0)
    bias: Numbers = (0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class PrimvarSource:
    name: str
    fallback: Numbers | None


Source: TypeAlias = Numbers | TextureSource | PrimvarSource


class Shader:
    """A shader's inputs, followed through material interfaces and node graphs."""

    def __init__(self, reading: Reading, prim: Usd.Prim) -> None:
        self.reading = reading
        self.prim = prim
        self._inputs = {given.GetBaseName(): given for given in UsdShade.Shader(prim).GetInputs()}

    @property
    def kind(self) -> str:
        """MaterialX's versions of the preview nodes go by the same names."""
        return str(self.prim.GetAttribute("info:id").Get() or "").removeprefix("ND_")

    def report(self, kind: ProblemKind, name: str, message: str) -> None:
        self.reading.report(kind, self.prim.GetPath().pathString, message, f"inputs:{name}")

    def producer(self, name: str) -> Usd.Attribute | None:
        """The attribute that holds an input's value, or the output of another shader that computes it."""
        if name not in self._inputs:
            return None
        given = self._inputs[name]
        producers = given.GetValueProducingAttributes()
        if (not producers or producers[0] == given.GetAttr()) and given.GetAttr().HasAuthoredConnections():
            for target in given.GetConnectedSources()[1]:
                self.report(
                    ProblemKind.MATERIAL, name, f"{name} is connected to {target}, which does not exist."
                )
        return producers[0] if producers else None

    def value(self, name: str) -> Any:
        producer = self.producer(name)
        return producer.Get(self.reading.time) if producer else None

    def numbers(self, name: str, default: Numbers) -> Numbers:
        return self._numbers(name, self.value(name), len(default)) or default

    def number(self, name: str, default: float) -> float:
        return self.numbers(name, (default,))[0]

    def file(self, name: str) -> Usd.Attribute | None:
        producer = self.producer(name)
        asset = producer.Get(self.reading.time) if producer else None
        if asset and isinstance(asset, str):
            message = f"{name} is written as text, so it is ignored. It must be an `asset`, between @ signs."
            self.report(ProblemKind.MATERIAL, name, message)
        return producer if isinstance(asset, Sdf.AssetPath) and asset.path else None

    def source(self, name: str, width: int) -> Source | None:
        producer = self.producer(name)
        if producer is None:
            return None
        if not UsdShade.Output.IsOutput(producer):
            return self._numbers(name, producer.Get(self.reading.time), width)
        upstream = Shader(self.reading, producer.GetPrim())
        if upstream.kind.startswith("UsdUVTexture"):
            return upstream._texture(producer.GetBaseName(), width)
        if upstream.kind.startswith(("image_", "tiledimage_")):
            return upstream._materialx_image(width)
        if upstream.kind.startswith("UsdPrimvarReader"):
            fallback = upstream._numbers("fallback", upstream.value("fallback"), width)
            return PrimvarSource(upstream._primvar_name("varname"), fallback)
        self.report(
            ProblemKind.APPROXIMATED, name, f"{name} comes from a {upstream.kind} node, which is not run."
        )
        return None

    def _texture(self, output: str, width: int) -> Source:
        bands = output.upper() if output in ("r", "g", "b", "a") else "RGB"
        bands = (bands * width)[:width]
        file = self.file("file")
        if file is None:
            fallback = self.numbers("fallback", (0.0, 0.0, 0.0, 1.0))
            return tuple(fallback["RGBA".index(band)] for band in bands)
        return TextureSource(
            file,
            bands,
            self._uvs("st", _LONGEST_CHAIN),
            (self._wrap("wrapS"), self._wrap("wrapT")),
            str(self.value("sourceColorSpace") or "auto"),
            self.numbers("scale", (1.0, 1.0, 1.0, 1.0)),
            self.numbers("bias", (0.0, 0.0, 0.0, 0.0)),
        )

    def _materialx_image(self, width: int) -> Source:
        file = self.file("file")
        if file is None:
            return self.numbers("default", (0.0,) * width)
        uvs = self._uvs("texcoord", _LONGEST_CHAIN) if self.producer("texcoord") else UvSource(FIRST_UV_SET)
        offset_u, offset_v = self.numbers("uvoffset", (0.0, 0.0))
        wrap_u, wrap_v = (
            _MATERIALX_WRAPS.get(str(self.value(f"{axis}addressmode")), "repeat") for axis in "uv"
        )
        is_colour = "color" in self.kind and not file.GetColorSpace().startswith(("lin_", "raw", "none"))
        return TextureSource(
            file,
            "R" * width if self.kind.endswith("_float") else "RGB"[:width],
            uvs.followed_by(self.numbers("uvtiling", (1.0, 1.0)), 0.0, (-offset_u, -offset_v)),
            (wrap_u, wrap_v),
            "auto" if is_colour else "raw",
        )

    def _primvar_name(self, name: str) -> str:
        primvar = str(self.value(name) or "")
        if primvar and not primvar.endswith(":indices"):
            return primvar
        self.report(ProblemKind.MATERIAL, name, f"{name} names no primvar.")
        return ""

    def _wrap(self, name: str) -> str:
        wrap = str(self.value(name))
        return wrap if wrap in ("mirror", "clamp", "black") else "repeat"

    def _uvs(self, name: str, steps_left: int) -> UvSource:
        producer = self.producer(name)
        if producer is None or not UsdShade.Output.IsOutput(producer):
            return UvSource(None).followed_by((1.0, 1.0), 0.0, self.numbers(name, (0.0, 0.0)))
        upstream = Shader(self.reading, producer.GetPrim())
        if upstream.kind.startswith("UsdPrimvarReader"):
            return UvSource(upstream._primvar_name("varname"))
        if upstream.kind.startswith("geompropvalue_"):
            return UvSource(upstream._primvar_name("geomprop"))
        if upstream.kind.startswith("texcoord_") and not upstream.number("index", 0):
            return UvSource(FIRST_UV_SET)
        if upstream.kind == "UsdTransform2d" and steps_left:
            return upstream._uvs("in", steps_left - 1).followed_by(
                upstream.numbers("scale", (1.0, 1.0)),
                upstream.number("rotation", 0.0),
                upstream.numbers("translation", (0.0, 0.0)),
            )
        self.report(
            ProblemKind.APPROXIMATED,
            name,
            f"The UVs come from a {upstream.kind} node. The first UV set stands in.",
        )
        return UvSource(FIRST_UV_SET)

    def _numbers(self, name: str, value: Any, width: int) -> Numbers | None:
        if value is None:
            return None
        numbers = _as_numbers(value)
        if len(numbers) == 1:
            numbers *= width
        if len(numbers) < width or not all(abs(number) < LARGEST_DRAWABLE for number in numbers):
            self.report(ProblemKind.MATERIAL, name, f"{name} is {str(value)[:60]}, so its default stands in.")
            return None
        return numbers[:width]


def _as_numbers(value: Any) -> Numbers:
    """Empty for anything but a number or a vector. Indexing a Gf vector is far faster than iterating it."""
    if isinstance(value, int | float):
        return (float(value),)
    if isinstance(getattr(value, "dimension", None), int) and type(value).__name__.startswith("Vec"):
        return tuple(float(value[index]) for index in range(value.dimension))
    return ()


def _turn(angle_rad: float) -> np.ndarray:
    cosine, sine = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cosine, -sine], [sine, cosine]])
