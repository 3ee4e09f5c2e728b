"""Steps that change how a surface looks."""

import posixpath

from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade

from grading.usd import steps
from grading.usd.confined.editing.properties import apply_schema, remove_matching
from grading.usd.confined.editing.workpiece import Workpiece

_COLOUR_INPUTS = ("diffuseColor", "diffuse_color_constant", "base_color")
_LOOK_BINDING = r"material:binding(?!(:collection)?:physics).*"


def paint(work: Workpiece, step: steps.Paint) -> None:
    colour = Gf.Vec3f(*step.colour)
    for shader in Usd.PrimRange(work.prim(step.material)) if step.material else ():
        for colour_input in filter(None, map(UsdShade.Shader(shader).GetInput, _COLOUR_INPUTS)):
            for source in colour_input.GetValueProducingAttributes() or [colour_input.GetAttr()]:
                source.Set(colour)
    if step.material:
        _drop_colours_under_materials(work)
    else:
        shown = UsdGeom.Gprim(work.prim(step.path)).CreateDisplayColorPrimvar()
        shown.Set([colour] * len(shown.Get() or [colour]))


def unbind(work: Workpiece, step: steps.Unbind) -> None:
    """Every binding first comes down to the shapes, so that none is inherited in its place."""
    _drop_colours_under_materials(work)
    surfaces = [*work.prims(UsdGeom.Gprim), *work.prims(UsdGeom.Subset)]
    materials, _ = UsdShade.MaterialBindingAPI.ComputeBoundMaterials(surfaces, "preview")
    for prim in work.prims():
        remove_matching(prim, _LOOK_BINDING)
    for prim, material in zip(surfaces, materials, strict=True):
        if material and not prim.GetPath().HasPrefix(step.path):
            apply_schema(prim, "MaterialBindingAPI")
            UsdShade.MaterialBindingAPI(prim).Bind(material)


def mislay_texture(work: Workpiece, step: steps.MislayTexture) -> bool:
    found = False
    for prim in Usd.PrimRange(work.prim(step.material)):
        for spec in work.layer.GetPrimAtPath(prim.GetPath()).attributes:
            asset = spec.default
            if isinstance(asset, Sdf.AssetPath) and asset.path.rstrip("]").endswith(step.file_name):
                work.spare_files.add(asset.path)
                spec.default = Sdf.AssetPath(posixpath.join("./maps/export", step.file_name))
                found = True
    return found


def mislay_shape(work: Workpiece, step: steps.MislayShape) -> None:
    work.mislaid_shapes.add(step.path)


def _drop_colours_under_materials(work: Workpiece) -> None:
    """Exporters repeat a material's colour as a constant display colour."""
    for prim in work.prims(UsdGeom.Gprim):
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")
        shown = UsdGeom.Gprim(prim).GetDisplayColorPrimvar()
        if material and material.ComputeSurfaceSource()[0] and shown.GetInterpolation() == "constant":
            remove_matching(prim, "primvars:display(Color|Opacity).*")
