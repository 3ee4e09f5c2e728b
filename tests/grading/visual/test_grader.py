"""Repairs of the cabinet, rendered for real."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from grading.dataset import revisions, writer
from grading.dataset.submissions import Evidence, Submission
from grading.objective.verifier import VERIFIER_VERSION, derive_requirements
from grading.records.objective import Defect
from grading.records.package import Package
from grading.records.tasks import Listing
from grading.render.shots import BACKDROP_SRGB
from grading.usd.scenes import read_scene
from grading.visual.grader import grade
from grading.visual.staging import place_cameras, shots_of
from tests.cabinet import cabinet_usda
from tests.footage import images_in, judge, says

DISPLACED = cabinet_usda().replace("(0, -0.215, 0.2)", "(0.2, -0.215, 0.2)")
LATCH = """
def Cube "Latch" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
    double size = 0.03
    double3 xformOp:translate = (0.15, -0.24, 0.2)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def PhysicsPrismaticJoint "Bolt" {
    rel physics:body0 = </Cabinet/Door>
    rel physics:body1 = </Latch>
    point3f physics:localPos0 = (0.15, -0.025, 0)
    float physics:lowerLimit = 0
    float physics:upperLimit = 0.03
}
"""
OWN_CAMERA_AND_LIGHT = """
def Camera "Flattering" {
    float focalLength = 5
}
def DistantLight "Blinding" {
    float inputs:intensity = 1e6
}
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    def write(text):
        folder = tmp_path_factory.mktemp("package")
        (folder / "cabinet.usda").write_text(text)
        return Package.in_folder(folder, "cabinet.usda")

    return write


@pytest.fixture(scope="module")
def submit(tmp_path_factory, package):
    dataset = writer.open_or_create(tmp_path_factory.mktemp("dataset"))
    reference, broken = package(cabinet_usda()), package(cabinet_usda(axis="X"))
    requirements = derive_requirements(read_scene(reference), read_scene(broken))
    draft = revisions.TaskDraft(
        "cabinet",
        Listing(title="Cabinet"),
        "The door swings out.",
        broken,
        reference,
        requirements,
        VERIFIER_VERSION,
    )
    task = revisions.add_task(dataset, draft, b"picture")
    return lambda text: Submission.to(dataset, task, package(text))


def graded(submission):
    evidence = Evidence()
    return grade(submission, evidence), evidence.files


def film(strip, files):
    return np.array([Image.open(io.BytesIO(files[frame.image.path])) for frame in strip.frames]).astype(int)


def test_with_no_judge_a_repair_still_has_all_its_evidence(submit):
    report, files = graded(submit(cabinet_usda()))
    assert (report.status, report.score) == ("not_run", None)
    assert [still.view for still in report.stills] == ["front", "back", "above", "below"]
    assert len({frame.image.sha256 for frame in report.candidate_film.frames}) == 6
    assert report.candidate_film == report.reference_film and report.candidate_film.rendered_by_us
    assert {artifact.path for artifact in report.evidence} == files.keys()
    broken, candidate, reference = np.hsplit(
        np.asarray(Image.open(io.BytesIO(files[report.thumbnail.path]))), 3
    )
    assert (candidate == reference).all() and (broken != reference).any()


def test_the_whole_sweep_stays_in_frame_with_both_moving_parts_in_view(submit):
    report, files = graded(submit(cabinet_usda()))
    frames = film(report.reference_film, files)
    assert (frames[:, [0, -1]] == BACKDROP_SRGB).all() and (frames[:, :, [0, -1]] == BACKDROP_SRGB).all()
    red, _, blue = np.moveaxis(frames, -1, 0)
    for part in (red > blue + 50, blue > red + 50):
        assert np.median(part.mean(axis=(1, 2))) > 0.02


def test_a_part_that_the_first_camera_cannot_see_gets_a_second(package):
    inside_back = (
        cabinet_usda().replace("(0, -0.08, 0.5)", "(0, 0.06, 0.3)").replace("(0, -0.08, 0.2)", "(0, 0.06, 0)")
    )
    scene = read_scene(
        package(inside_back.replace("lowerLimit = -0.3", "lowerLimit = -0.005").replace("-110", "-5"))
    )
    first, second = (view.camera.position_m[2] for view in place_cameras(scene, ()).sweeps)
    assert first * second < 0


