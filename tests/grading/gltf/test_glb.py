import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from grading.gltf.glb import scene_to_glb
from grading.scene.arrays import transform_points
from grading.scene.geometry import Mesh, Motion, Shape, ShapeKind, Visual
from grading.scene.materials import Material, Texture
from grading.scene.model import Scene
from grading.scene.physics import Body, Collider
from grading.scene.shapes import shape_mesh
from tests.grading.gltf.inspection import Glb, matrix_of, needs_validator, validator_errors
from tests.grading.usd.confined.drawn_stages import material, mesh, read_stage

BOX = shape_mesh(Shape(ShapeKind.BOX, (1, 2, 3)))
TURNED = np.array([[0.0, -1, 0, 5], [1, 0, 0, 6], [0, 0, 1, 7], [0, 0, 0, 1]])
SHEARED = np.array([[1.0, 2, 0, 0], [0, 1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]])


def body(path, frame):
    return Body(path, frame, 1.0, np.zeros(3), np.eye(3))


def test_bodies_carry_their_visuals_and_colliders_have_a_scene_of_their_own():
    scene = Scene(
        meshes=(BOX,),
        bodies=(body("/Door", TURNED),),
        visuals=(Visual("/Door/Panel", 0, TURNED, "/Door"), Visual("/Floor", 0, np.eye(4))),
        colliders=(Collider("/Door/Hull", 0, TURNED, "/Door"),),
    )
    glb = Glb(scene_to_glb(scene))
    nodes = glb.json["nodes"]
    visible, colliders = glb.json["scenes"]
    door, floor = (nodes[index] for index in visible["nodes"])
    (panel,) = (nodes[index] for index in door["children"])
    (hull,) = (nodes[index] for index in colliders["nodes"])
    assert (door["name"], door["extras"]) == ("/Door", {"path": "/Door", "role": "body"})
    assert (panel["name"], panel["extras"]["path"], panel["mesh"]) == (
        "/Door/Panel",
        "/Door/Panel",
        floor["mesh"],
    )
    assert (colliders["name"], hull["extras"]["path"], hull["extras"]["body"]) == (
        "colliders",
        "/Door/Hull",
        "/Door",
    )
    assert matrix_of(door) == pytest.approx(TURNED)
    assert matrix_of(panel) == pytest.approx(np.eye(4))
    assert len(glb.json["accessors"]) == 3
    assert "/Door" in str(glb.json["extras"]["simrepair"])


@given(arrays(float, (3, 4), elements=st.sampled_from([0.0, 1.0, -1.0, 0.3, 2.5, -40.0])))
def test_any_matrix_places_its_mesh_exactly_be_it_sheared_mirrored_or_flat(rows):
    matrix = np.vstack([rows, [0, 0, 0, 1]])
    (drawn,) = Glb(scene_to_glb(Scene(meshes=(BOX,), visuals=(Visual("/Box", 0, matrix),)))).drawn()
    assert drawn.path == "/Box"
    assert drawn.triangles == pytest.approx(transform_points(matrix, BOX.points)[drawn.indices], abs=1e-4)


def test_a_mirrored_box_still_faces_outwards():
    (drawn,) = Glb(scene_to_glb(Scene(meshes=(BOX,), visuals=(Visual("/Box", 0, SHEARED),)))).drawn()
    assert np.linalg.det(drawn.triangles).sum() / 6 == pytest.approx(48)


@pytest.mark.parametrize(
    ("look", "mode"),
    [
        (Material("/Solid"), None),
        (Material("/Glass", opacity=0.5), "BLEND"),
        (Material("/Leaf", opacity=0.5, opacity_threshold=0.25), "MASK"),
    ],
)
def test_opacity_chooses_the_alpha_mode(look, mode):
    scene = Scene(meshes=(BOX,), materials=(look,), visuals=(Visual("/Box", 0, np.eye(4), material=0),))
    assert Glb(scene_to_glb(scene)).json["materials"][0].get("alphaMode") == mode


def test_a_missing_texture_is_magenta():
    look = Material("/Lost", normal_texture=Texture(None, "gone.png"))
    scene = Scene(meshes=(BOX,), materials=(look,), visuals=(Visual("/Box", 0, np.eye(4), material=0),))
    (written,) = Glb(scene_to_glb(scene)).json["materials"]
    assert written["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 1, 1]


ABSURD_STAGE = (
    material(
        "color3f inputs:emissiveColor = (1e9, -1, 0)\nfloat inputs:ior = 0.1\nfloat inputs:opacity = inf"
    )
    + mesh("Flat", [(0, 0, 0)] * 4, scheme="catmullClark", more="rel material:binding = </Look>")
    + mesh("Blind", more="normal3f[] normals = [(0, 0, 0), (0, 0, 9), (1e-30, 0, 0), (1, 0, 0)]")
    + mesh("Garish", more='float[] primvars:displayOpacity = [-1, 9, 0, 1] (interpolation = "vertex")')
    + """def Cube "Lost" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
        double3 xformOp:translate = (nan, 0, inf)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Cube "Crushed" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
        float physics:mass = nan
        double3 xformOp:scale = (0, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:scale"]
    }
    def PhysicsRevoluteJoint "Hinge" {
        rel physics:body0 = </Lost>
        rel physics:body1 = </Crushed>
        point3f physics:localPos1 = (nan, inf, 1e38)
    }"""
)


@needs_validator
def test_no_damage_or_edge_case_makes_an_invalid_glb(tmp_path):
    most_points = Mesh(np.ones((65_536, 3), np.float32), np.array([[0, 1, 65_535]], np.uint32))
    shearing = Motion(np.array([0.0, 1.0, 2.0]), np.array([TURNED, SHEARED, np.diag([0.0, 0, 0, 1])]))
    scenes = {
        "empty": Scene(),
        "absurd": read_stage(tmp_path, ABSURD_STAGE),
        "sheared": Scene(meshes=(BOX,), visuals=(Visual("/Box", 0, SHEARED),)),
        "shearing": Scene(meshes=(BOX,), visuals=(Visual("/Box", 0, TURNED, motion=shearing),)),
        "reserved index": Scene(meshes=(most_points,), visuals=(Visual("/Dust", 0, np.eye(4)),)),
    }
    assert len(scenes["absurd"].visuals) == 4
    glbs = {name: scene_to_glb(scene) for name, scene in scenes.items()}
    glbs["control"] = glbs["sheared"].replace(b'"count":24', b'"count":99')
    assert list(validator_errors(glbs, tmp_path)) == ["control"]
