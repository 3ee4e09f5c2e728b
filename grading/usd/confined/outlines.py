"""What a layer says about structure, read without composing: its prims, their arcs and their value clips."""

from dataclasses import dataclass, field

from pxr import Sdf

from grading.usd.confined.parsing import MAX_NESTING, too_deep

_REFERENCE_FIELDS = ("references", "payload")
_CLASS_FIELDS = ("inheritPaths", "specializes")
_STRUCTURAL_FIELDS = {*_REFERENCE_FIELDS, *_CLASS_FIELDS, "clips", "active"}


@dataclass(slots=True)
class PrimOutline:
    """Paths are strings that keep their variant selections, as in `/Door{size=wide}Handle`."""

    children: list[str] = field(default_factory=list)
    arcs: list[tuple[str, str]] = field(default_factory=list)
    """The asset path (empty within the layer stack) and the prim path (empty for the default prim)."""
    variant_sets: dict[str, list[str]] = field(default_factory=dict)
    active: bool = True


@dataclass(slots=True)
class Outline:
    prims: dict[str, PrimOutline] = field(default_factory=dict)
    properties: list[Sdf.Path] = field(default_factory=list)
    with_clips: list[Sdf.PrimSpec] = field(default_factory=list)


def outline_of(layer: Sdf.Layer, name: str) -> Outline:
    """Walking `nameChildren` from Python takes twice as long as letting Sdf list the paths."""
    paths: list[Sdf.Path] = []
    layer.Traverse(Sdf.Path.absoluteRootPath, paths.append)  # Children come before their parents.
    outline = Outline({"/": PrimOutline()})
    for path in reversed(paths[:-1]):
        if path.ContainsPropertyElements():
            outline.properties.append(path)
            continue
        if path.pathElementCount > MAX_NESTING:
            raise too_deep(name)
        text = path.pathString
        if text.endswith("=}"):  # A variant set, whose variants follow.
            continue
        prim = outline.prims[text] = PrimOutline()
        parent = outline.prims[path.GetParentPath().pathString]
        if text.endswith("}"):
            parent.variant_sets.setdefault(path.GetVariantSelection()[0], []).append(text)
        elif parent.active:
            parent.children.append(text)
        spec = layer.GetPrimAtPath(path)
        if fields := _STRUCTURAL_FIELDS.intersection(spec.ListInfoKeys()):
            _read_structure(spec, fields, prim, outline)
    return outline


def _read_structure(spec: Sdf.PrimSpec, fields: set[str], prim: PrimOutline, outline: Outline) -> None:
    for name in fields.intersection(_REFERENCE_FIELDS):
        prim.arcs += [
            (arc.assetPath, arc.primPath.pathString) for arc in spec.GetInfo(name).GetAppliedItems()
        ]
    for name in fields.intersection(_CLASS_FIELDS):
        prim.arcs += [("", target.pathString) for target in spec.GetInfo(name).GetAppliedItems()]
    if "clips" in fields:
        outline.with_clips.append(spec)
    prim.active = spec.active
