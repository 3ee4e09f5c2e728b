"""A Scene's joints, colliders and masses for someone who edits the stage: in SI units and its own axes."""

import math
from collections import Counter
from dataclasses import dataclass

import msgspec
import numpy as np

from grading.scene.arrays import Floats, Vector
from grading.scene.bounds import Bounds, bounds_of, visible_bounds
from grading.scene.kinematics import anchor_gap_m
from grading.scene.model import Problem, Scene
from grading.scene.physics import Articulation, Body, Collider, Drive, Freedom, Joint, JointType, Mimic

Triple = tuple[float, float, float]
Range = tuple[float, float]


@dataclass(frozen=True)
class FreedomProbe:
    turns: bool
    axis_world: Triple
    limits: Range
    """Radians if it turns, metres if it slides."""
    drive: Drive | None
    damping: float
    friction: float
    armature: float


@dataclass(frozen=True)
class JointProbe:
    type: JointType
    body0: str | None
    body1: str | None
    anchor0_world_m: Triple
    anchor1_world_m: Triple
    anchor_gap_m: float
    """How far a simulator must move the parts to join them. Travel along a slide is no gap."""
    axis_gap_rad: float
    """How far it must turn them. A turn about a hinge is no gap."""
    axis_world: Triple | None
    limits_rad: Range | None
    """A hinge's."""
    limits_m: Range | None
    """A slide's, or a distance joint's."""
    freedoms: tuple[FreedomProbe, ...]
    mimic: Mimic | None
    enabled: bool
    collision_enabled: bool
    excluded_from_articulation: bool


@dataclass(frozen=True)
class BodyProbe:
    mass_kg: float
    mass_authored: bool
    centre_world_m: Triple
    principal_inertia_kg_m2: Triple
    enabled: bool
    kinematic: bool
    colliders: tuple[str, ...]


@dataclass(frozen=True)
class ColliderProbe:
    """One prim with CollisionAPI."""

    body: str | None
    shapes: dict[str, str]
    """The kind of each, by path. An Xform has one for every shape below it."""
    approximation: str
    enabled: bool
    bounds_world_m: tuple[Triple, Triple] | None
    static_friction: float | None
    dynamic_friction: float | None
    restitution: float | None


@dataclass(frozen=True)
class Probe:
    up_axis: str
    metres_per_unit: float
    kilograms_per_unit: float
    default_prim: str | None
    visible_bounds_world_m: tuple[Triple, Triple] | None
    total_mass_kg: float
    joints: dict[str, JointProbe]
    bodies: dict[str, BodyProbe]
    colliders: dict[str, ColliderProbe]
    articulations: tuple[Articulation, ...]
    filtered_pairs: tuple[tuple[str, str], ...]
    problems: tuple[Problem, ...]


@np.errstate(all="ignore")
def probe(scene: Scene) -> Probe:
    axes = scene.stage_from_world
    groups: dict[str, list[Collider]] = {}
    for collider in scene.colliders:
        groups.setdefault(collider.group or collider.path, []).append(collider)
    carried: dict[str | None, list[str]] = {}
    for path, group in groups.items():
        carried.setdefault(group[0].body, []).append(path)
    return Probe(
        up_axis=scene.up_axis,
        metres_per_unit=scene.metres_per_unit,
        kilograms_per_unit=scene.kilograms_per_unit,
        default_prim=scene.default_prim,
        visible_bounds_world_m=_corners(visible_bounds(scene), axes),
        total_mass_kg=sum(body.mass_kg for body in scene.bodies),
        joints={joint.path: _joint(joint, axes) for joint in scene.joints},
        bodies={body.path: _body(body, carried.get(body.path, []), axes) for body in scene.bodies},
        colliders={path: _collider(group, scene, axes) for path, group in groups.items()},
        articulations=scene.articulations,
        filtered_pairs=scene.filtered_pairs,
        problems=scene.problems,
    )


def probe_json(measured: Probe) -> str:
    """A number that is NaN or infinite, such as an absent limit, is null."""
    return msgspec.json.format(msgspec.json.encode(measured)).decode()


