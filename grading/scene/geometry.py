"""Shapes and what is drawn."""

from dataclasses import dataclass
from enum import StrEnum

from grading.scene.arrays import Floats, Integers, Matrix, all_below

LARGEST_DRAWABLE = 1e12
"""A coordinate times a matrix entry must leave room in the 32-bit floats that GPUs and glTF use."""


def is_drawable(values: Floats) -> bool:
    """Whether every value is a number of a sane size."""
    return all_below(values, LARGEST_DRAWABLE)


class ShapeKind(StrEnum):
    BOX = "box"
    SPHERE = "sphere"
    CAPSULE = "capsule"
    CYLINDER = "cylinder"
    CONE = "cone"
    PLANE = "plane"


@dataclass(frozen=True, slots=True)
class Shape:
    """An analytic shape centred on its prim's origin, in the prim's local units."""

    kind: ShapeKind
    half_extents: tuple[float, float, float]
    """Half the size along local X, Y and Z. A capsule's includes its caps; a plane's is 0 along its axis."""
    axis: int = 2
    """The local axis of symmetry, or a plane's normal: 0, 1 or 2."""


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    """Triangles in a prim's local units, counter-clockwise seen from the front. Instances share one Mesh.

    Every value is finite and every point is used: the reader reports what is not, and leaves it out.
    """

    points: Floats
    """Shape (n, 3), float32."""
    triangles: Integers
    """Shape (m, 3), uint32."""
    normals: Floats | None = None
    """Per point. None means flat shading."""
    uvs: Floats | None = None
    """Per point, with USD's origin at the bottom left."""
    colours: Floats | None = None
    """Per point, linear RGBA. They multiply the material's colour, or stand alone where there is none."""
    shape: Shape | None = None
    """The analytic shape that these triangles approximate."""


@dataclass(frozen=True, slots=True, eq=False)
class Motion:
    """An authored transform animation, sampled finely enough to interpolate between the samples."""

    times_s: Floats
    """Shape (k,), rising from 0."""
    world_from_local: Floats
    """Shape (k, 4, 4)."""


@dataclass(frozen=True, slots=True, eq=False)
class Visual:
    """One drawn piece: a visible prim of default or render purpose, or one material's share of it."""

    path: str
    mesh: int
    """Index into `Scene.meshes`."""
    world_from_local: Matrix
    """Local units to world metres. It may scale, shear or mirror; a mirror keeps the front in front."""
    body: str | None = None
    """The path of the body that carries it; None if it is part of the world."""
    material: int | None = None
    """Index into `Scene.materials`. None is drawn as `materials.UNBOUND`."""
    double_sided: bool = False
    motion: Motion | None = None
    """None if it stands still. `world_from_local` is where it is at the first frame."""