def test_small_damage_gets_a_close_up_with_all_else_held_still(package):
    healthy = cabinet_usda() + LATCH
    reference, broken = (
        read_scene(package(text)) for text in (healthy, healthy.replace("= 0.03\n}", "= 0.01\n}"))
    )
    cameras = place_cameras(reference, derive_requirements(reference, broken).defects)
    wide, close = cameras.sweeps[0], cameras.sweeps[-1]
    assert close.name == "Close-up 1" and close.camera.distance_m < wide.camera.distance_m / 4
    renamed = read_scene(package(healthy.replace("Hinge", "Pivot")))
    last = shots_of(renamed, reference, cameras)[-1].pose
    assert last["/Cabinet/Door"] == pytest.approx(np.eye(4), abs=1e-6)
    travel_m = [np.linalg.norm(last[body][:3, 3]) for body in ("/Latch", "/Cabinet/Drawer")]
    assert travel_m == pytest.approx([0.03, 0], abs=1e-6)


def test_a_close_up_of_what_is_shut_away_lets_its_door_open(package):
    inside = LATCH.replace("(0.15, -0.24, 0.2)", "(0, -0.23, 0.2)").replace(
        "(0.15, -0.025, 0)", "(0, -0.23, -0.1)"
    )
    deep_door = cabinet_usda().replace("(0.4, 0.02, 0.38)", "(0.4, 0.1, 0.38)")
    healthy = deep_door + inside.replace("Cabinet/Door", "Cabinet/Case")
    reference = read_scene(package(healthy))
    close = place_cameras(reference, [Defect(path="/Bolt", family="joints")]).sweeps[-1]
    assert (close.name, close.held_joints) == ("Close-up 1", ())


@pytest.mark.parametrize(
    "damage", [{"axis": "X"}, {"lower": -30}, {"door_anchor": (-0.1, 0, 0)}, {"travel": 0.1}]
)
def test_a_joints_damage_shows_in_the_sweep_and_not_at_rest(submit, damage):
    report, files = graded(submit(cabinet_usda(**damage)))
    changed = np.abs(film(report.candidate_film, files) - film(report.reference_film, files)).max(axis=3) > 40
    assert changed.mean(axis=(1, 2)).max() > 0.02
    assert {(still.silhouette_difference, still.colour_difference) for still in report.stills} == {(0, 0)}


def test_a_displaced_part_is_not_pulled_back_before_the_judge_has_seen_it(submit):
    report, files = graded(submit(DISPLACED))
    changed = np.abs(film(report.candidate_film, files) - film(report.reference_film, files)).max(axis=3) > 40
    assert changed.mean(axis=(1, 2))[:3].min() > 0.02


def test_differences_are_measured_and_never_become_the_score(submit):
    repainted = graded(submit(cabinet_usda(door_colour=(0, 0.8, 0))))[0]
    moved = graded(submit(DISPLACED))[0]
    assert repainted.stills[0].silhouette_difference == 0 and repainted.stills[0].colour_difference > 0.05
    assert moved.stills[0].silhouette_difference > 0.05
    assert repainted.score is None


def test_what_cannot_be_seen_changes_no_frame_and_renders_none(submit):
    healthy = submit(cabinet_usda())
    expected = graded(healthy)[0].evidence
    rendered = set(healthy.cache.folder.glob("frames/*"))
    unseen = cabinet_usda(door_mass=500).replace("Door", "Hatch") + OWN_CAMERA_AND_LIGHT
    assert graded(submit(unseen))[0].evidence == expected
    assert set(healthy.cache.folder.glob("frames/*")) == rendered


def test_the_judge_is_sent_the_brief_and_exactly_the_two_filmstrips(submit):
    with judge(says(visual_structure=8, mechanical_motion=3)) as endpoint:
        report, files = graded(submit(cabinet_usda(axis="X")))
    frames = (*report.reference_film.frames, *report.candidate_film.frames)
    assert images_in(endpoint.requests[0]) == [files[frame.image.path] for frame in frames]
    assert "The door swings out." in str(endpoint.requests[0])
    assert (report.score, report.visual_structure, report.rubric) == (3, 8, "mechanism")


def test_an_unreadable_candidate_scores_0_without_a_call_but_only_if_the_method_runs(submit):
    unreadable = [submit("not USD"), replace(submit(cabinet_usda()), unreadable="It is a folder of links.")]
    with judge(says()) as endpoint:
        reports = [graded(submission)[0] for submission in unreadable]
    assert [(one.status, one.score, one.visual_structure, one.executed) for one in reports] == [
        ("scored", 0, 0, False)
    ] * 2
    assert "cabinet.usda" in reports[0].reason and not endpoint.requests
    assert graded(unreadable[0])[0].status == "not_run"
