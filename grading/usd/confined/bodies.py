"""Rigid bodies. One nested in another is a body of its own, and takes the colliders below it."""

from collections import defaultdict
from collections.abc import Sequence

from grading.scene.model import ProblemKind
from grading.scene.physics import Body, Joint, JointType
from grading.scene.solids import Solid
from grading.usd.confined.colliders import CollisionPrim
from grading.usd.confined.frames import frame_on
from grading.usd.confined.mass import authored_mass, mass_properties
from grading.usd.confined.properties import Properties
from grading.usd.confined.reading import Reading


def read_bodies(reading: Reading, collision_prims: Sequence[CollisionPrim]) -> list[Body]:
    parts = defaultdict(list)
    for part in collision_prims:
        parts[part.properties.node.body].append(part)
    solids: dict[int, Solid] = {}
    bodies = []
    for node in reading.with_schema("PhysicsRigidBodyAPI"):
        properties = Properties(reading, node, ProblemKind.BODY)
        if node.body == node.path:
            bodies.append(_read_body(properties, parts[node.path], solids))
        else:
            kind = node.type_name or "prim with no type"
            properties.report(None, f"A {kind} has no transform, so it cannot be a rigid body.")
    return bodies


def report_massless(reading: Reading, bodies: Sequence[Body], joints: Sequence[Joint]) -> None:
    """A massless link is fine where it is welded to another, as robots' sensor frames are."""
    welds = [joint for joint in joints if joint.type is JointType.FIXED and joint.enabled]
    welded = {path for weld in welds for path in (weld.body0, weld.body1)}
    for body in bodies:
        if body.dynamic and body.mass_kg == 0 and body.path not in welded:
            message = "The body can move, but has no mass, and no enabled collider that has a volume."
            reading.report(ProblemKind.BODY, body.path, message, "physics:mass")


def _read_body(properties: Properties, parts: list[CollisionPrim], solids: dict[int, Solid]) -> Body:
    reading, node = properties.reading, properties.node
    reading.world_from_local(node.prim)  # Reports a transform that is not finite.
    if reading.transforms.GetLocalToWorldTransform(node.prim).GetDeterminant3() == 0:
        properties.report(None, "The body is scaled to nothing along some axis.")
    own = authored_mass(properties)
    mass_kg, centre_world_m, inertia_world_kg_m2 = mass_properties(properties, own, parts, solids)
    return Body(
        path=node.path,
        world_from_body=frame_on(reading, node),
        mass_kg=mass_kg,
        centre_world_m=centre_world_m,
        inertia_world_kg_m2=inertia_world_kg_m2,
        enabled=properties.flag("physics:rigidBodyEnabled", True),
        kinematic=properties.flag("physics:kinematicEnabled", False),
        mass_authored=own.mass_kg != 0,
        centre_authored=own.centre_world_m is not None,
        inertia_authored=own.inertia_world_kg_m2 is not None,
    )
