import math

import numpy as np
import pytest

from grading.scene.physics import Freedom, JointType
from tests.stages import BODY, faults, moved, named, prim, scene_of, unit_cube

PAIR = [unit_cube("A", schemas=[BODY]), unit_cube("B", schemas=[BODY])]
CENTIMETRES_AND_GRAMS = "metersPerUnit = 0.01\nkilogramsPerUnit = 0.001"


def joint(kind, name, *contents, schemas=(), bodies=("/A", "/B")):
    targets = [f"rel physics:body{side} = <{path}>" for side, path in enumerate(bodies) if path]
    return prim(f"Physics{kind}Joint", name, *targets, *contents, schemas=[f'"{one}"' for one in schemas])


def upper(found):
    return found.freedoms[0].upper


# What is authored, the attribute that is blamed, and what a simulator then has.
TRAPS = {
    "lower_case_axis": ('uniform token physics:axis = "z"', "physics:axis", lambda j: j.axis == 0),
    "string_axis": ('uniform string physics:axis = "Z"', "physics:axis", lambda j: j.axis == 0),
    "double_limit": ("double physics:upperLimit = 90", "physics:upperLimit", lambda j: upper(j) == math.inf),
    "int_limit": ("int physics:upperLimit = 90", "physics:upperLimit", lambda j: upper(j) == math.inf),
    "nan_limit": ("float physics:upperLimit = nan", "physics:upperLimit", lambda j: upper(j) == math.inf),
    "sampled_limit": (
        "float physics:upperLimit.timeSamples = {0: 90}",
        "physics:upperLimit",
        lambda j: upper(j) == math.inf,
    ),
    "miscased_limit": ("float physics:upperlimit = 9", "physics:upperlimit", lambda j: upper(j) == math.inf),
    "bare_limit": ("float upperLimit = 9", "upperLimit", lambda j: upper(j) == math.inf),
    "inverted_limits": (
        "float physics:lowerLimit = 90\nfloat physics:upperLimit = 0",
        "physics:lowerLimit",
        lambda j: j.freedoms[0].lower > upper(j),
    ),
    "double_anchor": (
        "double3 physics:localPos0 = (1, 2, 3)",
        "physics:localPos0",
        lambda j: not j.anchor0_world_m.any(),
    ),
    "nan_anchor": (
        "point3f physics:localPos1 = (nan, 0, 0)",
        "physics:localPos1",
        lambda j: np.isnan(j.anchor1_world_m[0]),
    ),
    "zero_rotation": (
        "quatf physics:localRot0 = (0, 0, 0, 0)",
        "physics:localRot0",
        lambda j: np.allclose(j.frame0_world, np.eye(4)),
    ),
    "missing_body": ("rel physics:body1 = </Gone>", "physics:body1", lambda j: j.body1 is None),
    "body_as_text": ('string physics:body1 = "/B"', "physics:body1", lambda j: j.body1 is None),
    "two_bodies": ("rel physics:body1 = [</B>, </A>]", "physics:body1", lambda j: j.body1 == "/B"),
    "to_itself": ("rel physics:body1 = </A>", "physics:body1", lambda j: j.body1 == j.body0),
    "drive_without_schema": (
        "float drive:angular:physics:stiffness = 1",
        "drive:angular:physics:stiffness",
        lambda j: j.freedoms[0].drive is None,
    ),
}


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    joints = [joint("Revolute", name, trap[0], bodies=["/A"]) for name, trap in TRAPS.items()]
    return scene_of(tmp_path_factory.mktemp("traps"), *PAIR, *joints)


@pytest.mark.parametrize("name", TRAPS)
def test_damage_that_the_parser_hides_is_reported_and_not_mended(trapped, name):
    _, attribute, as_simulated = TRAPS[name]
    assert [problem.attribute for problem in trapped.problems if problem.path == f"/{name}"] == [attribute]
    assert as_simulated(named(trapped.joints)[name])


def test_a_default_beside_time_samples_and_a_blocked_value_are_no_problem(tmp_path):
    contents = "float physics:upperLimit = 180", "float physics:upperLimit.timeSamples = {0: 9}"
    scene = scene_of(tmp_path, *PAIR, joint("Revolute", "J", *contents, "float physics:lowerLimit = None"))
    assert scene.joints[0].freedoms == (Freedom(True, 0, -math.inf, math.pi),)
    assert scene.problems == ()


def test_a_joint_of_no_known_type_or_between_no_bodies_is_a_problem(tmp_path):
    scene = scene_of(tmp_path, joint("Hinge", "Typo", bodies=()), joint("Fixed", "Idle", bodies=()))
    assert faults(scene) == {("/Typo", None), ("/Idle", "physics:body1")}


def test_a_frame_is_relative_to_its_target_even_below_a_tiny_mirrored_body(tmp_path):
    handle = prim("Xform", "Handle", moved((1e4, 0, 0), turn=(0, 0, 90)))
    body = unit_cube("A", moved((0, 0, 5), scale=(1e-4, 1e-4, 1e-4)), handle, schemas=[BODY])
    mirrored = unit_cube("B", moved(scale=(-2, 1, 1)), schemas=[BODY])
    anchors = "point3f physics:localPos0 = (10000, 0, 0)", "point3f physics:localPos1 = (1, 0, 0)"
    hinge = joint("Revolute", "J", *anchors, bodies=["/A/Handle", "/B"])
    (found,) = scene_of(tmp_path, body, mirrored, hinge, metadata='metersPerUnit = 1\nupAxis = "Z"').joints
    assert found.body0 == "/A"
    assert found.anchor0_world_m == pytest.approx((1, 5, -1))
    assert found.axis_world == pytest.approx((0, 0, -1), abs=1e-6)
    assert found.anchor1_world_m == pytest.approx((-2, 0, 0))
    assert np.linalg.det(found.frame1_world) == pytest.approx(1)


