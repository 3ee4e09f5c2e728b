"""The engine, as we set it up, against textbook answers. Each is met within 1%."""

import math

import numpy as np
from pytest import approx
from scipy.optimize import brentq

from grading.scene.physics import Drive, Freedom, JointType, Mimic
from tests.grading.physical.rigs import GRAVITY, box, centre_path, hinge, joint, judged, rig, slide, value


def period_of(times_s, offsets):
    """From successive crossings of zero, which are half a period apart."""
    before = np.flatnonzero(np.diff(np.sign(offsets)))
    crossings = times_s[before] - offsets[before] * np.diff(times_s)[before] / np.diff(offsets)[before]
    return 2 * np.diff(crossings).mean()


def bob(length, angle=0.05):
    return box("/Bob", (length * math.sin(angle), -length * math.cos(angle), 0), (0.06, 0.06, 0.06), mass=3)


def test_a_pendulum_has_its_period():
    length = 0.2
    trials = judged(rig([bob(length)], [hinge("/Pivot", None, "/Bob", (0, 0, 0))]))
    times_s, centres = centre_path(trials["Settling"], "/Bob")
    gyration = length**2 + 0.06**2 / 6
    assert period_of(times_s, centres[:, 0]) == approx(
        math.tau * math.sqrt(gyration / GRAVITY / length), 0.01
    )


def test_a_ball_joint_swings_like_a_hinge():
    ball = joint(
        "/Ball", JointType.SPHERICAL, None, "/Bob", (0, 0, 0), *(Freedom(True, axis) for axis in range(3))
    )
    times_s, centres = centre_path(judged(rig([bob(0.2)], [ball]))["Settling"], "/Bob")
    gyration = 0.2**2 + 0.06**2 / 6
    assert period_of(times_s, centres[:, 0]) == approx(math.tau * math.sqrt(gyration / GRAVITY / 0.2), 0.01)


def test_a_parallelogram_loop_swings_with_the_period_of_its_three_links():
    length, lean = 0.2, 0.01
    drop = -math.sqrt(length**2 - lean**2)
    scene = rig(
        [
            box("/Left", (lean / 2, drop / 2, 0), (0.01, 0.01, 0.01)),
            box("/Right", (0.3 + lean / 2, drop / 2, 0), (0.01, 0.01, 0.01)),
            box("/Seat", (0.15 + lean, drop, 0), (0.3, 0.01, 0.01), mass=2),
        ],
        [
            hinge("/A", None, "/Left", (0, 0, 0)),
            hinge("/B", "/Left", "/Seat", (lean, drop, 0)),
            hinge("/C", "/Seat", "/Right", (0.3 + lean, drop, 0)),
            hinge("/D", "/Right", None, (0.3, 0, 0)),
        ],
    )
    times_s, centres = centre_path(judged(scene)["Settling"], "/Seat")
    inertia, moment = 2 * (length / 2) ** 2 + 2 * length**2, 2 * length / 2 + 2 * length
    assert period_of(times_s, centres[:, 0] - 0.15) == approx(
        math.tau * math.sqrt(inertia / GRAVITY / moment), 0.01
    )


def test_a_pushed_slider_covers_half_a_t_squared():
    scene = rig(
        [box("/Sled", (0, 0, 0), (0.2, 0.1, 0.1), mass=4)], [slide("/Rail", None, "/Sled", (0, 0, 0))]
    )
    push = judged(scene)["Push Rail forward"]
    force = push.trial.phases[0].effort
    assert value(push, "Travel") / 1000 == approx(force / 4 * push.trial.duration_s**2 / 2, 0.01)
    assert value(push, "Apparent mass") == approx(4, 0.01)


def test_a_damped_slider_with_friction_reaches_its_terminal_speed():
    rail = slide("/Rail", None, "/Sled", (0, 0, 0), damping=50.0, friction=2.0)
    push = judged(rig([box("/Sled", (0, 0, 0), (0.2, 0.1, 0.1))], [rail]))["Push Rail back"]
    times_s, centres = centre_path(push, "/Sled")
    speed = np.gradient(centres[:, 0], times_s)[-1]
    assert speed == approx((push.trial.phases[0].effort + 2) / 50, 0.01)


