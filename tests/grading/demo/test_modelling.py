import math
from itertools import pairwise

import numpy as np
import pytest

from grading.demo.modelling.assembly import Body, Drive, hinge, slide
from grading.demo.modelling.finishes import OAK, TEAL
from grading.demo.modelling.meshing import polygons_of
from grading.demo.modelling.shapes import block, disc, rod, shell, tray, tube
from grading.demo.modelling.usda import write_package
from grading.scene.probe import probe
from grading.usd.scenes import read_scene


def enclosed_mm3(form):
    """Negative if the faces point inward."""
    mesh = polygons_of(form, None)
    fans = [(face[0], *pair) for face in mesh.faces for pair in pairwise(face[1:])]
    return np.linalg.det(mesh.points_mm[np.array(fans)]).sum() / 6


@pytest.mark.parametrize(
    ("form", "volume_mm3"),
    [
        (block(100, 200, 300), 100 * 200 * 300),
        (block(100, 200, 300).at(x=80).paired("XY"), 4 * 100 * 200 * 300),
        (disc(100, 50).facing_right(), math.pi * 100**2 * 50),
        (rod((0, 0, 0), (300, 0, -400), 50), math.pi * 50**2 * 500),
        (tube([(0, 0, 0), (0, 500, 0)], 100), math.pi * 100**2 * 500),
        (tray(400, 400, 200, 50), 400 * 400 * 200 - 300 * 300 * 150),
        (shell(400, 400, 200, 50, bevel=1, corner=1), 400 * 400 * 200 - 300 * 300 * 150),
    ],
)
def test_a_form_faces_outward_and_holds_its_volume_but_for_the_bevels(form, volume_mm3):
    assert enclosed_mm3(form) == pytest.approx(volume_mm3, rel=0.025)


def test_the_normals_of_a_reflected_block_point_out_of_its_broad_faces():
    mesh = polygons_of(block(200, 200, 20).reflected("Z"), None)
    for height_mm in (10, -10):
        on_the_face = np.isclose(mesh.points_mm[:, 2], height_mm)
        assert mesh.normals[on_the_face, 2] == pytest.approx(np.sign(height_mm), abs=0.001)


def test_an_assembly_is_saved_in_metres_with_its_joints_where_they_stand(tmp_path):
    post = Body("Post", 5)
    post.solid(OAK, block(100, 100, 1000).at(z=500))
    arm = post.carry("Arm", 2, hinge("Y", (0, 0, 1000), (-90, 0), stands=-90, drive=Drive(60, 2)))
    arm.solid(TEAL, rod((0, 0, 1000), (400, 0, 1000), 20))
    carriage = arm.carry("Carriage", 1, slide("X", (200, 0, 1000), (0, 150), stands=100))
    carriage.solid(TEAL, block(40, 60, 80).at(-200, 0, 1000).reflected())

    measured = probe(read_scene(write_package("Crane", post, tmp_path)))

    assert measured.problems == ()
    assert measured.bodies["/Crane/Arm"].centre_world_m == pytest.approx((0, 0, 1.2), abs=1e-5)
    lower, upper = measured.colliders["/Crane/Carriage/Collider1"].bounds_world_m
    assert (*lower, *upper) == pytest.approx((-0.04, -0.03, 1.28, 0.04, 0.03, 1.32), abs=1e-5)
    assert measured.joints["/Crane/Joints/CarriageSlide"].limits_m == pytest.approx((0, 0.15))
    drive = measured.joints["/Crane/Joints/ArmHinge"].freedoms[0].drive
    assert (drive.stiffness, drive.damping, drive.target) == pytest.approx((60, 2, -math.pi / 2), rel=1e-3)
