"""The sizes of USD's analytic shapes."""

from collections.abc import Callable
from dataclasses import dataclass

from pxr import Usd

from grading.scene.geometry import LARGEST_DRAWABLE, Mesh, Shape, ShapeKind
from grading.scene.shapes import capsule_mesh, cylinder_mesh, shape_mesh
from grading.usd.confined.surfaces.arrays import GeometryError

_AXES = {"X": 0, "Y": 1, "Z": 2}


@dataclass(frozen=True, slots=True)
class Tapered:
    """A cylinder or capsule whose ends differ. No physics engine has such a shape, so it is only a mesh."""

    kind: ShapeKind
    bottom_radius: float
    top_radius: float
    height: float
    axis: int


def _round(kind: ShapeKind, axis: int, radius: float, height: float) -> Shape:
    half_length = height / 2 + (radius if kind == ShapeKind.CAPSULE else 0.0)
    x, y, z = (half_length if index == axis else radius for index in range(3))
    return Shape(kind, (x, y, z), axis)


def _two_radii(kind: ShapeKind, axis: int, bottom: float, top: float, height: float) -> Shape | Tapered:
    return _round(kind, axis, top, height) if top == bottom else Tapered(kind, bottom, top, height, axis)


def _plane(kind: ShapeKind, axis: int, width: float, length: float) -> Shape:
    x, y = width / 2, length / 2
    return Shape(kind, [(0.0, y, x), (x, 0.0, y), (x, y, 0.0)][axis], axis)


ANALYTIC_TYPES: dict[str, tuple[ShapeKind, tuple[str, ...], Callable[..., Shape | Tapered]]] = {
    "Cube": (ShapeKind.BOX, ("size",), lambda kind, _, size: Shape(kind, (size / 2, size / 2, size / 2))),
    "Sphere": (ShapeKind.SPHERE, ("radius",), lambda kind, _, radius: Shape(kind, (radius, radius, radius))),
    "Capsule": (ShapeKind.CAPSULE, ("radius", "height"), _round),
    "Cylinder": (ShapeKind.CYLINDER, ("radius", "height"), _round),
    "Cone": (ShapeKind.CONE, ("radius", "height"), _round),
    "Capsule_1": (ShapeKind.CAPSULE, ("radiusBottom", "radiusTop", "height"), _two_radii),
    "Cylinder_1": (ShapeKind.CYLINDER, ("radiusBottom", "radiusTop", "height"), _two_radii),
    "Plane": (ShapeKind.PLANE, ("width", "length"), _plane),
}


def read_shape(prim: Usd.Prim, time: Usd.TimeCode) -> Shape | Tapered:
    kind, sizes, build = ANALYTIC_TYPES[prim.GetTypeName()]
    axis = "Z" if kind in (ShapeKind.BOX, ShapeKind.SPHERE) else prim.GetAttribute("axis").Get()
    if not isinstance(axis, str) or axis not in _AXES:
        raise GeometryError("axis", f'The axis is "{axis}", not "X", "Y" or "Z".')
    return build(kind, _AXES[axis], *(_size(prim, name, time) for name in sizes))


def analytic_mesh(shape: Shape | Tapered) -> Mesh:
    if isinstance(shape, Shape):
        return shape_mesh(shape)
    build = capsule_mesh if shape.kind == ShapeKind.CAPSULE else cylinder_mesh
    return build(shape.bottom_radius, shape.top_radius, shape.height, shape.axis)


def _size(prim: Usd.Prim, name: str, time: Usd.TimeCode) -> float:
    size = prim.GetAttribute(name).Get(time)
    if not isinstance(size, int | float) or not 0 <= size < LARGEST_DRAWABLE:
        raise GeometryError(name, f"The {name} is {size!r}, which no shape can have.")
    return float(size)