def test_drives_limits_and_resistance_become_si(tmp_path):
    def driven(kind, name, axis, *more):
        fields = ("stiffness", "damping", "targetPosition", "maxForce")
        values = [f"float drive:{axis}:physics:{field} = 1" for field in fields]
        return joint(kind, name, *values, *more, schemas=[f"PhysicsDriveAPI:{axis}"])

    joints = [
        driven("Revolute", "Hinge", "angular", "float newton:damping = 1", "float physxJoint:armature = 1"),
        driven(
            "Prismatic", "Slide", "linear", "float physics:upperLimit = 30", "double mjc:frictionloss = 1"
        ),
        driven("Prismatic", "Quick", "linear", 'uniform token drive:linear:physics:type = "acceleration"'),
    ]
    scene = scene_of(tmp_path, *PAIR, *joints, metadata=CENTIMETRES_AND_GRAMS)
    hinge, slide, quick = (found.freedoms[0] for found in scene.joints)
    torque, degree = 1e-7, math.pi / 180
    assert (hinge.drive.stiffness, hinge.drive.damping, hinge.damping) == pytest.approx([torque / degree] * 3)
    assert (hinge.drive.target, hinge.drive.max_effort, hinge.armature) == pytest.approx(
        (degree, torque, torque)
    )
    assert (slide.drive.stiffness, slide.drive.target, slide.upper) == pytest.approx((1e-3, 0.01, 0.3))
    assert (slide.drive.max_effort, slide.friction) == pytest.approx((1e-5, 1e-5))
    assert (quick.drive.acceleration, quick.drive.stiffness) == (True, pytest.approx(1))


def test_balls_ropes_and_general_joints_have_their_freedoms(tmp_path):
    locked = ("transX", "transY", "rotX", "rotY")
    limits = [f"float limit:{axis}:physics:low = 1\nfloat limit:{axis}:physics:high = -1" for axis in locked]
    schemas = [f"PhysicsLimitAPI:{axis}" for axis in (*locked, "rotZ")]
    joints = [
        joint("Spherical", "Ball", "float physics:coneAngle0Limit = 90"),
        joint("Distance", "Rope", "float physics:maxDistance = 2", "float physics:breakForce = 3.4028235e38"),
        joint("", "General", *limits, "float limit:rotZ:physics:high = 180", schemas=schemas),
    ]
    ball, rope, general = scene_of(tmp_path, *PAIR, *joints).joints
    assert [freedom.upper for freedom in ball.freedoms] == [math.inf, math.inf, math.pi / 2]
    assert (rope.distance_m, rope.break_force_n) == ((0, 2), math.inf)
    assert general.type is JointType.D6
    assert general.freedoms == (Freedom(False, 2), Freedom(True, 2, upper=math.pi))


def test_the_three_mimic_schemas_agree(tmp_path):
    newton = "rel newton:mimicJoint = </Leader>\nfloat newton:mimicCoef1 = 2\nfloat newton:mimicCoef0 = 180"
    mujoco = f"rel mjc:target = </Leader>\ndouble mjc:coef1 = 2\ndouble mjc:coef0 = {math.pi}"
    prefix = "physxMimicJoint:rotX"
    physx = (
        f"rel {prefix}:referenceJoint = </Leader>\nfloat {prefix}:gearing = -2\nfloat {prefix}:offset = -180"
    )
    joints = [
        joint("Revolute", "Leader", "rel newton:mimicJoint = </Leader>", schemas=["NewtonMimicAPI"]),
        joint("Revolute", "Newton", newton, schemas=["NewtonMimicAPI"]),
        joint("Revolute", "Mujoco", mujoco, schemas=["MjcEqualityJointAPI"]),
        joint("Revolute", "Physx", physx, schemas=["PhysxMimicJointAPI:rotX"]),
    ]
    scene = scene_of(tmp_path, *PAIR, *joints)
    assert faults(scene) == {("/Leader", "newton:mimicJoint")}
    for found in scene.joints[1:]:
        assert found.mimic.leader == "/Leader"
        assert (found.mimic.multiplier, found.mimic.offset) == pytest.approx((2, math.pi))


def test_an_articulation_holds_what_its_root_is_jointed_to(tmp_path):
    root = ["PhysicsArticulationRootAPI"]
    prims = [
        unit_cube("C", schemas=[BODY]),
        joint("Fixed", "Mount", "bool newton:selfCollisionEnabled = 0", schemas=root, bodies=[None, "/A"]),
        joint("Revolute", "Hinge"),
        joint("Revolute", "Loop", "bool physics:excludeFromArticulation = 1", bodies=["/B", "/C"]),
        prim("Xform", "Empty", schemas=[f'"{root[0]}"']),
    ]
    scene = scene_of(tmp_path, *PAIR, *prims)
    assert (scene.articulations[0].bodies, scene.articulations[0].self_collision) == (("/A", "/B"), False)
    assert faults(scene) == {("/Empty", None)}


def test_a_joint_to_a_static_collider_is_to_the_world_and_filters_the_pair(tmp_path):
    scene = scene_of(
        tmp_path, *PAIR, unit_cube("Wall", moved((1, 2, 3))), joint("Revolute", "J", bodies=["/Wall", "/B"])
    )
    assert (scene.joints[0].body0, tuple(scene.joints[0].anchor0_world_m)) == (None, (1, 2, 3))
    assert (scene.filtered_pairs, scene.problems) == ((("/B", "/Wall"),), ())
