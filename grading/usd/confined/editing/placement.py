"""Where prims and joint frames are. Matrices here are in stage units and act on column vectors."""

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom

from grading.scene.arrays import Floats, Matrix, transform_points
from grading.usd import steps
from grading.usd.confined.editing.workpiece import Workpiece, matching
from grading.usd.confined.reading import first_frame

TRANSFORM = r"xformOp:.*|xformOpOrder"
_DECIMALS = 12  # Drops the noise of a matrix product, which would show which prim was moved.


def local_matrix(prim: Usd.Prim) -> Matrix:
    if not prim.IsA(UsdGeom.Xformable):
        return np.eye(4)
    return np.array(UsdGeom.Xformable(prim).GetLocalTransformation(first_frame(prim.GetStage()))).T


def stage_matrix(prim: Usd.Prim) -> Matrix:
    return np.array(UsdGeom.XformCache(first_frame(prim.GetStage())).GetLocalToWorldTransform(prim)).T


def is_animated(prim: Usd.Prim) -> bool:
    return any(attribute.GetNumTimeSamples() for attribute in matching(prim, TRANSFORM))


def set_local_matrix(prim: Usd.Prim, matrix: Matrix) -> None:
    """As translate, orient and scale, or as one matrix where those cannot hold it."""
    resets = UsdGeom.Xformable(prim).GetResetXformStack()
    types = Sdf.ValueTypeNames
    with np.errstate(all="ignore"):
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * [np.sign(np.linalg.det(matrix[:3, :3])), 1, 1]
        rotation = matrix[:3, :3] / scale
    if np.abs(rotation.T @ rotation - np.eye(3)).max() < 1e-6:
        operations = {
            "xformOp:translate": (types.Double3, Gf.Vec3d(*_tidy(matrix[:3, 3]))),
            "xformOp:orient": (types.Quatf, quaternion(rotation)),
            "xformOp:scale": (types.Float3, Gf.Vec3f(*scale)),
        }
    else:
        operations = {"xformOp:transform": (types.Matrix4d, Gf.Matrix4d(matrix.T.tolist()))}
    spec = prim.GetStage().GetRootLayer().GetPrimAtPath(prim.GetPath())
    old = [spec.properties[attribute.GetName()] for attribute in matching(prim, TRANSFORM)]
    with Sdf.ChangeBlock():
        for attribute in old:
            spec.RemoveProperty(attribute)
        for name, (type_name, value) in operations.items():
            Sdf.AttributeSpec(spec, name, type_name).default = value
        order = Sdf.AttributeSpec(spec, "xformOpOrder", types.TokenArray, Sdf.VariabilityUniform)
        order.default = ["!resetXformStack!"] * resets + list(operations)


def set_stage_matrix(prim: Usd.Prim, matrix: Matrix) -> None:
    resets = UsdGeom.Xformable(prim).GetResetXformStack()
    set_local_matrix(prim, matrix if resets else np.linalg.pinv(stage_matrix(prim.GetParent())) @ matrix)


def quaternion(rotation: Floats) -> Gf.Quatf:
    turn = Gf.Matrix3d(rotation.T.tolist()).ExtractRotation().GetQuat()
    parts = np.array([turn.GetReal(), *turn.GetImaginary()])
    return Gf.Quatf(*_tidy(-parts if parts[0] < 0 else parts))


def rotation_of(matrix: Matrix) -> Floats:
    """Without scale or shear."""
    rigid = Gf.Matrix4d(matrix.T.tolist()).RemoveScaleShear()
    return np.array(Gf.Matrix3d(rigid.ExtractRotationQuat())).T


def carrier(joint: Usd.Prim, side: int) -> Usd.Prim:
    """The prim whose space a joint's frame is given in. The pseudo-root stands for the world."""
    stage = joint.GetStage()
    targets = joint.GetRelationship(f"physics:body{side}").GetTargets()
    return (targets and stage.GetPrimAtPath(targets[0])) or stage.GetPseudoRoot()


def joint_frame(joint: Usd.Prim, side: int) -> Matrix:
    carried = stage_matrix(carrier(joint, side))
    turn = Gf.Quatd(joint.GetAttribute(f"physics:localRot{side}").Get()).GetNormalized()
    frame = np.eye(4)
    frame[:3, :3] = rotation_of(carried) @ np.array(Gf.Matrix3d(turn)).T
    frame[:3, 3] = transform_points(carried, np.array(joint.GetAttribute(f"physics:localPos{side}").Get()))
    return frame


def set_joint_frame(work: Workpiece, joint: Usd.Prim, side: int, frame: Matrix) -> None:
    """Writes only the half that changes, so that the other keeps its digits."""
    carried, before = stage_matrix(carrier(joint, side)), joint_frame(joint, side)
    if not np.allclose(before[:3, 3], frame[:3, 3], rtol=0, atol=1e-9):
        position = transform_points(np.linalg.pinv(carried), frame[:3, 3])
        work.author(joint, f"physics:localPos{side}", Gf.Vec3f(*_tidy(position)))
    if not np.allclose(before[:3, :3], frame[:3, :3], rtol=0, atol=1e-9):
        work.author(joint, f"physics:localRot{side}", quaternion(rotation_of(carried).T @ frame[:3, :3]))


def move(work: Workpiece, step: steps.Move) -> None:
    prim = work.prim(step.path)
    set_stage_matrix(prim, work.in_stage(step.motion) @ stage_matrix(prim))
    work.moved = True


def move_frames(work: Workpiece, step: steps.MoveFrames) -> None:
    joint = work.prim(step.path)
    for side in step.sides:
        set_joint_frame(work, joint, side, work.in_stage(step.motion) @ joint_frame(joint, side))


def reconnect(work: Workpiece, step: steps.Reconnect) -> None:
    joint = work.prim(step.path)
    frame = joint_frame(joint, step.side)
    joint.GetRelationship(f"physics:body{step.side}").SetTargets([step.body])
    set_joint_frame(work, joint, step.side, frame)


def _tidy(values: Floats) -> list[float]:
    return [float(value) for value in np.round(values, _DECIMALS) + 0.0]  # Adding zero turns −0 into 0.
