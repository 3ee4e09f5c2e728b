"""Every prim of a stage, once, with what it inherits from its ancestors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pxr import Tf, Usd, UsdGeom, UsdPhysics

from grading.records.errors import PackageError
from grading.records.limits import Limits, setting_name


@dataclass(slots=True, eq=False)
class Node:
    prim: Usd.Prim
    path: str
    type_name: str
    schemas: list[str]
    """The applied API schemas as authored, those that usd-core does not know included."""
    parent: "Node | None"
    visible: bool = True
    purpose: str = "default"
    body: str | None = None
    """The path of the nearest rigid body at or above the prim."""
    in_instancer: bool = False
    """Below a PointInstancer, so drawn only as a prototype."""


def traverse(stage: Usd.Stage, time: Usd.TimeCode, limits: Limits) -> dict[str, Node]:
    top = Node(stage.GetPseudoRoot(), "", "", [], None)
    nodes: dict[str, Node] = {}
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        path = prim.GetPath().pathString
        parent = nodes.get(path.rpartition("/")[0], top)
        node = nodes[path] = Node(
            prim,
            path,
            prim.GetTypeName(),
            prim.GetPrimTypeInfo().GetAppliedAPISchemas(),
            None if parent is top else parent,
            parent.visible,
            parent.purpose,
            parent.body,
            parent.in_instancer or parent.type_name == "PointInstancer",
        )
        if is_a(node.type_name, UsdGeom.Imageable):
            _read_own_state(node, time)
        if len(nodes) > limits.prims:
            raise too_many_prims(limits)
    return nodes


def too_many_prims(limits: Limits) -> PackageError:
    return PackageError(
        f"The package expands to over {limits.prims:,} prims, instances included ({setting_name('prims')})."
    )


@cache
def is_a(type_name: str, schema: type) -> bool:
    return bool(Usd.SchemaRegistry.GetTypeFromSchemaTypeName(type_name).IsA(Tf.Type.Find(schema)))


def is_joint(node: Node) -> bool:
    return is_a(node.type_name, UsdPhysics.Joint) and not node.in_instancer


def lineage(node: Node | None) -> Iterator[Node]:
    """A node, then its ancestors."""
    while node:
        yield node
        node = node.parent


def _read_own_state(node: Node, time: Usd.TimeCode) -> None:
    if node.visible:
        node.visible = node.prim.GetAttribute("visibility").Get(time) != "invisible"
    purpose = node.prim.GetAttribute("purpose")
    if purpose.HasAuthoredValue():
        node.purpose = str(purpose.Get())
    if "PhysicsRigidBodyAPI" in node.schemas and is_a(node.type_name, UsdGeom.Xformable):
        node.body = node.path
