"""The job that turns a package into a Scene."""

import gc
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pxr import Sdf, Tf

from grading.records.errors import PackageError
from grading.scene.model import Scene
from grading.usd.confined.articulations import read_articulations
from grading.usd.confined.bodies import read_bodies, report_massless
from grading.usd.confined.colliders import read_collision_prims
from grading.usd.confined.defaults import report_sampled_defaults
from grading.usd.confined.filters import read_filtered_pairs
from grading.usd.confined.joints import read_joint_prims
from grading.usd.confined.parsing import commentary
from grading.usd.confined.reading import Reading
from grading.usd.confined.roots import find_root
from grading.usd.confined.spellings import report_misspelt_prims
from grading.usd.confined.stage import open_stage
from grading.usd.confined.visuals import read_visuals

# A job's process ends with the job, which frees a stage far faster than taking it apart does.
_finished: list[Reading] = []


def read_scene(folder: Path, layers: Sequence[str], thumbnails: bool = True) -> Scene:
    """`layers` is the root layer, or all that could be it."""
    gc.disable()  # Nearly all that a read makes is kept, so collecting only costs time.
    parsed: list[Sdf.Layer] = []
    opened = open_stage(folder, find_root(folder, layers, keep=parsed))
    try:
        with np.errstate(all="ignore"):  # NaN is data here.
            _finished.append(Reading(opened, thumbnails))
            return _assemble(_finished[-1])
    except Tf.ErrorException as error:
        said = opened.boundary.relative(commentary(error))
        raise PackageError(f"USD cannot read a value in the package: {said[:300]}") from None


def _assemble(reading: Reading) -> Scene:
    report_misspelt_prims(reading)
    read_visuals(reading)
    collision_prims = read_collision_prims(reading)
    bodies = read_bodies(reading, collision_prims)
    if bodies:
        report_sampled_defaults(reading)
    joint_prims = read_joint_prims(reading)
    joints = [prim.joint for prim in joint_prims]
    report_massless(reading, bodies, joints)
    articulations = read_articulations(reading, bodies, joints)
    filtered_pairs = read_filtered_pairs(reading, collision_prims, joint_prims, articulations)
    default_prim = reading.stage.GetDefaultPrim()
    return Scene(
        up_axis=reading.units.up_axis,
        metres_per_unit=reading.units.metres,
        kilograms_per_unit=reading.units.kilograms,
        default_prim=str(default_prim.GetPath()) if default_prim else None,
        meshes=tuple(reading.meshes),
        images=tuple(reading.images),
        materials=tuple(reading.materials),
        visuals=tuple(reading.visuals),
        bodies=tuple(bodies),
        colliders=tuple(collider for prim in collision_prims for collider in prim.colliders),
        joints=tuple(joints),
        articulations=tuple(articulations),
        filtered_pairs=tuple(filtered_pairs),
        problems=tuple(reading.problems),
    )
