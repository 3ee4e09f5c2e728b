"""A prim's physics properties as a simulator gets them, with each way that differs from the text reported.

Simulators read by exact type at the default time. So a `double` where the schema has a `float`, or a value
that exists only as time samples, silently gives the schema's fallback. usd-core's parser says nothing of it.
"""

import math
from collections.abc import Collection
from functools import cache
from typing import Any

from pxr import Gf, Sdf, Usd, UsdPhysics

from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import Node, is_joint

# Omniverse writes the largest float for "no limit", and UsdPhysics takes anything past this as such.
_UNLIMITED = 0.5e38
_DEFAULT_TIME = Usd.TimeCode.Default()
_TYPES = Sdf.ValueTypeNames


@cache
def _schema_names() -> dict[str, str]:
    """The attributes of UsdPhysics' joints, bodies and colliders, by their case-folded names."""
    schemas = [getattr(UsdPhysics, name) for name in dir(UsdPhysics) if name.endswith("Joint")]
    schemas += [UsdPhysics.RigidBodyAPI, UsdPhysics.MassAPI, UsdPhysics.CollisionAPI]
    return {name.casefold(): name for schema in schemas for name in schema.GetSchemaAttributeNames(False)}


@cache
def _meant(name: str) -> str | None:
    """The schema's attribute that a name misses only by its case or by underscores."""
    meant = _schema_names().get(name.casefold().replace("_", ""))
    return None if meant == name else meant


@cache
def _without_namespace() -> dict[str, str]:
    """What a joint's property means without `physics:`. On other prims, `axis` or `mass` may be meant."""
    names = (*_schema_names().values(), "physics:body0", "physics:body1")
    return {name.removeprefix("physics:"): name for name in names if name.startswith("physics:")}


class Properties:
    def __init__(self, reading: Reading, node: Node, kind: ProblemKind) -> None:
        self.reading = reading
        self.node = node
        self.kind = kind
        self.authored = set(node.prim.GetAuthoredPropertyNames())
        self._report_misspellings()

    def report(self, name: str | None, message: str) -> None:
        self.reading.report(self.kind, self.node.path, message, name)

    def flag(self, name: str, fallback: bool) -> bool:
        value = self._value(name, bool, "bool")
        return fallback if value is None else bool(value)

    def token(self, name: str, choices: Collection[str], fallback: str) -> str:
        value = self._value(name, str, "token", _TYPES.Token)
        if value is None or value in choices:
            return value or fallback
        self.report(name, f'"{value}" is not one of {", ".join(choices)}, so it is read as {fallback}.')
        return fallback

    def number(self, name: str, fallback: float = 0.0) -> float:
        """NaN is reported and kept."""
        value = self._value(name, float, "float", _TYPES.Float)
        if value is None:
            return fallback
        if math.isnan(value):
            self.report(name, "The value is NaN.")
        return math.copysign(math.inf, value) if abs(value) > _UNLIMITED else float(value)

    def amount(self, name: str, fallback: float = 0.0) -> float:
        """A number that cannot be negative. One that is, is reported and kept."""
        value = self.number(name, fallback)
        if value < 0:
            self.report(name, f"The value is negative ({value:g}).")
        return value

    def vector(self, name: str, type_name: str = "point3f") -> Gf.Vec3d | None:
        value = self._value(name, Gf.Vec3f, type_name)
        if value is None:
            return None
        vector = Gf.Vec3d(value)
        is_unset_centre = name == "physics:centerOfMass" and vector == Gf.Vec3d(-math.inf)
        if not is_unset_centre and not math.isfinite(vector.GetLength()):
            self.report(name, "The value holds NaN or infinity.")
        return None if is_unset_centre else vector

    def rotation(self, name: str, zero_is_unset: bool = False) -> Gf.Quatd:
        value = self._value(name, Gf.Quatf, "quatf")
        if value is None:
            return Gf.Quatd(1)
        length = value.GetLength()
        if not math.isfinite(length):
            self.report(name, "The rotation holds NaN or infinity.")
        elif length == 0 and not zero_is_unset:
            self.report(name, "The quaternion is all zeros, so it is read as no rotation.")
        return Gf.Quatd(value).GetNormalized()

    def extension(self, name: str) -> float | None:
        """A number or flag of a schema that usd-core does not know, so its exact type cannot be checked."""
        value = self._value(name, (float, int), "number")
        if value is not None and not math.isfinite(value):
            self.report(name, "The value is NaN or infinite, so it is ignored.")
            return None
        return None if value is None else float(value)

    def target_paths(self, name: str) -> list[str]:
        if name not in self.authored:
            return []
        relationship = self.node.prim.GetRelationship(name)
        specs = relationship.GetPropertyStack(_DEFAULT_TIME) if relationship else []
        if not specs or not isinstance(specs[0], Sdf.RelationshipSpec):
            self.report(name, "It is written as an attribute, so it is ignored. It must be a `rel`.")
            return []
        paths = [path.pathString for path in relationship.GetTargets()]
        if not paths and (written := specs[0].targetPathList.GetAppliedItems()):
            self.report(name, f"{written[0]} is outside the prim that was referenced, so it is dropped.")
        return paths

    def targets(self, name: str, consequence: str = "it is ignored") -> list[Node]:
        paths, nodes = self.target_paths(name), self.reading.nodes
        for path in paths:
            if path not in nodes:
                self.report(name, f"{path} does not exist or is inactive, so {consequence}.")
        return [nodes[path] for path in paths if path in nodes]

    def has_schema(self, schema: str, names: Collection[str]) -> bool:
        """Reports any of the schema's attributes that are authored without it."""
        if schema in self.node.schemas:
            return True
        for name in sorted(self.authored.intersection(names)):
            self.report(name, f"It is ignored, because {schema} is not applied.")
        return False

    def _report_misspellings(self) -> None:
        for name in sorted(filter(_meant, self.authored)):
            self.report(name, f"It is ignored: the attribute is spelt {_meant(name)}.")
        for name in sorted(_without_namespace().keys() & self.authored):
            if is_joint(self.node) and (meant := _without_namespace()[name]) not in self.authored:
                self.report(name, f"It is ignored: the attribute is spelt {meant}.")

    def _value(self, name: str, kind: Any, type_name: str, exact: Sdf.ValueTypeName | None = None) -> Any:
        """`exact` tells apart the types that Python merges: float and double, token and string."""
        if name not in self.authored:
            return None
        attribute = self.node.prim.GetAttribute(name)
        for spec in attribute.GetPropertyStack(_DEFAULT_TIME) if attribute else ():
            if isinstance(spec, Sdf.AttributeSpec) and (value := spec.default) is not None:
                if isinstance(value, kind) and (exact is None or spec.typeName == exact):
                    return value
                if not isinstance(value, Sdf.ValueBlock):
                    self.report(name, f"It is written as {spec.typeName}, not {type_name}, so it is ignored.")
                return None
        if attribute and attribute.HasAuthoredValue():
            self.report(name, "It has only time samples. Simulators read the default value, and it has none.")
        return None
