import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from grading.scene.kinematics import build_mechanism
from grading.scene.physics import Freedom, Mimic
from grading.scene.sweeps import LARGEST_COUPLING, sweep_joints, swept_pose
from tests.grading.scene.mechanisms import (
    carried,
    frame,
    hinge,
    negated,
    parallelogram,
    scene_of,
    slide,
    swapped,
)


def sweeps_of(*joints, **changes):
    mechanism = build_mechanism(scene_of(*joints, **changes))
    return mechanism, sweep_joints(mechanism)


def ends_degrees(sweep):
    return [math.degrees(sweep.start), math.degrees(sweep.end)]


def test_a_sweep_starts_at_the_end_where_the_part_rests():
    _, (sweep,) = sweeps_of(hinge("hinge", None, "door", limits=(-110, 0)))
    assert ends_degrees(sweep) == approx([0, -110])
    assert sweep.note is None


@pytest.mark.parametrize(
    ("limits", "ends", "note"),
    [
        ((-math.inf, math.inf), [-180, 180], "no limits"),
        ((math.nan, 20), [20, -180], "no lower limit"),
        ((0, 1e38), [0, 180], "no upper limit"),
        ((30, -30), [0, 0], "above its upper limit"),
        ((10, 10), [10, 10], "equal"),
    ],
)
def test_odd_limits_give_a_finite_range_and_say_why(limits, ends, note):
    _, (sweep,) = sweeps_of(hinge("hinge", None, "door", limits=limits))
    assert ends_degrees(sweep) == approx(ends)
    assert note in sweep.note


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_a_parallelogram_keeps_its_coupler_level(share):
    mechanism, (sweep,) = sweeps_of(*parallelogram())
    angle = math.radians(-60 + 120 * share)
    motions = swept_pose(mechanism, {sweep: share})
    assert sweep.driver.joint.path == "crank"
    assert motions["coupler"] == approx(frame(-math.sin(angle), math.cos(angle) - 1), abs=1e-3)
    assert carried(motions, "right", 2, 1) == approx(carried(motions, "coupler", 2, 1), abs=1e-3)


def test_a_slider_crank_turns_full_circle_from_its_dead_centre():
    mechanism, (sweep,) = sweeps_of(
        hinge("crank", None, "arm", limits=(0, 360)),
        hinge("big end", "arm", "rod", (1, 0)),
        hinge("small end", "rod", "piston", (4, 0)),
        slide("bore", None, "piston", (4, 0)),
    )
    assert ends_degrees(sweep) == approx([0, 360])
    for share, x in [(0.25, math.sqrt(8)), (0.5, 2), (1, 4)]:
        assert carried(swept_pose(mechanism, {sweep: share}), "piston", 4, 0) == approx([x, 0], abs=1e-3)


def test_a_five_bar_has_two_sweeps():
    _, sweeps = sweeps_of(
        hinge("left", None, "a", (0, 0), (-10, 10)),
        hinge("left knee", "a", "b", (-1, 1)),
        hinge("tip", "b", "c", (0.5, 2)),
        hinge("right knee", "c", "d", (2, 1)),
        hinge("right", None, "d", (1, 0), (-10, 10)),
    )
    assert [sweep.driver.joint.path for sweep in sweeps] == ["left", "right"]
    assert [len(sweep.members) for sweep in sweeps] == [4, 4]


def test_the_limits_of_a_coupled_joint_stop_the_sweep():
    _, (sweep,) = sweeps_of(*parallelogram(rocker_limits=(-20, 40)))
    assert ends_degrees(sweep) == approx([-20, 40], abs=1)
    assert "shorten" in sweep.note


def test_mimics_follow_through_a_chain_whatever_their_order():
    mechanism, (sweep,) = sweeps_of(
        hinge("third", None, "c", mimic=Mimic("second", 0.5)),
        hinge("second", None, "b", mimic=Mimic("first", -2, 0.1)),
        hinge("first", None, "a", limits=(0, math.degrees(1))),
    )
    paths = [mechanism.coordinates[member].joint.path for member in sweep.members]
    assert dict(zip(paths, sweep.at(1), strict=True)) == approx({"first": 1, "second": -1.9, "third": -0.95})


def test_a_triangle_and_a_kinematic_door_are_held_still():
    triangle = (
        hinge("a", None, "left"),
        hinge("b", "left", "right", (1, 1)),
        hinge("c", None, "right", (2, 0)),
    )
    for _, (sweep,) in (
        sweeps_of(*triangle),
        sweeps_of(hinge("hinge", None, "door"), door={"kinematic": True}),
    ):
        assert sweep.start == sweep.end
        assert "holds it still" in sweep.note


def test_a_coupling_too_large_to_solve_says_so():
    gears = [
        hinge(f"j{n}", None, f"b{n}", mimic=Mimic("j0") if n else None) for n in range(LARGEST_COUPLING + 1)
    ]
    _, sweeps = sweeps_of(*gears)
    assert len(sweeps) == len(gears)
    assert "moving alone" in sweeps[0].note


@settings(max_examples=15)
@given(st.lists(st.sampled_from([replace, swapped, negated]), min_size=6, max_size=6), st.randoms())
def test_equivalent_authorings_sweep_alike(rewrites, random):
    joints = [
        *parallelogram(),
        hinge("lid", "coupler", "lid", (1, 1), (-90, 0)),
        slide("tray", "lid", "tray"),
    ]
    rewritten = [rewrite(joint) for rewrite, joint in zip(rewrites, joints, strict=True)]
    random.shuffle(rewritten)
    poses = []
    for authoring in (joints, rewritten):
        mechanism, sweeps = sweeps_of(*authoring)
        poses.append(swept_pose(mechanism, dict.fromkeys(sweeps, 0.8)))
    for body, motion in poses[0].items():
        assert poses[1][body] == approx(motion, abs=2e-3)


NUMBERS = st.sampled_from([0.0, 1.0, -1.0, 0.3, 1e30, math.nan, math.inf, -math.inf])
SIDES = st.sampled_from([None, "a", "b", "c"])


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(st.lists(st.tuples(SIDES, SIDES, st.booleans(), st.integers(0, 8), *[NUMBERS] * 5), max_size=5))
def test_any_damage_gives_finite_poses(rows):
    joints = [
        hinge(
            str(order),
            body0,
            body1,
            (x, order),
            frame1_world=frame(y, order),
            freedoms=(Freedom(turns, 2 * turns, lower, upper),),
            mimic=Mimic(str(leader), multiplier),
        )
        for order, (body0, body1, turns, leader, x, y, lower, upper, multiplier) in enumerate(rows)
    ]
    mechanism, sweeps = sweeps_of(*joints)
    motions = swept_pose(mechanism, dict.fromkeys(sweeps, 1.0))
    assert all(np.isfinite(motion).all() for motion in motions.values())
