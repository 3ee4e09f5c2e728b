"""Verdicts on USD text, through the real reader. Each verifier version has its own file of them."""

import json
from pathlib import Path

from grading.objective.verifier import VERIFIER_VERSION, compare, derive_requirements
from grading.records.objective import Tolerances
from grading.usd.scenes import read_path
from tests.cabinet import cabinet_usda

GOLDEN = Path(__file__).with_name(f"verdicts-{VERIFIER_VERSION}.json")
INTACT = cabinet_usda()
DOOR = "float physics:mass = 2"


def on_door(line):
    return INTACT.replace(DOOR, f"{DOOR}\n{line}")


def door_shape(*size):
    return INTACT.replace("(0.4, 0.02, 0.38)", str(size))


# Most come in pairs, just inside and just outside a tolerance.
CANDIDATES = {
    "intact": INTACT,
    "untouched": cabinet_usda(axis="X", travel=0.1),
    "half": cabinet_usda(travel=0.1),
    "limit 1.9° out": cabinet_usda(lower=-108.1),
    "limit 2.1° out": cabinet_usda(lower=-107.9),
    "travel 4% out": cabinet_usda(travel=0.312),
    "travel 6% out": cabinet_usda(travel=0.318),
    "anchor 5 mm out": cabinet_usda(door_anchor=(-0.195, 0, 0)),
    "anchor 6 mm out": cabinet_usda(door_anchor=(-0.194, 0, 0)),
    "mass 4% out": cabinet_usda(door_mass=2.08),
    "mass 6% out": cabinet_usda(door_mass=2.12),
    "mass NaN": cabinet_usda(door_mass="nan"),
    "mass negative": cabinet_usda(door_mass=-2),
    "door 2% wider": door_shape(0.408, 0.02, 0.38),
    "door 8% wider": door_shape(0.432, 0.02, 0.38),
    "door a shade redder": cabinet_usda(door_colour=(0.74, 0.25, 0.1)),
    "door much redder": cabinet_usda(door_colour=(0.85, 0.25, 0.1)),
    "no collision": cabinet_usda(door_collides="false"),
    "density for mass": INTACT.replace(DOOR, f"float physics:density = {2 / (0.4 * 0.02 * 0.38)}"),
    "mass only in time samples": INTACT.replace(DOOR, "float physics:mass.timeSamples = {0: 2}"),
    "hidden door": on_door('token visibility = "invisible"'),
    "kinematic door": on_door("bool physics:kinematicEnabled = true"),
    "inactive door": INTACT.replace('"Door" (', '"Door" (active = false\n'),
    "displaced door": INTACT.replace("(0, -0.215, 0.2)", "(0.1, -0.3, 0.2)"),
    "welded": INTACT.replace("PhysicsRevoluteJoint", "PhysicsFixedJoint"),
    "lower-case axis": cabinet_usda(axis="z"),
    "wrong-typed limit": INTACT.replace(
        "float physics:lowerLimit = -110", "double physics:lowerLimit = -110"
    ),
    "centimetres": INTACT.replace("metersPerUnit = 1", "metersPerUnit = 0.01"),
    "Y up": INTACT.replace('upAxis = "Z"', 'upAxis = "Y"'),
    "grams": INTACT.replace("metersPerUnit = 1", "metersPerUnit = 1\nkilogramsPerUnit = 0.001"),
    "renamed": INTACT.replace("Door", "Flap").replace("Cabinet", "Unit"),
    "names swapped": INTACT.replace("Door", "@").replace("Drawer", "Door").replace("@", "Drawer"),
    "no articulation": INTACT.replace('prepend apiSchemas = ["PhysicsArticulationRootAPI"]', ""),
    "path to the reference": INTACT.replace(
        "metersPerUnit = 1", "metersPerUnit = 1\nsubLayers = [@../a.usda@]"
    ),
    "missing payload": INTACT.replace('"Door" (', '"Door" (payload = @gone.usda@\n'),
}


def test_no_verdict_moves_unless_the_verifier_version_is_raised(tmp_path):
    scenes = {}
    for index, (name, text) in enumerate(CANDIDATES.items()):
        (tmp_path / f"{index}.usda").write_text(text)
        scenes[name] = read_path(tmp_path / f"{index}.usda")
    requirements = derive_requirements(scenes["intact"], scenes["untouched"])
    verdicts = {"tolerances": Tolerances().model_dump()}
    for name, scene in scenes.items():
        verdict = compare(requirements, scenes["intact"], scene)
        faults = [defect for defect in verdict.defects if not defect.recovered] + list(verdict.regressions)
        verdicts[name] = " ".join([f"{verdict.score:.3f}", *(fault.anchor for fault in faults)])
    if not GOLDEN.exists():
        GOLDEN.write_text(json.dumps(verdicts, indent=2, ensure_ascii=False) + "\n", "utf-8")
        raise AssertionError(f"Wrote {GOLDEN.name} for the new version. Read it, then commit it.")
    assert verdicts == json.loads(GOLDEN.read_bytes()), "A verdict has moved: raise VERIFIER_VERSION."
