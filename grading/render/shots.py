"""What to render, as the sandbox is told it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from grading.render.cameras import Camera
from grading.scene.arrays import Matrix

Pose: TypeAlias = Mapping[str, Matrix]
"""The matrix that moves each body from its authored place. A body that is not listed stays there."""

LAMPS = (
    ((0.0, 0.0, 0.0), (1.35, 1.4, 1.5)),
    ((1.7, 4.2, -1.2), (2.6, 2.5, 2.35)),
)
"""Each lamp's position in the camera's space, and the irradiance that it gives at the subject."""

BACKDROP_SRGB = (146, 170, 196)
"""Behind an opaque frame: a muted blue, since most assets are white, grey or black."""


@dataclass(frozen=True, eq=False)
class Shot:
    camera: Camera
    pose: Pose = field(default_factory=dict)


@dataclass(frozen=True)
class Film:
    size: int
    samples: int
    transparent: bool = False
