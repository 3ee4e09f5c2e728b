"""Looking through a hand-damaged copy for what gives the answer away, and what no solver could rebuild."""

import re
from collections.abc import Iterator

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, Vt

from grading.records.package import Package
from grading.scene.arrays import Floats
from grading.usd.confined.editing.tracks import ECHOES, REMARKS
from grading.usd.confined.editing.workpiece import EARLIEST, matching, prim_specs
from grading.usd.confined.stage import OpenStage, open_stage
from grading.usd.formats import is_layer
from grading.usd.steps import LIMIT_TWINS, Comparison

_SHAPE = r"points|size|radius|height"
_MAPPING = r"primvars:(?i:st|uv)\w*"
_BOX_CORNERS, _SQUARE_CORNERS = 8, 4
_COMMENT = re.compile(rb'^[^"@#\n]*(#(?!usda ).*)$', re.MULTILINE)


def compare_copy(original: Package, copy: Package) -> Comparison:
    intact, damaged = (open_stage(package.folder, package.root or "") for package in (original, copy))
    traces = [*_comments(original, copy)]
    for right in intact.stage.Traverse(Usd.TraverseInstanceProxies()):
        if prim := damaged.stage.GetPrimAtPath(right.GetPath()):
            traces += [*_added_opinions(prim, right), *_traces_on(prim, right)]
    layers = _every_layer(damaged, copy)
    return Comparison(
        traces=tuple(dict.fromkeys(reversed(traces))),  # The deepest prims say the most.
        lost_meshes=tuple(_lost_arrays(intact, layers, "points", _BOX_CORNERS)),
        lost_mappings=tuple(_lost_arrays(intact, layers, _MAPPING, _SQUARE_CORNERS)),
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


def _added_opinions(prim: Usd.Prim, right: Usd.Prim) -> Iterator[str]:
    """Damage that is laid over the asset shows where it is, and leaves what was right beneath it."""
    if set(prim.GetVariantSets().GetNames()) - set(right.GetVariantSets().GetNames()):
        yield f"a variant of {prim.GetPath()}"
    if len(prim.GetPrimStack()) > len(right.GetPrimStack()):
        yield f"an override of {prim.GetPath()}"


def _traces_on(prim: Usd.Prim, right: Usd.Prim) -> Iterator[str]:
    changed = []
    for attribute in prim.GetAuthoredAttributes():
        intact = right.GetAttribute(attribute.GetName())
        value = _plain(intact.Get(EARLIEST)) if intact else None
        if value is not None and value != _plain(attribute.Get(EARLIEST)):
            changed.append(attribute.GetName())
            if any(_plain(spec.default) == value for spec in attribute.GetPropertyStack(EARLIEST)[1:]):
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


def _every_layer(damaged: OpenStage, copy: Package) -> list[Sdf.Layer]:
    """Used or not."""
    unused = [file.path for file in copy.files if is_layer(file.path) and file.path not in damaged.scan.files]
    opened = map(_open_if_possible, (str(copy.folder / path) for path in unused))
    return [*(scanned.layer for scanned in damaged.scan.layers.values()), *filter(None, opened)]


def _lost_arrays(intact: OpenStage, layers: list[Sdf.Layer], pattern: str, guessable: int) -> Iterator[str]:
    """Meshes with an array of such a name that survives in no layer, in any place, size or order.

    One of no more than `guessable` distinct points can be made again.
    """
    survivors = [
        points
        for layer in layers
        for spec in prim_specs(layer.pseudoRoot)
        for attribute in spec.attributes
        if re.fullmatch(pattern, attribute.name) and len(points := _points_of(attribute))
    ]
    exact = {points.tobytes() for points in survivors}
    forms: list[Floats] = []
    for prim in intact.stage.Traverse(Usd.TraverseInstanceProxies()):
        for attribute in matching(prim, pattern) if prim.IsA(UsdGeom.Mesh) else ():
            points = _as_points(attribute.Get(EARLIEST))
            if len(points) and points.tobytes() not in exact:
                forms = forms or list(map(_form, survivors))
                form = _form(points)
                if len(form) > guessable and not any(_are_alike(form, other) for other in forms):
                    yield prim.GetPath().pathString


def _open_if_possible(path: str) -> Sdf.Layer | None:
    try:
        return Sdf.Layer.FindOrOpen(path)
    except Tf.ErrorException:
        return None


def _points_of(attribute: Sdf.AttributeSpec) -> Floats:
    times = attribute.layer.ListTimeSamplesForPath(attribute.path)
    return _as_points(
        attribute.layer.QueryTimeSample(attribute.path, times[0]) if times else attribute.default
    )


def _as_points(value: object) -> Floats:
    return np.array(value if isinstance(value, Vt.Vec3fArray | Vt.Vec2fArray) else np.empty((0, 3)))


def _are_alike(form: Floats, other: Floats) -> bool:
    return len(other) == len(form) and np.allclose(other, form, rtol=0.01, atol=1e-6)


def _form(points: Floats) -> Floats:
    """The distinct points' sorted leverages, which neither an affine map nor their order changes."""
    distinct = np.unique(np.nan_to_num(points.astype(float), posinf=0, neginf=0), axis=0)
    centred = distinct - distinct.mean(axis=0)
    return np.sort((centred * np.linalg.pinv(centred, rcond=1e-5).T).sum(axis=1))
