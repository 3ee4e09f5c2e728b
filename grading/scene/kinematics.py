"""Posing joints: a spanning tree over the bodies and the world, as a product of exponentials.

Each freedom of each joint is a `Coordinate`, a turn about or a slide along a line in world space. The
lines are taken from the frame on the side that holds still, so swapping a joint's bodies or negating its
axis changes the sign of its position and nothing that can be seen. Damage never raises: a joint that
cannot be placed is welded, and one that joins nothing is left out.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from grading.scene.arrays import Floats, Matrix, Vector, all_below
from grading.scene.model import Scene
from grading.scene.physics import Freedom, Joint, JointType

STILL = -1
"""In place of a coordinate's index: nothing moves this."""

FARTHEST_FRAME_M = 1e9
IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Coordinate:
    joint: Joint
    index: int
    """Into `joint.freedoms`."""
    rest: float
    """The position as authored, in radians or metres."""
    point_m: Vector
    direction: Vector
    """How the carried side moves, by the right-hand rule, as the position grows."""
    parent: int
    """The coordinate that carries this one's line, or STILL."""

    @property
    def freedom(self) -> Freedom:
        return self.joint.freedoms[self.index]

    @cached_property
    def line(self) -> Floats:
        """Shape (4, 2): the point and the direction, in homogeneous coordinates."""
        return np.array([[*self.point_m, 1.0], [*self.direction, 0.0]]).T

    def motion(self, travel: float) -> Matrix:
        """Rodrigues' formula, which holds for the 4 × 4 twist of a line as it does for an axis."""
        if travel == 0:
            return IDENTITY
        weights = (1.0, math.sin(travel), 1 - math.cos(travel)) if self.freedom.turns else (1.0, travel, 0.0)
        motion: Matrix = np.dot(weights, self._powers).reshape(4, 4)
        return motion

    @cached_property
    def _powers(self) -> Floats:
        """Shape (3, 16): the twist to the power of 0, 1 and 2."""
        twist = np.zeros((4, 4))
        if self.freedom.turns:
            x, y, z = self.direction.tolist()
            twist[:3, :3] = [[0, -z, y], [z, 0, -x], [-y, x, 0]]
            twist[:3, 3] = -twist[:3, :3] @ self.point_m
        else:
            twist[:3, 3] = self.direction
        return np.array([IDENTITY, twist, twist @ twist]).reshape(3, 16)


@dataclass(frozen=True, slots=True, eq=False)
class Link:
    """A joint, seen from the root. A side is a body's path, or None for the world."""

    joint: Joint
    parent: str | None
    child: str | None
    closes_loop: bool


@dataclass(frozen=True, slots=True, eq=False)
class Loop:
    """A joint outside the tree. It holds while both of its coordinates have moved alike."""

    joint: Joint
    anchor_m: Vector
    ends: tuple[int, int]


@dataclass(frozen=True, slots=True, eq=False)
class Mechanism:
    links: tuple[Link, ...]
    """Parents first."""
    coordinates: tuple[Coordinate, ...]
    """Parents first."""
    loops: tuple[Loop, ...]
    carriers: Mapping[str, int]
    """For every body, the last coordinate between it and its root, or STILL."""
    assembly: Mapping[str, Matrix]
    """What moves a body before any joint does. Empty unless the mechanism was built `assembled`."""

    @property
    def rest(self) -> Floats:
        return np.array([coordinate.rest for coordinate in self.coordinates])

    def move(self, positions: Floats) -> dict[str, Matrix]:
        """What moves each body from its authored place, given a position for every coordinate."""
        motions = {STILL: IDENTITY}
        for index, coordinate in enumerate(self.coordinates):
            motions[index] = motions[coordinate.parent] @ coordinate.motion(
                positions[index] - coordinate.rest
            )
        return {
            body: motions[carrier] @ self.assembly.get(body, IDENTITY)
            for body, carrier in self.carriers.items()
        }


def pose(scene: Scene, positions: Mapping[str, float | Sequence[float]]) -> dict[str, Matrix]:
    """What moves each body from its authored place, given positions by joint path, one per freedom.

    Other joints stay as authored. Limits, loops and mimics are not applied: `sweeps` does that.
    """
    mechanism = build_mechanism(scene)
    values = mechanism.rest
    for index, coordinate in enumerate(mechanism.coordinates):
        given = np.atleast_1d(positions.get(coordinate.joint.path, ()))
        if coordinate.index < len(given) and math.isfinite(given[coordinate.index]):
            values[index] = given[coordinate.index]
    return mechanism.move(values)


