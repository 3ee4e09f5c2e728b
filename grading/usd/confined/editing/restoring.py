"""Repairs that take their values from an intact donor: whole, in part, or only in appearance."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

from grading.records.objective import DefectFamily
from grading.usd import steps
from grading.usd.confined.editing.namespace import moved_path, retarget
from grading.usd.confined.editing.placement import TRANSFORM, carrier, local_matrix, set_local_matrix
from grading.usd.confined.editing.properties import apply_schema, remove_matching
from grading.usd.confined.editing.workpiece import (
    Workpiece,
    free_path,
    is_collider,
    matching,
    own_prims,
    schemas_of,
    set_schemas,
)

_SHAPE = r"points|faceVertex\w+|normals|primvars:(?!display).*|size|radius|height|axis|extent|orientation"
_COLLISION = r"physics:(collisionEnabled|approximation|filteredPairs)|\w*CollisionAPI"
_UNITS = ("metersPerUnit", "kilogramsPerUnit", "upAxis")
_NUMERIC = (float, Gf.Vec3f, Gf.Vec3d)

# The properties and schemas of each family, transforms and bound materials aside.
_CONTENT = {
    DefectFamily.JOINTS: ".*",
    DefectFamily.MASS: (
        r"physics:(mass|density|centerOfMass|diagonalInertia|principalAxes|kinematicEnabled|rigidBodyEnabled)"
        r"|newton:inertia|Physics(Mass|RigidBody)API"
    ),
    DefectFamily.COLLIDERS: rf"{_SHAPE}|{_COLLISION}",
    DefectFamily.ARTICULATION: r"\w*Articulation.*|newton:selfCollisionEnabled",
    DefectFamily.GEOMETRY: rf"{_SHAPE}|visibility|purpose|doubleSided",
    DefectFamily.MATERIALS: r"primvars:(display|st).*",
    DefectFamily.COMPOSITION: rf"(?!{TRANSFORM}).*",
}
_SHAPED = (DefectFamily.COLLIDERS, DefectFamily.GEOMETRY, DefectFamily.COMPOSITION)
_BINDINGS = {DefectFamily.MATERIALS: "", DefectFamily.COLLIDERS: "physics"}


def restore(work: Workpiece, step: steps.Restore) -> None:
    donor = work.donor(step.donor)
    moves = {Sdf.Path(old): Sdf.Path(new) for old, new in step.renamed.items()}
    if step.family is DefectFamily.UNITS:
        for name in _UNITS:
            work.stage.SetMetadata(name, donor.stage.GetMetadata(name))
        return
    if step.family is DefectFamily.COMPOSITION and step.path == "/" and not work.layer.defaultPrim:
        work.layer.defaultPrim = donor.layer.defaultPrim
    pairs = list(_counterparts(work, donor, step, moves))
    for intact, prim in pairs:
        _take_properties(prim, intact, _CONTENT[step.family], step.share, moves)
        if step.family in _SHAPED and prim.IsA(UsdGeom.Xformable):
            _take_transform(prim, intact, step.share)
        if (
            step.family in _BINDINGS
            and step.share == 1
            and prim.IsA(UsdGeom.Gprim) | prim.IsA(UsdGeom.Subset)
        ):
            _take_material(work, prim, intact, _BINDINGS[step.family])
    if step.family is DefectFamily.COLLIDERS and step.share == 1 and pairs:
        kept = {prim.GetPath() for _, prim in pairs}
        for prim in list(own_prims(work.prim(moved_path(Sdf.Path(step.path), moves)))):
            if prim.GetPath() not in kept and is_collider(prim):
                remove_matching(prim, r"\w*CollisionAPI")


def restore_in_time_samples(work: Workpiece, step: steps.RestoreInTimeSamples) -> bool:
    sampled = False
    for intact in work.donor(step.donor).prims():
        prim = work.prim(intact.GetPath())
        if not prim:
            continue
        for attribute in prim.GetAuthoredAttributes():
            right = intact.GetAttribute(attribute.GetName())
            value = right.Get() if right and not re.fullmatch(TRANSFORM, attribute.GetName()) else None
            if value is not None and not isinstance(value, Sdf.AssetPath) and value != attribute.Get():
                sampled = attribute.Set(value, 1.0)
        wrong_place, right_place = local_matrix(prim), local_matrix(intact)
        if prim.IsA(UsdGeom.Xformable) and not np.allclose(wrong_place, right_place, atol=1e-6):
            operation = UsdGeom.Xformable(prim).MakeMatrixXform()
            operation.Set(Gf.Matrix4d(wrong_place.T.tolist()))
            sampled = operation.Set(Gf.Matrix4d(right_place.T.tolist()), 1.0)
    return sampled


def add_variant(work: Workpiece, step: steps.AddVariant) -> None:
    donor, content = work.donor(step.donor), Sdf.Layer.CreateAnonymous()
    content.TransferContent(work.layer)
    with Sdf.ChangeBlock():
        for path in [spec.path for spec in content.rootPrims if donor.layer.GetPrimAtPath(spec.path)]:
            top = work.layer.GetPrimAtPath(path)
            top.nameChildren.clear()
            choice = Sdf.VariantSetSpec(top, "state")
            for name, layer in (("first", content), ("second", donor.layer)):
                variant = Sdf.VariantSpec(choice, name).primSpec.path
                for child in layer.GetPrimAtPath(path).nameChildren:
                    Sdf.CopySpec(layer, child.path, work.layer, variant.AppendChild(child.name))
            top.variantSetNameList.Prepend("state")
            top.variantSelections["state"] = "first"


def add_decoy(work: Workpiece, step: steps.AddDecoy) -> bool:
    donor, part = work.donor(step.donor), Sdf.Path(step.path)
    joints = [
        joint.GetPath()
        for joint in donor.prims(UsdPhysics.Joint)
        if any(carrier(joint, side).GetPath().HasPrefix(part) for side in (0, 1))
    ]
    originals = [part, *(joint for joint in joints if not joint.HasPrefix(part))]
    if not all(work.prim(path.GetParentPath()) for path in originals):
        return False
    copies = {path: free_path(work.layer, path.GetParentPath(), f"{path.name}_fixed") for path in originals}
    for path, copy in copies.items():
        Sdf.CopySpec(donor.layer, path, work.layer, copy)
        retarget(work.layer, copies, below=copy)
    return True


def _counterparts(
    work: Workpiece, donor: Workpiece, step: steps.Restore, moves: Mapping[Sdf.Path, Sdf.Path]
) -> Iterator[tuple[Usd.Prim, Usd.Prim]]:
    """The donor's prims that the step concerns, each with its counterpart, which is put back if missing."""
    top = donor.prim(step.path)
    prims = donor.prims() if step.family is DefectFamily.ARTICULATION else list(own_prims(top)) if top else []
    is_whole = step.share == 1 and step.family in (*_SHAPED, DefectFamily.JOINTS)
    for intact in prims:
        path = moved_path(intact.GetPath(), moves)
        if step.family is DefectFamily.COLLIDERS and not _lies_in_a_collider(intact):
            continue
        if is_whole and not work.prim(path) and work.prim(path.GetParentPath()):
            Sdf.CopySpec(donor.layer, intact.GetPath(), work.layer, path)
            retarget(work.layer, moves, below=path)
        if prim := work.prim(path):
            if is_whole:
                prim.SetTypeName(intact.GetTypeName())
            yield intact, prim


