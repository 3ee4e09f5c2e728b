"""Which material each prim is bound to, and what that material looks like."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from pxr import Usd, UsdShade

from grading.scene.materials import UNBOUND, Material, Texture
from grading.scene.model import ProblemKind
from grading.usd.confined.looks.sources import Numbers, PrimvarSource, Shader, TextureSource
from grading.usd.confined.looks.surfaces import Inputs, surface_inputs
from grading.usd.confined.looks.textures import SLOTS, TextureLibrary, factors
from grading.usd.confined.meshes import in_prototype
from grading.usd.confined.reading import Reading

_RANGES = {"emissive": (0.0, math.inf), "ior": (1.0, math.inf)}
_NOT_IN_GLTF = {"normal": (0.0, 0.0, 1.0), "occlusion": (1.0,), "displacement": (0.0,)}
"""Inputs of which glTF has no constant form, with the values at which they do nothing."""


@dataclass(frozen=True, eq=False)
class Look:
    """A material, and what it still needs from each surface that it is bound to."""

    material: Material
    primvars: dict[str, str] = field(default_factory=dict)
    """The primvar behind each field of the material that has one."""
    uv_primvar: str | None = None


DISPLAY_LOOK = Look(UNBOUND, {"base_colour": "displayColor", "opacity": "displayOpacity"})


def _with_values(material: Material, values: dict[str, Numbers]) -> Material:
    """Each number is brought within the range that can be drawn."""
    changes: dict[str, Any] = {}
    for name, numbers in values.items():
        lowest, highest = _RANGES.get(name, (0.0, 1.0))
        within = tuple(min(max(number, lowest), highest) for number in numbers)
        changes[name] = within if len(within) > 1 else within[0]
    return replace(material, **changes) if changes else material


class LookLibrary:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._textures = TextureLibrary(reading)
        self._looks: dict[Usd.Prim, Look] = {}
        self._checked: set[Usd.Prim] = set()
        self._index = cache(self._add_material)
        self.material = cache(self._fill_in)

    def bound_to(self, prims: list[Usd.Prim]) -> list[Look]:
        """One call for many prims lets USD share the search of their ancestors."""
        materials = [
            material for material, _ in self._reading.bound_materials(prims, UsdShade.Tokens.preview)
        ]
        unbound = [prim for prim, material in zip(prims, materials, strict=True) if not material]
        for_final_renders = iter(self._reading.bound_materials(unbound, UsdShade.Tokens.full))
        for prim in unbound:
            self._report_broken_binding(prim)
        return [self._look(material or next(for_final_renders)[0]) for material in materials]

    def _fill_in(self, look: Look, *values: tuple[str, Numbers]) -> int | None:
        """The index of a look's material, given the values of one surface's primvars."""
        return self._index(_with_values(look.material, dict(values)))

    def _add_material(self, material: Material) -> int | None:
        if material == UNBOUND:
            return None
        self._reading.materials.append(material)
        return len(self._reading.materials) - 1

    def _report_broken_binding(self, prim: Usd.Prim) -> None:
        while prim and prim not in self._checked:
            self._checked.add(prim)
            binding = prim.GetProperty("material:binding")
            for target in binding.GetTargets() if isinstance(binding, Usd.Relationship) else ():
                if not UsdShade.Material(self._reading.stage.GetPrimAtPath(target.GetPrimPath())):
                    message = f"The prim is bound to {target}, which is not a material."
                    self._reading.report(
                        ProblemKind.MATERIAL, prim.GetPath().pathString, message, "material:binding"
                    )
            prim = prim.GetParent()

    def _look(self, material: UsdShade.Material) -> Look:
        if not material:
            return DISPLAY_LOOK
        shared = in_prototype(material.GetPrim())
        if shared not in self._looks:
            self._looks[shared] = DISPLAY_LOOK
            with self._reading.tolerating(ProblemKind.MATERIAL, material.GetPrim()):
                self._looks[shared] = self._read(material)
        return self._looks[shared]

    def _read(self, material: UsdShade.Material) -> Look:
        path = material.GetPath().pathString
        for context in ("", "mdl", "mtlx"):
            if surface := material.ComputeSurfaceSource(context)[0]:
                shader = Shader(self._reading, surface.GetPrim())
                inputs = surface_inputs(shader)
                return DISPLAY_LOOK if inputs is None else self._assemble(path, inputs)
        if not material.GetPrim().HasAPI("PhysicsMaterialAPI"):
            self._reading.report(
                ProblemKind.MATERIAL, path, "The material has no surface shader.", "outputs:surface"
            )
        return DISPLAY_LOOK

    def _assemble(self, path: str, inputs: Inputs) -> Look:
        values: dict[str, Numbers] = {}
        primvars: dict[str, str] = {}
        textured: dict[str, TextureSource] = {}
        for name, source in inputs.items():
            if source is None or source == _NOT_IN_GLTF.get(name):
                continue
            if isinstance(source, TextureSource) and name in SLOTS:
                if self._textures.can_decode(source):
                    textured[name] = source
            elif isinstance(source, TextureSource) or name in _NOT_IN_GLTF:
                self._approximated(path, f"The material's {name.replace('_', ' ')} is not drawn.")
            elif isinstance(source, PrimvarSource):
                primvars[name] = source.name
                values |= {name: source.fallback} if source.fallback else {}
            else:
                values[name] = source
        values |= {name: factors(name, source) for name, source in textured.items() if SLOTS[name].has_factor}
        material = _with_values(Material(path, opacity_textured="opacity" in textured), values)
        if not textured:
            return Look(material, primvars)
        uv_primvars = list(
            dict.fromkeys(source.uvs.primvar for source in textured.values() if source.uvs.primvar)
        )
        if len(uv_primvars) > 1:
            self._approximated(path, "The material reads several UV sets. All its textures use the first.")
        textures: dict[str, Any] = self._slots(textured, _multiplied_bands(material, primvars))
        return Look(replace(material, **textures), primvars, next(iter(uv_primvars), None))

    def _slots(self, textured: dict[str, TextureSource], multiplied: set[str]) -> dict[str, Texture]:
        textures = {}
        for texture in dict.fromkeys(SLOTS[name].texture for name in textured):
            names = [name for name, slot in SLOTS.items() if slot.texture == texture]
            neutral = "".join(SLOTS[name].bands for name in names if name in multiplied - textured.keys())
            textures[texture] = self._textures.texture(
                {name: textured[name] for name in names if name in textured}, neutral
            )
        return textures

    def _approximated(self, path: str, message: str) -> None:
        self._reading.report(ProblemKind.APPROXIMATED, path, message)


def _multiplied_bands(material: Material, primvars: dict[str, str]) -> set[str]:
    """The inputs whose constants would be changed by a texture that they share with another input."""
    matters = {
        "base_colour": True,
        "opacity": material.opacity < 1 or material.opacity_threshold > 0,
        "roughness": material.roughness > 0,
        "metallic": material.metallic > 0,
    }
    return {name for name, does_matter in matters.items() if does_matter or name in primvars}
