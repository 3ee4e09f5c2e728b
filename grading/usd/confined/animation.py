"""Transform animation, sampled at every frame and key of the stage's time range."""

import math

import numpy as np
from pxr import Gf, Tf, Usd, UsdGeom

from grading.scene.arrays import Floats, Matrix
from grading.scene.geometry import Motion, is_drawable
from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading
from grading.usd.confined.traversal import Node, is_a

_MOST_SAMPLES = 2_000
_MOST_MATRICES = 500_000
"""Over all prims and samples. Past it, what is left stands still."""


class Animation:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._tracks: dict[str, Floats] = {}
        self._matrices = 0
        stage = reading.stage
        start, end, rate = stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()
        if not (stage.HasAuthoredTimeCodeRange() and rate > 0 and 0 < (end - start) / rate < 1e9):
            return
        _report_blinking(reading)
        moving = {node.path: UsdGeom.Xformable(node.prim) for node in reading.nodes.values() if _moves(node)}
        if moving:
            time_codes = _time_codes(list(moving.values()), start, end)
            # glTF needs times that still rise as 32-bit floats.
            self._times_s, kept = np.unique(
                ((time_codes - start) / rate).astype(np.float32), return_index=True
            )
            for node in reading.nodes.values():
                with reading.tolerating(ProblemKind.GEOMETRY, node.prim):
                    self._follow(node, moving.get(node.path), time_codes[kept])

    def motion(self, frame: Usd.Prim, frame_from_local: Matrix | None = None) -> Motion | None:
        track = self._tracks.get(frame.GetPath().pathString) if self._tracks else None
        if track is None or not self._afford(len(track)):
            return None
        track = track if frame_from_local is None else track @ frame_from_local
        if not is_drawable(track):
            message = "The animation passes through NaN, infinite or absurd transforms, so it is not played."
            self._reading.report(ProblemKind.GEOMETRY, frame.GetPath().pathString, message, "xformOpOrder")
            return None
        return Motion(self._times_s, track)

    def _follow(self, node: Node, own: UsdGeom.Xformable | None, time_codes: Floats) -> None:
        inherited = self._tracks.get(node.parent.path) if node.parent else None
        if (own is None and inherited is None) or not self._afford(len(time_codes)):
            return
        local, resets = self._reading.transforms.GetLocalTransformation(node.prim)
        if own is None:
            if resets:
                return
            steps = np.array(local).T
        else:
            operations = own.GetOrderedXformOps()
            steps = np.array(
                [np.asarray(own.GetLocalTransformation(operations, time)).T for time in time_codes.tolist()]
            )
        if resets or node.parent is None:
            inherited = self._reading.world_from_stage
        elif inherited is None:
            inherited = self._reading.world_from_local(node.parent.prim)
        self._tracks[node.path] = inherited @ steps

    def _afford(self, matrices: int) -> bool:
        self._matrices += matrices
        if self._matrices > _MOST_MATRICES:
            message = "There is too much animation to keep, so some prims stand still."
            self._reading.report(ProblemKind.APPROXIMATED, "/", message)
        return self._matrices <= _MOST_MATRICES


def _report_blinking(reading: Reading) -> None:
    for node in reading.nodes.values():
        visibility = node.prim.GetAttribute("visibility")
        if visibility and visibility.ValueMightBeTimeVarying():
            message = "Visibility changes over time, here and perhaps elsewhere. The first frame's is kept."
            reading.report(ProblemKind.APPROXIMATED, node.path, message)
            return


def _moves(node: Node) -> bool:
    if node.in_instancer or not is_a(node.type_name, UsdGeom.Xformable):
        return False
    try:
        xformable = UsdGeom.Xformable(node.prim)
        return bool(xformable.TransformMightBeTimeVarying(xformable.GetOrderedXformOps()))
    except Tf.ErrorException:  # The reading has reported the malformed operation.
        return False


def _time_codes(moving: list[UsdGeom.Xformable], start: float, end: float) -> Floats:
    """Keys alone will not do: between two of them an Euler angle may make several turns."""
    frames = np.linspace(start, end, min(math.ceil(end - start) + 1, _MOST_SAMPLES))
    keys = [time for one in moving for time in one.GetTimeSamplesInInterval(Gf.Interval(start, end))]
    both = np.union1d(frames, keys)
    return both if len(both) <= _MOST_SAMPLES else frames
