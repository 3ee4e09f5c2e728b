"""One pass over a composed stage: its prims, where they are, and the lists that become the Scene."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pxr import Ar, Sdf, Tf, Usd, UsdGeom, UsdPhysics, UsdShade

from grading.records.errors import PackageError
from grading.records.limits import current_limits, setting_name
from grading.scene.arrays import Matrix
from grading.scene.geometry import Mesh, Visual
from grading.scene.materials import Image, Material
from grading.scene.model import WORLD_FROM_STAGE, Problem, ProblemKind
from grading.usd.confined.boundary import as_authored, is_blocked
from grading.usd.confined.parsing import commentary
from grading.usd.confined.stage import OpenStage
from grading.usd.confined.traversal import Node, is_a, traverse

_NOT_FINITE = re.compile("nan|inf")


@dataclass(frozen=True, slots=True)
class Units:
    up_axis: Literal["Y", "Z"]
    metres: float
    kilograms: float


class Reading:
    def __init__(self, opened: OpenStage, thumbnails: bool = True) -> None:
        self.thumbnails = thumbnails
        self.stage = opened.stage
        self.limits = current_limits()
        self.problems: dict[Problem, None] = dict.fromkeys(opened.problems)
        """An ordered set."""
        self.meshes: list[Mesh] = []
        self.images: list[Image] = []
        self.materials: list[Material] = []
        self.visuals: list[Visual] = []
        self.time = first_frame(self.stage)
        self.nodes: dict[str, Node] = traverse(self.stage, self.time, self.limits)
        """By path, parents first: every active, defined prim, instance proxies included."""
        self.units = self._units()
        self.world_from_stage: Matrix = np.eye(4)
        """Stage units and axes to metres, Y up."""
        self.world_from_stage[:3, :3] = WORLD_FROM_STAGE[self.units.up_axis] * self.units.metres
        self.transforms = UsdGeom.XformCache(self.time)
        self._boundary = opened.boundary
        self._placed: dict[Usd.Prim, Matrix] = {}
        self._triangles = 0
        self._fill_transforms()

    def report(self, kind: ProblemKind, path: str, message: str, attribute: str | None = None) -> None:
        self.problems[Problem(kind, path, message, attribute)] = None

    @contextmanager
    def tolerating(self, kind: ProblemKind, prim: Usd.Prim) -> Iterator[None]:
        """Turns an error of USD's in the block into a problem, so that one prim does not lose the others."""
        try:
            yield
        except Tf.ErrorException as error:
            said = self._boundary.relative(commentary(error))[:200]
            self.report(kind, prim.GetPath().pathString, f"USD cannot read all of it: {said}")

    def with_schema(self, schema: str) -> list[Node]:
        """The prims that a simulator would load with an API schema, in order."""
        return self._by_schema.get(schema, [])

    @cached_property
    def _by_schema(self) -> dict[str, list[Node]]:
        by_schema = defaultdict(list)
        for node in self.nodes.values():
            if not node.in_instancer:
                for schema in node.schemas:
                    by_schema[schema].append(node)
            elif any(schema.startswith("Physics") for schema in node.schemas):
                self.report(
                    ProblemKind.APPROXIMATED, node.path, "Physics below a PointInstancer is left out."
                )
        return by_schema

    def world_from_local(self, prim: Usd.Prim) -> Matrix:
        """Shared, so not to be changed. A transform that is not finite is reported, and returned as it is."""
        matrix = self._placed.get(prim)
        if matrix is None:
            stage_from_local = np.array(self.transforms.GetLocalToWorldTransform(prim)).T
            matrix = self._placed[prim] = self.world_from_stage @ stage_from_local
            if not math.isfinite(matrix.sum()):
                self._report_transform(prim)
        return matrix

    def add_mesh(self, mesh: Mesh) -> int:
        """Returns its index."""
        self.count_triangles(len(mesh.triangles))
        self.meshes.append(mesh)
        return len(self.meshes) - 1

    def count_triangles(self, triangles: int) -> None:
        self._triangles += triangles
        if self._triangles > self.limits.triangles:
            setting = setting_name("triangles")
            raise PackageError(f"The package has over {self.limits.triangles:,} triangles ({setting}).")

    def read_asset(self, asset: Sdf.AssetPath, path: str, attribute: str) -> bytes | None:
        """The bytes of a texture, in a usdz or not. None, with the reason reported, if there are none."""
        if is_blocked(asset.path):  # The scan has reported it.
            return None
        opened = None
        if asset.resolvedPath and self._boundary.holds(asset.resolvedPath):
            opened = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(asset.resolvedPath))
        if not opened:
            reason = self._boundary.why_missing(asset.path)
            self.report(ProblemKind.MATERIAL, path, f"The file {as_authored(asset.path)} {reason}", attribute)
            return None
        return bytes(opened.GetBuffer()) if opened.GetSize() else b""

    def bound_materials(
        self, prims: list[Usd.Prim], purpose: str
    ) -> list[tuple[UsdShade.Material, Usd.Relationship]]:
        """Each prim's material and its binding; both are false where there is none."""
        try:
            return list(zip(*UsdShade.MaterialBindingAPI.ComputeBoundMaterials(prims, purpose), strict=True))
        except Tf.ErrorException:
            if len(prims) > 1:
                return [found for prim in prims for found in self.bound_materials([prim], purpose)]
            message = "A material binding at or above it is written as an attribute. It must be a `rel`."
            self.report(ProblemKind.MATERIAL, str(prims[0].GetPath()), message, "material:binding")
            return [(UsdShade.Material(), Usd.Relationship())]

    def _fill_transforms(self) -> None:
        """USD skips a malformed operation, and raises only the first time. Parents go first, to be blamed."""
        for node in self.nodes.values():
            if is_a(node.type_name, UsdGeom.Xformable):
                try:
                    self.transforms.GetLocalToWorldTransform(node.prim)
                except Tf.ErrorException as error:
                    message = f"Part of the transform is ignored. USD says: {commentary(error)[:200]}"
                    self.report(
                        ProblemKind.GEOMETRY, node.path, self._boundary.relative(message), "xformOpOrder"
                    )

    def _report_transform(self, prim: Usd.Prim) -> None:
        """Blames the highest prim at fault: those below it only inherit."""
        while not np.isfinite(self.transforms.GetLocalToWorldTransform(prim.GetParent())).all():
            prim = prim.GetParent()
        values = {one.GetName(): one.Get(self.time) for one in prim.GetAuthoredAttributes()}
        faulty = [
            name for name in values if name.startswith("xformOp:") and _NOT_FINITE.search(str(values[name]))
        ]
        message = "The transform holds NaN or infinity."
        self.report(ProblemKind.GEOMETRY, str(prim.GetPath()), message, faulty[0] if faulty else None)

    def _units(self) -> Units:
        up_axis = UsdGeom.GetStageUpAxis(self.stage)
        if up_axis not in WORLD_FROM_STAGE:
            self.report(ProblemKind.STAGE, "/", f'The up axis is "{up_axis}", not "Y" or "Z".', "upAxis")
        return Units(
            up_axis="Z" if up_axis == "Z" else "Y",
            metres=self._unit("metersPerUnit", UsdGeom.GetStageMetersPerUnit(self.stage), 0.01),
            kilograms=self._unit("kilogramsPerUnit", UsdPhysics.GetStageKilogramsPerUnit(self.stage), 1.0),
        )

    def _unit(self, name: str, value: float, fallback: float) -> float:
        if 0 < value < math.inf:
            return value
        message = f"{name} is {value:g}, not a positive number. USD's default of {fallback:g} stands in."
        self.report(ProblemKind.STAGE, "/", message, name)
        return fallback


def first_frame(stage: Usd.Stage) -> Usd.TimeCode:
    """Time 0 where the stage names none. At `EarliestTime`, velocities and splines reach infinity."""
    start = stage.GetStartTimeCode()
    return Usd.TimeCode(start if math.isfinite(start) else 0)
