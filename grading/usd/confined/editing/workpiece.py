"""A package as one layer in memory: no arcs, no instances and no weaker opinions."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdPhysics

from grading.records.package import Package
from grading.scene.arrays import Matrix
from grading.scene.model import WORLD_FROM_STAGE
from grading.usd.confined.stage import open_stage

EARLIEST = Usd.TimeCode.EarliestTime()


class Workpiece:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.layer = _flattened(package)
        self.stage = Usd.Stage.Open(self.layer)
        self.added: set[str] = set()
        """Names of the attributes that a step authored where there was none."""
        self.moved = False
        """Whether a step has rewritten a transform."""
        self.spare_files: set[str] = set()
        """Asset paths to save though nothing points to them any more."""
        self.mislaid_shapes: set[str] = set()
        self.donors: dict[Package, Workpiece] = {}

    def donor(self, package: Package) -> "Workpiece":
        if package not in self.donors:
            self.donors[package] = Workpiece(package)
        return self.donors[package]

    def prim(self, path: str | Sdf.Path) -> Usd.Prim:
        return self.stage.GetPrimAtPath(path)

    def prims(self, schema: type | None = None) -> list[Usd.Prim]:
        """Parents first. A list, so that the stage may change meanwhile."""
        return [prim for prim in self.stage.TraverseAll() if schema is None or prim.IsA(schema)]

    def author(self, prim: Usd.Prim, name: str, value: object) -> None:
        """Sets an attribute that a schema defines, in place of any time samples."""
        attribute = prim.GetAttribute(name)
        if not attribute.HasAuthoredValue():
            self.added.add(name)
        attribute.Clear()
        attribute.Set(value)

    @cached_property
    def stage_from_world(self) -> Matrix:
        """Under the units and up axis that the package came with."""
        world_from_stage = np.eye(4)
        world_from_stage[:3, :3] = WORLD_FROM_STAGE.get(UsdGeom.GetStageUpAxis(self.stage), np.eye(3))
        world_from_stage[:3, :3] *= self.metres
        return np.linalg.inv(world_from_stage)

    def in_stage(self, motion: Matrix) -> Matrix:
        return self.stage_from_world @ motion @ np.linalg.inv(self.stage_from_world)

    @property
    def metres(self) -> float:
        return float(UsdGeom.GetStageMetersPerUnit(self.stage))

    @property
    def kilograms(self) -> float:
        return float(UsdPhysics.GetStageKilogramsPerUnit(self.stage))


def schemas_of(prim: Usd.Prim) -> list[str]:
    """As authored, with those that usd-core does not know."""
    return list(prim.GetPrimTypeInfo().GetAppliedAPISchemas())


def set_schemas(prim: Usd.Prim, schemas: list[str]) -> None:
    if schemas:
        prim.SetMetadata("apiSchemas", Sdf.TokenListOp.CreateExplicit(list(dict.fromkeys(schemas))))
    else:
        prim.ClearMetadata("apiSchemas")


def is_body(prim: Usd.Prim) -> bool:
    return "PhysicsRigidBodyAPI" in schemas_of(prim)


def is_collider(prim: Usd.Prim) -> bool:
    return "PhysicsCollisionAPI" in schemas_of(prim)


def own_prims(top: Usd.Prim) -> Iterator[Usd.Prim]:
    """A prim and all below it, but for other bodies and for joints."""
    if not top.IsPseudoRoot():
        yield top
    for child in top.GetAllChildren():
        if not is_body(child) and not child.IsA(UsdPhysics.Joint):
            yield from own_prims(child)


def matching(prim: Usd.Prim, pattern: str) -> list[Any]:
    """The authored attributes and relationships with such a name."""
    names = [name for name in prim.GetAuthoredPropertyNames() if re.fullmatch(pattern, name)]
    return [prim.GetProperty(name) for name in names]


def free_path(layer: Sdf.Layer, parent: Sdf.Path, name: str) -> Sdf.Path:
    path, number = parent.AppendChild(name), 0
    while layer.GetPrimAtPath(path):
        number += 1
        path = parent.AppendChild(f"{name}_{number}")
    return path


def prim_specs(top: Sdf.PrimSpec) -> list[Sdf.PrimSpec]:
    """All that lie at or below a spec, parents first, in variants too."""
    specs = [top]
    for spec in specs:
        specs.extend(spec.nameChildren)
        if spec.HasInfo("variantSetNames"):
            specs.extend(variant.primSpec for choice in spec.variantSets for variant in choice.variantList)
    return specs[1:] if top.path == Sdf.Path.absoluteRootPath else specs


def _flattened(package: Package) -> Sdf.Layer:
    opened = open_stage(package.folder, package.root or "")
    stage = opened.stage
    while stage.GetPrototypes():
        instances = [prim.GetPath() for prim in stage.TraverseAll() if prim.IsInstance()]
        with Sdf.ChangeBlock():
            for path in instances:
                Sdf.CreatePrimInLayer(stage.GetSessionLayer(), path).instanceable = False
    layer = stage.Flatten(addSourceFileComment=False)
    _keep_wrong_types(stage, layer)
    _prune(layer)
    return layer


def _keep_wrong_types(stage: Usd.Stage, layer: Sdf.Layer) -> None:
    """Flattening gives a `double` limit its schema's type, and so would mend what simulators ignore."""
    for prim in stage.Traverse():
        for name in (name for name in prim.GetAuthoredPropertyNames() if "physics:" in name):
            attribute = prim.GetAttribute(name)
            for spec in attribute.GetPropertyStack(EARLIEST)[:1] if attribute else ():
                if spec.typeName != attribute.GetTypeName() and spec.HasDefaultValue():
                    Sdf.CopySpec(spec.layer, spec.path, layer, attribute.GetPath())


def _prune(layer: Sdf.Layer) -> None:
    """Classes and loose overs were only there to be composed, unless something still points into them."""
    specs = prim_specs(layer.pseudoRoot)
    lists = [relationship.targetPathList for spec in specs for relationship in spec.relationships]
    targets = {target for paths in lists for target in paths.GetAppliedItems()}
    in_use = {prefix for target in targets for prefix in target.GetPrefixes()}
    for spec in reversed(specs):
        spec.ClearInfo("instanceable")
        if spec.specifier != Sdf.SpecifierDef and spec.path not in in_use:
            del spec.realNameParent.nameChildren[spec.name]
