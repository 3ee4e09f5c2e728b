import json
import math

import numpy as np
from pytest import approx

from grading.gltf.extras import EXTRAS_VERSION, physics_extras
from tests.grading.scene.mechanisms import frame, hinge, parallelogram, scene_of


def travelled(scene):
    return json.loads(json.dumps(physics_extras(scene), allow_nan=False))


def test_numbers_that_json_lacks_travel_as_their_names():
    joint = hinge("hinge", None, "door", limits=(-math.inf, 90), frame1_world=frame(math.nan))
    extras = travelled(
        scene_of(joint, door={"mass_kg": math.nan, "inertia_world_kg_m2": np.full((3, 3), math.nan)})
    )
    (freedom,) = extras["joints"][0]["freedoms"]
    assert extras["version"] == EXTRAS_VERSION
    assert (freedom["lower"], freedom["upper"]) == ("-Infinity", approx(math.pi / 2))
    assert extras["joints"][0]["anchors_m"] == [[0, 0, 0], ["NaN", 0, 0]]
    assert (extras["bodies"][0]["mass_kg"], extras["bodies"][0]["inertia"]) == ("NaN", None)


def test_the_inertia_of_a_solid_box_is_drawn_as_that_box():
    inertia = np.diag([2**2 + 3**2, 1**2 + 3**2, 1**2 + 2**2]) * 6 / 12
    scene = scene_of(hinge("hinge", None, "box"), box={"mass_kg": 6.0, "inertia_world_kg_m2": inertia})
    drawn = travelled(scene)["bodies"][0]["inertia"]
    assert np.abs(np.array(drawn["axes"])).T @ drawn["box_m"] == approx([1, 2, 3])


def test_a_linkage_travels_as_one_sweep_over_its_four_coordinates():
    extras = travelled(scene_of(*parallelogram()))
    (sweep,) = extras["sweeps"]
    assert extras["joints"][extras["coordinates"][sweep["members"][0]]["joint"]]["path"] == "crank"
    assert np.abs(sweep["positions"][-1]) == approx([math.radians(60)] * 4, abs=1e-3)
    assert sum(joint["closes_loop"] for joint in extras["joints"]) == 1
