from dataclasses import replace

import numpy as np
import pytest

from grading.scene.geometry import Shape, ShapeKind
from grading.scene.shapes import shape_mesh
from grading.scene.solids import solid_of


def test_a_stretched_box_has_the_textbook_inertia():
    stretch = np.diag([2.0, -1.0, 1.0, 1.0])
    solid = solid_of(shape_mesh(Shape(ShapeKind.BOX, (0.5, 0.5, 1.5)))).moved(stretch)
    assert solid.amount == pytest.approx(6)
    assert solid.inertia == pytest.approx(6 / 12 * np.diag([1 + 9, 4 + 9, 4 + 1]))


@pytest.mark.parametrize("kind", [kind for kind in ShapeKind if kind is not ShapeKind.PLANE])
def test_each_formula_agrees_with_the_integral_over_the_shapes_triangles(kind):
    mesh = shape_mesh(Shape(kind, (1, 1, 1) if kind is ShapeKind.SPHERE else (1, 3, 1), axis=1))
    exact, integrated = solid_of(mesh), solid_of(replace(mesh, shape=None))
    assert integrated.amount == pytest.approx(exact.amount, rel=0.03)
    assert integrated.centre == pytest.approx(exact.centre, abs=0.01)
    assert integrated.spread == pytest.approx(exact.spread, rel=0.03, abs=1e-6)


def test_a_flat_mesh_has_no_volume():
    mesh = shape_mesh(Shape(ShapeKind.PLANE, (1, 1, 0)))
    assert solid_of(mesh).amount == solid_of(replace(mesh, shape=None)).amount == 0
