"""What each geometric prim draws: a mesh and a material for each of its parts."""

from dataclasses import dataclass

import numpy as np
from pxr import Usd, UsdGeom

from grading.scene.model import ProblemKind
from grading.usd.confined.looks.materials import Look, LookLibrary
from grading.usd.confined.looks.sources import FIRST_UV_SET, Numbers
from grading.usd.confined.meshes import mesh_library
from grading.usd.confined.reading import Reading
from grading.usd.confined.surfaces.analytic import ANALYTIC_TYPES
from grading.usd.confined.surfaces.arrays import GeometryError
from grading.usd.confined.surfaces.normals import FACETED_DEG, FLAT_DEG
from grading.usd.confined.surfaces.polygons import Polygons
from grading.usd.confined.surfaces.primvars import Primvar
from grading.usd.confined.surfaces.skinning import Skin, find_skins
from grading.usd.confined.surfaces.subsets import face_owners, material_subsets

_COLOUR_FIELDS = {"base_colour", "emissive", "specular_colour"}
_POINT_FIELDS = {"base_colour": (1.0, 1.0, 1.0), "opacity": (1.0,)}
"""The fields that can vary over a mesh, with the factors that leave its colours as they are."""


@dataclass(frozen=True, slots=True)
class Part:
    mesh: int
    material: int | None
    double_sided: bool
    frame: Usd.Prim
    """The prim whose transform places the mesh: its own, or its skeleton."""


