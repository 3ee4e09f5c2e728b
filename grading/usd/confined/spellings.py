"""Prim types, API schemas and purposes that USD passes over in silence, because they are misspelt."""

import re
from functools import cache

from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading
from grading.usd.confined.surfaces.analytic import ANALYTIC_TYPES
from grading.usd.confined.traversal import Node

_PREFIXES = re.compile(r"^(usd)?(geom|physics)?\.?")
_PURPOSES = ("default", "render", "proxy", "guide")
_TYPES = (*ANALYTIC_TYPES, "Mesh", "Xform", "PointInstancer", "GeomSubset")
# The other physics schemas are missed when their attributes are read.
_SCHEMAS = {
    "PhysicsRigidBodyAPI": ProblemKind.BODY,
    "PhysicsArticulationRootAPI": ProblemKind.BODY,
    "PhysicsCollisionAPI": ProblemKind.COLLIDER,
    "PhysicsFilteredPairsAPI": ProblemKind.COLLIDER,
}


def _loosely(name: str) -> str:
    return _PREFIXES.sub("", name.casefold())


_BY_LOOSE_NAME = {_loosely(name): name for name in (*_TYPES, *_SCHEMAS)} | {"box": "Cube"}


@cache
def _meant(name: str) -> str | None:
    meant = _BY_LOOSE_NAME.get(_loosely(name))
    return None if meant == name else meant


def report_misspelt_prims(reading: Reading) -> None:
    for node in reading.nodes.values():
        if (meant := _meant(node.type_name)) in _TYPES:
            message = f"USD has no type {node.type_name}, so the prim's own data is ignored. Write {meant}."
            reading.report(ProblemKind.GEOMETRY, node.path, message)
        if node.purpose not in _PURPOSES and not (node.parent and node.parent.purpose == node.purpose):
            message = f'"{node.purpose}" is not one of {", ".join(_PURPOSES)}, so the prim is not drawn.'
            reading.report(ProblemKind.GEOMETRY, node.path, message, "purpose")
        if node.schemas:
            _report_schemas(reading, node)


def _report_schemas(reading: Reading, node: Node) -> None:
    for schema in node.schemas:
        if (meant := _meant(schema)) in _SCHEMAS and meant not in node.schemas:
            message = f"USD has no schema {schema}, so it is ignored. Write {meant}."
            reading.report(_SCHEMAS[meant], node.path, message, "apiSchemas")
