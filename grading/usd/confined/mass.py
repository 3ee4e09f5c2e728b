"""Mass, centre and inertia by the precedence of UsdPhysics.

A body's own value beats what its colliders add up to. A collider's mass beats any density. Density comes from
the collider, else the body, else the physics material, else water. Zero means "compute it".
"""

import math
from dataclasses import dataclass

import numpy as np
from pxr import Gf

from grading.scene.arrays import Floats, Vector, transform_points
from grading.scene.solids import Solid, solid_of, union
from grading.usd.confined.colliders import CollisionPrim
from grading.usd.confined.frames import frame_on
from grading.usd.confined.properties import Properties

WATER_KG_M3 = 1000.0
# UsdPhysics gives a mass that has no collider the inertia of a ball of this size.
BARE_BODY_RADIUS_M = 0.1

_ATTRIBUTES = [f"physics:{name}" for name in ("mass", "density", "centerOfMass", "diagonalInertia")]


@dataclass(frozen=True, slots=True)
class AuthoredMass:
    """A prim's MassAPI, in SI units and world space. Zero and None mean that it is left to be computed."""

    mass_kg: float = 0.0
    density_kg_m3: float = 0.0
    centre_world_m: Vector | None = None
    inertia_world_kg_m2: Floats | None = None


def authored_mass(properties: Properties) -> AuthoredMass:
    if not properties.has_schema("PhysicsMassAPI", _ATTRIBUTES):
        return AuthoredMass()
    reading = properties.reading
    mass = properties.amount("physics:mass")
    if mass == math.inf:
        properties.report("physics:mass", "The mass is infinite.")
    centre = properties.vector("physics:centerOfMass")
    if centre is not None:
        centre = transform_points(reading.world_from_local(properties.node.prim), np.array(centre))
    return AuthoredMass(
        mass * reading.units.kilograms,
        properties.amount("physics:density") * reading.units.kilograms / reading.units.metres**3,
        centre,
        _authored_inertia(properties),
    )


def mass_properties(
    body: Properties, own: AuthoredMass, parts: list[CollisionPrim], solids: dict[int, Solid]
) -> tuple[float, Vector, Floats]:
    """Mass, centre and inertia about it. `solids` keeps each mesh's solid from one body to the next."""
    # Read even when overridden, so that their faults are reported.
    stated = [own if part.properties.node is body.node else authored_mass(part.properties) for part in parts]
    if own.mass_kg and own.centre_world_m is not None and own.inertia_world_kg_m2 is not None:
        return own.mass_kg, own.centre_world_m, own.inertia_world_kg_m2
    weighed = [
        _weighed(part, authored, own.density_kg_m3, solids)
        for part, authored in zip(parts, stated, strict=True)
        if part.colliders and part.colliders[0].enabled
    ]
    whole = union(weighed).about(own.centre_world_m) if weighed else _bare(body)
    if 0 < own.mass_kg < math.inf:
        whole = whole._replace(amount=own.mass_kg)
    return (
        own.mass_kg or whole.amount,
        whole.centre if own.centre_world_m is None else own.centre_world_m,
        whole.inertia if own.inertia_world_kg_m2 is None else own.inertia_world_kg_m2,
    )


def _weighed(
    part: CollisionPrim, authored: AuthoredMass, body_density_kg_m3: float, solids: dict[int, Solid]
) -> Solid:
    reading = part.properties.reading
    for collider in part.colliders:
        if collider.mesh not in solids:
            solids[collider.mesh] = solid_of(reading.meshes[collider.mesh])
    volume = union([solids[collider.mesh].moved(collider.world_from_local) for collider in part.colliders])
    material_density_kg_m3 = part.surface.density * reading.units.kilograms / reading.units.metres**3
    densities = (authored.density_kg_m3, body_density_kg_m3, material_density_kg_m3, WATER_KG_M3)
    density = next(density for density in densities if density > 0)
    solid = volume._replace(amount=authored.mass_kg or density * volume.amount).about(authored.centre_world_m)
    if authored.inertia_world_kg_m2 is not None and solid.amount:
        return solid.with_inertia(authored.inertia_world_kg_m2)
    return solid


def _bare(body: Properties) -> Solid:
    origin = body.reading.world_from_local(body.node.prim)[:3, 3]
    return Solid(0.0, origin, np.eye(3) * BARE_BODY_RADIUS_M**2 / 5)


def _authored_inertia(properties: Properties) -> Floats | None:
    name = "physics:diagonalInertia"
    diagonal = properties.vector(name, "float3")
    if diagonal is None or diagonal == Gf.Vec3d(0):
        return None
    moments = np.array(diagonal)
    least, middle, greatest = sorted(moments.tolist())
    if least <= 0:
        properties.report(name, "A moment of inertia is zero or negative.")
    elif greatest > (least + middle) * 1.001:
        properties.report(name, "One moment of inertia exceeds the other two together, as no solid's can.")
    rotation = properties.rotation("physics:principalAxes", zero_is_unset=True)
    axes = frame_on(properties.reading, properties.node, rotation=rotation)[:3, :3]
    units = properties.reading.units
    inertia: Floats = (axes * (moments * (units.kilograms * units.metres**2))) @ axes.T
    return inertia
