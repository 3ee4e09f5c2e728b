import math
from dataclasses import replace

import pytest

from grading.objective.verifier import derive_requirements
from grading.scene.physics import Drive, Freedom, JointType, Mimic
from tests.grading.objective import edits
from tests.grading.objective.edits import (
    DRAWER,
    HINGE,
    MOUNT,
    SLIDE,
    changed,
    defects,
    motion,
    with_frames,
    with_freedom,
)

STILL, HALF_TURN = motion(), motion(turn_deg=(180, 0, 0))


def both_frames(scene, path, **change):
    return with_frames(scene, path, motion(**change), motion(**change))


def zero_moved(scene, degrees):
    scene = with_frames(scene, HINGE, STILL, motion(turn_deg=(0, 0, degrees)))
    return with_freedom(scene, HINGE, lower=math.radians(degrees - 110), upper=math.radians(degrees))


def ball(scene, cone=math.inf):
    freedoms = (Freedom(True, 0, -cone, cone), Freedom(True, 1, -cone, cone), Freedom(True, 2))
    return changed(scene, "joints", HINGE, type=JointType.SPHERICAL, freedoms=freedoms)


EQUIVALENT = {
    "bodies swapped": lambda s: edits.swapped(edits.swapped(s, HINGE), SLIDE),
    "axis negated": lambda s: edits.negated(with_frames(s, HINGE, HALF_TURN, HALF_TURN), HINGE),
    "anchor slid along the hinge": lambda s: both_frames(s, HINGE, shift=(0, 0, 40)),
    "frames turned about the axis": lambda s: both_frames(s, HINGE, turn_deg=(0, 0, 73)),
    "another axis token": lambda s: with_freedom(both_frames(s, HINGE, turn_deg=(0, -90, 0)), HINGE, axis=0),
    "slide anchored anywhere": lambda s: both_frames(s, SLIDE, shift=(3, 2, 1), turn_deg=(0, 31, 0)),
    "weld anchored anywhere": lambda s: both_frames(s, MOUNT, shift=(3, 2, 1), turn_deg=(9, 31, 50)),
    "D6 for the hinge": lambda s: changed(s, "joints", HINGE, type=JointType.D6),
    "hinge's zero moved": lambda s: zero_moved(s, 55),
    "hinge's zero moved half a turn": lambda s: zero_moved(s, -180),
    "slide's zero moved": lambda s: with_freedom(
        with_frames(s, SLIDE, motion(shift=(0, -0.3, 0)), STILL), SLIDE, lower=0, upper=0.3
    ),
    "a drive with no gain": lambda s: with_freedom(s, HINGE, drive=Drive(target=1)),
    "a limit within tolerance": lambda s: with_freedom(s, HINGE, lower=math.radians(-108.5)),
    "a spare joint that is switched off": lambda s: edits.added(
        s, "joints", replace(edits.one(s, "joints", SLIDE), path="/Spare", enabled=False)
    ),
}

DAMAGED = {
    "limits mirrored": (lambda s: edits.negated(s, HINGE), "Hinge", "lower_limit"),
    "axis reversed": (lambda s: with_frames(s, HINGE, HALF_TURN, HALF_TURN), "Hinge", "upper_limit"),
    "one frame reversed": (lambda s: with_frames(s, HINGE, STILL, HALF_TURN), "Hinge", "axis"),
    "axis tilted by 3°": (lambda s: both_frames(s, HINGE, turn_deg=(3, 0, 0)), "Hinge", "axis"),
    "anchor 1 cm out": (lambda s: both_frames(s, HINGE, shift=(0.01, 0, 0)), "Hinge", "anchor"),
    "one anchor slid": (lambda s: with_frames(s, HINGE, STILL, motion((0, 0, 0.1))), "Hinge", "frame_gap"),
    "zero moved alone": (
        lambda s: with_frames(s, HINGE, STILL, motion(turn_deg=(0, 0, -20))),
        "Hinge",
        "lower_limit",
    ),
    "limits a turn away": (
        lambda s: with_freedom(s, HINGE, lower=math.radians(250), upper=math.tau),
        "Hinge",
        "lower_limit",
    ),
    "no limit": (lambda s: with_freedom(s, HINGE, lower=-math.inf), "Hinge", "lower_limit"),
    "NaN limit": (lambda s: with_freedom(s, SLIDE, upper=math.nan), "Slide", "upper_limit"),
    "NaN frame": (lambda s: both_frames(s, HINGE, shift=(math.nan, 0, 0)), "Hinge", "anchor"),
    "welded": (lambda s: changed(s, "joints", HINGE, freedoms=()), "Hinge", "joint_type"),
    "a ball for a hinge": (ball, "Hinge", "joint_type"),
    "switched off": (lambda s: changed(s, "joints", HINGE, enabled=False), "Hinge", "joint_enabled"),
    "on the wrong part": (lambda s: changed(s, "joints", HINGE, body0=DRAWER), "Hinge", "joined_parts"),
    "deleted": (lambda s: edits.without(s, HINGE), "Hinge", "present"),
    "a stray spring": (lambda s: with_freedom(s, HINGE, drive=Drive(stiffness=5)), "Hinge", "drive"),
    "seized": (lambda s: with_freedom(s, SLIDE, friction=900), "Slide", "resistance"),
    "fragile": (lambda s: changed(s, "joints", HINGE, break_force_n=1), "Hinge", "breaking"),
    "slide off its rail": (
        lambda s: with_frames(s, SLIDE, STILL, motion((0.05, 0, 0))),
        "Slide",
        "frame_gap",
    ),
    "weld twisted": (
        lambda s: with_frames(s, MOUNT, STILL, motion(turn_deg=(0, 0, 10))),
        "Mount",
        "frame_twist",
    ),
}


