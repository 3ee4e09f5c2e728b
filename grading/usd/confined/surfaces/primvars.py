"""Values over a surface: one in all, or one per face, point or corner."""

from dataclasses import dataclass, field

import numpy as np
from pxr import Usd, UsdGeom

from grading.scene.arrays import Floats, Integers
from grading.scene.content import Content
from grading.scene.geometry import is_drawable
from grading.usd.confined.surfaces.arrays import GeometryError, all_within, read_floats, read_integers
from grading.usd.confined.surfaces.polygons import Polygons
from grading.usd.confined.surfaces.triangulation import Triangles

_ELEMENTS = {
    "constant": "surface",
    "uniform": "face",
    "varying": "point",
    "vertex": "point",
    "faceVarying": "corner",
}


@dataclass(frozen=True)
class Primvar:
    """Equal when their content is."""

    name: str = field(compare=False)
    element: str
    """What has a value of its own: the `surface`, or each `face`, `point` or `corner`."""
    values: Floats = field(compare=False)
    indices: Integers | None = field(default=None, compare=False)
    content: Content = field(init=False)

    def __post_init__(self) -> None:
        arrays = [self.values] if self.indices is None else [self.values, self.indices]
        object.__setattr__(self, "content", Content(*arrays))

    @property
    def flattened(self) -> Floats:
        return self.values if self.indices is None else self.values.take(self.indices, axis=0)

    def rows(self, triangles: Triangles) -> Integers:
        """Shape (m, 3): the row of `values` at each corner of each triangle."""
        if self.element == "point":
            elements = triangles.points
        elif self.element == "corner":
            elements = triangles.corners
        else:
            faces = triangles.faces if self.element == "face" else np.zeros_like(triangles.faces)
            elements = faces[:, None].repeat(3, axis=1)
        return elements if self.indices is None else self.indices.take(elements)

    def check_fits(self, polygons: Polygons) -> None:
        sizes = {"face": len(polygons.counts), "point": len(polygons.points), "corner": len(polygons.indices)}
        count = len(self.values if self.indices is None else self.indices)
        if count != sizes.get(self.element, count):
            needed = f"{sizes[self.element]:,} {self.element}s"
            message = f"{self.name} has {count:,} values for {needed}, so it is not used."
            raise GeometryError(self.name, message)


def read_primvar(attribute: Usd.Attribute, time: Usd.TimeCode, widths: tuple[int, ...]) -> Primvar | None:
    """For a primvar or a mesh's `normals`. Values wider than the first width are cut down to it."""
    values = read_floats(attribute, time, widths)
    if values is None or len(values) == 0:
        return None
    name = attribute.GetName()
    interpolation = attribute.GetMetadata("interpolation") or ("vertex" if name == "normals" else "constant")
    if interpolation not in _ELEMENTS:
        raise GeometryError(
            name, f'{name} has the unknown interpolation "{interpolation}", so it is not used.'
        )
    if not is_drawable(values):
        raise GeometryError(name, f"{name} holds NaN, infinite or absurd values, so it is not used.")
    indices = None
    if UsdGeom.Primvar.IsPrimvar(attribute) and (primvar := UsdGeom.Primvar(attribute)).IsIndexed():
        indices = read_integers(primvar.GetIndicesAttr(), time)
        if len(indices) == 0 or not all_within(indices, len(values)):
            message = (
                f"The indices of {name} do not all fall within its {len(values):,} values, so it is not used."
            )
            raise GeometryError(f"{name}:indices", message)
    return Primvar(name, _ELEMENTS[interpolation], values[:, : widths[0]], indices)