def build_mechanism(scene: Scene, assembled: bool = False, roots: Sequence[str] = ()) -> Mechanism:
    """`assembled` first pulls each joint's frames together, as a simulator would. See `joint_tree`."""
    links = tuple(joint_tree(scene, roots))
    coordinates: list[Coordinate] = []
    loops = []
    carriers = dict.fromkeys((body.path for body in scene.bodies), STILL)
    assembly: dict[str, Matrix] = {}
    for link in links:
        joint = _placed(link.joint)
        near, far = joint.frame0_world, joint.frame1_world
        backward = link.parent != joint.body0 and link.child != joint.body1
        if backward:
            near, far = far, near
        frame = assembly.get(link.parent or "", IDENTITY) @ near
        anchor = frame[:3, 3]
        carrier = carriers.get(link.parent or "", STILL)
        rest = joint_positions(joint)
        sign = -1 if backward else 1
        for index in _freedom_order(joint)[::sign]:
            freedom = joint.freedoms[index]
            direction = sign * frame[:3, freedom.axis]
            coordinates.append(Coordinate(link.joint, index, rest[index], frame[:3, 3], direction, carrier))
            carrier = len(coordinates) - 1
            frame = coordinates[carrier].motion(rest[index]) @ frame
        if link.closes_loop:
            loops.append(Loop(link.joint, anchor, (carrier, carriers.get(link.child or "", STILL))))
        elif link.child is not None:
            carriers[link.child] = carrier
            # Exporters often leave a mount's world frame at the origin, wherever the asset stands.
            if assembled and (link.parent is not None or joint.freedoms):
                assembly[link.child] = frame @ _inverse(far)
    return Mechanism(links, tuple(coordinates), tuple(loops), carriers, assembly)


def joint_tree(scene: Scene, roots: Sequence[str] = ()) -> Iterator[Link]:
    """Every enabled joint that joins two things, outward from the world and from each floating root.

    A body that is not dynamic holds still, like the world. A floating assembly is held by the first of
    `roots` that it contains, else by its articulation root, else by its bulkiest body.
    """
    neighbours = _neighbours(scene)
    reached: set[str | None] = set()
    used: set[int] = set()
    frontier: list[tuple[bool, bool, int, int, bool, str | None, str | None]] = []

    def reach(side: str | None, depth: int) -> None:
        reached.add(side)
        for order, other in neighbours[side]:
            joint = scene.joints[order]
            rank = (joint.excluded_from_articulation, bool(joint.freedoms), depth, order, side is None)
            heapq.heappush(frontier, (*rank, side, other))

    def grow() -> Iterator[Link]:
        while frontier:
            _, _, depth, order, _, parent, child = heapq.heappop(frontier)
            if order not in used:
                used.add(order)
                yield Link(scene.joints[order], parent, child, closes_loop=child in reached)
                if child not in reached:
                    reach(child, depth + 1)

    for side in (None, *(body.path for body in scene.bodies if not body.dynamic)):
        reach(side, 0)
    yield from grow()
    for claimants in (partial(_named_roots, scene, roots), partial(_by_bulk, scene)):
        for root in claimants({side for side in neighbours if side is not None and side not in reached}):
            if root not in reached:
                reach(root, 0)
                yield from grow()


def joint_positions(joint: Joint) -> tuple[float, ...]:
    """Where each freedom stands as authored. Of angles a turn apart, the one nearest the limits."""
    if not (joint.freedoms and _is_frame(joint.frame0_world) and _is_frame(joint.frame1_world)):
        return (0.0,) * len(joint.freedoms)
    to_frame0 = joint.frame0_world[:3, :3].T
    turning = [joint.freedoms[index].axis for index in _freedom_order(joint) if joint.freedoms[index].turns]
    angles = _angles(to_frame0 @ joint.frame1_world[:3, :3], turning)
    offsets = (to_frame0 @ (joint.anchor1_world_m - joint.anchor0_world_m)).tolist()
    return tuple(
        _nearest_limits(angles[freedom.axis], freedom) if freedom.turns else offsets[freedom.axis]
        for freedom in joint.freedoms
    )


