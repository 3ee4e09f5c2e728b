"""Cameras that look at an object from a direction, as close as it allows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grading.scene.arrays import Floats, Matrix

FIELD_OF_VIEW_DEG = 24.0
SLOPE = math.tan(math.radians(FIELD_OF_VIEW_DEG / 2))
"""Half a frame's width at a depth of 1."""


class Direction(NamedTuple):
    """Where a camera stands. Azimuth 0 is on world +Z, and 90 on +X."""

    azimuth_deg: float
    elevation_deg: float

    @property
    def axes(self) -> Floats:
        """Rows: to the frame's left, up, and away from the camera, which is Mitsuba's convention."""
        azimuth, elevation = math.radians(self.azimuth_deg), math.radians(self.elevation_deg)
        left = np.array([-math.cos(azimuth), 0.0, math.sin(azimuth)])
        level = np.array([math.sin(azimuth), 0.0, math.cos(azimuth)])
        away = -(level * math.cos(elevation) + [0.0, math.sin(elevation), 0.0])
        return np.array([left, np.cross(away, left), away])


@dataclass(frozen=True)
class Camera:
    direction: Direction
    position_m: tuple[float, float, float]
    distance_m: float
    """To the middle of its subject."""

    @property
    def view_from_world(self) -> Matrix:
        """Puts the camera at the origin and its subject at Z = 1, so one set of lamps suits every size."""
        view = np.eye(4)
        view[:3, :3] = self.direction.axes / self.distance_m
        view[:3, 3] = -view[:3, :3] @ self.position_m
        return view


def framing(points: Floats, direction: Direction, fill: float) -> Camera:
    """The nearest camera that keeps every point within the central `fill` of the frame's width."""
    axes = direction.axes
    seen = axes @ points.T
    across, depth = seen[:2], seen[2]
    # A point is in frame if |across − centre| ≤ slope × (depth − camera depth): two half-planes an axis.
    slope = SLOPE * fill
    upper, lower = (across - slope * depth).max(axis=1), (across + slope * depth).min(axis=1)
    camera_depth = ((lower - upper) / (2 * slope)).min()
    middle = (depth.min() + depth.max()) / 2
    distance_m = float(middle - camera_depth) or 1.0
    x, y, z = (axes.T @ [*(upper + lower) / 2, middle - distance_m]).tolist()
    return Camera(direction, (x, y, z), distance_m)
