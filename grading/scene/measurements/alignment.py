"""The motions that could carry one shape onto another: of a whole asset, and of one part."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np
from scipy.spatial.distance import cdist

from grading.scene.arrays import Floats, Matrix
from grading.scene.geometry import is_drawable
from grading.scene.measurements.parts import Part, scale_of
from grading.scene.solids import Solid

IDENTITY: Matrix = np.eye(4)

_CENTRE_SHARE, _SPREAD_SHARE = 0.05, 0.06
"""Of a shell's radius and of its square. A coarser mesh of the same shape stays within both."""

_SEEDS = 3
_LEAST_SCALING, _LEAST_TILT_RAD = 0.02, math.radians(2)

_SIGNED_AXES = [
    np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)
]
# The gentlest first, and of those the turns about X, which is what a wrong up axis is.
_QUARTER_TURNS = sorted(
    (turn for turn in _SIGNED_AXES if np.linalg.det(turn) > 0), key=lambda turn: (-turn.trace(), -turn[0, 0])
)


def signatures(parts: Sequence[Part]) -> Floats:
    """Shape (2, n, 12): the centre and spread of what is drawn and of what collides, or NaN."""
    table = np.full((2, len(parts), 12), np.nan)
    for column, part in enumerate(parts):
        for row, shell in enumerate(part.shells):
            if shell is not None:
                table[row, column] = [*shell.centre, *shell.spread.ravel()]
    return table


def radii(table: Floats) -> Floats:
    return np.sqrt(table[..., 3] + table[..., 7] + table[..., 11])


def misfits(ours: Floats, theirs: Floats) -> Floats:
    """Shape (2, n, m), from two tables of signatures. At most 1 means the same shape in the same place."""
    found = []
    for our, their, radius in zip(ours, theirs, radii(ours)[..., None], strict=True):
        apart = cdist(our[:, :3], their[:, :3]) / (_CENTRE_SHARE * radius)
        unlike = cdist(our[:, 3:], their[:, 3:]) / (_SPREAD_SHARE * radius**2)
        found.append(np.maximum(apart, unlike))
    return np.array(found)


def whole_asset_similarity(reference: Sequence[Part], other: Sequence[Part], unit_ratio: float) -> Matrix:
    """How the other asset is scaled and tipped as a whole. The identity unless that explains more.

    A similarity must put back every part that was already in place, so one displaced limb, however
    large, is never taken for the asset.
    """
    ours, theirs = signatures(reference), signatures(other)

    def explained(similarity: Matrix) -> np.ndarray:
        linear = similarity[:3, :3]
        centres = ours[..., :3] @ linear.T + similarity[:3, 3]
        moved = np.concatenate([centres, ours[..., 3:] @ np.kron(linear, linear).T], axis=-1)
        return np.asarray((misfits(moved, theirs) <= 1).any(axis=(0, 2)))

    best, already = IDENTITY, explained(IDENTITY)
    most = max(already.sum(), min(2, min(len(reference), len(other)) / 2) - 0.5)
    if 2 * already.sum() > len(reference):
        return best
    for similarity in _similarities(reference, other, unit_ratio):
        if _scales_or_tips(similarity):
            in_place = explained(similarity)
            if in_place.sum() > most and in_place[already].all():
                best, most = similarity, in_place.sum()
    return best


