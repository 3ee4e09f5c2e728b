"""Choosing where to stand so that the parts that matter are in view."""

from collections.abc import Sequence

import numpy as np

from grading.render.cameras import Direction
from grading.render.shots import Pose
from grading.render.survey import Survey
from grading.scene.arrays import Floats

# A three-quarter view to the right of each side, then to the left. +Z is the front by convention.
_SIDES_DEG = (0, 90, -90, 180)
_EYE_LEVEL = [Direction(side + turn, 22) for turn in (32, -32) for side in _SIDES_DEG]
_STEEP = [Direction(side + 32, elevation) for elevation in (58, -30) for side in _SIDES_DEG]
_HABIT = np.array([1.0, 0.95, 0.93, 0.9, 0.97, 0.92, 0.91, 0.88, *[0.8] * 4, *[0.6] * 4])
"""How much each direction is favoured where the views are otherwise alike."""

MOST_SWEEP_VIEWS = 2
_WELL_SEEN = 0.2
"""A part is in view if it fills this share of what it fills from its best direction."""


def front(survey: Survey, moving: Sequence[str]) -> Direction:
    """A three-quarter view of the side that shows most of the moving parts, or else of the whole."""
    directions = _EYE_LEVEL[: len(_SIDES_DEG)]
    square_on = survey.coverage({}, [Direction(side, 10) for side in _SIDES_DEG])
    parts = square_on[:, _columns(survey, moving)]
    merit = np.sqrt(parts).sum(axis=1) if parts.any() else square_on.sum(axis=1) ** 0.1
    return directions[int(np.argmax(merit * _HABIT[: len(directions)]))]


def sweep_views(survey: Survey, poses: Sequence[Pose], moving: Sequence[str]) -> list[Direction]:
    """The direction that best shows the motion, and another if a moving part is hidden from it."""
    directions = _EYE_LEVEL + _STEEP
    columns = _columns(survey, moving)
    seen: Floats = np.array([survey.coverage(pose, directions) for pose in poses])
    # Square roots favour a part that is always fairly visible over one that is now large, now edge-on.
    visibility = np.sqrt(seen[..., columns]).mean(axis=0) ** 2
    shares = visibility[:, visibility.any(axis=0)]
    shares = shares / shares.max(axis=0)
    # The rest counts too, or a laptop would be shown from behind, where its lid hides all else.
    rest = np.delete(seen, columns, axis=2).sum(axis=2).mean(axis=0)
    favour = _HABIT * (1 + rest / (rest.max() or 1))
    chosen: list[Direction] = []
    while shares.size and len(chosen) < MOST_SWEEP_VIEWS:
        best = int(np.argmax(np.sqrt(shares).sum(axis=1) * favour))
        chosen.append(directions[best])
        shares = shares[:, shares[best] < _WELL_SEEN]
    return chosen or [front(survey, moving)]


def close_view(survey: Survey, poses: Sequence[Pose], bodies: Sequence[str]) -> Direction | None:
    """Where some bodies are in view and move across the frame, not towards it. None if they are hidden."""
    directions = _EYE_LEVEL + _STEEP
    columns = _columns(survey, bodies)
    seen = np.array([survey.coverage(pose, directions)[:, columns].sum(axis=1) for pose in poses])
    if not seen.any():
        return None
    part = survey.of(bodies)
    steps = np.diff([part.outline([pose]) for pose in poses], axis=0)
    across = np.array([np.linalg.norm(steps @ one.axes[:2].T, axis=2).sum() for one in directions])
    merit = np.sqrt(seen).mean(axis=0) * (across / across.max() if across.any() else 1)
    return directions[int(np.argmax(merit * _HABIT))]


def is_covered(survey: Survey, poses: Sequence[Pose], bodies: Sequence[str]) -> bool:
    """Whether bodies that these poses bring into view are hidden as authored."""
    columns = _columns(survey, bodies)
    at_rest, *posed = (
        survey.coverage(pose, _EYE_LEVEL + _STEEP)[:, columns].sum(axis=1).max() for pose in ({}, *poses)
    )
    return bool(at_rest < _WELL_SEEN * max(posed))


def _columns(survey: Survey, bodies: Sequence[str]) -> list[int]:
    wanted = set(bodies)
    return [column for column, body in enumerate(survey.bodies) if body in wanted]
