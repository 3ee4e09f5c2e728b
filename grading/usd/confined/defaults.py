"""Shapes and looks that are one thing by default and another in their time samples."""

from pxr import Usd, UsdGeom, UsdShade

from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import is_a

_MESSAGE = "Its time samples differ from its default value, which is the one that simulators read."


def report_sampled_defaults(reading: Reading) -> None:
    """We draw the first frame. In an asset with rigid bodies, that has to be what is simulated too."""
    if not any(layer.ListAllTimeSamples() for layer in reading.stage.GetUsedLayers()):
        return
    for node in reading.nodes.values():
        is_a_look = is_a(node.type_name, UsdShade.Shader) or is_a(node.type_name, UsdShade.NodeGraph)
        if (
            not is_a_look
            and not is_a(node.type_name, UsdGeom.Gprim)
            and node.type_name not in ("Xform", "Scope")
        ):
            continue
        for attribute in node.prim.GetAuthoredAttributes():
            name = attribute.GetName()
            if not name.startswith("physics:") and _departs(attribute, reading.time):
                is_colour = is_a_look or name.startswith("primvars:display")
                reading.report(
                    ProblemKind.MATERIAL if is_colour else ProblemKind.GEOMETRY, node.path, _MESSAGE, name
                )


def _departs(attribute: Usd.Attribute, time: Usd.TimeCode) -> bool:
    return bool(attribute.GetNumTimeSamples() and attribute.Get() != attribute.Get(time))
