"""Which body and joint of one Scene is which of another, whatever they are called.

Parts pair by shape and place first, so twins may swap names. A path or a name decides between equals,
and identifies a part that has been moved or reshaped. Joints pair by the parts that they join.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from grading.scene.arrays import Floats, Matrix, transform_points
from grading.scene.measurements.alignment import IDENTITY, misfits, radii, signatures, whole_asset_similarity
from grading.scene.measurements.parts import STATIC, Part, parts_of
from grading.scene.measurements.pieces import unpaired
from grading.scene.model import Scene
from grading.scene.physics import Joint

_NO_MATCH = 100.0
_ELSEWHERE = 4.0
"""The least cost of a part that is not in place, which is more than that of any part that is."""
_MOST_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Matching:
    bodies: dict[str, str]
    """From the reference's path to the other's."""
    joints: dict[str, str]
    missing_bodies: tuple[str, ...]
    added_bodies: tuple[str, ...]
    missing_joints: tuple[str, ...]
    added_joints: tuple[str, ...]
    other_from_reference: Matrix
    """The identity, unless the other asset is scaled or tipped over as a whole."""
    aligned_parts: dict[str, Part]
    """The other's parts with that undone."""


def match_parts(reference: Scene, other: Scene) -> Matching:
    ours, theirs = parts_of(reference), parts_of(other)
    with np.errstate(all="ignore"):
        bodies = _untouched(ours, theirs)
        similarity = IDENTITY
        if not bodies:
            similarity = _similarity(ours, theirs, other.metres_per_unit / reference.metres_per_unit)
        undo = np.linalg.inv(similarity)
        if similarity is not IDENTITY:
            theirs = {path: part.moved(undo) for path, part in theirs.items()}
            bodies = _untouched(ours, theirs)
        bodies = _match_bodies(ours, theirs, reference.joints, other.joints, bodies)
        joints = _match_joints(reference.joints, other.joints, bodies, undo)
    found_bodies, found_joints = set(bodies.values()), set(joints.values())
    return Matching(
        bodies={body.path: bodies[body.path] for body in reference.bodies if body.path in bodies},
        joints=joints,
        missing_bodies=tuple(body.path for body in reference.bodies if body.path not in bodies),
        added_bodies=tuple(body.path for body in other.bodies if body.path not in found_bodies),
        missing_joints=tuple(joint.path for joint in reference.joints if joint.path not in joints),
        added_joints=tuple(joint.path for joint in other.joints if joint.path not in found_joints),
        other_from_reference=similarity,
        aligned_parts=theirs,
    )


def _untouched(ours: dict[str, Part], theirs: dict[str, Part]) -> dict[str, str]:
    """Bodies with the same path and the very same triangles: the usual case, settled without measuring."""
    return {
        path: path
        for path, part in ours.items()
        if path != STATIC and path in theirs and part.pieces
        if not any(unpaired(part.visuals or part.colliders, theirs[path].visuals or theirs[path].colliders))
    }


def _similarity(ours: dict[str, Part], theirs: dict[str, Part], unit_ratio: float) -> Matrix:
    shaped = [[part for part in parts.values() if any(part.shells)] for parts in (ours, theirs)]
    if sum(part.body is not None for part in shaped[0]) > 1:  # A floor may well stay where it was.
        shaped = [[part for part in parts if part.body is not None] for parts in shaped]
    return whole_asset_similarity(shaped[0], shaped[1], unit_ratio) if all(shaped) else IDENTITY


def _match_bodies(
    ours: dict[str, Part],
    theirs: dict[str, Part],
    our_joints: Sequence[Joint],
    their_joints: Sequence[Joint],
    settled: dict[str, str],
) -> dict[str, str]:
    rows, columns = (
        [part for part in parts.values() if part.body and part.path not in settled]
        for parts in (ours, theirs)
    )
    if not rows or not columns:
        return settled
    costs, plausible = _body_costs(rows, columns)
    in_place = costs < _ELSEWHERE
    if (in_place.sum(axis=0) == 1).all() and (in_place.sum(axis=1) == 1).all():
        return settled | {rows[row].path: columns[column].path for row, column in np.argwhere(in_place)}
    our_links, their_links = _links(rows, ours, our_joints), _links(columns, theirs, their_joints)
    costs += 0.02 * np.abs(our_links.sum(axis=1)[:, None] - their_links.sum(axis=1)).clip(max=3)
    our_index, their_index = ({path: index for index, path in enumerate(parts)} for parts in (ours, theirs))
    paired = settled
    # Parts that look alike and stand in one place, such as a gimbal's, differ in what they are joined to.
    for _ in range(_MOST_ROUNDS):
        known = {STATIC: STATIC, **paired}
        our_known = our_links[:, [our_index[path] for path in known]].sign()
        their_known = their_links[:, [their_index[path] for path in known.values()]].sign()
        shared = (our_known @ their_known.T).toarray()
        allowed = plausible | ((shared > 1) & (shared == our_links.sign().sum(axis=1)[:, None]))
        pairs = _assign(np.where(allowed, costs - 0.05 * shared.clip(max=4), _NO_MATCH))
        before, paired = paired, settled | {rows[row].path: columns[column].path for row, column in pairs}
        if paired == before:
            break
    return paired


