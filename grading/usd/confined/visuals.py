"""All that a stage draws: its visible prims of default or render purpose, and their point instances."""

import math

import numpy as np
from pxr import UsdGeom

from grading.scene.arrays import Matrix
from grading.scene.geometry import Visual, is_drawable
from grading.scene.model import ProblemKind
from grading.usd.confined.animation import Animation
from grading.usd.confined.gprims import Gprims, Part
from grading.usd.confined.instancers import DRAWN_PURPOSES, Instancers
from grading.usd.confined.meshes import mesh_library
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import Node, is_a


@np.errstate(all="ignore")
def read_visuals(reading: Reading) -> None:
    shown = [
        node
        for node in reading.nodes.values()
        if node.visible and node.purpose in DRAWN_PURPOSES and not node.in_instancer
    ]
    gprims, animation = Gprims(reading), Animation(reading)
    drawn = [node for node in shown if is_a(node.type_name, UsdGeom.Gprim)]
    for node, parts in zip(drawn, gprims.parts([node.prim for node in drawn]), strict=True):
        for part in parts:
            _add_visual(reading, animation, node, part)
    instancers = Instancers(reading, gprims)
    for node in shown:
        if node.type_name == "PointInstancer":
            for placed in instancers.expand(node.prim):
                _add_visual(reading, animation, node, placed.part, placed.suffix, placed.matrix)
    gprims.report_approximations()


def _add_visual(
    reading: Reading,
    animation: Animation,
    node: Node,
    part: Part,
    suffix: str = "",
    instance: Matrix | None = None,
) -> None:
    frame = part.frame if instance is None else node.prim
    world_from_frame = reading.world_from_local(frame)
    world_from_local = world_from_frame if instance is None else world_from_frame @ instance
    if not is_drawable(world_from_local):
        if math.isfinite(world_from_frame.sum()):  # The reading has reported the others.
            message = "A transform is NaN or absurdly large, so what it places is not drawn."
            reading.report(
                ProblemKind.GEOMETRY, node.path, message, "xformOpOrder" if instance is None else "positions"
            )
        return
    mesh_library(reading).count_use("visual", part.mesh)
    motion = animation.motion(frame, instance)
    reading.visuals.append(
        Visual(
            node.path + suffix,
            part.mesh,
            world_from_local,
            node.body,
            part.material,
            part.double_sided,
            motion,
        )
    )
