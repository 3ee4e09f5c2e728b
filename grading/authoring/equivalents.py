"""Other ways to author the same asset. A sound verifier passes every one."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from grading.authoring.anatomy import Anatomy, collision_prims_of, grip_of, shift
from grading.authoring.injuries.bodies import keep_mass
from grading.dataset.cache import NO_CACHE, Cache
from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.scene.geometry import Mesh, ShapeKind
from grading.scene.measurements.parts import Part
from grading.scene.measurements.pieces import convex_hull
from grading.scene.solids import solid_of
from grading.usd.edits import edit_package
from grading.usd.scenes import read_scene
from grading.usd.steps import (
    Layout,
    MoveFrames,
    ReplaceCollider,
    Step,
    Sweep,
    UseDensity,
)

Plan = Callable[[Anatomy], list[Step] | None]
"""The steps of a rewrite, or None where the asset has nothing that it applies to."""


@dataclass(frozen=True)
class Equivalent:
    summary: str
    plan: Plan = lambda _: []
    layout: Layout = Layout.COMPACT


def _always(sweep: Sweep) -> Plan:
    return lambda _: [sweep]


def _slide_anchors(anatomy: Anatomy) -> list[Step] | None:
    hinges = [joint for joint in anatomy.hinges_and_slides if joint.freedoms[0].turns]
    slid = [MoveFrames(joint.path, (0, 1), shift(joint.axis_world * anatomy.size_m / 5)) for joint in hinges]
    return [*slid] or None


def _use_densities(anatomy: Anatomy) -> list[Step] | None:
    steps: list[Step] = []
    for part in anatomy.parts.values():
        volumes_m3 = {
            one.path: solid_of(one.mesh).moved(one.world_from_local).amount for one in part.colliders
        }
        if part.body and volumes_m3 and min(volumes_m3.values()) > 0:
            steps.append(UseDensity(part.path, volumes_m3))
    return steps or None


def _merge_colliders(anatomy: Anatomy) -> list[Step] | None:
    for part in _reshapable_parts(anatomy):
        are_convex = all(collider.mesh.shape or collider.envelope for collider in part.colliders)
        if are_convex and len(part.colliders) > 1 and len(set(map(grip_of, part.colliders))) == 1:
            # As hulls, since a box that is drawn flat is six loose faces and no solid.
            solids = [convex_hull(Mesh(one.filled.points, one.filled.triangles)) for one in part.colliders]
            starts = np.cumsum([0, *(len(solid.points) for solid in solids)])
            triangles = np.vstack(
                [solid.triangles + start for solid, start in zip(solids, starts, strict=False)]
            )
            whole = Mesh(np.vstack([solid.points for solid in solids]), triangles)
            first, *others = (collider.path for collider in part.colliders)
            merged = ReplaceCollider(first, (whole,), "convexDecomposition")
            return [merged, *(ReplaceCollider(path) for path in others), *keep_mass(part)]
    return None


def _split_collider(anatomy: Anatomy) -> list[Step] | None:
    for part in _reshapable_parts(anatomy):
        for box in (one for one in part.colliders if one.mesh.shape and one.mesh.shape.kind is ShapeKind.BOX):
            reach = box.mesh.points[:, 0].max()
            squeeze = np.diag([0.5, 1, 1, 1])
            places = (
                box.world_from_local @ shift(np.array([side * reach, 0, 0])) @ squeeze for side in (-0.5, 0.5)
            )
            halves = [replace(box, world_from_local=place) for place in places]
            meshes = tuple(Mesh(half.points, half.triangles) for half in halves)
            return [ReplaceCollider(box.path, meshes), *keep_mass(part)]
    return None


# In the order in which several are applied: any rewrite flattens away the packaging of an earlier one.
EQUIVALENTS = {
    "flattened": Equivalent("Sublayers, payloads, variants and instances are flattened away."),
    "renamed": Equivalent("Every prim has another name.", _always(Sweep.RENAME)),
    "regrouped": Equivalent("Each body is in a new group with its own transform.", _always(Sweep.REGROUP)),
    "other-length-unit": Equivalent(
        "Metres become centimetres, or the reverse.", _always(Sweep.CHANGE_LENGTH_UNIT)
    ),
    "other-mass-unit": Equivalent("Kilograms become grams, or the reverse.", _always(Sweep.CHANGE_MASS_UNIT)),
    "other-up-axis": Equivalent("The stage has the other up axis.", _always(Sweep.CHANGE_UP_AXIS)),
    "swapped-bodies": Equivalent(
        "body0 and body1 are swapped, with limits to match.", _always(Sweep.SWAP_BODIES)
    ),
    "negated-axes": Equivalent("Joint axes are negated, with limits to match.", _always(Sweep.NEGATE_AXES)),
    "slid-anchors": Equivalent("Each hinge's anchor is slid along its axis.", _slide_anchors),
    "density-for-mass": Equivalent("Densities stand in for masses.", _use_densities),
    "reordered-meshes": Equivalent("Points and faces are in another order.", _always(Sweep.REORDER_MESHES)),
    "retriangulated": Equivalent("Faces are cut into other triangles.", _always(Sweep.RETRIANGULATE)),
    "split-collider": Equivalent("Two convex meshes fill the space of one box collider.", _split_collider),
    "merged-colliders": Equivalent("One mesh fills the space of a part's colliders.", _merge_colliders),
    "instanced": Equivalent("Shapes are instances.", _always(Sweep.INSTANCE)),
    "layered": Equivalent("The physics is a layer over a payload.", layout=Layout.LAYERED),
    "usdc": Equivalent("One binary layer.", layout=Layout.USDC),
    "usdz": Equivalent("One usdz, textures included.", layout=Layout.USDZ),
}


def rewrite(package: Package, anatomy: Anatomy, name: str, into: Path) -> Package | None:
    """None where the rewrite does not apply."""
    equivalent = EQUIVALENTS[name]
    steps = equivalent.plan(anatomy)
    return None if steps is None else edit_package(package, steps, into, equivalent.layout)


def rewrite_package(
    package: Package, names: Sequence[str], into: Path, cache: Cache = NO_CACHE
) -> Package | None:
    """Several rewrites, one on top of another. None if none applies."""
    if unknown := set(names) - EQUIVALENTS.keys():
        raise BadInputError(
            f"There is no rewrite {min(unknown)!r}. The choices are: {', '.join(EQUIVALENTS)}."
        )
    latest = package
    with tempfile.TemporaryDirectory(prefix="simrepair-rewrite-") as scratch:
        for name in (name for name in EQUIVALENTS if name in names):
            anatomy = Anatomy(read_scene(latest, cache))
            latest = rewrite(latest, anatomy, name, Path(scratch, name)) or latest
        if latest is package:
            return None
        shutil.copytree(latest.folder, into, dirs_exist_ok=True)
    return Package(into, latest.root, latest.files)


def _reshapable_parts(anatomy: Anatomy) -> list[Part]:
    """Bodies whose colliders are each a prim below them, with no filter of its own."""
    filtered = {path for pair in anatomy.scene.filtered_pairs for path in pair}
    return [
        part
        for part in anatomy.parts.values()
        if part.body
        and (paths := {one.path for one in part.colliders}) == set(collision_prims_of(part))
        and paths.isdisjoint({part.path, *filtered})
    ]
