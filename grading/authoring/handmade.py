"""Taking a hand-damaged copy as a task's input: fair to solve, and with no answer left lying in it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grading.authoring.listing import licence_files
from grading.dataset.cache import Cache
from grading.objective.verifier import derive_requirements
from grading.records.errors import BadInputError
from grading.records.objective import Criterion, Defect, DefectFamily
from grading.records.package import Package
from grading.scene.geometry import Mesh
from grading.scene.measurements.parts import Part, parts_of
from grading.scene.measurements.pieces import Piece
from grading.scene.model import ProblemKind, Scene
from grading.scene.physics import Collider
from grading.usd.edits import compare_copy, edit_package, with_files
from grading.usd.formats import is_layer
from grading.usd.scenes import read_scene
from grading.usd.steps import LIMIT_TWINS, Comparison, Layout, Remove, Step, Sweep

_SHAPED = (DefectFamily.GEOMETRY, DefectFamily.COLLIDERS, DefectFamily.COMPOSITION)
_UNRESOLVED = (ProblemKind.COMPOSITION, ProblemKind.OUTSIDE_PATH)


class Accepted(NamedTuple):
    package: Package
    notes: tuple[str, ...] = ()
    """What had to be changed, for the curator."""


def accept_copy(source: Package, copy: Package, scratch: Path, cache: Cache) -> Accepted:
    """The copy as it is where that is safe, or else without whatever gives the answer away."""
    _refuse_the_source_in_disguise(source, copy)
    reference, scene = read_scene(source, cache), read_scene(copy, cache)
    defects = derive_requirements(reference, scene).defects
    if not defects:
        raise BadInputError(
            "The verifier finds no defect: the broken package is the same asset as the source, within the "
            "tolerances."
        )
    comparison = compare_copy(source, copy)
    spares = _spare_files(source, copy, scene, comparison)
    _refuse_lost_meshes(reference, defects, comparison)
    _refuse_lost_textures(source, copy, defects, comparison)
    kept = {*comparison.copy_files, *spares, *licence_files(copy)}
    leftovers = [file.path for file in copy.files if file.path not in kept]
    notes = [f"Left out, as unused: {', '.join(leftovers)}."] if leftovers else []
    if not comparison.traces:
        files = [file.path for file in copy.files if file.path in kept]
        return Accepted(_only(copy, files, scratch) if leftovers else copy, tuple(notes))
    traces = "; ".join(comparison.traces[:3])
    if any(map(is_layer, spares)):
        raise BadInputError(
            f"The broken package gives the answer away ({traces}). Remove that and try again."
        )
    notes.append(f"The broken package was flattened, because it gave the answer away ({traces}).")
    return Accepted(
        with_files(_flattened(copy, scratch), copy, [*spares, *licence_files(copy)]), tuple(notes)
    )


def _refuse_the_source_in_disguise(source: Package, copy: Package) -> None:
    """A root that is still the root may well be unchanged, with the damage in a layer below it."""
    root = next(file for file in source.files if file.path == source.root)
    for file in copy.files:
        if file.sha256 == root.sha256 and file.path != copy.root:
            raise BadInputError(
                f"The broken package holds the reference's root layer, as {file.path}, so a solver could "
                "read the answer there. Damage the layers themselves, and leave the original out."
            )


def _spare_files(source: Package, copy: Package, scene: Scene, comparison: Comparison) -> list[str]:
    """Files that the source uses and the copy has only lost track of. The repair needs them."""
    digests = {file.path: file.sha256 for file in source.files}
    lacks_a_layer = any(problem.kind in _UNRESOLVED for problem in scene.problems)
    used = [path for path in comparison.original_files if lacks_a_layer or not is_layer(path)]
    wanted = {digests[path] for path in used if path in digests}
    return [
        file.path for file in copy.files if file.sha256 in wanted and file.path not in comparison.copy_files
    ]


def _refuse_lost_meshes(reference: Scene, defects: tuple[Defect, ...], comparison: Comparison) -> None:
    reshaped = {one.path for defect in defects for one in (defect, *defect.covers) if one.family in _SHAPED}
    retextured = {defect.path for defect in defects if Criterion.TEXTURE in defect.criteria}
    for part in parts_of(reference).values():
        lost = [one for one in part.pieces if one.path in comparison.lost_meshes and part.path in reshaped]
        if lost and not _can_be_refilled(reference, part, lost):
            raise BadInputError(
                f"No solver could fairly undo this: the shape of the mesh {lost[0].path} is nowhere in the "
                "broken package, and a brief cannot describe it. Hide, disable, move or scale it instead."
            )
        unmapped = [one.path for one in part.visuals if one.path in comparison.lost_mappings]
        if unmapped and part.path in retextured:
            raise BadInputError(
                f"No solver could fairly undo this: the texture coordinates of {unmapped[0]} are nowhere in "
                "the broken package. Rename their primvar instead."
            )


def _refuse_lost_textures(
    source: Package, copy: Package, defects: tuple[Defect, ...], comparison: Comparison
) -> None:
    present = {file.sha256 for file in copy.files}
    gone = [
        file.path
        for file in source.files
        if file.path in comparison.original_files and not is_layer(file.path) and file.sha256 not in present
    ]
    if gone and any(Criterion.TEXTURE in defect.criteria or defect.covers for defect in defects):
        raise BadInputError(
            f"No solver could fairly undo this: the texture {gone[0]} is nowhere in the broken package. "
            "Keep the file, and break the path to it instead."
        )


def _can_be_refilled(reference: Scene, part: Part, lost: list[Piece]) -> bool:
    """Whether lost colliders can be made again, from the brief's boxes or from what the part draws."""
    gone = [piece.source for piece in lost if isinstance(piece.source, Collider)]
    if len(gone) < len(lost):
        return False
    kept = [collider for collider in reference.colliders if collider not in gone]
    for shapes, approximation in (
        (lost, "boundingCube"),
        (part.visuals, "convexHull"),
        (part.visuals, "convexDecomposition"),
    ):
        made = [
            replace(gone[0], mesh=index, world_from_local=np.eye(4), approximation=approximation)
            for index, _ in enumerate(shapes, start=len(reference.meshes))
        ]
        meshes = [Mesh(shape.points, shape.triangles) for shape in shapes]
        repair = replace(reference, meshes=(*reference.meshes, *meshes), colliders=(*kept, *made))
        failed = {one for defect in derive_requirements(reference, repair).defects for one in defect.criteria}
        if failed.isdisjoint({Criterion.COLLIDES, Criterion.FILLED_SPACE}):
            return True
    return False


def _only(package: Package, paths: list[str], into: Path) -> Package:
    return with_files(Package(into, package.root, ()), package, paths)


def _flattened(copy: Package, into: Path) -> Package:
    steps: list[Step] = [Remove(None, f"{LIMIT_TWINS}|newton:inertia"), Sweep.COVER_TRACKS]
    flat = edit_package(copy, steps, into, Layout.TEXT)
    assert flat is not None, "covering the tracks always counts as a change"
    return flat
