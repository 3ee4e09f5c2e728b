"""Joints, with their limits, drives and mimics. Positions keep the authored joint's zero and sign."""

import math
from typing import Any

import mujoco
import numpy as np

from grading.physical.confined.draft import HARD, Draft, UnsimulableError, impedance, is_breakable, quaternion
from grading.physical.settings import JOINT_IMPEDANCE
from grading.scene.arrays import Matrix, transform_points
from grading.scene.kinematics import FARTHEST_FRAME_M, IDENTITY, Coordinate, Link, Mechanism
from grading.scene.physics import Drive, Freedom, Joint, JointType

# MuJoCo wants both ends of a range, finite and apart.
NO_STOP = 1e9
LEAST_RANGE = 1e-9


def check_joint(joint: Joint) -> None:
    if not joint.enabled:
        return
    if joint.body0 == joint.body1 and joint.body0 is not None:
        raise UnsimulableError(f"{joint.path} joins {joint.body0} to itself.")
    if not np.abs([joint.frame0_world, joint.frame1_world]).max() < FARTHEST_FRAME_M:
        raise UnsimulableError(f"A frame of {joint.path} is not a number, or is absurdly far away.")
    ranges = [(freedom.lower, freedom.upper) for freedom in joint.freedoms]
    if not all(lower <= upper for lower, upper in [*ranges, joint.distance_m or (0, 0)]):
        raise UnsimulableError(f"No position of {joint.path} lies within its limits.")
    numbers = [joint.mimic.multiplier, joint.mimic.offset] if joint.mimic else []
    for freedom in joint.freedoms:
        drive = freedom.drive or Drive()
        numbers += [freedom.damping, freedom.friction, freedom.armature, min(drive.max_effort, NO_STOP)]
        numbers += [drive.stiffness, drive.damping, drive.target, drive.target_velocity]
    if not np.isfinite(numbers).all():
        raise UnsimulableError(f"A drive, mimic, damping or friction value of {joint.path} is not a number.")


def add_link(draft: Draft, link: Link) -> Any:
    """The body that a joint carries: its child, or if it closes a loop, a copy that is welded to the child.

    That way a closing joint keeps its limits, drives and mimics, which an equality constraint cannot have.
    """
    body = draft.bodies[link.parent].add_body()
    if link.closes_loop:
        _close_loop(draft, link, body)
    else:
        body.name = link.child
        draft.bodies[link.child] = body
    coordinates = draft.coordinates[link]
    turning = [coordinate for coordinate in coordinates if coordinate.freedom.turns]
    is_ball = len(turning) == 3 and all(_is_unhindered(coordinate.freedom) for coordinate in turning)
    for coordinate in coordinates:
        if not (is_ball and coordinate.freedom.turns):
            _add_coordinate(draft, body, coordinate)
        elif coordinate is turning[0]:
            body.add_joint(type=mujoco.mjtJoint.mjJNT_BALL, pos=coordinate.point_m, **_losses(coordinate))
    if len(turning) > 1 and not is_ball:
        message = "A joint that turns about several limited or driven axes is a gimbal: a cone is a pyramid."
        draft.approximate(message, link.joint.path)
    if is_breakable(link.joint):
        draft.approximate("A joint loaded past its breaking point is counted, but holds.", link.joint.path)
    return body


def joint_frames(mechanism: Mechanism, link: Link, coordinates: list[Coordinate]) -> tuple[Matrix, Matrix]:
    """Where a joint wants its child's frame, given its assembled parent, and where that frame is authored."""
    joint = link.joint
    near, far = joint.frame0_world, joint.frame1_world
    if link.parent != joint.body0 and link.child != joint.body1:
        near, far = far, near
    seat = mechanism.assembly.get(link.parent or "", IDENTITY) @ near
    for coordinate in coordinates:
        seat = coordinate.motion(coordinate.rest) @ seat
    return seat, far


def copy_placement(draft: Draft, link: Link) -> Matrix:
    """From where a closing joint's child is authored to where that joint would put it."""
    seat, far = joint_frames(draft.mechanism, link, draft.coordinates[link])
    placement: Matrix = seat @ np.linalg.inv(far)
    return placement


def _close_loop(draft: Draft, link: Link, copy: Any) -> None:
    seat, far = joint_frames(draft.mechanism, link, draft.coordinates[link])
    names = [f"{link.joint.path}:seat", f"{link.joint.path}:end"]
    ends = [(copy, seat), (draft.bodies[link.child], draft.placement(link.child) @ far)]
    for name, (body, frame) in zip(names, ends, strict=True):
        body.add_site(name=name, pos=frame[:3, 3], quat=quaternion(frame[:3, :3]))
    weld = _add_equality(draft, mujoco.mjtEq.mjEQ_WELD, mujoco.mjtObj.mjOBJ_SITE, *names)
    draft.equalities[link.joint.path].append(weld)
    weld.data[10] = 1.0  # The torque scale. At 0 the weld would be a ball joint.
    draft.approximate("A loop is closed by a stiff constraint, which gives slightly.", link.joint.path)


