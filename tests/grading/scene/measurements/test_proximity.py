import numpy as np
import pytest

from grading.records.errors import PackageError
from grading.scene.geometry import Shape, ShapeKind
from grading.scene.measurements.proximity import TriangleTree, nearest_spots
from grading.scene.shapes import shape_mesh

POINTS = np.random.default_rng(0).uniform(-1.5, 1.5, (600, 3))


def corners_of(kind):
    mesh = shape_mesh(Shape(kind, (1, 1, 1)))
    return mesh.points[mesh.triangles].astype(float)


@pytest.mark.parametrize(
    ("point", "distance", "weights"),
    [
        ((0.25, 0.25, 2), 2, (0.5, 0.25, 0.25)),
        ((-3, -4, 0), 5, (1, 0, 0)),
        ((0.5, -1, 0), 1, (0.5, 0.5, 0)),
        ((1, 1, 0), 0.5**0.5, (0, 0.5, 0.5)),
    ],
)
def test_the_nearest_spot_is_in_the_face_on_an_edge_or_at_a_corner(point, distance, weights):
    found = nearest_spots(np.array([point], float), np.array([[(0, 0, 0), (1, 0, 0), (0, 1, 0)]], float))
    assert (found[0][0], *found[1][0]) == pytest.approx((distance, *weights))


def test_the_tree_finds_just_what_trying_every_triangle_does():
    corners, points = corners_of(ShapeKind.SPHERE), POINTS[:300]
    every = nearest_spots(points.repeat(len(corners), 0), np.tile(corners, (len(points), 1, 1)))[0]
    contacts = TriangleTree(corners).within(points, np.full(len(points), 0.2))
    assert sorted(contacts.point * len(corners) + contacts.triangle) == list(np.flatnonzero(every <= 0.2))


def test_overlapping_solids_enclose_their_union_and_an_open_sheet_nothing():
    box = corners_of(ShapeKind.BOX)
    inside = (np.abs(POINTS) < 1).all(axis=1) | (np.abs(POINTS - 0.4) < 1).all(axis=1)
    assert np.array_equal(TriangleTree(np.concatenate([box, box + 0.4])).encloses(POINTS), inside)
    assert not TriangleTree(box[4:6]).encloses(POINTS).any()


def test_a_pile_of_triangles_is_refused():
    pile = np.random.default_rng(0).uniform(-9, 9, (40_000, 3, 3))
    with pytest.raises(PackageError, match="too many triangles"):
        TriangleTree(pile).within(POINTS, np.ones(len(POINTS)))
