"""Leaving a solver nothing to read the right value from, and no sign of which prim was edited."""

import re

from pxr import Usd, UsdGeom

from grading.usd.confined.editing.placement import is_animated, local_matrix, set_local_matrix
from grading.usd.confined.editing.workpiece import Workpiece, prim_specs
from grading.usd.confined.reading import first_frame

REMARKS = ("documentation", "comment", "customData")
ECHOES = r"extentsHint|urdf:.*|physxCookedData:.*"
"""What an exporter or an engine worked out from the intact asset."""

_STAGE_REMARKS = ("documentation", "comment", "customLayerData")
_SIMULATED = (
    r"(physics|physx\w*|newton|mjc|drive|limit|state|primvars|inputs|outputs|xformOp|material|info):.*"
)


def cover_tracks(work: Workpiece) -> None:
    for name in _STAGE_REMARKS:
        work.layer.pseudoRoot.ClearInfo(name)
    for prim in work.prims():
        _forget(prim)
        _level(work, prim)
    for prim_spec in prim_specs(work.layer.pseudoRoot):
        for spec in (prim_spec, *prim_spec.properties):
            for name in set(REMARKS).intersection(spec.ListInfoKeys()):
                spec.ClearInfo(name)


def _forget(prim: Usd.Prim) -> None:
    defined = set(prim.GetPrimDefinition().GetPropertyNames())
    for attribute in prim.GetAuthoredAttributes():
        name = attribute.GetName()
        is_a_note = attribute.IsCustom() and name not in defined and not re.fullmatch(_SIMULATED, name)
        if is_a_note or re.fullmatch(ECHOES, name) or (name == "extent" and name not in defined):
            prim.RemoveProperty(name)
        elif name == "extent" and not attribute.GetNumTimeSamples() and prim.IsA(UsdGeom.Gprim):
            attribute.Set(
                UsdGeom.Boundable.ComputeExtentFromPlugins(
                    UsdGeom.Boundable(prim), first_frame(prim.GetStage())
                )
                or []
            )


def _level(work: Workpiece, prim: Usd.Prim) -> None:
    """Whatever a step spelt out on one prim is spelt out on all that could have it."""
    for name in sorted(work.added):
        attribute = prim.GetAttribute(name)
        if attribute and not attribute.HasAuthoredValue() and attribute.HasFallbackValue():
            attribute.Set(attribute.Get())
    if work.moved and prim.IsA(UsdGeom.Xformable) and not is_animated(prim):
        set_local_matrix(prim, local_matrix(prim))
