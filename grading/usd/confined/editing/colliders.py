"""Steps that make colliders into other prims."""

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

from grading.scene.arrays import transform_points
from grading.usd import steps
from grading.usd.confined.editing.placement import TRANSFORM, carrier, stage_matrix
from grading.usd.confined.editing.properties import apply_schema, remove_matching
from grading.usd.confined.editing.workpiece import Workpiece, free_path, is_body, is_collider, matching

_COLLISION = (
    r"\w*(Collision|CookedData|Mass|FilteredPairs)API.*|material:binding:physics"
    r"|(physics|newton|mjc|physx\w*):.*"
)
_LOOK = r"material:binding|primvars:.*|normals"
_SHAPE = (
    rf"{TRANSFORM}|{_LOOK}|size|radius\w*|height|axis|extent|points|faceVertex\w+|orientation|width|length"
)


def separate_colliders(work: Workpiece) -> None:
    """A prim that is a body, or that a joint is attached to, has to stay whole."""
    attached = {carrier(joint, side) for joint in work.prims(UsdPhysics.Joint) for side in (0, 1)}
    heirs = []
    for prim in work.prims(UsdGeom.Gprim):
        is_drawn = UsdGeom.Imageable(prim).ComputePurpose() != "guide"
        if is_drawn and is_collider(prim) and not is_body(prim) and prim not in attached:
            twin = _copy_beside(work, prim, f"{prim.GetName()}_collider")
            remove_matching(twin, _LOOK)
            UsdGeom.Imageable(twin).GetPurposeAttr().Set("guide")
            remove_matching(prim, _COLLISION)
            heirs.append((prim.GetPath(), twin.GetPath()))
    _hand_over(work, heirs)


def replace_collider(work: Workpiece, step: steps.ReplaceCollider) -> bool:
    """The new meshes keep the old collider's settings. What was drawn of it stays."""
    old = work.prim(step.path)
    if not old or not is_collider(old) or is_body(old):
        return False
    parent_from_world = np.linalg.pinv(stage_matrix(old.GetParent())) @ work.stage_from_world
    for solid in step.meshes:
        prim = _copy_beside(work, old, f"{old.GetName()}_solid")
        remove_matching(prim, _SHAPE)
        mesh = UsdGeom.Mesh.Define(work.stage, prim.GetPath())
        mesh.GetPointsAttr().Set(transform_points(parent_from_world, solid.points).astype(np.float32))
        mesh.GetFaceVertexCountsAttr().Set([3] * len(solid.triangles))
        mesh.GetFaceVertexIndicesAttr().Set(solid.triangles.astype(np.int32).ravel())
        mesh.GetSubdivisionSchemeAttr().Set("none")
        mesh.GetPurposeAttr().Set("guide")
        apply_schema(mesh.GetPrim(), "PhysicsMeshCollisionAPI")
        mesh.GetPrim().GetAttribute("physics:approximation").Set(step.approximation)
        _hand_over(work, [(old.GetPath(), mesh.GetPath())])
    remove_matching(old, _COLLISION)
    return True


def set_friction(work: Workpiece, step: steps.SetFriction) -> bool:
    material, _ = UsdShade.MaterialBindingAPI(work.prim(step.path)).ComputeBoundMaterial("physics")
    names = [f"physics:{kind}Friction" for kind in ("static", "dynamic")]
    if not material or not material.GetPrim().GetAttribute(names[0]):
        return False
    for name in names:
        work.author(material.GetPrim(), name, step.friction)
    return True


def _copy_beside(work: Workpiece, prim: Usd.Prim, name: str) -> Usd.Prim:
    """Without its children."""
    path = free_path(work.layer, prim.GetParent().GetPath(), name)
    with Sdf.ChangeBlock():
        Sdf.CopySpec(work.layer, prim.GetPath(), work.layer, path)
        work.layer.GetPrimAtPath(path).nameChildren.clear()
    return work.prim(path)


def _hand_over(work: Workpiece, heirs: list[tuple[Sdf.Path, Sdf.Path]]) -> None:
    """Filters and collision groups that name an old collider come to name its heir too."""
    for prim in work.prims():
        for relationship in matching(prim, "physics:filteredPairs|collection:colliders:(in|ex)cludes"):
            targets = relationship.GetTargets()
            if named := [new for old, new in heirs if old in targets]:
                relationship.SetTargets([*targets, *named])