def probe_text(measured: Probe) -> str:
    """Angles are in degrees, as they are authored."""
    sections = {
        "Problems": [_problem_line(problem) for problem in measured.problems],
        "Joints": [_joint_lines(path, joint) for path, joint in measured.joints.items()],
        "Bodies": [_body_lines(path, body) for path, body in measured.bodies.items()],
        "Colliders": [_collider_lines(path, collider) for path, collider in measured.colliders.items()],
        "Articulations": [f"  {one.path}  bodies: {len(one.bodies)}" for one in measured.articulations],
        "Filtered pairs": [f"  {first}  {second}" for first, second in measured.filtered_pairs],
    }
    header = (
        f"Positions are in metres, in the stage's axes ({measured.up_axis} up). "
        f"One stage unit is {measured.metres_per_unit:g} m.\n"
        f"Visible: {_box(measured.visible_bounds_world_m)}. Total mass: {measured.total_mass_kg:.4g} kg."
    )
    blocks = ["\n".join([f"{title} ({len(entries)})", *entries]) for title, entries in sections.items()]
    return "\n\n".join([header, *blocks])


def _joint(joint: Joint, axes: Floats) -> JointProbe:
    freedoms = tuple(_freedom(joint, freedom, axes) for freedom in joint.freedoms)
    has_axis = joint.type in (JointType.REVOLUTE, JointType.PRISMATIC, JointType.SPHERICAL)
    return JointProbe(
        type=joint.type,
        body0=joint.body0,
        body1=joint.body1,
        anchor0_world_m=_in_axes(joint.anchor0_world_m, axes),
        anchor1_world_m=_in_axes(joint.anchor1_world_m, axes),
        anchor_gap_m=round(anchor_gap_m(joint), 9),
        axis_gap_rad=round(_axis_gap(joint), 6),
        axis_world=_in_axes(joint.axis_world, axes) if has_axis else None,
        limits_rad=freedoms[0].limits if joint.type is JointType.REVOLUTE else None,
        limits_m=freedoms[0].limits if joint.type is JointType.PRISMATIC else joint.distance_m,
        freedoms=freedoms,
        mimic=joint.mimic,
        enabled=joint.enabled,
        collision_enabled=joint.collision_enabled,
        excluded_from_articulation=joint.excluded_from_articulation,
    )


def _freedom(joint: Joint, freedom: Freedom, axes: Floats) -> FreedomProbe:
    axis = _in_axes(joint.frame0_world[:3, freedom.axis], axes)
    limits = (freedom.lower, freedom.upper)
    return FreedomProbe(
        freedom.turns, axis, limits, freedom.drive, freedom.damping, freedom.friction, freedom.armature
    )


def _axis_gap(joint: Joint) -> float:
    turns = [freedom.axis for freedom in joint.freedoms if freedom.turns]
    if len(turns) > 1 or joint.type is JointType.DISTANCE:
        return 0.0
    relative = joint.frame0_world[:3, :3].T @ joint.frame1_world[:3, :3]
    cosine = relative[turns[0], turns[0]] if turns else (relative.trace() - 1) / 2
    return math.acos(np.clip(cosine, -1, 1))


def _body(body: Body, colliders: list[str], axes: Floats) -> BodyProbe:
    inertia = body.inertia_world_kg_m2
    moments = np.linalg.eigvalsh(inertia).tolist() if np.isfinite(inertia).all() else [math.nan] * 3
    return BodyProbe(
        mass_kg=body.mass_kg,
        mass_authored=body.mass_authored,
        centre_world_m=_in_axes(body.centre_world_m, axes),
        principal_inertia_kg_m2=(moments[0], moments[1], moments[2]),
        enabled=body.enabled,
        kinematic=body.kinematic,
        colliders=tuple(colliders),
    )


def _collider(group: list[Collider], scene: Scene, axes: Floats) -> ColliderProbe:
    shapes = {collider.path: scene.meshes[collider.mesh].shape for collider in group}
    collider = group[0]
    return ColliderProbe(
        body=collider.body,
        shapes={path: shape.kind if shape else "mesh" for path, shape in shapes.items()},
        approximation=collider.approximation,
        enabled=collider.enabled,
        bounds_world_m=_corners(bounds_of(scene, group), axes),
        static_friction=collider.static_friction,
        dynamic_friction=collider.dynamic_friction,
        restitution=collider.restitution,
    )


