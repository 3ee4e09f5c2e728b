"""A workpiece as files. They name one another by relative paths, and hold nothing that is not used."""

import glob
import posixpath
import re
from pathlib import Path

from pxr import Ar, Sdf, Tf, UsdGeom, UsdUtils

from grading.usd.confined.boundary import Boundary, as_authored, is_blocked
from grading.usd.confined.editing.workpiece import Workpiece, prim_specs
from grading.usd.confined.traversal import is_a
from grading.usd.steps import Layout

_INLINE_POINTS = 100
_SHAPE = r"points|faceVertex\w+|normals|primvars:(normals|st\d*)(:indices)?|extent|size|radius|height|axis"
_PHYSICS = ("physics:", "drive:", "limit:")


def save(work: Workpiece, into: Path, layout: Layout) -> str:
    """Returns the root layer's path."""
    layer = Sdf.Layer.CreateAnonymous()
    layer.TransferContent(work.layer)  # No stage listens to the copy, so editing it is quick.
    stem = Path(work.package.root or "asset").stem
    folder = Path.cwd() if layout is Layout.USDZ else into
    files = _gather_files(work, layer, folder)
    if layout in (Layout.USDC, Layout.USDZ):
        root = f"{stem}.usdc"
    else:
        root = f"{stem}.usda"
        _split_off_shapes(layer, into, "usda" if layout is Layout.TEXT else "usdc", work.mislaid_shapes)
    if layout is Layout.LAYERED:
        layer = _layered(layer, into, stem)
    layer.Export(str(folder / root))
    if layout is not Layout.USDZ:
        return root
    with Sdf.ZipFileWriter.CreateNew(str(into / f"{stem}.usdz")) as archive:
        for member in (root, *sorted(files)):
            archive.AddFile(str(folder / member), member)
    return f"{stem}.usdz"


def _gather_files(work: Workpiece, layer: Sdf.Layer, into: Path) -> set[str]:
    """Copies the textures in. Flattening made their paths absolute, and this makes them relative again."""
    homes = {"": Boundary(work.package.folder)}
    homes |= {f"donor{number}/": Boundary(donor.folder) for number, donor in enumerate(work.donors)}
    files: set[str] = set()

    def localised(asset_path: str) -> str:
        if is_blocked(asset_path):
            return as_authored(asset_path)
        for prefix, home in homes.items():
            if home.relative(asset_path) == asset_path:
                continue
            tiles = glob.glob(glob.escape(asset_path).replace("<UDIM>", "1[0-9][0-9][0-9]"))  # noqa: PTH207
            for source in filter(home.holds, tiles or [asset_path]):
                name = prefix + _as_folders(home.relative(source))
                if name not in files and _copy(source, into / name):
                    files.add(name)
            return f"./{prefix}{_as_folders(home.relative(asset_path))}"
        return asset_path

    UsdUtils.ModifyAssetPaths(layer, localised)
    for asset_path in sorted(work.spare_files):
        localised(asset_path)
    return files


def _as_folders(path: str) -> str:
    """`a.usdz[b.png]` becomes `a_usdz/b.png`."""
    return posixpath.normpath(re.sub(r"\.(usdz)\[", r"_\1/", path, flags=re.IGNORECASE).rstrip("]"))


def _copy(source: str, target: Path) -> bool:
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(source))
    if asset:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(bytes(asset.GetBuffer()) if asset.GetSize() else b"")
    return bool(asset)


def _split_off_shapes(layer: Sdf.Layer, into: Path, suffix: str, mislaid: set[str]) -> None:
    """Keeps the root short enough to read, and lets fixtures share the meshes that they do not change."""
    taken: set[str] = set()
    for spec in prim_specs(layer.pseudoRoot):
        if not is_a(spec.typeName, UsdGeom.Gprim):
            continue
        points = spec.attributes.get("points")
        if not mislaid and not (
            points and hasattr(points.default, "__len__") and len(points.default) > _INLINE_POINTS
        ):
            continue
        shape_layer = Sdf.Layer.CreateAnonymous()
        shape = Sdf.PrimSpec(shape_layer, "Shape", Sdf.SpecifierDef, spec.typeName)
        shape_layer.defaultPrim = shape.name
        for name in sorted(name for name in spec.attributes.keys() if re.fullmatch(_SHAPE, name)):  # noqa: SIM118
            Sdf.CopySpec(layer, spec.path.AppendProperty(name), shape_layer, shape.path.AppendProperty(name))
            spec.RemoveProperty(spec.attributes[name])
        file_name = f"{_unique(Tf.MakeValidIdentifier(spec.name)[:80], taken)}.{suffix}"
        shape_layer.Export(str(into / "shapes" / file_name))
        folder = "geometry" if spec.path.pathString in mislaid else "shapes"
        spec.referenceList.Prepend(Sdf.Reference(f"./{folder}/{file_name}"))
        if mislaid:
            spec.ClearInfo("typeName")


def _unique(name: str, taken: set[str]) -> str:
    """Also on a disk that ignores case."""
    candidate, number = name, 0
    while candidate.lower() in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(candidate.lower())
    return candidate


def _layered(content: Sdf.Layer, into: Path, stem: str) -> Sdf.Layer:
    """A root whose sublayer says the physics over the rest, which is a payload where it can be."""
    root, physics = Sdf.Layer.CreateAnonymous(), Sdf.Layer.CreateAnonymous()
    for name in content.pseudoRoot.ListInfoKeys():
        root.pseudoRoot.SetInfo(name, content.pseudoRoot.GetInfo(name))
    root.subLayerPaths = [f"./{stem}_physics.usda"]
    for spec in prim_specs(content.pseudoRoot):
        for attribute in [one for one in spec.attributes if one.name.startswith(_PHYSICS)]:
            Sdf.CreatePrimInLayer(physics, spec.path)
            Sdf.CopySpec(content, attribute.path, physics, attribute.path)
            spec.RemoveProperty(attribute)
    content_path = f"./{stem}_content.usda"
    if _roots_are_apart(content):
        for spec in content.rootPrims:
            holder = Sdf.PrimSpec(root, spec.name, spec.specifier)
            holder.payloadList.Prepend(Sdf.Payload(content_path, spec.path))
    else:
        root.subLayerPaths.append(content_path)
    physics.Export(str(into / f"{stem}_physics.usda"))
    content.Export(str(into / content_path))
    return root


def _roots_are_apart(layer: Sdf.Layer) -> bool:
    """A relationship cannot reach out of a payload."""
    return all(
        target.HasPrefix(top.path)
        for top in layer.rootPrims
        for spec in prim_specs(top)
        for relationship in spec.relationships
        for target in relationship.targetPathList.GetAppliedItems()
    )
