"""The cameras of a repair task, which no candidate can move, and the poses of a joint sweep."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from grading.records.mechanisms import Rubric
from grading.records.objective import Defect
from grading.render.cameras import Camera, Direction, framing
from grading.render.shots import Pose, Shot
from grading.render.survey import Survey, survey
from grading.render.viewpoints import close_view, front, is_covered, sweep_views
from grading.scene.arrays import Floats
from grading.scene.kinematics import build_mechanism, joint_tree
from grading.scene.matching import match_parts
from grading.scene.model import Scene
from grading.scene.sweeps import sweep_joints, swept_pose
from grading.visual.focus import Focus, foci
from grading.visual.rubrics import FRAME_COUNTS

SHARES = np.linspace(0, 1, FRAME_COUNTS[Rubric.MECHANISM]).tolist()
"""How far along its own range every joint is, in each frame of a sweep."""

# Each still's turn from the front view, and its elevation. Together they show all six sides.
_STILLS = {"front": (0, 22), "back": (180, 22), "above": (-75, 62), "below": (105, -35)}
_FILL = 0.84
"""Leaves room for a part that has strayed."""
_SURROUNDINGS = 1.0
"""How much is shown on each side of the moving parts at most, as a multiple of the space that they sweep."""
_LEAST_CLOSE_FILL = 0.45
_LEAST_MAGNIFICATION = 2.0
_MOST_MOTIONS = 6
"""With more at once, the eye cannot follow any one."""
_MOST_FOCI = 12
"""One missing texture can damage hundreds of parts."""
_MOST_CLOSE_UPS = 2
"""Each adds twelve frames to what a judge is paid to look at."""


@dataclass(frozen=True)
class View:
    """One camera's sweep."""

    name: str
    camera: Camera
    held_joints: tuple[str, ...] = ()
    """The reference's joints that stay as authored, so that a close-up's subject stays in its frame."""


@dataclass(frozen=True)
class Cameras:
    stills: dict[str, Camera]
    sweeps: list[View]


def place_cameras(reference: Scene, defects: Sequence[Defect]) -> Cameras:
    surfaces, poses = survey(reference), _sweep(reference)
    moving = [body for body in poses[0] if not all(np.allclose(pose[body], poses[0][body]) for pose in poses)]
    facing_deg = front(surfaces, moving).azimuth_deg
    at_rest, swept = surfaces.outline([{}]), surfaces.outline(poses)
    if (parts := surfaces.of(set(moving))).bodies:
        swept = _near(parts.outline(poses), swept)
    wide = [framing(swept, direction, _FILL) for direction in sweep_views(surfaces, poses, moving)]
    close = _close_ups(reference, surfaces, foci(reference, defects), wide[0])
    return Cameras(
        stills={
            view: framing(at_rest, Direction(facing_deg + turn_deg, elevation_deg), _FILL)
            for view, (turn_deg, elevation_deg) in _STILLS.items()
        },
        sweeps=[*(View(f"Camera {number}", camera) for number, camera in enumerate(wide, 1)), *close],
    )


def shots_of(scene: Scene, reference: Scene, cameras: Cameras) -> list[Shot]:
    """The stills, then each camera's sweep of the scene's own joints."""
    roots, holds = _floating_roots(reference), {view.held_joints for view in cameras.sweeps}
    partners = {path: path for path in (*roots, *(joint for held in holds for joint in held))}
    if partners and scene is not reference:  # The same parts must hold still, whatever they are now called.
        matching = match_parts(reference, scene)
        partners = matching.bodies | matching.joints

    def here(paths: Sequence[str]) -> list[str]:
        return [partners[path] for path in paths if path in partners]

    poses = {held: _sweep(scene, here(roots), here(held)) for held in holds}
    stills = [Shot(camera) for camera in cameras.stills.values()]
    return stills + [Shot(view.camera, pose) for view in cameras.sweeps for pose in poses[view.held_joints]]


def _close_ups(reference: Scene, surfaces: Survey, damaged: Iterator[Focus], wide: Camera) -> list[View]:
    """Of damaged parts that the wide view loses: a finger on an arm, or one knee among twelve joints."""
    views: list[View] = []
    crowded = len(sweep_joints(build_mechanism(reference))) > _MOST_MOTIONS
    for focus in islice(damaged, _MOST_FOCI):
        # What is shut away, as a rack is, needs its door to open.
        covered = is_covered(surfaces, _sweep(reference, held_joints=focus.chained_joints), focus.bodies)
        held = focus.chained_joints if covered else focus.other_joints
        poses = _sweep(reference, held_joints=held)
        if (direction := close_view(surfaces, poses, focus.bodies)) is None:
            continue
        subject = surfaces.of(focus.bodies).outline(poses)
        magnification = wide.distance_m / framing(subject, direction, _FILL).distance_m
        if crowded or magnification >= _LEAST_MAGNIFICATION:
            # The smaller the part, the more of its surroundings it takes to tell what it is.
            fill = _FILL * math.sqrt(_LEAST_MAGNIFICATION / magnification)
            camera = framing(subject, direction, min(max(fill, _LEAST_CLOSE_FILL), _FILL))
            views.append(View(f"Close-up {len(views) + 1}", camera, held))
        if len(views) == _MOST_CLOSE_UPS:
            break
    return views


def _near(motion: Floats, everything: Floats) -> Floats:
    """Draws in what lies far from the motion, so that a lever in a room is not a speck."""
    reach_m = _SURROUNDINGS * np.ptp(motion, axis=0).max()
    return everything.clip(motion.min(axis=0) - reach_m, motion.max(axis=0) + reach_m)


def _sweep(scene: Scene, roots: Sequence[str] = (), held_joints: Collection[str] = ()) -> list[Pose]:
    """The first half is as authored, and the second with each joint's frames pulled together, as simulated.

    The two are the same unless frames disagree. Then a displaced part shows only in the first, and an anchor
    that is wrong on the moving side only in the second.
    """
    middle = len(SHARES) // 2
    poses: list[Pose] = []
    for assembled, shares in ((False, SHARES[:middle]), (True, SHARES[middle:])):
        mechanism = build_mechanism(scene, assembled=assembled, roots=roots)
        sweeps = [sweep for sweep in sweep_joints(mechanism) if sweep.driver.joint.path not in held_joints]
        poses += [swept_pose(mechanism, dict.fromkeys(sweeps, share)) for share in shares]
    return poses


def _floating_roots(scene: Scene) -> list[str]:
    """The body that holds still in each assembly that nothing fixes to the world."""
    links = [link for link in joint_tree(scene) if not link.closes_loop]
    carried = {link.child for link in links}
    return [link.parent for link in links if link.parent and link.parent not in carried]
