"""Every kind of collider, felt through the contact probes."""

from dataclasses import replace

import numpy as np
import pytest

from grading.dataset.cache import Cache
from grading.physical.solids import solid_scene
from grading.sandbox.jobs import metered
from grading.scene.geometry import Mesh, Shape, ShapeKind
from grading.scene.shapes import shape_mesh
from tests.grading.physical.rigs import UNIT_CUBE, box, changed, failures, placed, rig, studied


def solid(mesh, scale=(1, 1, 1), approximation="convexHull"):
    scene = changed(rig([box("/Part", (0, 0, 0), (1, 1, 1))], meshes=(mesh,)), "/Part", kinematic=True)
    return changed(
        scene, "/Part/Shape", world_from_local=placed((0, 0, 0), scale), approximation=approximation
    )


def channel():
    """A U, 3 wide and 2 high with walls 0.5 thick, drawn out 1 along Z."""
    outline = [(0, 0), (3, 0), (3, 2), (2.5, 2), (2.5, 0.5), (0.5, 0.5), (0.5, 2), (0, 2)]
    cap = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (0, 4, 5), (0, 5, 7), (5, 6, 7)])
    sides = [face for a in range(8) for b in [(a + 1) % 8] for face in ((a, b, b + 8), (a, b + 8, a + 8))]
    points = np.array([(x, y, z) for z in (0, 1) for x, y in outline], np.float32)
    return Mesh(points, np.vstack([cap[:, ::-1], cap + 8, sides]).astype(np.uint32))


@pytest.mark.parametrize(
    ("shape", "scale"),
    [
        (Shape(ShapeKind.BOX, (0.1, 0.2, 0.3)), (1, -2, 1)),
        (Shape(ShapeKind.SPHERE, (0.2, 0.2, 0.2)), (2, 2, 2)),
        (Shape(ShapeKind.SPHERE, (0.2, 0.2, 0.2)), (1, 2, 3)),
        (Shape(ShapeKind.CAPSULE, (0.4, 0.1, 0.1), axis=0), (1, 1, 1)),
        (Shape(ShapeKind.CAPSULE, (0.1, 0.4, 0.1), axis=1), (1, 2, 1)),
        (Shape(ShapeKind.CYLINDER, (0.1, 0.4, 0.1), axis=1), (2, 1, 2)),
        (Shape(ShapeKind.CYLINDER, (0.1, 0.1, 0.4), axis=2), (1, 3, 1)),
        (Shape(ShapeKind.CONE, (0.4, 0.2, 0.2), axis=0), (1, 1, 1)),
    ],
)
def test_an_analytic_shape_fills_the_space_of_its_own_triangles(shape, scale):
    mesh = shape_mesh(shape)
    reference = solid(mesh, scale)
    assert failures(reference, solid(replace(mesh, shape=None), scale)) == {}
    assert "Touch Part" in failures(reference, solid(mesh, 0.85 * np.array(scale)))


def test_bounding_approximations_are_what_they_say():
    ball = shape_mesh(Shape(ShapeKind.SPHERE, (0.5, 0.5, 0.5)))
    assert failures(solid(UNIT_CUBE), solid(replace(ball, shape=None), approximation="boundingCube")) == {}
    around_cube = solid(replace(UNIT_CUBE, shape=None), approximation="boundingSphere")
    assert failures(solid(ball, [3**0.5] * 3), around_cube) == {}


def test_a_flat_mesh_is_simulated_and_the_report_says_how():
    square = replace(shape_mesh(Shape(ShapeKind.PLANE, (1, 0, 1), axis=1)), shape=None)
    approximations = studied(solid(square)).run.approximations
    assert approximations["A collider with no thickness is given a tenth of a millimetre."] == ["/Part/Shape"]


def test_a_hull_in_place_of_a_decomposition_fills_the_hollow():
    reference = solid(channel(), approximation="convexDecomposition")
    assert failures(reference, solid(channel())) == {"Touch Part": {"Distance to the surface"}}


def test_a_decomposition_is_cached_and_does_not_depend_on_the_order_of_the_mesh(tmp_path):
    def pieces(mesh):
        scene = solid_scene(solid(mesh, approximation="sdf"), Cache(tmp_path))
        return [piece.points.tolist() for piece in scene.meshes]

    mesh = channel()
    first = pieces(mesh)
    assert len(first) >= 3
    assert pieces(Mesh(mesh.points[::-1], np.roll(15 - mesh.triangles, 1, axis=1)[::-1])) == first
    with metered() as children:
        assert pieces(mesh) == first
    assert children.cpu_seconds == 0


def test_boxes_that_share_corners_in_one_mesh_are_decomposed_exactly():
    corners, renumbered = np.unique(UNIT_CUBE.points, axis=0, return_inverse=True)
    faces, offsets = renumbered[UNIT_CUBE.triangles], [(0, 0, 0), (1, 0, 0), (1, 1, 0)]
    step = Mesh(
        np.vstack([corners + offset for offset in offsets]), np.vstack([faces, faces + 8, faces + 16])
    )
    pieces = solid_scene(solid(step, approximation="convexDecomposition"), Cache(None)).meshes
    assert [tuple(piece.points.mean(axis=0)) for piece in pieces] == offsets
