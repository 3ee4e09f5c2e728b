"""What a layer says about structure, read without composing: its prims, their arcs and their value clips."""

from dataclasses import dataclass, field

from pxr import Sdf

_REFERENCE_FIELDS = ("references", "payload")
_CLASS_FIELDS = ("inheritPaths", "specializes")
_STRUCTURAL_FIELDS = {*_REFERENCE_FIELDS, *_CLASS_FIELDS, "variantSetNames", "clips", "active"}


@dataclass(slots=True)
class PrimOutline:
    """Paths are strings that keep their variant selections, as in `/Door{size=wide}Handle`."""

    children: list[str] = field(default_factory=list)
    arcs: list[tuple[str, str]] = field(default_factory=list)
    """The asset path (empty within the layer stack) and the prim path (empty for the default prim)."""
    variant_sets: list[list[str]] = field(default_factory=list)


@dataclass(slots=True)
class Outline:
    prims: dict[str, PrimOutline] = field(default_factory=dict)
    with_clips: list[Sdf.PrimSpec] = field(default_factory=list)


def outline_of(layer: Sdf.Layer) -> Outline:
    outline = Outline()
    pending = [("/", layer.pseudoRoot)]
    while pending:
        path, spec = pending.pop()
        prim = outline.prims[path] = PrimOutline()
        prefix = path if path[-1] in "/}" else f"{path}/"
        children = [(prefix + name, child) for name, child in spec.nameChildren.items()]
        pending += children
        prim.children = [child_path for child_path, _ in children]
        for set_name, variant_set in spec.variantSets.items():
            variants = [(f"{path}{{{set_name}={one.name}}}", one.primSpec) for one in variant_set.variantList]
            pending += variants
            prim.variant_sets.append([variant_path for variant_path, _ in variants])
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
    if "active" in fields and not spec.active:
        prim.children = []
