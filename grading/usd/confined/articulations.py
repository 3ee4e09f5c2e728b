"""Articulations: the bodies at or below each root, and all that joints connect them to."""

from collections import defaultdict
from collections.abc import Sequence

from grading.scene.model import ProblemKind
from grading.scene.physics import Articulation, Body, Joint
from grading.usd.confined.properties import Properties
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import lineage

_SELF_COLLISION = ("physxArticulation:enabledSelfCollisions", "newton:selfCollisionEnabled")


def read_articulations(
    reading: Reading, bodies: Sequence[Body], joints: Sequence[Joint]
) -> list[Articulation]:
    roots = reading.with_schema("PhysicsArticulationRootAPI")
    seeds: dict[str, set[str]] = {root.path: set() for root in roots}
    links: dict[str, set[str]] = defaultdict(set)
    held = {body.path: {body.path} for body in bodies}
    for joint in joints:
        ends = {path for path in (joint.body0, joint.body1) if path}
        if joint.enabled and not joint.excluded_from_articulation:
            held[joint.path] = ends
            for path in ends:
                links[path] |= ends
    for path, ends in held.items():
        for node in lineage(reading.nodes[path]):
            if node.path in seeds:
                seeds[node.path] |= ends
    articulations = []
    claimed: dict[str, str] = {}
    for root in roots:
        properties = Properties(reading, root, ProblemKind.BODY)
        members = sorted(_connected(seeds[root.path], links))
        if not members:
            properties.report(None, "The articulation root has no rigid body at or below it.")
        if rivals := {claimed.setdefault(member, root.path) for member in members} - {root.path}:
            properties.report(None, f"These bodies already have an articulation root, {min(rivals)}.")
        self_collision = all(properties.extension(name) != 0 for name in _SELF_COLLISION)
        articulations.append(Articulation(root.path, tuple(members), self_collision))
    return articulations


def _connected(seeds: set[str], links: dict[str, set[str]]) -> set[str]:
    found, pending = set(seeds), list(seeds)
    while pending:
        fresh = links[pending.pop()] - found
        found |= fresh
        pending += fresh
    return found
