"""Mechanisms of boxes, built straight as Scenes. Y is up, and every figure can be worked out on paper."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from grading.physical.simulation import follow_plan, study_reference
from grading.physical.verdicts import judge_trials
from grading.records.objective import Tolerances
from grading.records.physical import Version
from grading.scene.geometry import Shape, ShapeKind
from grading.scene.model import Scene
from grading.scene.physics import Body, Collider, Freedom, Joint, JointType
from grading.scene.shapes import shape_mesh

GRAVITY = 9.81
UNIT_CUBE = shape_mesh(Shape(ShapeKind.BOX, (0.5, 0.5, 0.5)))


def placed(at, size=(1, 1, 1)):
    matrix = np.diag([*size, 1.0])
    matrix[:3, 3] = at
    return matrix


def box(path, at, size, mass=1.0, **material):
    squares = np.square(size)
    inertia = np.diag(mass * (squares.sum() - squares) / 12)
    body = Body(path, placed(at), mass, np.array(at, float), inertia, mass_authored=True)
    return body, Collider(f"{path}/Shape", 0, placed(at, size), path, **material)


def joint(path, kind, body0, body1, at, *freedoms, **changes):
    axis = freedoms[0].axis if freedoms else 0
    return Joint(path, kind, body0, body1, placed(at), placed(at), axis, freedoms, **changes)


def hinge(path, body0, body1, at, axis=2, degrees=(-math.inf, math.inf), mimic=None, **freedom):
    turn = Freedom(True, axis, *np.radians(degrees).tolist(), **freedom)
    return joint(path, JointType.REVOLUTE, body0, body1, at, turn, mimic=mimic)


def slide(path, body0, body1, at, axis=0, metres=(-math.inf, math.inf), **freedom):
    return joint(path, JointType.PRISMATIC, body0, body1, at, Freedom(False, axis, *metres, **freedom))


def rig(boxes, joints=(), **changes):
    bodies, colliders = zip(*boxes, strict=True)
    return Scene(
        **{"meshes": (UNIT_CUBE,), "bodies": bodies, "colliders": colliders, "joints": tuple(joints)}
        | changes
    )


def changed(scene, path, **changes):
    """The scene with other values in the body, collider or joint at `path`."""
    groups = {name: getattr(scene, name) for name in ("bodies", "colliders", "joints")}
    assert any(item.path == path for items in groups.values() for item in items)
    edited = {
        name: tuple(replace(item, **changes) if item.path == path else item for item in items)
        for name, items in groups.items()
    }
    return replace(scene, **edited)


def cabinet(door_mass=2.0, door_degrees=(-110, 0), drawer_metres=(0, 0.3), **door_freedom):
    """A case on a mount, with a door that opens toward +Z about its left edge, and a drawer above it."""
    return rig(
        [
            box("/Case", (0, 0.3, 0), (0.4, 0.6, 0.4), 10),
            box("/Door", (0, 0.2, 0.215), (0.4, 0.38, 0.02), door_mass),
            box("/Drawer", (0, 0.5, 0.08), (0.36, 0.14, 0.3)),
        ],
        [
            joint("/Mount", JointType.FIXED, None, "/Case", (0, 0, 0)),
            hinge("/Hinge", "/Case", "/Door", (-0.2, 0.2, 0.215), 1, door_degrees, **door_freedom),
            slide("/Slide", "/Case", "/Drawer", (0, 0.5, 0.08), 2, drawer_metres),
        ],
    )


@cache
def studied(reference):
    return study_reference(reference, Tolerances())


def judged(reference, candidate=None):
    """By title. With no candidate, the reference meets itself."""
    study = studied(reference)
    assert study.run.failure is None
    entrant = follow_plan(candidate or reference, reference, study.plan)
    return {trial.result.title: trial for trial in judge_trials(study, entrant, entrant, Tolerances())}


def failures(reference, candidate):
    """The names of the measurements out of tolerance, by trial."""
    return {
        title: {measurement.name for measurement in trial.result.measurements if not measurement.passed}
        for title, trial in judged(reference, candidate).items()
        if not trial.result.passed
    }


def value(trial, name):
    return next(
        measurement.candidate for measurement in trial.result.measurements if measurement.name == name
    )


def centre_path(trial, path):
    """The times of the samples, and where the candidate's part is at each."""
    seen = trial.observations[Version.CANDIDATE]
    part = next(part for part in seen.plan.parts if part.path == path)
    return seen.times_s, seen.markers_m(part).mean(axis=1)