def add_mimics(draft: Draft) -> None:
    firsts = {coordinate.joint.path: coordinate for coordinate in draft.joints if coordinate.index == 0}
    for path, follower in firsts.items():
        if (mimic := follower.joint.mimic) is None:
            continue
        leader = firsts.get(mimic.leader)
        if leader is None or leader is follower:
            raise UnsimulableError(f"{path} mimics {mimic.leader}, which is not another hinge or slide.")
        names = draft.joints[follower].name, draft.joints[leader].name
        gearing = _add_equality(draft, mujoco.mjtEq.mjEQ_JOINT, mujoco.mjtObj.mjOBJ_JOINT, *names)
        draft.equalities[path].append(gearing)
        # MuJoCo relates the two joints' travels from the authored pose, not their positions.
        slack = mimic.offset + mimic.multiplier * leader.rest - follower.rest
        gearing.data[:5] = (slack, mimic.multiplier, 0, 0, 0)


def add_distance_joints(draft: Draft) -> None:
    for joint in draft.scene.joints:
        if not (joint.enabled and joint.type is JointType.DISTANCE and joint.distance_m):
            continue
        rope = draft.spec.add_tendon(**_stops(max(joint.distance_m[0], 0.0), joint.distance_m[1]))
        ends = [(joint.body0, joint.anchor0_world_m), (joint.body1, joint.anchor1_world_m)]
        for side, (body, anchor) in enumerate(ends):
            name = f"{joint.path}:{side}"
            draft.bodies[body].add_site(name=name, pos=transform_points(draft.placement(body), anchor))
            rope.wrap_site(name)


def _add_coordinate(draft: Draft, body: Any, coordinate: Coordinate) -> None:
    freedom = coordinate.freedom
    limited = math.isfinite(freedom.lower) or math.isfinite(freedom.upper)
    joint = draft.joints[coordinate] = body.add_joint(
        name=f"{coordinate.joint.path}:{coordinate.index}",
        type=mujoco.mjtJoint.mjJNT_HINGE if freedom.turns else mujoco.mjtJoint.mjJNT_SLIDE,
        pos=coordinate.point_m,
        axis=coordinate.direction,
        ref=coordinate.rest,
        **_losses(coordinate),
        **(_stops(freedom.lower, freedom.upper) if limited else {}),
    )
    if (drive := freedom.drive) and (drive.stiffness or drive.damping) and drive.max_effort > 0:
        draft.drives[coordinate] = _add_drive(draft, joint, drive)
        if drive.acceleration:
            message = "An acceleration drive is scaled by the inertia of the authored pose."
            draft.approximate(message, coordinate.joint.path)


def _add_drive(draft: Draft, joint: Any, drive: Drive) -> Any:
    """The whole law is the actuator's bias, which MuJoCo integrates implicitly. `Servos` clamps it."""
    actuator = draft.spec.add_actuator(
        trntype=mujoco.mjtTrn.mjTRN_JOINT, target=joint.name, biastype=mujoco.mjtBias.mjBIAS_AFFINE
    )
    constant = drive.stiffness * drive.target + drive.damping * drive.target_velocity
    actuator.biasprm[:3] = (constant, -drive.stiffness, -drive.damping)
    return actuator


def _add_equality(draft: Draft, kind: Any, between: Any, first: str, second: str) -> Any:
    return draft.spec.add_equality(
        type=kind, objtype=between, name1=first, name2=second, solref=HARD, solimp=impedance(JOINT_IMPEDANCE)
    )


def _stops(lower: float, upper: float) -> dict[str, Any]:
    lower, upper = np.clip([lower, upper], -NO_STOP, NO_STOP)
    return {
        "limited": mujoco.mjtLimited.mjLIMITED_TRUE,
        "range": (lower, max(upper, lower + LEAST_RANGE)),
        "solref_limit": HARD,
        "solimp_limit": impedance(JOINT_IMPEDANCE),
    }


def _losses(coordinate: Coordinate) -> dict[str, Any]:
    freedom = coordinate.freedom
    return {
        "damping": freedom.damping,
        "frictionloss": freedom.friction,
        "armature": freedom.armature,
        "solref_friction": HARD,
        "solimp_friction": impedance(JOINT_IMPEDANCE),
    }


def _is_unhindered(freedom: Freedom) -> bool:
    return freedom.drive is None and freedom.lower == -math.inf and freedom.upper == math.inf
