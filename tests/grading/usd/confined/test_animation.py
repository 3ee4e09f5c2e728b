import numpy as np
import pytest

from grading.gltf.glb import scene_to_glb
from tests.grading.gltf.inspection import Glb
from tests.grading.usd.confined.drawn_stages import approximations, faults, mesh, read_stage, world_triangles

ONE_SECOND = "startTimeCode = 10\nendTimeCode = 18\ntimeCodesPerSecond = 8"
IDENTITY = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"


def wheel(last_angle):
    return f"""def Xform "Wheel" {{
        float xformOp:rotateZ.timeSamples = {{ 10: 0, 18: {last_angle} }}
        uniform token[] xformOpOrder = ["xformOp:rotateZ"]
        def Cube "Weight" {{
            double3 xformOp:translate = (2, 0, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }}
    }}
    def Cube "Still" {{}}"""


def test_a_full_turn_between_two_keys_carries_the_children_round(tmp_path):
    scene = read_stage(tmp_path, wheel(360), ONE_SECOND)
    assert scene.visuals[1].motion is None
    glb = Glb(scene_to_glb(scene))
    (animation,) = glb.json["animations"]
    samplers = {
        channel["target"]["path"]: animation["samplers"][channel["sampler"]]
        for channel in animation["channels"]
    }
    assert set(samplers) == {"translation", "rotation"}
    assert glb.array(samplers["translation"]["input"])[::2, 0].tolist() == [0, 0.25, 0.5, 0.75, 1]
    quarters = glb.array(samplers["translation"]["output"])[::2, :2]
    assert quarters == pytest.approx(np.array([(2, 0), (0, 2), (-2, 0), (0, -2), (2, 0)]), abs=1e-6)
    turns = glb.array(samplers["rotation"]["output"])
    assert ((turns[1:] * turns[:-1]).sum(axis=1) > 0).all()


def test_an_animation_that_reaches_nan_is_a_fault_and_is_not_played(tmp_path):
    scene = read_stage(tmp_path, wheel("nan"), ONE_SECOND)
    assert scene.visuals[0].motion is None
    assert faults(scene) == [("geometry", "/Wheel/Weight", "xformOpOrder")]


def skinned(joint_indices):
    skin = f"""rel skel:skeleton = </Rig/Bones>
        int[] primvars:skel:jointIndices = {joint_indices} (interpolation = "vertex"\nelementSize = 1)
        float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex"\nelementSize = 1)
        normal3f[] normals = [(0, 1, 1), (0, 1, 1), (0, 1, 1), (0, 1, 1)]
        uniform token[] skel:blendShapes = ["wide"]
        rel skel:blendShapeTargets = </Rig/Wide>"""
    api = '(prepend apiSchemas = ["SkelBindingAPI"])'
    return f"""def SkelRoot "Rig" {{
        def Skeleton "Bones" {api} {{
            uniform token[] joints = ["hip"]
            uniform matrix4d[] bindTransforms = [{IDENTITY}]
            uniform matrix4d[] restTransforms = [{IDENTITY}]
            rel skel:animationSource = </Rig/Pose>
        }}
        def SkelAnimation "Pose" {{
            uniform token[] joints = ["hip"]
            float3[] translations = [(5, 0, 0)]
            quatf[] rotations = [(0, 0, 0, 1)]
            half3[] scales = [(1, 1, 1)]
            uniform token[] blendShapes = ["wide"]
            float[] blendShapeWeights = [0.5]
        }}
        def BlendShape "Wide" {{
            uniform vector3f[] offsets = [(0, 0, 0), (2, 0, 0), (2, 0, 0), (0, 0, 0)]
        }}
        {mesh("Skin", more=skin, metadata=api)}
    }}"""


def test_a_skinned_mesh_takes_its_blend_shapes_and_then_its_pose_with_its_normals(tmp_path):
    scene = read_stage(tmp_path, skinned([0, 0, 0, 0]))
    assert world_triangles(scene)[0] == pytest.approx(np.array([(5, 0, 0), (3, 0, 0), (3, -1, 0)]))
    assert scene.meshes[0].normals[0] == pytest.approx([0, -(0.5**0.5), 0.5**0.5])
    assert approximations(scene) == ["The skinned mesh is drawn in its first pose."]


def test_a_skin_that_names_a_missing_joint_is_drawn_as_modelled(tmp_path):
    scene = read_stage(tmp_path, skinned([0, 0, 0, 7]))
    assert world_triangles(scene)[0].tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0]]
    assert faults(scene) == [("geometry", "/Rig/Skin", "primvars:skel:jointIndices")]


def test_changing_visibility_is_listed(tmp_path):
    lamp = 'def Cube "Lamp" {\ntoken visibility.timeSamples = {10: "inherited", 12: "invisible"}\n}'
    scene = read_stage(tmp_path, lamp, ONE_SECOND)
    assert len(scene.visuals) == 1
    assert approximations(scene)[0].startswith("Visibility changes")
