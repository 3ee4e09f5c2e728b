"""Bodies, their masses, their colliders and what those pass through."""

import numpy as np
import pytest

from tests.stages import BODY, COLLISION, MASS, faults, moved, named, prim, scene_of, unit_cube

BINDING = "rel material:binding:physics = </Rubber>"
RUBBER = prim(
    "Material",
    "Rubber",
    "float physics:density = 5\nfloat physics:dynamicFriction = 0.75",
    schemas=['"PhysicsMaterialAPI"'],
)


def body(name, *contents, schemas=()):
    return prim("Xform", name, *contents, schemas=[BODY, MASS, *schemas])


def cube(*contents, name="Shape"):
    return unit_cube(name, *contents, schemas=[MASS, '"MaterialBindingAPI"'])


def test_mass_follows_the_order_of_precedence(tmp_path):
    mass, density = "float physics:mass = {}".format, "float physics:density = {}".format
    bodies = [
        body("BodyMass", mass(1), density(4), cube(mass(2), density(3), BINDING)),
        body("ColliderMass", mass(0), density(4), cube(mass(2), density(3), BINDING)),
        body("ColliderDensity", density(4), cube(density(3), BINDING)),
        body("BodyDensity", density(4), cube(BINDING)),
        body("MaterialDensity", cube(BINDING)),
        body("Water", cube(), cube("bool physics:collisionEnabled = 0", name="Off")),
    ]
    scene = scene_of(tmp_path, RUBBER, *bodies)
    assert [found.mass_kg for found in scene.bodies] == pytest.approx([1, 2, 3, 4, 5, 1000])
    assert [collider.dynamic_friction for collider in scene.colliders] == [0.75] * 5 + [None] * 2
    assert scene.problems == ()


def test_centre_and_inertia_come_from_the_colliders_and_scale_with_the_mass(tmp_path):
    dumbbell = body("A", "float physics:mass = 12", cube(), cube(moved((2, 0, 0)), name="Far"))
    (found,) = scene_of(tmp_path, dumbbell).bodies
    assert found.centre_world_m == pytest.approx((1, 0, 0))
    assert found.inertia_world_kg_m2 == pytest.approx(np.diag([2, 14, 14]))


def test_a_computed_inertia_is_about_the_authored_centre(tmp_path):
    centre = "float physics:mass = 6\npoint3f physics:centerOfMass = (2, 0, 0)"
    for found in scene_of(tmp_path, body("Own", centre, cube()), body("Colliders", cube(centre))).bodies:
        assert found.inertia_world_kg_m2 == pytest.approx(np.diag([1, 25, 25]))


def test_authored_values_are_converted_and_placed(tmp_path):
    authored = """float physics:mass = 500
        point3f physics:centerOfMass = (10, 0, 0)
        float3 physics:diagonalInertia = (2e7, 3e7, 4e7)
        quatf physics:principalAxes = (0.70710678, 0, 0, 0.70710678)"""
    bodies = body("A", authored, moved(scale=(2, 2, 2))), body("Water", cube())
    metadata = 'metersPerUnit = 0.01\nkilogramsPerUnit = 0.001\nupAxis = "Z"'
    found, water = scene_of(tmp_path, *bodies, metadata=metadata).bodies
    assert (found.mass_kg, water.mass_kg) == pytest.approx((0.5, 0.001))
    assert found.centre_world_m == pytest.approx((0.2, 0, 0))
    assert found.inertia_world_kg_m2 == pytest.approx(np.diag([3, 4, 2]), abs=1e-6)
    assert np.linalg.det(found.world_from_body) == pytest.approx(1)


def test_impossible_masses_are_reported_and_kept(tmp_path):
    bodies = [
        body("Negative", "float physics:mass = -2", cube()),
        body("Lost", "float physics:mass = nan", cube()),
        body("Double", "double physics:mass = 2", cube()),
        body("Needle", "float3 physics:diagonalInertia = (1, 1, 5)", cube()),
        body("Ghost", cube("bool physics:collisionEnabled = 0")),
        prim("Xform", "Unapplied", "float physics:mass = 2", cube(), schemas=[BODY]),
        prim("Scope", "Scope", schemas=[BODY]),
    ]
    scene = scene_of(tmp_path, *bodies)
    masses = [found.mass_kg for found in scene.bodies]
    assert masses == pytest.approx([-2, np.nan, 1000, 1000, 0, 1000], nan_ok=True)
    assert np.isfinite(named(scene.bodies)["Ghost"].inertia_world_kg_m2).all()
    blamed = {(f"/{name}", "physics:mass") for name in ("Negative", "Lost", "Double", "Ghost", "Unapplied")}
    assert faults(scene) == blamed | {("/Needle", "physics:diagonalInertia"), ("/Scope", None)}


