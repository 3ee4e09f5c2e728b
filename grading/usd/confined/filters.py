"""What passes through what: filtered pairs, collision groups, and joints to static colliders."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, product

from pxr import UsdPhysics

from grading.records.errors import PackageError
from grading.records.limits import setting_name
from grading.scene.model import ProblemKind
from grading.scene.physics import Articulation, Collider
from grading.usd.confined.colliders import CollisionPrim
from grading.usd.confined.joints import JointPrim
from grading.usd.confined.properties import Properties
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import lineage

Sides = tuple[Collection[str], Collection[str]]
"""Each body or collider of one side passes through each of the other."""


@dataclass
class _Group:
    """One collision group, or all that share a `physics:mergeGroup`."""

    members: set[str] = field(default_factory=set)
    filtered: set[str] = field(default_factory=set)
    inverted: bool = False


def read_filtered_pairs(
    reading: Reading,
    collision_prims: Sequence[CollisionPrim],
    joints: Sequence[JointPrim],
    articulations: Sequence[Articulation],
) -> list[tuple[str, str]]:
    """Sorted, and each in order, so that the side on which a filter is authored makes no difference."""
    made_by = {prim.properties.node.path: [one.path for one in prim.colliders] for prim in collision_prims}
    pairs: set[tuple[str, str]] = set()
    for ours, theirs in chain(
        _by_pairs(reading, made_by, articulations),
        _by_groups(reading, [collider for prim in collision_prims for collider in prim.colliders]),
        _by_static_joints(made_by, joints),
    ):
        if len(pairs) + len(ours) * len(theirs) > 10 * reading.limits.prims:
            raise PackageError(f"The package filters too many collision pairs ({setting_name('prims')}).")
        pairs.update((min(pair), max(pair)) for pair in product(ours, theirs) if pair[0] != pair[1])
    return sorted(pairs)


def _by_pairs(
    reading: Reading, made_by: dict[str, list[str]], articulations: Sequence[Articulation]
) -> Iterator[Sides]:
    parts = made_by | {articulation.path: list(articulation.bodies) for articulation in articulations}
    parts |= {node.path: [node.path] for node in reading.with_schema("PhysicsRigidBodyAPI")}
    for source in reading.with_schema("PhysicsFilteredPairsAPI"):
        properties = Properties(reading, source, ProblemKind.COLLIDER)
        for target in properties.targets("physics:filteredPairs"):
            if target.path not in parts:
                message = f"{target.path} is no body, collider or articulation, so it is ignored."
                properties.report("physics:filteredPairs", message)
            yield parts.get(source.path, ()), parts.get(target.path, ())


def _by_groups(reading: Reading, colliders: Sequence[Collider]) -> Iterator[Sides]:
    nodes = [node for node in reading.nodes.values() if node.type_name == "PhysicsCollisionGroup"]
    merged: dict[str, _Group] = defaultdict(_Group)
    group_at = {}
    for node in nodes:
        name = str(node.prim.GetAttribute("physics:mergeGroup").Get() or node.path)
        group = group_at[node.path] = merged[name]
        with reading.tolerating(ProblemKind.COLLIDER, node.prim):
            _extend_group(group, Properties(reading, node, ProblemKind.COLLIDER), colliders)
    for group in merged.values():
        named = set().union(*(group_at[path].members for path in group.filtered if path in group_at))
        others = {collider.path for collider in colliders} - named if group.inverted else named
        yield _as_bodies(group.members, colliders), _as_bodies(others, colliders)


def _extend_group(group: _Group, properties: Properties, colliders: Sequence[Collider]) -> None:
    collection = UsdPhysics.CollisionGroup(properties.node.prim).GetCollidersCollectionAPI()
    query = collection.ComputeMembershipQuery()
    group.members.update(collider.path for collider in colliders if query.IsPathIncluded(collider.path))
    group.filtered.update(target.path for target in properties.targets("physics:filteredGroups"))
    group.inverted |= properties.flag("physics:invertFilteredGroups", False)


def _as_bodies(members: set[str], colliders: Sequence[Collider]) -> set[str]:
    """A body stands for its colliders where all are members, which keeps the pairs few."""
    partial = {collider.body for collider in colliders if collider.path not in members}
    return {
        collider.body if collider.body and collider.body not in partial else collider.path
        for collider in colliders
        if collider.path in members
    }


def _by_static_joints(made_by: dict[str, list[str]], joints: Sequence[JointPrim]) -> Iterator[Sides]:
    """A joint's two sides pass through each other. `Joint` cannot say so where one is a static collider."""
    for prim in joints:
        body = prim.joint.body0 or prim.joint.body1
        if body and prim.joint.enabled and not prim.joint.collision_enabled:
            for node in chain.from_iterable(map(lineage, prim.static_targets)):
                yield made_by.get(node.path, ()), [body]