def _lies_in_a_collider(prim: Usd.Prim) -> bool:
    return bool(prim) and (is_collider(prim) or _lies_in_a_collider(prim.GetParent()))


def _take_properties(
    prim: Usd.Prim, intact: Usd.Prim, pattern: str, share: float, moves: Mapping[Sdf.Path, Sdf.Path]
) -> None:
    if share < 1:
        for attribute in matching(prim, pattern):
            right = intact.GetAttribute(attribute.GetName())
            if right and isinstance(right.Get(), _NUMERIC) and type(right.Get()) is type(attribute.Get()):
                between = attribute.Get() * (1 - share) + right.Get() * share
                attribute.Set(between if np.isfinite(between).all() else attribute.Get())
        return
    remove_matching(prim, pattern)
    set_schemas(
        prim, [*schemas_of(prim), *(name for name in schemas_of(intact) if re.fullmatch(pattern, name))]
    )
    layer, donor_layer = prim.GetStage().GetRootLayer(), intact.GetStage().GetRootLayer()
    for right in matching(intact, pattern):
        Sdf.CopySpec(donor_layer, right.GetPath(), layer, prim.GetPath().AppendProperty(right.GetName()))
        if isinstance(right, Usd.Relationship):
            targets = [moved_path(target, moves) for target in right.GetTargets()]
            prim.GetRelationship(right.GetName()).SetTargets(targets)


def _take_transform(prim: Usd.Prim, intact: Usd.Prim, share: float) -> None:
    wrong, right = local_matrix(prim), local_matrix(intact)
    if not np.allclose(wrong, right, rtol=0, atol=1e-9):
        set_local_matrix(prim, right if share == 1 else wrong + share * (right - wrong))


def _take_material(work: Workpiece, prim: Usd.Prim, intact: Usd.Prim, purpose: str) -> None:
    """Binds a copy, because mending a shared material would mend other parts too."""
    material, _ = UsdShade.MaterialBindingAPI(intact).ComputeBoundMaterial(purpose)
    name = f"material:binding:{purpose}".rstrip(":")
    prim.RemoveProperty(name)
    if material:
        copy = Sdf.Path("/Restored").AppendChild(material.GetPath().pathString.replace("/", "_"))
        if not work.prim(copy):
            UsdGeom.Scope.Define(work.stage, copy.GetParentPath())
            Sdf.CopySpec(intact.GetStage().GetRootLayer(), material.GetPath(), work.layer, copy)
        apply_schema(prim, "MaterialBindingAPI")
        prim.CreateRelationship(name, custom=False).SetTargets([copy])
