from dataclasses import replace

import pytest
from playwright.sync_api import expect

from grading.gltf.glb import scene_to_glb
from tests import stages
from tests.viewer.stand import blue, changed, middle, near, orange, picture, with_viewer

pytestmark = pytest.mark.browser

ACCENT, BAD, WARN, INK = (31, 91, 196), (179, 38, 30), (133, 84, 0), (29, 28, 26)
COLLIDER, BACK_FACE = (40, 190, 170), (255, 45, 120)


def test_each_overlay_draws_in_its_own_colour_and_leaves_nothing_behind(page, show):
    canvas = show()
    plain = picture(canvas)
    for name, colour in {"Axes": ACCENT, "Anchors": BAD, "Colliders": COLLIDER, "Mass": WARN}.items():
        page.get_by_label(name, exact=True).check()
        assert (near(picture(canvas), colour) & ~near(plain, colour, 45)).sum() > 40, name
        page.get_by_label(name, exact=True).uncheck()
    page.get_by_label("Wireframe").check()
    assert 500 < changed(plain, picture(canvas)) < 8000
    page.get_by_label("Wireframe").uncheck()
    page.get_by_label("X-ray").check()
    assert orange(picture(canvas)).sum() == 0
    page.get_by_label("X-ray").uncheck()
    assert changed(plain, picture(canvas)) == 0


def test_back_faces_light_up_a_flipped_mesh_and_not_a_sound_one(page, show, tmp_path):
    scene = stages.scene_of(tmp_path, stages.unit_cube("Box"))
    (mesh,) = scene.meshes
    flipped = replace(scene, meshes=(replace(mesh, triangles=mesh.triangles[:, ::-1].copy(), shape=None),))
    sound, inside_out = (
        near(picture(show(scene_to_glb(version), "show=backfaces")), BACK_FACE).sum()
        for version in (scene, flipped)
    )
    assert sound < 200
    assert inside_out > 20_000


def test_a_click_measures_a_part_and_a_measurement_frames_it(page, show):
    canvas = show()
    whole = picture(canvas)
    page.mouse.click(*middle(orange(whole)))
    selection = page.locator(".viewer-selection")
    expect(selection).to_contain_text("/Cabinet/Door/Shape")
    for measurement in ["Size 400 × 20 × 380 mm", "Mass 2 kg", "Anchor gap 100 mm", "Axis 0, 0, 1"]:
        expect(selection.get_by_role("button", name=measurement)).to_be_attached()
    assert orange(picture(canvas)).sum() < 100, "the door is not highlighted"

    selection.get_by_role("button", name="Mass 2 kg").click()
    canvas.press("Escape")
    assert orange(picture(canvas)).sum() > 1.8 * orange(whole).sum()
    canvas.press("Home")
    assert changed(whole[4:-4, 4:-4], picture(canvas)[4:-4, 4:-4]) == 0

    page.get_by_role("button", name="Problems").click()
    expect(page.locator("[data-problems=faults]")).to_contain_text("Its anchors are 100 mm apart.")


def test_the_tree_finds_hides_and_isolates_parts(page, show):
    canvas = show()
    page.get_by_role("button", name="Parts").click()
    page.get_by_role("button", name="Hide Door").click()
    hidden = picture(canvas)
    assert (orange(hidden).any(), blue(hidden).any()) == (False, True)

    page.get_by_role("button", name="Show all").click()
    page.get_by_role("searchbox").fill("doo")
    expect(page.locator(".viewer-tree li")).to_have_count(1)
    page.get_by_role("button", name="Isolate Door").click()
    isolated = picture(canvas)
    assert (orange(isolated).any(), blue(isolated).any()) == (True, False)
    page.wait_for_url("**/?only=/Cabinet/Door")


def test_a_page_can_tint_place_mark_and_add_a_ghost(page, show):
    canvas = show(bare=True)
    plain = picture(canvas)
    with_viewer(page, "viewer.model.tint({'/Cabinet': 'gray', '/Cabinet/Drawer': 'orange'})")
    assert middle(orange(picture(canvas))) == pytest.approx(middle(blue(plain)), abs=2)

    with_viewer(
        page,
        """viewer.model.tint({});
        viewer.model.placeBodies({"/Cabinet/Door": [0.45, 0.2, 0.215, -Math.SQRT1_2, 0, 0, Math.SQRT1_2]});
        (await viewer.addGhost("/model.glb", "lime")).showOnly(["/Cabinet/Door"]);
        const dot = {kind: "point", at: [0, 0.2, 0.215], body: "/Cabinet/Door", colour: "ink"};
        viewer.drawMarkers("test", [dot]);""",
    )
    moved = picture(canvas)
    ghostly = moved[..., 1] > moved[..., 0] + 25
    assert middle(orange(moved))[0] > middle(orange(plain))[0] + 100
    assert ghostly[orange(plain)].mean() > 0.7
    assert middle(near(moved, INK, 10)) == pytest.approx(middle(orange(moved)), abs=12)
