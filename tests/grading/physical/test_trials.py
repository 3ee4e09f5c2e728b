"""Damage fails the trials that it should, and other ways of authoring the same thing fail none."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from grading.physical.simulation import follow_plan
from grading.scene.model import Problem, ProblemKind
from grading.scene.physics import Articulation, Drive, Freedom, JointType, Mimic
from tests.grading.physical.rigs import (
    box,
    cabinet,
    changed,
    failures,
    hinge,
    joint,
    judged,
    placed,
    rig,
    slide,
    studied,
    value,
)

CABINET = cabinet()
HINGE = CABINET.joints[1]
SPRING = Drive(stiffness=20.0, damping=2.0, target=-0.5, max_effort=30.0)
SPRUNG = cabinet(drive=SPRING)


def swapped(scene, path):
    """The same joint from its other side, so that its position, limits and target change sign."""
    original = next(joint for joint in scene.joints if joint.path == path)
    freedoms = tuple(
        replace(
            freedom,
            lower=-freedom.upper,
            upper=-freedom.lower,
            drive=freedom.drive and replace(freedom.drive, target=-freedom.drive.target),
        )
        for freedom in original.freedoms
    )
    return changed(scene, path, body0=original.body1, body1=original.body0, freedoms=freedoms)


def test_a_cabinet_is_assembled_settled_pushed_both_ways_and_touched():
    trials = judged(CABINET)
    assert list(trials) == [
        "Assembly",
        "Settling",
        *(f"Push {name} {way}" for name in ("Hinge", "Slide") for way in ("forward", "back")),
        *(f"Touch {name}" for name in ("Case", "Door", "Drawer")),
    ]
    assert all(trial.result.passed for trial in trials.values())
    assert value(trials["Push Hinge back"], "Travel") == pytest.approx(110, abs=1)
    assert value(trials["Push Slide forward"], "Travel") == pytest.approx(300, abs=3)


@pytest.mark.parametrize(
    ("damaged", "trial", "measurement"),
    [
        (cabinet(door_mass=2000), "Push Hinge back", "Apparent inertia"),
        (cabinet(door_degrees=(-80, 0)), "Push Hinge back", "Travel"),
        (cabinet(door_degrees=(-math.inf, math.inf)), "Push Hinge forward", "Travel"),
        (cabinet(drawer_metres=(0, 0.2)), "Push Slide forward", "Travel"),
        (cabinet(damping=5.0), "Push Hinge back", "Time to half of the reference's travel"),
        (cabinet(drive=Drive(stiffness=1e4)), "Push Hinge back", "Travel"),
        (changed(CABINET, "/Case", mass_kg=10_000), "Settling", "Weight on its supports"),
        (
            changed(CABINET, "/Door", centre_world_m=np.array([0, 0.35, 0.215])),
            "Settling",
            "Shift of that load's centre",
        ),
        (changed(CABINET, "/Door", kinematic=True), "Push Hinge back", "Travel"),
        (changed(CABINET, "/Mount", enabled=False), "Settling", "Distance from the reference's path"),
        (changed(CABINET, "/Hinge", body0="/Drawer"), "Push Slide forward", "Apparent mass"),
        (changed(CABINET, "/Hinge", freedoms=()), "Push Hinge back", "Travel"),
        (changed(CABINET, "/Hinge", break_force_n=5.0), "Settling", "Joints loaded to breaking"),
        (changed(CABINET, "/Slide", collision_enabled=True), "Assembly", "Initial penetration"),
        (changed(CABINET, "/Door/Shape", enabled=False), "Touch Door", "Distance to the surface"),
        (changed(CABINET, "/Door/Shape", dynamic_friction=0.1), "Touch Door", "Mean friction"),
        (
            changed(CABINET, "/Door/Shape", world_from_local=placed((0, 0.2, 0.215), (0.3, 0.3, 0.02))),
            "Touch Door",
            "Distance to the surface",
        ),
        (
            changed(CABINET, "/Case/Shape", world_from_local=placed((0, 0.3, 0), (0.6, 0.8, 0.6))),
            "Touch Case",
            "Distance to the surface",
        ),
        (
            changed(CABINET, "/Hinge", frame1_world=placed((-0.17, 0.2, 0.215))),
            "Assembly",
            "Gap between a joint's anchors",
        ),
        (
            changed(
                CABINET, "/Hinge", frame0_world=placed((0, 0.2, 0.2)), frame1_world=placed((0, 0.2, 0.2))
            ),
            "Push Hinge back",
            "Distance from the joint's path",
        ),
        (
            replace(CABINET, problems=(Problem(ProblemKind.JOINT, "/Hinge", "The axis is not X, Y or Z."),)),
            "Assembly",
            "Unusable physics attributes",
        ),
    ],
)
def test_damage_fails_the_measurement_that_it_disturbs(damaged, trial, measurement):
    assert measurement in failures(CABINET, damaged).get(trial, ())


def test_damage_to_the_door_leaves_the_drawers_trials_alone():
    assert set(failures(CABINET, cabinet(door_degrees=(-80, 0)))) == {"Push Hinge back"}


def test_a_light_door_off_its_hinge_fails_its_trials_without_blowing_up_the_others():
    loose = changed(cabinet(door_mass=0.002), "/Hinge", enabled=False)
    trials = judged(CABINET, loose)
    assert not trials["Push Hinge back"].result.passed
    assert trials["Push Slide forward"].result.passed


def test_a_held_loop_that_does_not_quite_close_leaves_other_joints_measured_truly():
    scene = rig(
        [box("/Arm", (0, 0, 0), (0.3, 0.3, 0.1)), box("/Flap", (0, 0, 0.5), (0.3, 0.3, 0.1))],
        [
            hinge("/Shoulder", None, "/Arm", (0, 0, 0)),
            slide("/Rail", "/Arm", "/Flap", (0, 0, 0.5), metres=(0, 0.1), friction=1.0),
            slide("/Twin", "/Arm", "/Flap", (0, 0, 0.5)),
        ],
    )
    push = judged(changed(scene, "/Twin", mimic=Mimic("/Rail", offset=1e-4)))["Push Shoulder forward"]
    assert value(push, "Apparent inertia") == pytest.approx(2 * 0.015, rel=0.01)


def test_a_missing_part_fails_every_trial_that_needs_it():
    no_door = replace(
        CABINET, bodies=CABINET.bodies[::2], colliders=CABINET.colliders[::2], joints=CABINET.joints[::2]
    )
    needs_door = {"Assembly", "Settling", "Push Hinge forward", "Push Hinge back", "Touch Door"}
    assert set(failures(CABINET, no_door)) == needs_door


@pytest.mark.parametrize(
    ("drive", "measurement"),
    [
        (None, "Travel after the step"),
        (replace(SPRING, target=0.0), "Position at the authored target"),
        (replace(SPRING, stiffness=10.0), "Give under load"),
        (replace(SPRING, damping=0.0), "Overshoot"),
        (replace(SPRING, damping=8.0), "Time to half of the step"),
        (replace(SPRING, max_effort=1.0), "Give under load"),
    ],
)
def test_a_wrong_drive_fails_the_drive_trial(drive, measurement):
    assert measurement in failures(SPRUNG, cabinet(drive=drive))["Drive Hinge"]


def test_other_authorings_of_the_same_mechanism_measure_the_same():
    door = SPRUNG.colliders[1]
    halves = [
        replace(door, path=f"/Door/{x}", world_from_local=placed((x, 0.2, 0.215), (0.2, 0.38, 0.02)))
        for x in (-0.1, 0.1)
    ]
    other = swapped(swapped(SPRUNG, "/Hinge"), "/Slide")
    other = changed(other, "/Door", world_from_body=placed((3, 1, -2)))
    other = changed(
        other, "/Hinge", frame0_world=placed((-0.2, 1, 0.215)), frame1_world=placed((-0.2, 1, 0.215))
    )
    other = replace(
        other,
        bodies=other.bodies[::-1],
        joints=other.joints[::-1],
        colliders=(*SPRUNG.colliders[::2], *halves),
    )
    for trial in judged(SPRUNG, other).values():
        for measurement in trial.result.measurements:
            assert measurement.candidate == pytest.approx(measurement.reference, rel=1e-3, abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_repair_at_the_edge_of_the_objective_tolerances_passes(sign):
    frame = placed((-0.2 + sign * 0.005, 0.2, 0.215))
    frame[:3, :3] = Rotation.from_euler("z", sign * 1.9, degrees=True).as_matrix()
    drive = replace(SPRING, stiffness=20 * (1 + sign * 0.09), damping=2 * (1 - sign * 0.09))
    for reference, changes in ((CABINET, {}), (SPRUNG, {"drive": drive})):
        repair = cabinet(2 * (1 + sign * 0.049), (-110 + sign * 1.9, 0), (0, 0.3 + sign * 0.014), **changes)
        repair = changed(repair, "/Hinge", frame0_world=frame, frame1_world=frame)
        shape = placed((0, 0.2, 0.215), (0.4 + sign * 0.015, 0.38 + sign * 0.015, 0.02))
        assert failures(reference, changed(repair, "/Door/Shape", world_from_local=shape)) == {}


def test_a_chaotic_swing_forgives_a_small_error_but_not_a_large_one():
    def chain(tip_mass, elbow_axis=2):
        links = [box(f"/Link{n}", (0.05 + 0.1 * n, 0, 0.03 * n), (0.1, 0.01, 0.01)) for n in range(2)]
        return rig(
            [*links, box("/Link2", (0.25, 0, 0.06), (0.1, 0.01, 0.01), tip_mass)],
            [
                hinge("/Shoulder", None, "/Link0", (0, 0, 0)),
                hinge("/Elbow", "/Link0", "/Link1", (0.1, 0, 0), elbow_axis),
                hinge("/Wrist", "/Link1", "/Link2", (0.2, 0, 0)),
            ],
        )

    reference = chain(1.0)
    trials = judged(reference, chain(1.04))
    assert trials["Settling"].curves["candidate"][1].values.max() > 0.05
    assert all(trial.result.passed for trial in trials.values())
    assert "Settling" in failures(reference, chain(1.0, elbow_axis=1))


def test_a_lost_mimic_is_seen_in_the_joint_that_should_follow():
    def gripper(mimic):
        fingers = [box(path, (x, 0, 0), (0.02, 0.1, 0.02)) for path, x in (("/Left", 0), ("/Right", 1))]
        left = hinge("/Lead", None, "/Left", (0, 0, 0), degrees=(0, 60))
        return rig(fingers, [left, hinge("/Follow", None, "/Right", (1, 0, 0), mimic=mimic)])

    assert (
        "Turn of linked joints" in failures(gripper(Mimic("/Lead", -1)), gripper(None))["Push Lead forward"]
    )


def test_each_freedom_of_a_d6_joint_is_pushed_to_its_own_limit():
    freedoms = Freedom(False, 0, -0.1, 0.2), Freedom(True, 1, -0.5, 1.0)
    d6 = joint("/D6", JointType.D6, None, "/Puck", (0, 0, 0), *freedoms)
    trials = judged(rig([box("/Puck", (0, 0, 0), (0.1, 0.1, 0.1))], [d6]))
    travels = [value(trial, "Travel") for title, trial in trials.items() if title.startswith("Push")]
    assert travels == pytest.approx([200, 100, math.degrees(1), math.degrees(0.5)], rel=0.02)


def test_a_joint_that_closes_a_loop_keeps_its_limit():
    scene = rig(
        [box("/Gate", (0.2, 0, 0), (0.4, 0.3, 0.02))],
        [
            hinge("/Upper", None, "/Gate", (0, 0.1, 0), axis=1),
            hinge("/Lower", None, "/Gate", (0, -0.1, 0), axis=1, degrees=(0, 40)),
        ],
    )
    assert value(judged(scene)["Push Upper forward"], "Travel") == pytest.approx(40, abs=1)


@pytest.mark.parametrize(
    ("filters", "travel_mm"),
    [
        ({}, 200),
        ({"filtered_pairs": (("/Sled", "/Wall"),)}, 500),
        ({"filtered_pairs": (("/Sled/Shape", "/Wall/Shape"),)}, 500),
        ({"articulations": (Articulation("/", ("/Sled", "/Wall"), self_collision=False),)}, 500),
    ],
)
def test_a_part_stops_at_another_unless_they_are_filtered(filters, travel_mm):
    scene = rig(
        [box("/Sled", (0, 0, 0), (0.1, 0.1, 0.1)), box("/Wall", (0.3, 0, 0), (0.1, 0.5, 0.5))],
        [slide("/Rail", None, "/Sled", (0, 0, 0), metres=(0, 0.5))],
        **filters,
    )
    push = judged(changed(scene, "/Wall", kinematic=True))["Push Rail forward"]
    assert value(push, "Travel") == pytest.approx(travel_mm, abs=5)


def test_a_bouncy_object_fails_the_drop():
    def ball(restitution):
        return rig([box("/Ball", (0, 0, 0), (0.2, 0.2, 0.2), restitution=restitution)])

    assert "Rebound" in failures(ball(0.0), ball(0.9))["Drop"]


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (changed(CABINET, "/Door", mass_kg=-2.0), "/Door has a mass of -2 kg"),
        (changed(CABINET, "/Door", mass_kg=math.nan), "/Door has a mass of nan kg"),
        (changed(CABINET, "/Door", mass_kg=0.0), "/Door can move, but has no mass"),
        (
            changed(CABINET, "/Door", inertia_world_kg_m2=np.diag([1.0, 1, 5])),
            "No real object has the inertia",
        ),
        (
            changed(CABINET, "/Hinge", frame1_world=placed((math.nan, 0, 0))),
            "A frame of /Hinge is not a number",
        ),
        (changed(CABINET, "/Hinge", body0="/Door"), "/Hinge joins /Door to itself"),
        (changed(CABINET, "/Hinge", mimic=Mimic("/Gone")), "/Hinge mimics /Gone"),
        (changed(CABINET, "/Door/Shape", dynamic_friction=-1.0), "friction or restitution of /Door/Shape"),
        (cabinet(door_degrees=(0, -110)), "No position of /Hinge lies within its limits"),
        (cabinet(drive=Drive(stiffness=math.nan)), "of /Hinge is not a number"),
        (cabinet(door_degrees=(-math.inf, math.inf), drive=Drive(stiffness=-1e4, target=1)), "blew up"),
    ],
)
def test_what_cannot_be_simulated_names_its_cause_and_is_not_mended(damaged, cause):
    assert cause in follow_plan(damaged, CABINET, studied(CABINET).plan).run.failure


def test_a_door_that_stands_a_degree_past_its_stop_is_not_flung_open():
    assert failures(CABINET, cabinet(door_degrees=(-110, -1))) == {}