class Gprims:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._meshes = mesh_library(reading)
        self._looks = LookLibrary(reading)
        self._approximated: dict[str, list[str]] = {}
        self._skins: dict[Usd.Prim, Skin] = {}
        for node in reading.nodes.values():
            if node.type_name == "SkelRoot":
                with reading.tolerating(ProblemKind.GEOMETRY, node.prim):
                    self._skins |= find_skins(node.prim, reading.time)

    def parts(self, prims: list[Usd.Prim]) -> list[list[Part]]:
        """For each prim. One that is at fault is reported and has none."""
        parts: list[list[Part]] = [[] for _ in prims]
        for prim, look, its_parts in zip(prims, self._looks.bound_to(prims), parts, strict=True):
            with self._reading.tolerating(ProblemKind.GEOMETRY, prim):
                its_parts += self._parts(prim, look)
        return parts

    def approximate(self, prim: Usd.Prim, message: str) -> None:
        self._approximated.setdefault(message, []).append(prim.GetPath().pathString)

    def report_approximations(self) -> None:
        """One problem for each kind, or a thousand instances would bury the real faults."""
        for message, paths in self._approximated.items():
            others = len(set(paths)) - 1
            also = f" The same goes for {others:,} other prim{'s' * (others > 1)}." if others else ""
            self._reading.report(ProblemKind.APPROXIMATED, paths[0], message + also)

    def _parts(self, prim: Usd.Prim, look: Look) -> list[Part]:
        type_name = prim.GetTypeName()
        if type_name == "Mesh":
            polygons = self._meshes.polygons(prim)
            return self._mesh_parts(prim, polygons, look) if polygons else []
        if type_name not in ANALYTIC_TYPES:
            self.approximate(prim, f"{type_name} prims are not drawn.")
            return []
        if look.uv_primvar:
            self.approximate(prim, "The shape has no UVs, so each of its textures is drawn as one colour.")
        mesh = self._meshes.shape(prim)
        return (
            [] if mesh is None else [Part(mesh, self._dress(prim, look, None)[0], _double_sided(prim), prim)]
        )

    def _mesh_parts(self, prim: Usd.Prim, polygons: Polygons, look: Look) -> list[Part]:
        polygons, normals, frame = self._shaped(prim, polygons)
        looks, shares = [look], {0: self._meshes.triangles(polygons)}
        if subsets := material_subsets(prim):
            # Subsets of one look are one part, so how a mesh was divided does not change what is read.
            subset_looks = [*self._looks.bound_to(subsets), look]
            positions = {one: position for position, one in enumerate(dict.fromkeys(subset_looks))}
            owners = np.array([positions[one] for one in subset_looks])[
                face_owners(self._reading, subsets, len(polygons.counts))
            ]
            looks, shares = list(positions), self._meshes.shares(polygons, owners)
        parts = []
        for owner, triangles in shares.items():
            material, primvars = self._dress(prim, looks[owner], polygons)
            mesh = self._meshes.mesh(
                polygons, triangles, primvars | ({"normals": normals} if normals else {})
            )
            if mesh is not None:
                parts.append(Part(mesh, material, _double_sided(prim), frame))
        return parts

    def _shaped(self, prim: Usd.Prim, polygons: Polygons) -> tuple[Polygons, Primvar | None, Usd.Prim]:
        """The polygons as posed, their normals, and the prim that places them."""
        subdivided = prim.GetAttribute("subdivisionScheme").Get() in ("catmullClark", "loop")
        normals = None if subdivided else self._meshes.primvar(prim, "normals", (3, 4), polygons)
        frame = prim
        if prim.GetAttribute("points").ValueMightBeTimeVarying():
            self.approximate(prim, "The mesh's points move, and are drawn at the first frame.")
        if skin := self._skins.get(prim):
            try:
                polygons, normals = skin.pose(polygons, normals)
                frame = skin.frame
                self.approximate(prim, "The skinned mesh is drawn in its first pose.")
            except GeometryError as fault:
                self._reading.report(
                    ProblemKind.GEOMETRY, prim.GetPath().pathString, fault.message, fault.attribute
                )
        if subdivided:
            self.approximate(
                prim, "The subdivision surface is drawn as its control mesh, with smooth normals."
            )
            normals = self._meshes.smooth_normals(polygons, self._meshes.creases(prim, polygons))
        return polygons, normals if normals and self._need_normals(prim, polygons, normals) else None, frame

    def _need_normals(self, prim: Usd.Prim, polygons: Polygons, normals: Primvar) -> bool:
        tilt_deg = self._meshes.tilt_deg(polygons, normals)
        if normals.element == "face" and FLAT_DEG < tilt_deg <= FACETED_DEG:
            self.approximate(prim, "Each face is shaded by its own direction, a few degrees from its normal.")
            return False
        return tilt_deg > FLAT_DEG

    def _dress(
        self, prim: Usd.Prim, look: Look, polygons: Polygons | None
    ) -> tuple[int | None, dict[str, Primvar]]:
        """The material with the prim's constant primvars filled in, and the primvars for its mesh."""
        constants: dict[str, Numbers] = {}
        varying: dict[str, Primvar] = {}
        for field, name in look.primvars.items():
            primvar = self._meshes.primvar(prim, name, (3, 4) if field in _COLOUR_FIELDS else (1,), polygons)
            if primvar is None:
                continue
            values = primvar.flattened
            if primvar.element == "surface" or (values == values[0]).all():
                constants[field] = tuple(values[0].tolist())
            elif polygons and field in _POINT_FIELDS:
                constants[field], varying[field] = _POINT_FIELDS[field], primvar
            else:
                constants[field] = tuple(values.mean(axis=0).tolist())
                self.approximate(prim, f"The primvar {name} varies over the surface, and its mean is drawn.")
        if polygons and look.uv_primvar and (uvs := self._uvs(prim, look.uv_primvar, polygons)):
            varying["uvs"] = uvs
        return self._looks.material(look, *constants.items()), varying

    def _uvs(self, prim: Usd.Prim, name: str, polygons: Polygons) -> Primvar | None:
        if name == FIRST_UV_SET:
            name = _first_uv_set(prim)
        uvs = self._meshes.primvar(prim, name, (2, 3), polygons)
        attribute = prim.GetAttribute(f"primvars:{name}")
        if uvs is None and not (attribute and attribute.HasAuthoredValue()):
            message = f"The material's textures read the primvar {name}, which the mesh does not have."
            self._reading.report(ProblemKind.MATERIAL, prim.GetPath().pathString, message, f"primvars:{name}")
        return uvs


def _first_uv_set(prim: Usd.Prim) -> str:
    """Exporters call it `st`, `st0`, `st_0`, `uv` or `UVMap`."""
    if prim.HasAttribute("primvars:st"):
        return "st"
    names = [
        str(primvar.GetPrimvarName())
        for primvar in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance()
        if primvar.GetTypeName().role == "TextureCoordinate" or primvar.GetTypeName() == "float2[]"
    ]
    return min(names, default="st")


def _double_sided(prim: Usd.Prim) -> bool:
    return bool(prim.GetAttribute("doubleSided").Get())
