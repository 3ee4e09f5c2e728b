"""Contact probes: points just off the reference's surfaces, and how far each is from a part's colliders.

Distance changes no faster than a surface moves. A ray, or a probe that is fired at the part, may graze an
edge or slip between two halves of a split collider, and so turn a tiny difference into a large one.
"""

from itertools import product
from typing import Any

import mujoco
import numpy as np

from grading.physical.confined.colliders import PROBE_RADIUS_M
from grading.physical.confined.model import Model
from grading.scene.arrays import Floats, Vector

MOST_PROBES = 200
FAR_M = 1e6

_DIRECTIONS = np.array([*np.eye(3), *-np.eye(3), *product((1, -1), repeat=3)])
"""Toward the faces and corners of a collider's box."""


class Surface:
    """The colliders of one part, in the assembled pose that `data` holds."""

    def __init__(self, model: Model, data: Any, part: str | None) -> None:
        self._engine, self._data, self._probe = model.engine, data, model.probe
        self._geoms = np.array(model.geoms.get(part, []), dtype=int)
        self._axes = data.geom_xmat[self._geoms].reshape(-1, 3, 3)
        centres, self._half_sizes = np.hsplit(model.engine.geom_aabb[self._geoms], 2)
        self._centres = data.geom_xpos[self._geoms] + np.einsum("gij,gj->gi", self._axes, centres)
        self._is_plane = model.engine.geom_type[self._geoms] == mujoco.mjtGeom.mjGEOM_PLANE

    def place_probes(self, standoff_m: float) -> Floats:
        """Points at `standoff_m` from each collider's faces and corners, unless another is in the way."""
        sites = list(product(range(len(self._geoms)), _DIRECTIONS))
        stride = -(-len(sites) // (2 * MOST_PROBES)) | 1  # Odd, so that it does not keep to some directions.
        probes = []
        for index, direction in sites[:: stride + 2 * (stride % 7 == 0)]:
            reach = np.zeros(3) if self._is_plane[index] else self._half_sizes[index]
            origin = (
                self._data.geom_xpos[self._geoms[index]] if self._is_plane[index] else self._centres[index]
            )
            outside = origin + self._axes[index] @ (direction * (reach + standoff_m))
            ends = np.empty(6)
            distance = self._distance(outside, self._geoms[index], ends)
            if distance > 0:
                probes.append(ends[3:] + (outside - ends[3:]) * standoff_m / distance)
        clear = [probe for probe in probes if self.touch(probe)[0] > 0.99 * standoff_m]
        distinct = list({tuple(probe.round(6)): probe for probe in clear}.values())
        return np.array(distinct[:: -(-len(distinct) // MOST_PROBES) or 1]).reshape(-1, 3)

    def touch(self, point_m: Vector) -> tuple[float, float]:
        """The distance to the nearest collider, and its friction."""
        local = np.einsum("gij,gi->gj", self._axes, point_m - self._centres)
        to_boxes = np.linalg.norm((np.abs(local) - self._half_sizes).clip(0), axis=1)
        nearest_m, friction = np.inf, np.nan
        for index in to_boxes.argsort():
            if to_boxes[index] >= nearest_m:
                break
            geom = self._geoms[index]
            if (distance := max(self._distance(point_m, geom), 0.0)) < nearest_m:
                nearest_m, friction = distance, self._engine.geom_friction[geom, 0]
        return nearest_m, friction

    def _distance(self, point_m: Vector, geom: int, ends: Floats | None = None) -> float:
        self._data.geom_xpos[self._probe] = point_m
        distance: float = mujoco.mj_geomDistance(self._engine, self._data, self._probe, geom, FAR_M, ends)
        return distance + PROBE_RADIUS_M