def test_a_free_body_falls_at_g_and_comes_to_rest_on_the_floor():
    drop = judged(rig([box("/Crate", (0, 0, 0), (0.4, 0.4, 0.4))]))["Drop"]
    assert value(drop, "Time to fall half way") == approx(math.sqrt(drop.trial.lift_m / GRAVITY), 0.01)
    times_s, centres = centre_path(drop, "/Crate")
    assert drop.trial.lift_m - centres[12, 1] == approx(GRAVITY * times_s[12] ** 2 / 2, 0.01)
    assert value(drop, "Apparent inertia in a tumble") == approx(0.4**2 / 6, 0.01)
    assert value(drop, "Height at the end") == approx(0, abs=0.1)


def test_a_drive_rests_where_its_spring_balances_gravity():
    drive = Drive(stiffness=6.0, damping=1.2, target=math.radians(60))
    scene = rig([bob(0.2, angle=0)], [hinge("/Pivot", None, "/Bob", (0, 0, 0), drive=drive)])
    trials = judged(scene)
    x, y, _ = centre_path(trials["Settling"], "/Bob")[1][-1]
    balance = brentq(lambda angle: 6 * (drive.target - angle) - 3 * GRAVITY * 0.2 * math.sin(angle), 0, 2)
    assert math.atan2(x, -y) == approx(balance, 0.01)


def test_a_loaded_drive_gives_by_the_load_over_its_stiffness():
    drive = Drive(stiffness=200.0, damping=10.0, target=0.3)
    trial = judged(rig([bob(0.2)], [hinge("/Pivot", None, "/Bob", (0, 0, 0), drive=drive)]))["Drive Pivot"]
    assert value(trial, "Position at the authored target") == approx(math.degrees(0.3), 0.01)
    assert value(trial, "Give under load") == approx(
        math.degrees(abs(trial.trial.phases[2].effort) / 200), 0.01
    )


def test_a_saturated_drive_accelerates_at_its_greatest_force_and_does_not_chatter():
    drive = Drive(stiffness=1e9, damping=1e8, target=1.0, max_effort=0.5)
    sled = box("/Sled", (0, 0, 0), (0.2, 0.1, 0.1), mass=2)
    trials = judged(rig([sled], [slide("/Rail", None, "/Sled", (0, 0, 0), drive=drive)]))
    assert centre_path(trials["Settling"], "/Sled")[1][-1, 0] == approx(0.5 / 2 * 1.5**2 / 2, 0.01)

    finger = box("/Finger", (0, 0, 0), (0.01, 0.01, 0.01), mass=0.01)
    stiff = Drive(stiffness=1e8, damping=1e6, max_effort=100)
    trial = judged(rig([finger], [hinge("/Knuckle", None, "/Finger", (0, 0, 0), drive=stiff)]))[
        "Drive Knuckle"
    ]
    assert value(trial, "Travel after the step") == approx(45, 0.01)
    assert value(trial, "Overshoot") < 0.1


def test_a_mimic_adds_its_inertia_by_the_square_of_its_ratio():
    wheels = [box(path, (x, 0, 0), (0.3, 0.3, 0.1)) for path, x in (("/Big", 0), ("/Small", 1))]
    axles = [
        hinge("/Leader", None, "/Big", (0, 0, 0)),
        hinge("/Follower", None, "/Small", (1, 0, 0), mimic=Mimic("/Leader", multiplier=-2)),
    ]
    assert value(judged(rig(wheels, axles))["Push Leader forward"], "Apparent inertia") == approx(
        0.015 * 5, 0.01
    )


def test_a_distance_joint_catches_a_falling_body_at_its_length():
    rope = joint("/Rope", JointType.DISTANCE, None, "/Bob", (0, 0, 0), distance_m=(0, 0.25))
    low = box("/Low", (5, -9, 0), (0.1, 0.1, 0.1))
    _, centres = centre_path(
        judged(rig([box("/Bob", (0, 0, 0), (0.1, 0.1, 0.1)), low], [rope]))["Settling"], "/Bob"
    )
    assert centres[-1, 1] == approx(-0.25, 0.01)
