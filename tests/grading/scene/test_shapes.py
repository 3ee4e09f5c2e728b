import math

import numpy as np
import pytest

from grading.scene.bounds import bounds_of, visible_bounds
from grading.scene.geometry import Shape, ShapeKind, Visual
from grading.scene.model import Scene
from grading.scene.shapes import shape_mesh

VOLUMES = [
    (ShapeKind.BOX, (1, 1, 2), 16),
    (ShapeKind.SPHERE, (1, 1, 1), 4 / 3 * math.pi),
    (ShapeKind.CYLINDER, (1, 1, 2), 4 * math.pi),
    (ShapeKind.CONE, (1, 1, 2), 4 / 3 * math.pi),
    (ShapeKind.CAPSULE, (1, 1, 2), 2 * math.pi + 4 / 3 * math.pi),
]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize(("kind", "along_z", "volume"), VOLUMES)
def test_a_shape_fills_its_extents_and_faces_outwards(kind, along_z, volume, axis):
    half_extents = tuple(np.roll(along_z, axis + 1).tolist())
    mesh = shape_mesh(Shape(kind, half_extents, axis))
    corners = mesh.points[mesh.triangles]
    facings = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert mesh.points.max(axis=0) == pytest.approx(half_extents)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(volume, rel=0.02)
    assert np.einsum("ti,tci->tc", facings, mesh.normals[mesh.triangles]).min() > 0


def test_bounds_are_tight_around_a_turned_sphere_and_pass_over_what_is_nowhere():
    half = 0.5**0.5
    turned = np.array([[half, -half, 0, 10], [half, half, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    lost = Visual("/Lost", 0, np.full((4, 4), np.nan))
    scene = Scene(
        meshes=(shape_mesh(Shape(ShapeKind.SPHERE, (1, 1, 1))),), visuals=(Visual("/Ball", 0, turned), lost)
    )
    bounds = visible_bounds(scene)
    assert bounds.centre == pytest.approx([10, 0, 0])
    assert bounds.size == pytest.approx([2, 2, 2])
    assert bounds_of(scene, [lost]) is None
