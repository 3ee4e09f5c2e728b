"""Looking through a hand-damaged copy for what gives the answer away, and what no solver could rebuild."""

import re
from collections.abc import Iterator

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, Vt

from grading.records.package import Package
from grading.scene.arrays import Floats
from grading.usd.confined.editing.tracks import ECHOES, REMARKS
from grading.usd.confined.editing.workpiece import FIRST_FRAME, matching, prim_specs
from grading.usd.confined.stage import OpenStage, open_stage
from grading.usd.formats import is_layer
from grading.usd.steps import LIMIT_TWINS, Comparison

_SHAPE = r"points|size|radius|height"
_BOX_CORNERS = 8
_COMMENT = re.compile(rb'^[^"@#\n]*(#(?!usda ).*)$', re.MULTILINE)


def compare_copy(original: Package, copy: Package) -> Comparison:
    intact, damaged = (open_stage(package.folder, package.root or "") for package in (original, copy))
    traces = [*_comments(original, copy)]
    for right in intact.stage.Traverse(Usd.TraverseInstanceProxies()):
        if prim := damaged.stage.GetPrimAtPath(right.GetPath()):
            traces += _traces_on(prim, right)
    return Comparison(
        traces=tuple(dict.fromkeys(traces)),
        lost_meshes=tuple(_lost_meshes(intact, damaged, copy)),
        original_files=tuple(sorted(intact.scan.files)),
        copy_files=tuple(sorted(damaged.scan.files)),
    )


def _comments(original: Package, copy: Package) -> Iterator[str]:
    """A value that was commented out is still there to be read."""
    unchanged = {file.sha256 for file in original.files}
    edited = [file.path for file in copy.files if is_layer(file.path) and file.sha256 not in unchanged]
    known = {
        comment
        for file in original.files
        if is_layer(file.path)
        for comment in _comments_in(original, file.path)
    }
    for path in edited:
        if _comments_in(copy, path) - known:
            yield f"a comment in {path}"


def _comments_in(package: Package, path: str) -> set[bytes]:
    data = (package.folder / path).read_bytes()
    return {comment.strip() for comment in _COMMENT.findall(data)} if data.startswith(b"#usda") else set()


def _traces_on(prim: Usd.Prim, right: Usd.Prim) -> Iterator[str]:
    changed = []
    for attribute in prim.GetAuthoredAttributes():
        intact = right.GetAttribute(attribute.GetName())
        value = _plain(intact.Get(FIRST_FRAME)) if intact else None
        if value is not None and value != _plain(attribute.Get(FIRST_FRAME)):
            changed.append(attribute.GetName())
            if any(_plain(spec.default) == value for spec in attribute.GetPropertyStack(FIRST_FRAME)[1:]):
                yield f"a weaker opinion of {attribute.GetPath()}"
    if not changed:
        return
    for holder in (prim, *map(prim.GetAttribute, changed)):
        if any(holder.HasAuthoredMetadata(name) for name in REMARKS):
            yield f"a remark on {holder.GetPath()}"
    if any(re.fullmatch(_SHAPE, name) for name in changed) and "extent" not in changed:
        yield from (f"the stale {extent.GetPath()}" for extent in matching(prim, "extent"))
    if any(re.fullmatch(f"{_SHAPE}|xformOp:.*", name) for name in changed):
        for path in prim.GetPath().GetPrefixes():
            echoes = matching(prim.GetStage().GetPrimAtPath(path), ECHOES)
            yield from (f"the stale {echo.GetPath()}" for echo in echoes)
    if "physics:diagonalInertia" in changed and "newton:inertia" not in changed:
        yield from (f"the twin attribute {twin.GetPath()}" for twin in matching(prim, "newton:inertia"))
    if any(name.endswith("Limit") for name in changed):
        twins = [twin for other in prim.GetStage().Traverse() for twin in matching(other, LIMIT_TWINS)]
        yield from (f"the twin attribute {twin.GetPath()}" for twin in twins[:1])


def _plain(value: object) -> object:
    """Asset paths resolve to different folders in the two packages."""
    return value.path if isinstance(value, Sdf.AssetPath) else value


def _lost_meshes(intact: OpenStage, damaged: OpenStage, copy: Package) -> Iterator[str]:
    """A mesh may survive in any layer, used or not, and in any place, size or order."""
    layers = [scanned.layer for scanned in damaged.scan.layers.values()]
    unused = [file.path for file in copy.files if is_layer(file.path) and file.path not in damaged.scan.files]
    layers += filter(None, map(_open_if_possible, (str(copy.folder / path) for path in unused)))
    arrays = [_points_of(layer, spec) for layer in layers for spec in prim_specs(layer.pseudoRoot)]
    survivors = [points for points in arrays if len(points)]
    exact = {points.tobytes() for points in survivors}
    forms: list[Floats] = []
    for prim in intact.stage.Traverse(Usd.TraverseInstanceProxies()):
        values = UsdGeom.Mesh(prim).GetPointsAttr().Get(FIRST_FRAME) if prim.IsA(UsdGeom.Mesh) else None
        if not values or np.array(values).tobytes() in exact:
            continue
        forms = forms or [_form(points) for points in survivors]
        form = _form(np.array(values))
        alike = (
            len(other) == len(form) and np.allclose(other, form, rtol=0.01, atol=1e-6) for other in forms
        )
        if len(form) > _BOX_CORNERS and not any(alike):
            yield prim.GetPath().pathString


def _open_if_possible(path: str) -> Sdf.Layer | None:
    try:
        return Sdf.Layer.FindOrOpen(path)
    except Tf.ErrorException:
        return None


def _points_of(layer: Sdf.Layer, spec: Sdf.PrimSpec) -> Floats:
    attribute = spec.attributes.get("points")
    times = layer.ListTimeSamplesForPath(attribute.path) if attribute else ()
    points = attribute and (layer.QueryTimeSample(attribute.path, times[0]) if times else attribute.default)
    return np.array(points if isinstance(points, Vt.Vec3fArray) else np.empty((0, 3)))


def _form(points: Floats) -> Floats:
    """The distinct points' sorted leverages, which neither an affine map nor their order changes."""
    distinct = np.unique(np.nan_to_num(points.astype(float), posinf=0, neginf=0), axis=0)
    centred = distinct - distinct.mean(axis=0)
    return np.sort((centred * np.linalg.pinv(centred, rcond=1e-5).T).sum(axis=1))
