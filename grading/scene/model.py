"""The Scene: all that we know of a package. Everything downstream of the reader is a function of Scenes.

World space is metres, kilograms and radians with **Y up**, whatever the stage used, so Scenes compare
directly. Numbers shown to someone who edits the stage go back through `stage_from_world`.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np

from grading.scene.arrays import Floats
from grading.scene.geometry import Mesh, Visual
from grading.scene.materials import Image, Material
from grading.scene.physics import Articulation, Body, Collider, Joint

WORLD_FROM_STAGE: dict[str, Floats] = {
    "Y": np.eye(3),
    "Z": np.array([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]]),
}


class ProblemKind(StrEnum):
    OUTSIDE_PATH = "outside_path"
    """An asset path leaves the package. It was not followed."""
    COMPOSITION = "composition"
    GEOMETRY = "geometry"
    MATERIAL = "material"
    JOINT = "joint"
    BODY = "body"
    COLLIDER = "collider"
    STAGE = "stage"
    APPROXIMATED = "approximated"
    """Not the asset's fault: we draw this differently from USD, or not at all."""


@dataclass(frozen=True, slots=True)
class Problem:
    kind: ProblemKind
    path: str
    """A prim path, or a layer's path within the package."""
    message: str
    attribute: str | None = None
    """The property at fault, such as `physics:axis`."""


@dataclass(frozen=True, eq=False)
class Scene:
    up_axis: Literal["Y", "Z"] = "Y"
    metres_per_unit: float = 1.0
    kilograms_per_unit: float = 1.0
    default_prim: str | None = None
    meshes: tuple[Mesh, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    visuals: tuple[Visual, ...] = ()
    bodies: tuple[Body, ...] = ()
    colliders: tuple[Collider, ...] = ()
    joints: tuple[Joint, ...] = ()
    articulations: tuple[Articulation, ...] = ()
    filtered_pairs: tuple[tuple[str, str], ...] = ()
    """Paths of bodies or colliders that pass through each other, by pair filters or collision groups."""
    problems: tuple[Problem, ...] = ()

    @property
    def stage_from_world(self) -> Floats:
        """The 3 × 3 rotation from world axes back to the stage's."""
        return WORLD_FROM_STAGE[self.up_axis].T