def _similarities(reference: Sequence[Part], other: Sequence[Part], unit_ratio: float) -> Iterator[Matrix]:
    """Those that carry one of the largest parts onto its namesake, or onto one of the other's largest."""
    largest = [sorted(parts, key=lambda part: -_radius(part))[:_SEEDS] for parts in (reference, other)]
    namesakes = {part.path: part for part in other}
    pairs = [(part, namesakes[part.path]) for part in largest[0] if part.path in namesakes]
    shifted = []
    for ours, theirs in dict.fromkeys([*pairs, *product(*largest)]):
        scale = _round_scale(_radius(theirs) / _radius(ours), unit_ratio)
        frames = [motion[:3, :3] for motion in body_motions(ours, theirs)]
        for turn in (*_QUARTER_TURNS, *frames):
            similarity = _carrying(scale * turn, _shell(ours), _shell(theirs))
            if carries(similarity, _shell(ours), _shell(theirs), math.inf):
                shifted.append(similarity)
                about_origin = similarity.copy()
                about_origin[:3, 3] = 0
                yield about_origin
    # A plain shift of a symmetric asset is not a turn, though a turn would explain it as well.
    if all(map(_scales_or_tips, shifted)):
        yield from shifted


def _round_scale(scale: float, unit_ratio: float) -> float:
    likely = (10.0 ** round(math.log10(scale)), unit_ratio)
    return next((value for value in likely if abs(scale / value - 1) < _LEAST_SCALING), scale)


def _scales_or_tips(similarity: Matrix) -> bool:
    return abs(scale_of(similarity) - 1) > _LEAST_SCALING or tilt_rad(similarity) > _LEAST_TILT_RAD


def tilt_rad(similarity: Matrix) -> float:
    """How far it turns the up direction."""
    return math.atan2(math.hypot(similarity[0, 1], similarity[2, 1]), similarity[1, 1])


def _shell(part: Part) -> Solid:
    return next(shell for shell in part.shells if shell is not None)


def _radius(part: Part) -> float:
    return math.sqrt(_shell(part).spread.trace())


def body_motions(ours: Part, theirs: Part) -> list[Matrix]:
    """The motion between the two bodies' frames, if both have one."""
    if ours.body is None or theirs.body is None:
        return []
    frames = ours.body.world_from_body, theirs.body.world_from_body
    return [frames[1] @ np.linalg.inv(frames[0])] if all(map(is_drawable, frames)) else []


def rigid_motions(ours: Part, theirs: Part, slack_m: float) -> Iterator[Matrix]:
    """Guesses at how the visible part was moved, the likeliest first. Each carries shell onto shell."""
    start, end = ours.shells[0], theirs.shells[0]
    if start is None or end is None:
        return
    turns: list[Floats] = [np.eye(3)]
    if ours.visuals[0].mesh.points.shape == theirs.visuals[0].mesh.points.shape:
        turns.append(_best_turn(ours.visuals[0].points, theirs.visuals[0].points))
    axes = np.linalg.eigh(start.spread)[1], np.linalg.eigh(end.spread)[1]
    principal = (axes[1] * signs @ axes[0].T for signs in product((1, -1), repeat=3))
    turns += sorted((turn for turn in principal if np.linalg.det(turn) > 0), key=lambda turn: -turn.trace())
    tried: list[Matrix] = []
    for motion in (IDENTITY, *body_motions(ours, theirs), *(_carrying(turn, start, end) for turn in turns)):
        if carries(motion, start, end, slack_m) and not any(
            np.allclose(motion, old, atol=1e-5) for old in tried
        ):
            tried.append(motion)
            yield motion


def carries(motion: Matrix, start: Solid, end: Solid, slack_m: float) -> bool:
    moved = start.moved(motion)
    alike = np.linalg.norm(moved.spread - end.spread) <= _SPREAD_SHARE * end.spread.trace()
    return bool(alike and np.linalg.norm(moved.centre - end.centre) <= slack_m)


def _carrying(linear: Floats, start: Solid, end: Solid) -> Matrix:
    motion = IDENTITY.copy()
    motion[:3, :3], motion[:3, 3] = linear, end.centre - linear @ start.centre
    return motion


def _best_turn(start: Floats, end: Floats) -> Floats:
    """Kabsch's rotation between two lists of corresponding points."""
    left, _, right = np.linalg.svd((end - end.mean(axis=0)).T @ (start - start.mean(axis=0)))
    turn: Floats = left * [1, 1, np.linalg.det(left @ right)] @ right
    return turn