def _corners(bounds: Bounds | None, axes: Floats) -> tuple[Triple, Triple] | None:
    if bounds is None:
        return None
    lower, upper = np.sort([axes @ bounds.lower, axes @ bounds.upper], axis=0)
    return _rounded(lower), _rounded(upper)


def _in_axes(vector: Vector, axes: Floats) -> Triple:
    return _rounded(axes @ vector)


def _rounded(vector: Vector) -> Triple:
    """To a nanometre, which hides the noise of rotations and any negative zero."""
    x, y, z = (round(value, 9) + 0.0 for value in vector.tolist())
    return x, y, z


def _problem_line(problem: Problem) -> str:
    place = f"{problem.path}.{problem.attribute}" if problem.attribute else problem.path
    line = f"  [{problem.kind}] {place}: {problem.message}"
    return "".join(letter if letter.isprintable() else "?" for letter in line)  # It quotes the package.


def _joint_lines(path: str, joint: JointProbe) -> str:
    flags = _flags({"disabled": not joint.enabled, "closes a loop": joint.excluded_from_articulation})
    lines = [f"  {path}  {joint.type}{flags}", f"{joint.body0 or 'world'} -> {joint.body1 or 'world'}"]
    anchors = f"anchors {_point(joint.anchor0_world_m)} and {_point(joint.anchor1_world_m)}"
    lines.append(f"{anchors}, gap {joint.anchor_gap_m:.4f} m and {math.degrees(joint.axis_gap_rad):.1f} deg")
    lines += [_freedom_line(freedom) for freedom in joint.freedoms]
    if joint.type is JointType.DISTANCE and joint.limits_m:
        lines.append(f"length {joint.limits_m[0]:.4g} to {joint.limits_m[1]:.4g} m")
    if mimic := joint.mimic:
        lines.append(f"follows {mimic.leader} x {mimic.multiplier:.4g} + {mimic.offset:.4g} (rad or m)")
    return "\n    ".join(lines)


def _freedom_line(freedom: FreedomProbe) -> str:
    verb = "turns about" if freedom.turns else "slides along"
    unit, factor = ("deg", math.degrees(1)) if freedom.turns else ("m", 1)
    lower, upper = (limit * factor for limit in freedom.limits)
    unlimited = (lower, upper) == (-math.inf, math.inf)
    span = "without limit" if unlimited else f"{lower:.5g} to {upper:.5g} {unit}"
    line = f"{verb} {_point(freedom.axis_world)}, {span}"
    if drive := freedom.drive:
        gains = f"stiffness {drive.stiffness:.4g}, damping {drive.damping:.4g} (SI)"
        line += f"; driven to {drive.target * factor:.5g} {unit}, {gains}"
    return line


def _body_lines(path: str, body: BodyProbe) -> str:
    flags = _flags(
        {
            "computed": not body.mass_authored,
            "no collider": not body.colliders,
            "disabled": not body.enabled,
            "kinematic": body.kinematic,
        }
    )
    moments = ", ".join(f"{moment:.3g}" for moment in body.principal_inertia_kg_m2)
    return (
        f"  {path}  {body.mass_kg:.4g} kg{flags}\n"
        f"    centre {_point(body.centre_world_m)}, inertia ({moments}) kg m2"
    )


def _collider_lines(path: str, collider: ColliderProbe) -> str:
    counts = Counter(collider.shapes.values())
    shapes = ", ".join(kind if count == 1 else f"{count} x {kind}" for kind, count in counts.items())
    approximated = "mesh" in counts and collider.approximation != "none"
    flags = _flags(
        {
            collider.approximation: approximated,
            "static": collider.body is None,
            "disabled": not collider.enabled,
        }
    )
    friction = "" if collider.dynamic_friction is None else f", friction {collider.dynamic_friction:.3g}"
    return f"  {path}  {shapes}{flags}\n    {_box(collider.bounds_world_m)}{friction}"


def _flags(flags: dict[str, bool]) -> str:
    return "".join(f", {name}" for name, raised in flags.items() if raised)


def _box(corners: tuple[Triple, Triple] | None) -> str:
    return f"{_point(corners[0])} to {_point(corners[1])}" if corners else "nothing"


def _point(point: Triple) -> str:
    return f"({', '.join(f'{round(value, 4) + 0.0:g}' for value in point)})"