def anchor_gap_m(joint: Joint) -> float:
    """How far a simulator must move the parts to join them. Travel along a slide is no gap."""
    with np.errstate(invalid="ignore"):
        offset = (joint.anchor1_world_m - joint.anchor0_world_m) @ joint.frame0_world[:3, :3]
    if joint.type is JointType.DISTANCE:
        length, (shortest, longest) = math.hypot(*offset), joint.distance_m or (0.0, math.inf)
        return max(shortest - length, length - longest, 0.0)
    slides = {freedom.axis for freedom in joint.freedoms if not freedom.turns}
    return math.hypot(*(offset[axis] for axis in range(3) if axis not in slides))


def _neighbours(scene: Scene) -> dict[str | None, list[tuple[int, str | None]]]:
    """For each side, the index of each of its joints and what that leads to."""
    paths = {body.path for body in scene.bodies}
    neighbours = defaultdict(list)
    for order, joint in enumerate(scene.joints):
        first, second = (side if side in paths else None for side in (joint.body0, joint.body1))
        if joint.enabled and joint.type is not JointType.DISTANCE and first != second:
            neighbours[first].append((order, second))
            neighbours[second].append((order, first))
    return neighbours


def _named_roots(scene: Scene, roots: Sequence[str], floating: set[str]) -> list[str]:
    named = [*roots, *(articulation.path for articulation in scene.articulations)]
    return [path for path in named if path in floating]


def _by_bulk(scene: Scene, floating: set[str]) -> list[str]:
    bulk_m3 = dict.fromkeys(floating, 0.0)
    for visual in scene.visuals:
        if visual.body in floating and len(points := scene.meshes[visual.mesh].points):
            with np.errstate(all="ignore"):
                size = np.ptp(points.T.copy(), axis=1)  # Ten times faster than down three columns.
                volume = size.prod() * abs(np.linalg.det(visual.world_from_local[:3, :3]))
            bulk_m3[visual.body] += float(volume) if math.isfinite(volume) else 0.0
    # Twins, such as the blades of scissors, are told apart by place, since names and order may change.
    claims = {
        body.path: (-float(f"{bulk_m3[body.path]:.2e}"), *body.world_from_body[(1, 0, 2), 3].round(4))
        for body in scene.bodies
        if body.path in floating
    }
    return sorted(claims, key=claims.__getitem__)


def _is_frame(frame: Matrix) -> bool:
    return all_below(frame, FARTHEST_FRAME_M)


def _placed(joint: Joint) -> Joint:
    """The joint with its sound frame in place of one that is not a number. With neither, it is welded."""
    sound = [frame for frame in (joint.frame0_world, joint.frame1_world) if _is_frame(frame)]
    if not sound:
        return replace(joint, frame0_world=IDENTITY, frame1_world=IDENTITY, freedoms=())
    return joint if len(sound) == 2 else replace(joint, frame0_world=sound[0], frame1_world=sound[0])


def _freedom_order(joint: Joint) -> list[int]:
    """From frame 0 to frame 1: slides, then swings, then the twist about the joint's own axis."""
    ranks = [(freedom.turns, freedom.axis == joint.axis, freedom.axis) for freedom in joint.freedoms]
    return sorted(range(len(ranks)), key=ranks.__getitem__)


def _angles(rotation: Matrix, axes: Sequence[int]) -> dict[int, float]:
    """Angles about `axes`, applied in that order, that come nearest to `rotation`."""
    if not axes:
        return {}
    if len(axes) == 1:
        j, k = (axes[0] + 1) % 3, (axes[0] + 2) % 3
        return {axes[0]: math.atan2(rotation[k, j] - rotation[j, k], rotation[j, j] + rotation[k, k])}
    i, j = axes[:2]
    k = 3 - i - j
    parity = 1 if (j - i) % 3 == 1 else -1
    return {
        i: math.atan2(-parity * rotation[j, k], rotation[k, k]),
        j: math.atan2(parity * rotation[i, k], math.hypot(rotation[i, i], rotation[i, j])),
        k: math.atan2(-parity * rotation[i, j], rotation[i, i]),
    }


def _nearest_limits(angle_rad: float, freedom: Freedom) -> float:
    def excess(candidate: float) -> float:
        return round(max(0.0, freedom.lower - candidate, candidate - freedom.upper), 4)

    return min(angle_rad, angle_rad - math.tau, angle_rad + math.tau, key=excess)


def _inverse(rigid: Matrix) -> Matrix:
    inverse = IDENTITY.copy()
    inverse[:3, :3] = rigid[:3, :3].T
    inverse[:3, 3] = -rigid[:3, 3] @ rigid[:3, :3]
    return inverse
