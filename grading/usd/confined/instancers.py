"""PointInstancers, nested ones included. Every instance shares its prototype's meshes."""

from dataclasses import dataclass

import numpy as np
from pxr import Usd, UsdGeom

from grading.scene.arrays import Floats, Integers, Matrix
from grading.scene.model import ProblemKind
from grading.usd.confined.gprims import Gprims, Part
from grading.usd.confined.reading import Reading
from grading.usd.confined.surfaces.arrays import GeometryError, all_within, read_integers
from grading.usd.confined.traversal import is_a, too_many_prims

DRAWN_PURPOSES = ("default", "render")


@dataclass(frozen=True, slots=True, eq=False)
class Placed:
    suffix: str
    """What follows the path of the instancer, such as `[3]/Tree/Trunk`."""
    part: Part
    matrix: Matrix
    """Into the space of the instancer."""


class Instancers:
    def __init__(self, reading: Reading, gprims: Gprims) -> None:
        self._reading = reading
        self._gprims = gprims
        self._prototypes: dict[Usd.Prim, list[Placed]] = {}
        self._open: set[Usd.Prim] = set()
        self._prims = len(reading.nodes)

    def expand(self, prim: Usd.Prim) -> list[Placed]:
        """All that an instancer draws. One that is at fault is reported and draws nothing."""
        if prim in self._open:
            self._report(prim, GeometryError("prototypes", "The instancer is part of its own prototype."))
            return []
        self._open.add(prim)
        placed = []
        with self._reading.tolerating(ProblemKind.GEOMETRY, prim):
            try:
                placed = self._expand(UsdGeom.PointInstancer(prim))
            except GeometryError as fault:
                self._report(prim, fault)
        self._open.remove(prim)
        return placed

    def _expand(self, instancer: UsdGeom.PointInstancer) -> list[Placed]:
        prim, time = instancer.GetPrim(), self._reading.time
        choices = read_integers(instancer.GetProtoIndicesAttr(), time)
        if len(choices) == 0:
            return []
        self._count(len(choices))
        prototypes = [self._prototype(prim, target) for target in instancer.GetPrototypesRel().GetTargets()]
        if not all_within(choices, len(prototypes)):
            raise GeometryError(
                "protoIndices", f"An instance names a prototype outside the {len(prototypes)} listed."
            )
        mask = instancer.ComputeMaskAtTime(time) or np.ones(len(choices))
        if len(mask) != len(choices):
            raise GeometryError("ids", f"There are {len(mask):,} ids for {len(choices):,} instances.")
        shown = np.flatnonzero(mask)
        matrices = self._matrices(instancer, choices)
        self._count(int(np.array([max(len(parts) - 1, 0) for parts in prototypes])[choices[shown]].sum()))
        if any(
            attribute.ValueMightBeTimeVarying()
            for attribute in prim.GetAuthoredAttributes()
            if not attribute.GetNamespace()
        ):
            self._gprims.approximate(prim, "The instances move, and are drawn at the first frame.")
        if any(
            primvar.GetInterpolation() != "constant"
            for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
        ):
            self._gprims.approximate(prim, "Primvars that differ between instances are not drawn.")
        return [
            Placed(f"[{index}]{inner.suffix}", inner.part, matrices[index] @ inner.matrix)
            for index in shown.tolist()
            for inner in prototypes[choices[index]]
        ]

    def _matrices(self, instancer: UsdGeom.PointInstancer, choices: Integers) -> Floats:
        time = self._reading.time
        matrices = instancer.ComputeInstanceTransformsAtTime(
            time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        if len(matrices) != len(choices):
            raise GeometryError(
                "positions",
                f"The positions, orientations or scales do not fit the {len(choices):,} instances.",
            )
        return np.asarray(matrices).transpose(0, 2, 1)

    def _prototype(self, instancer: Usd.Prim, target: object) -> list[Placed]:
        root = self._reading.stage.GetObjectAtPath(target)
        if not isinstance(root, Usd.Prim) or not root:
            self._report(instancer, GeometryError("prototypes", f"The prototype {target} does not exist."))
            return []
        if root not in self._prototypes:
            self._prototypes[root] = self._draw(root)
        return self._prototypes[root]

    def _draw(self, root: Usd.Prim) -> list[Placed]:
        """A prototype keeps its own transform, and nothing of its ancestors. It need not be defined."""
        placed: list[Placed] = []
        gprims = []
        above = len(root.GetPath().pathString.rpartition("/")[0])
        walk = iter(Usd.PrimRange(root, Usd.TraverseInstanceProxies(Usd.PrimIsActive)))
        for prim in walk:
            if prim.GetPath().pathString not in self._reading.nodes:
                self._count(1)
            if self._is_hidden(prim):
                walk.PruneChildren()
            elif prim.GetTypeName() == "PointInstancer":
                walk.PruneChildren()
                suffix, matrix = prim.GetPath().pathString[above:], self._within(root, prim)
                placed += [
                    Placed(suffix + inner.suffix, inner.part, matrix @ inner.matrix)
                    for inner in self.expand(prim)
                ]
            elif is_a(prim.GetTypeName(), UsdGeom.Gprim):
                gprims.append(prim)
        for prim, parts in zip(gprims, self._gprims.parts(gprims), strict=True):
            placed += [
                Placed(prim.GetPath().pathString[above:], part, self._within(root, part.frame))
                for part in parts
            ]
        return placed

    def _is_hidden(self, prim: Usd.Prim) -> bool:
        imageable = UsdGeom.Imageable(prim)
        return bool(imageable) and (
            imageable.GetVisibilityAttr().Get(self._reading.time) == "invisible"
            or imageable.GetPurposeAttr().Get() not in DRAWN_PURPOSES
        )

    def _within(self, root: Usd.Prim, prim: Usd.Prim) -> Matrix:
        return np.array(self._reading.transforms.ComputeRelativeTransform(prim, root.GetParent())[0]).T

    def _count(self, prims: int) -> None:
        self._prims += prims
        if self._prims > self._reading.limits.prims:
            raise too_many_prims(self._reading.limits)

    def _report(self, prim: Usd.Prim, fault: GeometryError) -> None:
        self._reading.report(ProblemKind.GEOMETRY, prim.GetPath().pathString, fault.message, fault.attribute)
