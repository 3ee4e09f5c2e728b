"""Steps that set, scale or remove what is authored."""

import re

import numpy as np
from pxr import Gf, Usd, UsdPhysics

from grading.scene.arrays import transform_points
from grading.usd import steps
from grading.usd.confined.editing.placement import quaternion, rotation_of, stage_matrix
from grading.usd.confined.editing.workpiece import (
    Workpiece,
    is_collider,
    matching,
    own_prims,
    schemas_of,
    set_schemas,
)


def set_value(work: Workpiece, step: steps.SetValue) -> None:
    prim = work.prim(step.path)
    if step.name in ("physics:collisionEnabled", "physics:approximation"):
        prim = _holder_of_physics(prim)
    if step.schema:
        apply_schema(prim, step.schema)
    work.author(prim, step.name, step.value)


def apply_schema(prim: Usd.Prim, schema: str) -> None:
    set_schemas(prim, [*schemas_of(prim), schema])


def scale_values(work: Workpiece, step: steps.ScaleValues) -> None:
    for prim in own_prims(work.prim(step.path)):
        scale_matching(prim, step.pattern, step.factor)


def scale_matching(prim: Usd.Prim, pattern: str, factor: float) -> None:
    for attribute in matching(prim, pattern):
        value = attribute.Get() if isinstance(attribute, Usd.Attribute) else None
        if value is not None and not isinstance(value, str | bool):
            attribute.Set(
                (np.array(value, float) * factor + 0.0).tolist() if _is_list(attribute) else value * factor
            )


def remove(work: Workpiece, step: steps.Remove) -> None:
    for prim in [work.prim(step.path)] if step.path else work.prims():
        remove_matching(prim, step.pattern)


def remove_matching(prim: Usd.Prim, pattern: str) -> None:
    for unwanted in matching(prim, pattern):
        prim.RemoveProperty(unwanted.GetName())
    kept = [schema for schema in schemas_of(prim) if not re.fullmatch(pattern, schema)]
    if kept != schemas_of(prim):
        set_schemas(prim, kept)


def set_stage(work: Workpiece, step: steps.SetStage) -> None:
    if step.value is None:
        work.layer.pseudoRoot.ClearInfo(step.name)
    else:
        work.layer.pseudoRoot.SetInfo(step.name, step.value)


def retype(work: Workpiece, step: steps.Retype) -> None:
    work.prim(step.path).SetTypeName(step.type_name)


def state_mass(work: Workpiece, step: steps.StateMass) -> None:
    body = work.prim(step.path)
    apply_schema(body, "PhysicsMassAPI")
    body_from_world = np.linalg.pinv(stage_matrix(body)) @ work.stage_from_world
    if step.mass_kg is not None:
        work.author(body, "physics:mass", step.mass_kg / work.kilograms)
    if step.centre_m is not None:
        centre = transform_points(body_from_world, step.centre_m).round(9) + 0.0
        work.author(body, "physics:centerOfMass", Gf.Vec3f(*centre))
    if step.inertia_kg_m2 is not None:
        turn = rotation_of(stage_matrix(body)).T @ rotation_of(work.stage_from_world)
        moments, axes = np.linalg.eigh(turn @ step.inertia_kg_m2 @ turn.T)
        work.author(body, "physics:diagonalInertia", Gf.Vec3f(*moments / (work.kilograms * work.metres**2)))
        work.author(body, "physics:principalAxes", quaternion(axes * np.sign(np.linalg.det(axes))))


def use_density(work: Workpiece, step: steps.UseDensity) -> bool:
    """A body's own mass scales its colliders' masses, or without those spreads evenly through them."""
    body = work.prim(step.path)
    colliders = [work.prim(path) for path in step.volumes_m3]
    if not all(collider and is_collider(collider) for collider in colliders):
        return False
    volumes = np.array(list(step.volumes_m3.values())) / work.metres**3
    masses = np.array([_authored(collider, "physics:mass") for collider in colliders])
    total = _authored(body, "physics:mass") or masses.sum()
    if not masses.any() and not any(_authored(collider, "physics:density") for collider in colliders):
        masses = volumes
    if not total or not masses.all():
        return False
    remove_matching(body, "physics:mass")
    for collider, density in zip(colliders, total * masses / masses.sum() / volumes, strict=True):
        remove_matching(collider, "physics:mass")
        apply_schema(collider, "PhysicsMassAPI")
        work.author(collider, "physics:density", float(density))
    return True


def _authored(prim: Usd.Prim, name: str) -> float:
    return float(prim.GetAttribute(name).Get() or 0) if prim.HasAPI(UsdPhysics.MassAPI) else 0.0


def _is_list(attribute: Usd.Attribute) -> bool:
    return bool(attribute.GetTypeName().isArray)


def _holder_of_physics(prim: Usd.Prim) -> Usd.Prim:
    """Isaac Sim puts a collider's settings on an Xform above its shapes."""
    holder = prim
    while holder and not is_collider(holder):
        holder = holder.GetParent()
    return holder or prim
