import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from grading.scene.geometry import Mesh, Visual
from grading.scene.kinematics import build_mechanism, joint_positions, pose
from grading.scene.physics import Articulation, Freedom, Joint, JointType
from tests.grading.scene.mechanisms import carried, frame, hinge, parallelogram, scene_of, slide, swapped

QUARTER = math.pi / 2


def test_a_chain_carries_each_joint_with_its_parent():
    scene = scene_of(hinge("shoulder", None, "arm"), slide("reach", "arm", "hand", (1, 0)))
    motions = pose(scene, {"shoulder": QUARTER, "reach": 0.5})
    assert carried(motions, "arm", 1, 0) == approx([0, 1])
    assert carried(motions, "hand", 1, 0) == approx([0, 1.5])


def test_body0_moves_backward_when_it_is_the_child():
    motions = pose(scene_of(hinge("hinge", "door", None, (1, 0))), {"hinge": QUARTER})
    assert carried(motions, "door", 2, 0) == approx([1, -1])


def test_a_door_authored_ajar_closes_at_position_zero():
    joint = hinge("hinge", None, "door", frame1_world=frame(degrees=90))
    assert joint_positions(joint) == approx((QUARTER,))
    assert pose(scene_of(joint), {})["door"] == approx(np.eye(4))
    assert carried(pose(scene_of(joint), {"hinge": 0}), "door", 0, 1) == approx([1, 0])


def test_the_authored_angle_is_the_one_within_the_limits():
    joint = hinge("hinge", None, "lid", limits=(0, 270), frame1_world=frame(degrees=200))
    assert joint_positions(joint) == approx((math.radians(200),))


@pytest.mark.parametrize("twist_axis", range(3))
@pytest.mark.parametrize("reverse", [False, True])
def test_zero_on_every_freedom_brings_a_d6_joints_frames_together(twist_axis, reverse):
    apart = frame(0.1, 0.2)
    apart[:3, :3] = Rotation.from_rotvec([0.3, -0.5, 0.7]).as_matrix()
    freedoms = tuple(Freedom(turns, axis) for turns in (True, False) for axis in range(3))
    sides = ("part", None) if reverse else (None, "part")
    joint = Joint(
        "free", JointType.D6, *sides, frame(1, 0, 30), frame(1, 0, 30) @ apart, twist_axis, freedoms
    )
    moving, still = joint.frame1_world, joint.frame0_world
    if reverse:
        moving, still = still, moving
    assert pose(scene_of(joint), {"free": [0] * 6})["part"] @ moving == approx(still)


@pytest.mark.parametrize("rewrite", [replace, swapped])
def test_frames_apart_stay_apart_unless_assembled(rewrite):
    scene = scene_of(
        rewrite(hinge("hinge", None, "door", frame1_world=frame(0.1, 0))), hinge("pin", "door", "knob")
    )
    assert pose(scene, {})["door"] == approx(np.eye(4))
    assembled = build_mechanism(scene, assembled=True)
    assert carried(assembled.move(assembled.rest), "knob", 1, 0) == approx([0.9, 0])


def test_one_joint_of_a_linkage_closes_the_loop_and_an_excluded_one_is_preferred():
    crank, *others = parallelogram()
    mechanism = build_mechanism(scene_of(replace(crank, excluded_from_articulation=True), *others))
    assert [loop.joint.path for loop in mechanism.loops] == ["crank"]


def test_a_floating_assembly_is_held_by_a_given_root_else_its_articulation_root_else_its_bulk():
    cube = Mesh(np.array([[0.0, 0, 0], [1, 1, 1]]), np.zeros((0, 3), int))
    scene = replace(
        scene_of(hinge("hinge", "lid", "base")),
        meshes=(cube,),
        visuals=(Visual("a", 0, np.eye(4), "lid"), Visual("b", 0, np.diag([2.0, 1, 1, 1]), "base")),
    )
    rooted = replace(scene, articulations=(Articulation("lid", ("lid", "base")),))
    assert build_mechanism(scene).links[0].parent == "base"
    assert build_mechanism(rooted).links[0].parent == "lid"
    assert build_mechanism(rooted, roots=["base"]).links[0].parent == "base"


def test_a_frame_that_is_not_a_number_gives_way_to_the_other():
    joint = hinge("hinge", None, "door", (1, 0), frame0_world=frame(math.nan))
    assert carried(pose(scene_of(joint), {"hinge": QUARTER}), "door", 2, 0) == approx([1, 1])


@pytest.mark.parametrize(
    "scene",
    [
        scene_of(hinge("hinge", None, "door", (math.nan, math.inf))),
        scene_of(hinge("hinge", "door", "door")),
        scene_of(hinge("hinge", None, "door", enabled=False)),
        scene_of(hinge("hinge", None, "door"), door={"kinematic": True}),
    ],
    ids=["no frame", "joined to itself", "disabled", "kinematic"],
)
def test_a_joint_that_cannot_work_moves_nothing(scene):
    assert pose(scene, {"hinge": 1.0})["door"] == approx(np.eye(4))
