"""The cameras of a repair task, which come from its reference alone, and the poses of a joint sweep."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grading.records.mechanisms import Rubric
from grading.render.cameras import Camera, Direction, framing
from grading.render.shots import Pose, Shot
from grading.render.survey import survey
from grading.render.viewpoints import front, sweep_views
from grading.scene.arrays import Floats
from grading.scene.kinematics import build_mechanism, joint_tree
from grading.scene.matching import match_parts
from grading.scene.model import Scene
from grading.scene.sweeps import sweep_joints, swept_pose
from grading.visual.rubrics import FRAME_COUNTS

SHARES = np.linspace(0, 1, FRAME_COUNTS[Rubric.MECHANISM]).tolist()
"""How far along its own range every joint is, in each frame of a sweep."""

# Each still's turn from the front view, and its elevation. Together they show all six sides.
_STILLS = {"front": (0, 22), "back": (180, 22), "above": (-75, 62), "below": (105, -35)}
_FILL = 0.84
"""Leaves room for a part that has strayed."""
_SURROUNDINGS = 1.0
"""How much is shown on each side of the moving parts at most, as a multiple of the space that they sweep."""


@dataclass(frozen=True)
class Cameras:
    stills: dict[str, Camera]
    sweeps: list[Camera]


def place_cameras(reference: Scene) -> Cameras:
    surfaces, poses = survey(reference), _sweep(reference)
    moving = [body for body in poses[0] if not all(np.allclose(pose[body], poses[0][body]) for pose in poses)]
    facing_deg = front(surfaces, moving).azimuth_deg
    at_rest, swept = surfaces.outline([{}]), surfaces.outline(poses)
    if (parts := surfaces.of(set(moving))).bodies:
        swept = _near(parts.outline(poses), swept)
    return Cameras(
        stills={
            view: framing(at_rest, Direction(facing_deg + turn_deg, elevation_deg), _FILL)
            for view, (turn_deg, elevation_deg) in _STILLS.items()
        },
        sweeps=[framing(swept, direction, _FILL) for direction in sweep_views(surfaces, poses, moving)],
    )


def shots_of(scene: Scene, reference: Scene, cameras: Cameras) -> list[Shot]:
    """The stills, then each camera's sweep of the scene's own joints."""
    poses = _sweep(scene, () if scene is reference else _held_like(reference, scene))
    stills = [Shot(camera) for camera in cameras.stills.values()]
    return stills + [Shot(camera, pose) for camera in cameras.sweeps for pose in poses]


def _near(motion: Floats, everything: Floats) -> Floats:
    """Draws in what lies far from the motion, so that a lever in a room is not a speck."""
    reach_m = _SURROUNDINGS * np.ptp(motion, axis=0).max()
    return everything.clip(motion.min(axis=0) - reach_m, motion.max(axis=0) + reach_m)


def _sweep(scene: Scene, roots: Sequence[str] = ()) -> list[Pose]:
    """The first half is as authored, and the second with each joint's frames pulled together, as simulated.

    The two are the same unless frames disagree. Then a displaced part shows only in the first, and an anchor
    that is wrong on the moving side only in the second.
    """
    middle = len(SHARES) // 2
    poses: list[Pose] = []
    for assembled, shares in ((False, SHARES[:middle]), (True, SHARES[middle:])):
        mechanism = build_mechanism(scene, assembled=assembled, roots=roots)
        sweeps = sweep_joints(mechanism)
        poses += [swept_pose(mechanism, dict.fromkeys(sweeps, share)) for share in shares]
    return poses


def _held_like(reference: Scene, other: Scene) -> list[str]:
    """Where an asset floats free, the same part must hold still in both, whatever it is now called."""
    links = [link for link in joint_tree(reference) if not link.closes_loop]
    carried = {link.child for link in links}
    held = [link.parent for link in links if link.parent and link.parent not in carried]
    partners = match_parts(reference, other).bodies if held else {}
    return [partners[body] for body in held if body in partners]