def test_a_nested_body_takes_the_colliders_below_it(tmp_path):
    scene = scene_of(tmp_path, body("Outer", cube(), body("Inner", cube())), unit_cube("Floor"))
    assert [collider.body for collider in scene.colliders] == ["/Outer", "/Outer/Inner", None]
    assert [found.mass_kg for found in scene.bodies] == pytest.approx([1000, 1000])


@pytest.mark.parametrize(("extra", "count"), [([], 2), (['"PhysxMeshMergeCollisionAPI"'], 1)])
def test_collision_on_an_xform_covers_the_shapes_below_it(tmp_path, extra, count):
    shapes = [prim("Cube", "Left", moved(scale=(-1, 1, 1))), prim("Cube", "Right", moved((4, 0, 0)))]
    scene = scene_of(tmp_path, body("A", prim("Xform", "Shapes", *shapes, schemas=[COLLISION, *extra])))
    assert [collider.group or collider.path for collider in scene.colliders] == ["/A/Shapes"] * count
    assert scene.bodies[0].mass_kg == pytest.approx(16_000)
    assert scene.bodies[0].centre_world_m == pytest.approx((2, 0, 0))


def test_colliders_that_cannot_work_are_problems(tmp_path):
    prims = [
        prim("Xform", "Empty", schemas=[COLLISION]),
        unit_cube(
            "Hull", 'uniform token physics:approximation = "hull"', schemas=['"PhysicsMeshCollisionAPI"']
        ),
        cube(BINDING, name="Unbound"),
    ]
    expected = {
        ("/Empty", None),
        ("/Hull", "physics:approximation"),
        ("/Unbound", "material:binding:physics"),
    }
    assert faults(scene_of(tmp_path, *prims)) == expected


def test_a_filtered_pair_is_the_same_from_either_side(tmp_path):
    filtering = ['"PhysicsFilteredPairsAPI"']
    bodies = [
        body("A", cube(), "rel physics:filteredPairs = [</B>, </Gone>]", schemas=filtering),
        body("B", cube(), "rel physics:filteredPairs = [</A>, </C/Shape>]", schemas=filtering),
        body("C", cube()),
    ]
    scene = scene_of(tmp_path, *bodies)
    assert scene.filtered_pairs == (("/A", "/B"), ("/B", "/C/Shape"))
    assert faults(scene) == {("/A", "physics:filteredPairs")}


@pytest.mark.parametrize(
    ("setting", "pairs"),
    [
        ("", [("/A", "/B/Shape")]),
        ("bool physics:invertFilteredGroups = 1", [("/A", "/B/Other"), ("/A", "/C")]),
        ('string physics:mergeGroup = "merged"', [("/A", "/B/Shape"), ("/B/Shape", "/C")]),
    ],
)
def test_collision_groups_become_pairs(tmp_path, setting, pairs):
    def group(name, member, *contents):
        return prim(
            "PhysicsCollisionGroup", name, f"rel collection:colliders:includes = <{member}>", *contents
        )

    groups = [
        group("First", "/A", "rel physics:filteredGroups = </Second>", setting),
        group("Second", "/B/Shape"),
        group("Third", "/C", 'string physics:mergeGroup = "merged"'),
    ]
    bodies = body("A", cube()), body("B", cube(), cube(name="Other")), body("C", cube())
    assert list(scene_of(tmp_path, *bodies, *groups).filtered_pairs) == pairs


def test_a_malformed_collision_group_does_not_lose_the_package(tmp_path):
    group = prim("PhysicsCollisionGroup", "Group", 'string collection:colliders:includes = "/Box"')
    scene = scene_of(tmp_path, body("Box", cube()), group)
    assert (len(scene.bodies), faults(scene)) == (1, {("/Group", None)})
