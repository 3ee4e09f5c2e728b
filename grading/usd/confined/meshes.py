"""The Scene's meshes. Equal geometry is built and stored once, be it instanced, referenced or copied."""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from pxr import Usd, UsdGeom

from grading.scene.arrays import Integers
from grading.scene.content import Content
from grading.scene.geometry import Shape
from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading
from grading.usd.confined.surfaces.analytic import ANALYTIC_TYPES, Tapered, analytic_mesh, read_shape
from grading.usd.confined.surfaces.arrays import GeometryError
from grading.usd.confined.surfaces.normals import Edges, read_creases, smooth_normals, tilt_deg
from grading.usd.confined.surfaces.polygons import Polygons, read_polygons
from grading.usd.confined.surfaces.primvars import Primvar, read_primvar
from grading.usd.confined.surfaces.triangulation import Triangles, triangulate
from grading.usd.confined.surfaces.vertices import indexed_mesh

T = TypeVar("T")


def collider_mesh(reading: Reading, prim: Usd.Prim) -> int | None:
    """A prim's whole surface, on its own points. None, with the reason reported, if it has none."""
    library = mesh_library(reading)
    index = None
    if prim.GetTypeName() in ANALYTIC_TYPES:
        index = library.shape(prim)
    elif prim.GetTypeName() == "Mesh" and (polygons := library.polygons(prim)):
        index = library.mesh(polygons, library.triangles(polygons), {})
    if index is not None:
        library.count_use("collider", index)
    return index


@cache
def mesh_library(reading: Reading) -> "MeshLibrary":
    return MeshLibrary(reading)


def in_prototype(prim: Usd.Prim) -> Usd.Prim:
    """What all instances of a prim have in common."""
    return prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim


class MeshLibrary:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._read: dict[Hashable, tuple[Any, list[GeometryError]]] = {}
        self._distinct: dict[Any, Any] = {}
        self._meshes: dict[Hashable, int] = {}
        self._shares: dict[Hashable, dict[int, Triangles]] = {}
        self._used: set[tuple[str, int]] = set()
        self.triangles = cache(self._triangulate)
        self.smooth_normals = cache(self._smooth_normals)
        self.tilt_deg = cache(self._tilt_deg)

    def shape(self, prim: Usd.Prim) -> int | None:
        shape = self._once(prim, in_prototype(prim), lambda _: read_shape(prim, self._reading.time))
        return None if shape is None else self._shape_index(shape)

    def polygons(self, prim: Usd.Prim) -> Polygons | None:
        return self._once(
            prim, in_prototype(prim), lambda faults: read_polygons(prim, self._reading.time, faults)
        )

    def creases(self, prim: Usd.Prim, polygons: Polygons) -> Edges:
        key = (in_prototype(prim), "creases")
        return (
            self._once(prim, key, lambda _: read_creases(prim, self._reading.time, len(polygons.points)))
            or frozenset()
        )

    def primvar(
        self, prim: Usd.Prim, name: str, widths: tuple[int, ...], polygons: Polygons | None
    ) -> Primvar | None:
        """The prim's own or an ancestor's. None if there is none, or it is at fault."""
        attribute = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name).GetAttr()
        if not (attribute and attribute.HasAuthoredValue()):
            if name != "normals":
                return None
            attribute = prim.GetAttribute("normals")

        def read(_faults: list[GeometryError]) -> Primvar | None:
            primvar = read_primvar(attribute, self._reading.time, widths)
            if primvar and polygons:
                primvar.check_fits(polygons)
            return primvar

        return self._once(prim, (in_prototype(attribute.GetPrim()), name, widths), read)

    def shares(self, polygons: Polygons, owners: Integers) -> dict[int, Triangles]:
        """The triangles of each owner of faces."""
        key = (polygons, Content(owners))
        if key not in self._shares:
            triangles = self.triangles(polygons)
            triangle_owners = owners[triangles.faces]
            sizes = np.bincount(triangle_owners)
            groups = np.split(np.argsort(triangle_owners, kind="stable"), np.cumsum(sizes)[:-1])
            self._shares[key] = {
                owner: triangles if len(group) == len(triangle_owners) else triangles.subset(group)
                for owner, group in enumerate(groups)
                if len(group)
            }
        return self._shares[key]

    def mesh(self, polygons: Polygons, triangles: Triangles, primvars: dict[str, Primvar]) -> int | None:
        if len(triangles.faces) == 0:
            return None
        key = (triangles, *primvars.items())
        if key not in self._meshes:
            self._meshes[key] = self._reading.add_mesh(indexed_mesh(polygons.points, triangles, primvars))
        return self._meshes[key]

    def count_use(self, role: str, mesh: int) -> None:
        """Adding a mesh counted its triangles once. Each further instance counts them again."""
        if (role, mesh) in self._used:
            self._reading.count_triangles(len(self._reading.meshes[mesh].triangles))
        self._used.add((role, mesh))

    def _once(self, prim: Usd.Prim, key: Hashable, read: Callable[[list[GeometryError]], T]) -> T | None:
        """Reads once for all instances, and reports the faults for each."""
        if key not in self._read:
            faults: list[GeometryError] = []
            try:
                value = read(faults)
            except GeometryError as fault:
                value = None
                faults.append(fault)
            self._read[key] = (self._distinct.setdefault(value, value), faults)
        for known in self._read[key][1]:
            self._reading.report(
                ProblemKind.GEOMETRY, prim.GetPath().pathString, known.message, known.attribute
            )
        found: T | None = self._read[key][0]
        return found

    def _shape_index(self, shape: Shape | Tapered) -> int:
        if shape not in self._meshes:
            self._meshes[shape] = self._reading.add_mesh(analytic_mesh(shape))
        return self._meshes[shape]

    def _triangulate(self, polygons: Polygons) -> Triangles:
        expected = len(polygons.indices) - 2 * len(polygons.counts)
        if expected > self._reading.limits.triangles:
            self._reading.count_triangles(expected)  # Refuses the package before the work is done.
        return triangulate(polygons)

    def _smooth_normals(self, polygons: Polygons, creases: Edges) -> Primvar:
        return smooth_normals(polygons, self.triangles(polygons), creases)

    def _tilt_deg(self, polygons: Polygons, normals: Primvar) -> float:
        return tilt_deg(normals, polygons.points, self.triangles(polygons))