def _body_costs(rows: Sequence[Part], columns: Sequence[Part]) -> tuple[Floats, np.ndarray]:
    ours, theirs = signatures(rows), signatures(columns)
    sizes_m = np.array([[part.size_m] for part in rows])
    apart = cdist([part.centre_m for part in rows], [part.centre_m for part in columns]) / sizes_m
    shapeless = np.outer([not part.pieces for part in rows], [not part.pieces for part in columns])
    misfit = np.where(shapeless, apart / 0.02, np.fmin(*misfits(ours, theirs)))
    resized = np.fmin(*np.abs(np.log(radii(ours)[:, :, None] / radii(theirs)[:, None])))
    masses = [[part.body.mass_kg if part.body else 0.0 for part in side] for side in (rows, columns)]
    reweighed = np.fmin(np.abs(np.subtract.outer(*masses)) / np.abs(np.add.outer(*masses)).clip(1e-12), 1)
    same_path = np.equal.outer([part.path for part in rows], [part.path for part in columns])
    same_name = np.equal.outer([part.name for part in rows], [part.name for part in columns])
    in_place = misfit <= 1
    elsewhere = _ELSEWHERE + np.fmin(apart, 1) + np.fmin(4 * resized, 1) + 2 * ~same_path + ~same_name
    costs = np.where(in_place, misfit, elsewhere) + 0.5 * reweighed + 0.004 * ~same_path + 0.002 * ~same_name
    return costs, in_place | same_name | (resized < 0.02) | (apart < 0.25)


def _links(parts: Sequence[Part], every: dict[str, Part], joints: Sequence[Joint]) -> csr_array:
    """From each of `parts` to every part that it is joined to: 1, and 1 more for each freedom."""
    row_of = {part.path: row for row, part in enumerate(parts)}
    column_of = {path: column for column, path in enumerate(every)}
    entries = [
        (1 + len(joint.freedoms), row_of[near], column_of[far or STATIC])
        for joint in joints
        for near, far in ((joint.body0, joint.body1), (joint.body1, joint.body0))
        if near in row_of
    ]
    weights, rows, columns = np.array(entries, dtype=int).reshape(-1, 3).T
    return csr_array((weights, (rows, columns)), shape=(len(parts), len(every)))


def _match_joints(
    ours: Sequence[Joint], theirs: Sequence[Joint], bodies: dict[str, str], undo: Matrix
) -> dict[str, str]:
    if not ours or not theirs:
        return {}
    ends: dict[str | None, str] = dict([(None, STATIC), *bodies.items()])
    our_ends = np.array([[ends.get(joint.body0, ""), ends.get(joint.body1, "")] for joint in ours])
    their_ends = np.array([[joint.body0 or STATIC, joint.body1 or STATIC] for joint in theirs])
    equal = our_ends[:, None, :, None] == their_ends[None, :, None, :]
    shared = np.maximum(equal[..., 0, 0] * 1 + equal[..., 1, 1], equal[..., 0, 1] * 1 + equal[..., 1, 0])
    shares_a_body = (equal & (our_ends != STATIC)[:, None, :, None]).any(axis=(2, 3))

    traits = [
        [(joint.path, joint.path.rpartition("/")[2], len(joint.freedoms), joint.enabled) for joint in side]
        for side in (ours, theirs)
    ]
    other_path, other_name, other_kind, other_state = np.not_equal(
        np.array(traits[0]).T[:, :, None], np.array(traits[1]).T[:, None]
    )
    anchors = [np.array([joint.anchor0_world_m for joint in side]) for side in (ours, theirs)]
    apart_m = cdist(anchors[0], transform_points(undo, anchors[1]))
    axes = [np.array([joint.axis_world for joint in side]) for side in (ours, theirs)]
    turned = 1 - np.abs(axes[0] @ undo[:3, :3] @ axes[1].T) / np.linalg.norm(undo[:3, 0])
    costs = 10 * (2 - shared) + 2 * other_state + other_kind + 0.002 * other_path + 0.001 * other_name
    costs += np.fmin(apart_m / (apart_m + 0.1), 1) + np.fmin(turned, 1) + 3 * (other_name & (shared < 2))
    allowed = (shared == 2) | ~other_path | (shares_a_body & ~(other_kind & other_name))
    return {
        ours[row].path: theirs[column].path for row, column in _assign(np.where(allowed, costs, _NO_MATCH))
    }


def _assign(costs: Floats) -> list[tuple[int, int]]:
    """The cheapest pairing. Leaving one unpaired costs a little more than the worst pair that is allowed."""
    allowed = costs < _NO_MATCH
    unpaired_cost = costs.max(where=allowed, initial=0) + 1
    rows, columns = linear_sum_assignment(np.where(allowed, costs, unpaired_cost).round(4))
    return [(row, column) for row, column in zip(rows, columns, strict=True) if allowed[row, column]]
