"""Steps that rebuild a mesh's faces, carrying its normals, primvars and subsets along."""

from dataclasses import dataclass

import numpy as np
from pxr import Usd, UsdGeom

from grading.scene.arrays import Floats, Integers
from grading.usd import steps
from grading.usd.confined.editing.workpiece import Workpiece

# A few meshes prove the point, and leave the rest to be shared with the other fixtures.
_MESHES_REWRITTEN = 4
_FACES_SPLIT = 50


@dataclass(frozen=True)
class _Faces:
    points: Floats
    counts: Integers
    indices: Integers

    @property
    def starts(self) -> Integers:
        return np.cumsum(self.counts) - self.counts


@dataclass(frozen=True)
class _Origins:
    """Where each new element comes from. A row of several old points or corners stands for their mean."""

    points: Integers
    corners: Integers
    faces: Integers


def flip_faces(work: Workpiece, step: steps.FlipFaces) -> None:
    mesh = UsdGeom.Mesh(work.prim(step.path))
    old = _faces_of(mesh)
    corners = np.repeat(2 * old.starts + old.counts - 1, old.counts) - np.arange(len(old.indices))
    origins = _Origins(np.arange(len(old.points)), corners, np.arange(len(old.counts)))
    _rebuild(mesh, old.counts, old.indices[corners], origins)


def reorder_meshes(work: Workpiece) -> bool:
    meshes = _some_meshes(work)
    shuffler = np.random.default_rng(0)
    for mesh in meshes:
        old = _faces_of(mesh)
        points, faces = shuffler.permutation(len(old.points)), shuffler.permutation(len(old.counts))
        counts = old.counts[faces]
        shifts = old.starts[faces] - (np.cumsum(counts) - counts)
        corners = np.repeat(shifts, counts) + np.arange(len(old.indices))
        _rebuild(mesh, counts, np.argsort(points)[old.indices[corners]], _Origins(points, corners, faces))
    return bool(meshes)


def retriangulate(work: Workpiece) -> bool:
    """Splits triangles at their centres, and flat convex quads along their second diagonal."""
    meshes = _some_meshes(work)
    for mesh in meshes:
        old = _faces_of(mesh)
        points = [[point] * 3 for point in range(len(old.points))]
        faces, counts, corners, indices = [], [], [], []
        for face, (start, count) in enumerate(zip(old.starts.tolist(), old.counts.tolist(), strict=True)):
            ring = list(range(start, start + count))
            pieces = [ring]
            if face < _FACES_SPLIT and count == 3:
                points.append(old.indices[ring].tolist())
                pieces = [[ring[side - 1], ring[side], -1] for side in range(3)]
            elif face < _FACES_SPLIT and count == 4 and _is_flat_and_convex(old.points[old.indices[ring]]):
                pieces = [ring[1:], [ring[3], ring[0], ring[1]]]
            for piece in pieces:
                faces.append(face)
                counts.append(len(piece))
                corners += [ring if corner < 0 else [corner] * 3 for corner in piece]
                indices += [len(points) - 1 if corner < 0 else old.indices[corner] for corner in piece]
        origins = _Origins(np.array(points), np.array(corners), np.array(faces))
        _rebuild(mesh, np.array(counts), np.array(indices), origins)
    return bool(meshes)


def _faces_of(mesh: UsdGeom.Mesh) -> _Faces:
    attributes = mesh.GetPointsAttr(), mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr()
    return _Faces(*(np.array(attribute.Get() or []) for attribute in attributes))


def _some_meshes(work: Workpiece) -> list[UsdGeom.Mesh]:
    """Spread over the asset. Creases, holes and animated points would need renumbering too."""
    plain = []
    for mesh in map(UsdGeom.Mesh, work.prims(UsdGeom.Mesh)):
        faces = _faces_of(mesh)
        extras = mesh.GetHoleIndicesAttr(), mesh.GetCreaseIndicesAttr(), mesh.GetCornerIndicesAttr()
        is_sound = len(faces.counts) and faces.counts.min() > 0 and faces.counts.sum() == len(faces.indices)
        is_still = not any(attribute.GetNumTimeSamples() for attribute in mesh.GetPrim().GetAttributes())
        is_in_range = ((faces.indices >= 0) & (faces.indices < len(faces.points))).all()
        if is_sound and is_in_range and is_still and not any(extra.Get() for extra in extras):
            plain.append(mesh)
    return plain[:: -(-len(plain) // _MESHES_REWRITTEN) or 1]


def _is_flat_and_convex(quad: Floats) -> bool:
    edges = np.roll(quad, -1, axis=0) - quad
    normals = np.cross(edges, np.roll(edges, -1, axis=0))
    lengths = np.linalg.norm(normals, axis=1)
    return bool((normals @ normals[0] > 0.99999 * lengths * lengths[0]).all())


def _rebuild(mesh: UsdGeom.Mesh, counts: Integers, indices: Integers, origins: _Origins) -> None:
    old = _faces_of(mesh)
    by_interpolation = {
        "vertex": (origins.points, len(old.points)),
        "varying": (origins.points, len(old.points)),
        "faceVarying": (origins.corners, len(old.indices)),
        "uniform": (origins.faces, len(old.counts)),
    }
    for primvar in UsdGeom.PrimvarsAPI(mesh).GetPrimvarsWithAuthoredValues():
        if primvar.GetInterpolation() in by_interpolation:
            _carry_primvar(primvar, *by_interpolation[primvar.GetInterpolation()])
    if mesh.GetNormalsInterpolation() in by_interpolation:
        _carry(mesh.GetNormalsAttr(), *by_interpolation[mesh.GetNormalsInterpolation()])
    _carry(mesh.GetPointsAttr(), origins.points, len(old.points))
    mesh.GetFaceVertexCountsAttr().Set(counts.astype(np.int32))
    mesh.GetFaceVertexIndicesAttr().Set(indices.astype(np.int32))
    for subset in UsdGeom.Subset.GetGeomSubsets(mesh, "face"):
        members = np.isin(origins.faces, np.array(subset.GetIndicesAttr().Get() or []))
        subset.GetIndicesAttr().Set(np.flatnonzero(members).astype(np.int32))


def _carry_primvar(primvar: UsdGeom.Primvar, origins: Integers, old_count: int) -> None:
    if primvar.IsIndexed() and origins.ndim == 1:
        _carry(primvar.GetIndicesAttr(), origins, old_count)
        return
    if primvar.IsIndexed() and (values := primvar.ComputeFlattened()):
        primvar.Set(values)
        primvar.BlockIndices()
    _carry(primvar.GetAttr(), origins, old_count)


def _carry(attribute: Usd.Attribute, origins: Integers, old_count: int) -> None:
    values = attribute.Get()
    if values is None or len(values) != old_count:
        return
    taken = np.array(values)[origins]
    if origins.ndim == 2:
        taken = (
            taken.mean(axis=1, dtype=float).astype(taken.dtype) if taken.dtype.kind == "f" else taken[:, 0]
        )
    attribute.Set(np.ascontiguousarray(taken) if taken.dtype.kind in "fi" else taken.tolist())
