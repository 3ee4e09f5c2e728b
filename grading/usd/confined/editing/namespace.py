"""Steps that delete, rename, regroup or instance prims, with every path to them kept true."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdPhysics

from grading.usd import steps
from grading.usd.confined.editing.placement import (
    is_animated,
    set_local_matrix,
    set_stage_matrix,
    stage_matrix,
)
from grading.usd.confined.editing.workpiece import (
    Workpiece,
    free_path,
    is_body,
    is_collider,
    matching,
    prim_specs,
)

_HANDED_DOWN = r"material:binding.*|visibility|purpose|primvars:.*|physics:filteredPairs"
_GROUP_PLACE = np.array([[0.0, -1, 0, 0.25], [1, 0, 0, -0.5], [0, 0, 1, 0.125], [0, 0, 0, 1]])


def delete(work: Workpiece, step: steps.Delete) -> None:
    work.stage.RemovePrim(step.path)
    retarget(work.layer, {Sdf.Path(step.path): Sdf.Path.emptyPath})


def deactivate(work: Workpiece, step: steps.Deactivate) -> None:
    work.prim(step.path).SetActive(False)


def moved_path(path: Sdf.Path, moves: Mapping[Sdf.Path, Sdf.Path]) -> Sdf.Path:
    """Empty if it lies in a prim that is moved to the empty path."""
    for prefix in reversed(path.GetPrefixes()):
        if prefix in moves:
            return moves[prefix] if moves[prefix].isEmpty else path.ReplacePrefix(prefix, moves[prefix])
    return path


def retarget(layer: Sdf.Layer, moves: Mapping[Sdf.Path, Sdf.Path], below: Sdf.Path | None = None) -> None:
    with Sdf.ChangeBlock():
        for targets in _path_lists(layer, below):
            before = list(targets.GetAppliedItems())
            after = [moved_path(target, moves) for target in before]
            if after != before:
                targets.ClearEditsAndMakeExplicit()
                targets.explicitItems = [target for target in after if not target.isEmpty]


def rename(work: Workpiece) -> None:
    """Numbers the children in reverse, so that neither names nor their order give a part away."""
    prims = work.prims()
    names = {prim.GetPath(): f"n{len(prims) - number:04}" for number, prim in enumerate(prims)}
    moves = {Sdf.Path.absoluteRootPath: Sdf.Path.absoluteRootPath}
    for path, name in names.items():
        moves[path] = moves[path.GetParentPath()].AppendChild(name)
    default = work.stage.GetDefaultPrim()
    default_path = moves[default.GetPath()] if default else None
    with Sdf.ChangeBlock():
        for path in reversed(names):
            work.layer.GetPrimAtPath(path).name = names[path]
    retarget(work.layer, moves)
    if default_path:
        work.stage.SetDefaultPrim(work.prim(default_path))


def regroup(work: Workpiece) -> bool:
    """Lifts nested bodies out, and puts each body in a new group that has a transform of its own."""
    if any(is_animated(prim) for prim in work.prims(UsdGeom.Xformable)):
        return False
    in_collections = any(matching(prim, "collection:.*") for prim in work.prims())
    bodies = [
        prim.GetPath() for prim in work.prims() if is_body(prim) and not prim.GetPath().IsRootPrimPath()
    ]
    moves: dict[Sdf.Path, Sdf.Path] = {}
    for path in bodies:
        body = work.prim(moved_path(path, moves))
        home = body.GetParent() if in_collections else _highest_home(body)
        place, group = stage_matrix(body), free_path(work.layer, home.GetPath(), "Group")
        set_local_matrix(UsdGeom.Xform.Define(work.stage, group).GetPrim(), _GROUP_PLACE)
        moves[path] = group.AppendChild(path.name)
        edit = Sdf.BatchNamespaceEdit()
        edit.Add(body.GetPath(), moves[path])
        work.layer.Apply(edit)
        set_stage_matrix(work.prim(moves[path]), place)
    retarget(work.layer, moves)
    return bool(bodies)


def instance(work: Workpiece) -> bool:
    """Makes each plain shape the content of an instance."""
    targets = {target for paths in _path_lists(work.layer) for target in paths.GetAppliedItems()}
    shapes = [prim.GetPath() for prim in work.prims(UsdGeom.Gprim) if _can_be_instanced(prim, targets)]
    library = free_path(work.layer, Sdf.Path.absoluteRootPath, "Prototypes")
    with Sdf.ChangeBlock():
        classes = Sdf.PrimSpec(work.layer, library.name, Sdf.SpecifierClass)
        for number, path in enumerate(shapes):
            prototype = Sdf.PrimSpec(classes, f"Shape_{number}", Sdf.SpecifierDef, "Xform")
            Sdf.CopySpec(work.layer, path, work.layer, prototype.path.AppendChild(path.name))
            parent = work.layer.GetPrimAtPath(path.GetParentPath())
            del parent.nameChildren[path.name]
            holder = Sdf.PrimSpec(parent, path.name, Sdf.SpecifierDef, "Xform")
            holder.referenceList.Prepend(Sdf.Reference(primPath=prototype.path))
            holder.instanceable = True
    return bool(shapes)


def _can_be_instanced(prim: Usd.Prim, targets: set[Sdf.Path]) -> bool:
    """A body must stay editable, and so must whatever a relationship names."""
    if is_body(prim) or prim.GetPath() in targets or prim.GetParent().IsA(UsdGeom.Gprim):
        return False
    return all(child.IsA(UsdGeom.Subset) for child in prim.GetAllChildren())


def _highest_home(body: Usd.Prim) -> Usd.Prim:
    """Beside the outermost body around it, unless that would cost it something that it inherits."""
    home = ancestor = body.GetParent()
    while not ancestor.GetPath().IsRootPrimPath():
        if matching(ancestor, _HANDED_DOWN) or is_collider(ancestor):
            break
        if ancestor.HasAPI(UsdPhysics.ArticulationRootAPI):
            return ancestor
        if is_body(ancestor):
            home = ancestor.GetParent()
        ancestor = ancestor.GetParent()
    return home


def _path_lists(layer: Sdf.Layer, below: Sdf.Path | None = None) -> Iterator[Any]:
    """The targets of each relationship and the connections of each attribute."""
    for prim in prim_specs(layer.GetPrimAtPath(below) if below else layer.pseudoRoot):
        for relationship in prim.relationships:
            yield relationship.targetPathList
        for attribute in prim.attributes:
            if attribute.HasInfo("connectionPaths"):
                yield attribute.connectionPathList
