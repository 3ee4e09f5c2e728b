import re

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

from grading.gltf.glb import scene_to_glb
from grading.scene.kinematics import build_mechanism
from grading.scene.sweeps import sweep_joints, swept_pose
from tests import stages
from tests.grading.scene.mechanisms import hinge, parallelogram, scene_of
from tests.viewer.stand import blue, changed, drag, middle, orange, picture, with_viewer

pytestmark = pytest.mark.browser


def test_dragging_the_door_swings_it_to_its_limit_and_the_url_restores_the_picture(page, show):
    canvas = show()
    closed = picture(canvas)
    x, y = middle(orange(closed))
    drag(page, (x, y), (x - 150, y))
    opened = picture(canvas)
    expect(page.get_by_role("slider", name="Hinge")).to_have_attribute("aria-valuetext", "−110°")
    assert middle(orange(opened))[0] < x - 60
    assert middle(blue(opened)) == approx(middle(blue(closed)), abs=1), "the camera moved"

    drag(page, (400, 300), (380, 290))
    page.get_by_label("Wireframe").check()
    page.wait_for_url(re.compile(r"pose=/Cabinet/Hinge:-110&camera=.*show=wireframe"))
    arranged = picture(canvas)
    assert middle(blue(arranged)) != approx(middle(blue(closed)), abs=3)
    page.reload()
    page.wait_for_selector("[data-state=ready]")
    assert changed(arranged, picture(canvas), by=70) < 50
    expect(page.get_by_label("Wireframe")).to_be_checked()


def test_sliders_and_play_move_parts_and_reset_undoes_them_and_a_bad_url_is_ignored(page, show):
    canvas = show(
        query="camera=1,2,x&pose=/Cabinet/Slide:NaN&pose=/Gone:3&show=nothing&only=/Gone&part=%3Cb%3E"
    )
    closed = picture(canvas)
    page.get_by_role("slider", name="Slide").press("Home")
    assert blue(picture(canvas)).sum() > 2 * blue(closed).sum() > 2000
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("slider", name="Hinge")).to_have_attribute("aria-valuetext", re.compile(r"−\d\d"))
    page.get_by_role("button", name="Reset").click()
    assert changed(closed, picture(canvas)) == 0


def test_the_browser_poses_a_linkage_as_python_does_from_any_of_its_sliders(page, show):
    scene = scene_of(*parallelogram(), hinge("lid", "coupler", "lid", (1, 1), (0, 90)))
    mechanism = build_mechanism(scene)
    crank, lid = sweep_joints(mechanism)
    show(scene_to_glb(scene))
    page.get_by_role("slider", name="rocker").fill("150")
    page.get_by_role("slider", name="lid").fill("100")
    expect(page.get_by_role("slider", name="crank")).to_have_attribute("aria-valuetext", "30°")
    drawn = np.reshape(with_viewer(page, "return viewer.model.motionOf('lid').elements"), (4, 4)).T
    assert drawn == approx(swept_pose(mechanism, {crank: 0.75, lid: 0.5})["lid"], abs=1e-3)


def test_transform_animation_has_a_slider(page, show, tmp_path):
    rising = stages.unit_cube(
        "Lift",
        "color3f[] primvars:displayColor = [(0.1, 0.3, 0.6)]",
        "double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 48: (0, 0.5, 0)}",
        'uniform token[] xformOpOrder = ["xformOp:translate"]',
    )
    metadata = "metersPerUnit = 1\nstartTimeCode = 0\nendTimeCode = 48"
    canvas = show(scene_to_glb(stages.scene_of(tmp_path, rising, metadata=metadata)))
    low = middle(blue(picture(canvas)))
    page.get_by_role("slider", name="Animation").press("End")
    assert middle(blue(picture(canvas)))[1] < low[1] - 30
    page.wait_for_url(re.compile("pose=time:2$"))