@pytest.mark.parametrize("rewrite", EQUIVALENT)
def test_the_same_motion_written_another_way_passes(cabinet, rewrite):
    rewritten = EQUIVALENT[rewrite](cabinet)
    assert defects(cabinet, rewritten) == defects(rewritten, edits.renamed(cabinet)) == {}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_to_a_joint_is_one_defect_under_any_names(cabinet, damage):
    injure, name, criterion = DAMAGED[damage]
    found = defects(cabinet, injure(cabinet))
    assert found.keys() == {(name, "joints")}
    assert criterion in found[name, "joints"]
    assert defects(cabinet, edits.renamed(injure(cabinet))) == found


def test_a_misplaced_hinge_is_told_in_words_and_in_the_stages_axes(cabinet):
    broken = both_frames(cabinet, HINGE, shift=(0.1, 0, 0))
    [defect] = edits.verdict(cabinet, broken, broken).defects
    [anchor] = [check for check in defect.checks if not check.passed]
    assert defect.sentence == "The door's hinge is 10 cm from where it belongs."
    assert (anchor.measured, anchor.required) == ((-0.1, -0.215, 0.2), (-0.2, -0.215, 0.2))
    assert (anchor.deviation, anchor.unit) == (0.1, "m")
    assert anchor.tolerance == pytest.approx(math.hypot(0.4, 0.02, 0.38) / 100, rel=1e-3)
    assert {mark.role: mark.points for mark in anchor.marks} == {
        "required": ((-0.2, 0.2, 0.215),),
        "measured": ((-0.1, 0.2, 0.215),),
    }


def test_a_drives_target_follows_its_axis(cabinet):
    driven = with_freedom(cabinet, HINGE, drive=Drive(stiffness=10, damping=1, target=-1))
    assert defects(driven, edits.swapped(driven, HINGE)) == {}
    assert defects(driven, cabinet) == {("Hinge", "joints"): {"drive"}}
    wrong_way = with_freedom(cabinet, HINGE, drive=Drive(stiffness=10, damping=1, target=1))
    assert defects(driven, wrong_way) == {("Hinge", "joints"): {"drive"}}


def test_a_mimic_is_judged_by_how_the_two_joints_move_together(cabinet):
    def geared(scene, ratio, follower=SLIDE, leader=HINGE):
        return changed(scene, "joints", follower, mimic=Mimic(leader, ratio))

    reference = geared(cabinet, 0.1)
    assert defects(reference, edits.renamed(geared(edits.swapped(cabinet, HINGE), -0.1))) == {}
    assert defects(reference, geared(cabinet, 10, HINGE, SLIDE)) == {}
    for broken in (cabinet, geared(cabinet, -0.1), edits.swapped(reference, HINGE)):
        assert defects(reference, broken) == {("Slide", "joints"): {"mimic"}}


def test_a_ball_has_no_axes_and_a_cone_has_one(cabinet):
    assert defects(ball(cabinet), both_frames(ball(cabinet), HINGE, turn_deg=(20, 30, 40))) == {}
    cone = ball(cabinet, 0.5)
    assert defects(cone, both_frames(cone, HINGE, turn_deg=(0, 0, 40))) == {}
    assert defects(cone, both_frames(cone, HINGE, turn_deg=(20, 0, 0))) == {("Hinge", "joints"): {"axis"}}
    assert defects(cone, ball(cabinet, 0.8)) == {("Hinge", "joints"): {"lower_limit", "upper_limit"}}
    assert defects(cone, both_frames(cone, HINGE, shift=(0, 0, 0.1))) == {("Hinge", "joints"): {"anchor"}}


def test_a_distance_joint_is_judged_by_its_ends_and_lengths(cabinet):
    rope = changed(cabinet, "joints", HINGE, type=JointType.DISTANCE, freedoms=(), distance_m=(0, 0.5))
    slack = changed(rope, "joints", HINGE, distance_m=(0, 0.7))
    assert defects(rope, slack) == {("Hinge", "joints"): {"upper_limit"}}
    assert defects(rope, with_frames(rope, HINGE, STILL, motion((0, 0, 0.1)))) == {
        ("Hinge", "joints"): {"anchor"}
    }


def test_a_joint_between_the_wrong_parts_names_both_pairs(cabinet):
    broken = changed(cabinet, "joints", HINGE, body0=DRAWER)
    [defect] = derive_requirements(cabinet, broken).defects
    assert defect.description == (
        "The door's hinge joins the drawer to the door, and should join the case to the door."
    )
