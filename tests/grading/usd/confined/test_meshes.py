import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.records.errors import PackageError
from grading.scene.bounds import visible_bounds
from tests.grading.usd.confined.drawn_stages import (
    BOUND,
    SQUARE,
    approximations,
    area_vectors,
    faults,
    material,
    mesh,
    read_stage,
    world_triangles,
)

STRIP = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0)]
STRIP_FACES = [(0, 1, 4, 3), (1, 2, 5, 4)]
ROOF = [(0, 0, 0), (1, 0, 1), (2, 0, 0), (0, 1, 0), (1, 1, 1), (2, 1, 0)]
RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


@settings(max_examples=12)
@given(radii=st.lists(st.sampled_from([1, 2, 7]), min_size=4, max_size=14), sense=st.sampled_from([1, -1]))
def test_any_simple_polygon_is_covered_exactly_and_keeps_its_facing(tmp_path_factory, radii, sense):
    step = sense * 2 * math.pi / len(radii)
    outline = [
        (0.0, radius * math.cos(i * step), radius * math.sin(i * step)) for i, radius in enumerate(radii)
    ]
    scene = read_stage(tmp_path_factory.mktemp("star"), mesh(points=outline, faces=[range(len(radii))]))
    along_x = sense * area_vectors(scene)[:, 0]
    assert len(along_x) == len(radii) - 2
    assert along_x.min() > -1e-5
    assert along_x.sum() == pytest.approx(
        np.dot(radii, np.roll(radii, 1)) * abs(math.sin(step)) / 2, rel=1e-5
    )


@pytest.mark.parametrize("first", range(4))
def test_a_dart_is_cut_through_its_notch_whichever_corner_comes_first(tmp_path, first):
    dart = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]
    scene = read_stage(tmp_path, mesh(points=dart, faces=[np.roll(range(4), first).tolist()]))
    assert area_vectors(scene)[:, 2].tolist() == [2, 2]


def test_concave_faces_are_found_throughout_a_large_mesh(tmp_path):
    dart = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]
    scene = read_stage(tmp_path, mesh(points=dart, faces=[(0, 1, 2, 3)] * 9_000))
    assert area_vectors(scene)[:, 2].tolist() == [2] * 18_000


def test_a_left_handed_mesh_faces_the_other_way(tmp_path):
    scene = read_stage(tmp_path, mesh(more='uniform token orientation = "leftHanded"'))
    assert area_vectors(scene).sum(axis=0).tolist() == [0, 0, -1]


def test_a_flipped_face_stays_flipped_and_keeps_its_normals(tmp_path):
    normals = 'normal3f[] normals = [(0, 0, 1), (0, 0, 1)] (interpolation = "uniform")'
    scene = read_stage(tmp_path, mesh(points=STRIP, faces=[(0, 1, 4, 3), (4, 5, 2, 1)], more=normals))
    assert np.sign(area_vectors(scene)[:, 2]).tolist() == [1, 1, -1, -1]
    assert (scene.meshes[0].normals == (0, 0, 1)).all()
    assert not scene.visuals[0].double_sided


def test_a_hole_is_not_drawn_and_does_not_count_towards_the_bounds(tmp_path):
    scene = read_stage(tmp_path, mesh(points=STRIP, faces=STRIP_FACES, more="int[] holeIndices = [0]"))
    assert visible_bounds(scene).lower.tolist() == [1, 0, 0]
    assert faults(scene) == []


@pytest.mark.parametrize(
    ("interpolation", "values", "indices", "left_face", "points"),
    [
        ("uniform", [RED, GREEN], None, {RED}, 8),
        ("vertex", [RED, GREEN, BLUE] * 2, None, {RED, GREEN}, 6),
        ("varying", [RED, GREEN, BLUE], [2, 1, 0, 2, 1, 0], {BLUE, GREEN}, 6),
        ("faceVarying", [BLUE] * 4 + [RED] * 4, None, {BLUE}, 8),
        ("faceVarying", [RED, GREEN, BLUE], [0, 1, 1, 0, 1, 2, 2, 1], {RED, GREEN}, 6),
    ],
)
def test_colours_reach_their_corners_and_split_only_the_points_that_need_it(
    tmp_path, interpolation, values, indices, left_face, points
):
    colours = f'color3f[] primvars:displayColor = {values} (interpolation = "{interpolation}")\n'
    colours += f"int[] primvars:displayColor:indices = {indices}" if indices else ""
    scene = read_stage(tmp_path, mesh(points=STRIP, faces=STRIP_FACES, more=colours))
    (drawn,) = scene.meshes
    assert {tuple(colour) for colour in drawn.colours[drawn.triangles[:2].ravel(), :3]} == left_face
    assert len(drawn.points) == points
    assert scene.materials[scene.visuals[0].material].base_colour == (1, 1, 1)


def test_every_face_of_a_fan_keeps_its_own_colour_at_the_hub(tmp_path):
    rim = [(math.cos(step / 5), math.sin(step / 5), 0) for step in range(31)]
    shades = [(step / 32, 0, 0) for step in range(30)]
    colours = f'color3f[] primvars:displayColor = {shades} (interpolation = "uniform")'
    faces = [(31, step, step + 1) for step in range(30)]
    (fan,) = read_stage(tmp_path, mesh(points=[*rim, (0, 0, 0)], faces=faces, more=colours)).meshes
    assert fan.colours[fan.triangles, 0].tolist() == [[red] * 3 for red, _, _ in shades]


def test_a_constant_display_colour_is_inherited_and_becomes_a_material(tmp_path):
    parent = "color3f[] primvars:displayColor = [(0, 0.5, 1)]\nfloat[] primvars:displayOpacity = [0.25]"
    scene = read_stage(tmp_path, f'def Xform "Group" {{\n{parent}\n{mesh()}\ndef Sphere "Ball" {{}}\n}}')
    assert [visual.material for visual in scene.visuals] == [0, 0]
    assert (scene.materials[0].base_colour, scene.materials[0].opacity) == ((0, 0.5, 1), 0.25)


def test_subsets_take_their_own_materials_and_the_other_faces_the_meshs(tmp_path):
    subset = f"""rel material:binding = </Green>
        def GeomSubset "Right" {BOUND} {{
            uniform token familyName = "materialBind"
            int[] indices = [1, 9]
            rel material:binding = </Red>
        }}"""
    looks = material(f"color3f inputs:diffuseColor = {RED}", "Red")
    looks += material(f"color3f inputs:diffuseColor = {GREEN}", "Green")
    scene = read_stage(tmp_path, looks + mesh(points=STRIP, faces=STRIP_FACES, more=subset))
    left_edges = {
        scene.materials[visual.material].base_colour: scene.meshes[visual.mesh].points[:, 0].min()
        for visual in scene.visuals
    }
    assert left_edges == {GREEN: 0, RED: 1}
    assert faults(scene) == [("geometry", "/Mesh/Right", "indices")]


def test_a_subdivision_mesh_is_smooth_and_says_that_it_is_not_subdivided(tmp_path):
    scene = read_stage(tmp_path, mesh(points=ROOF, faces=STRIP_FACES, scheme="catmullClark"))
    assert scene.meshes[0].normals[[1, 4]] == pytest.approx(np.array([(0, 0, 1)] * 2))
    assert "control mesh" in approximations(scene)[0]


def test_a_crease_stays_sharp_while_the_next_edge_is_smooth(tmp_path):
    points = [*ROOF, (3, 0, 0), (3, 1, 0)]
    crease = "int[] creaseIndices = [1, 4]\nint[] creaseLengths = [2]\nfloat[] creaseSharpnesses = [10]"
    scene = read_stage(tmp_path, mesh("Roof", points, [*STRIP_FACES, (2, 6, 7, 5)], crease, "catmullClark"))
    (roof,) = scene.meshes
    assert len(roof.points) == 10
    ridge = roof.normals[roof.points[:, 0] == 1]
    assert sorted(ridge[:, 0]) == pytest.approx([-(0.5**0.5)] * 2 + [0.5**0.5] * 2)


def test_normals_that_only_repeat_the_faces_are_left_out(tmp_path):
    normals = 'normal3f[] normals = [(-1, 0, 1), (1, 0, 1)] (interpolation = "uniform")'
    scene = read_stage(tmp_path, mesh(points=ROOF, faces=STRIP_FACES, more=normals))
    assert (scene.meshes[0].normals, len(scene.meshes[0].points), scene.problems) == (None, 6, ())


def test_face_normals_that_lean_a_little_are_left_out_and_listed(tmp_path):
    scene = read_stage(tmp_path, mesh(more='normal3f[] normals = [(0.05, 0, 1)] (interpolation = "uniform")'))
    assert scene.meshes[0].normals is None
    assert "a few degrees" in approximations(scene)[0]


@pytest.mark.parametrize(
    ("sound", "damaged", "attribute", "triangles_left"),
    [
        ("(2, 0, 0)", "(nan, 0, 0)", "points", 2),
        ("(2, 0, 0)", "(1e30, 0, 0)", "points", 2),
        ("1, 2, 5, 4]", "1, 2, 99, 4]", "faceVertexIndices", 2),
        ("1, 2, 5, 4]", "1, 2, -1, 4]", "faceVertexIndices", 2),
        ("[4, 4]", "[4, 2, 2]", "faceVertexCounts", 2),
        ("[4, 4]", "[4, 5]", "faceVertexIndices", 0),
        ("[4, 4]", "[12, -4]", "faceVertexCounts", 0),
        ("point3f[] points = ", 'string[] points = ["a"]\npoint3f[] old = ', "points", 0),
        ("point3f[] points", "point3f[] pointz", "points", 0),
        ("#", "int[] holeIndices = [7]", "holeIndices", 4),
        ("#", 'string primvars:displayColor = "red"', "primvars:displayColor", 4),
        ("#", "normal3f[] normals = [(0, 1, 1)]", "normals", 4),
        ("#", "color3f[] primvars:displayColor = [(nan, 1, 1)]", "primvars:displayColor", 4),
        (
            "#",
            'color3f[] primvars:displayColor = [(0, 1, 1)] (interpolation = "odd")',
            "primvars:displayColor",
            4,
        ),
        (
            "#",
            'double3 xformOp:scale = (1e200, 1, 1)\nuniform token[] xformOpOrder = ["xformOp:scale"]',
            "xformOpOrder",
            0,
        ),
    ],
)
def test_a_fault_is_named_and_loses_only_what_it_touches(tmp_path, sound, damaged, attribute, triangles_left):
    broken = mesh("Broken", STRIP, STRIP_FACES, more="#").replace(sound, damaged)
    scene = read_stage(tmp_path, broken + mesh("Sound"))
    assert faults(scene) == [("geometry", "/Broken", attribute)]
    assert len(world_triangles(scene)) == triangles_left + 2


@pytest.mark.parametrize(
    ("kind", "sizes", "upper"),
    [
        ("Cube", "double size = 3", (1.5, 1.5, 1.5)),
        ("Sphere", "double radius = 2", (2, 2, 2)),
        ("Capsule", 'uniform token axis = "X"', (1, 0.5, 0.5)),
        ("Cylinder", 'uniform token axis = "Y"\ndouble height = 6', (1, 3, 1)),
        ("Cone", "double radius = 4", (4, 4, 1)),
        ("Cylinder_1", "double radiusTop = 3", (3, 3, 1)),
        ("Capsule_1", "double radiusTop = 1\ndouble height = 8", (1, 1, 5)),
        ("Plane", 'uniform token axis = "X"\ndouble width = 6\ndouble length = 4', (0, 2, 3)),
    ],
)
def test_each_analytic_shape_has_its_size(tmp_path, kind, sizes, upper):
    scene = read_stage(tmp_path, f'def {kind} "Shape" {{\n{sizes}\n}}')
    assert visible_bounds(scene).upper == pytest.approx(upper, rel=0.005)


def test_impossible_shapes_are_faults_and_curves_are_listed_as_skipped(tmp_path):
    shapes = 'def Sphere "A" {\ndouble radius = -1\n}\ndef Cone "B" {\nuniform token axis = "z"\n}\n'
    scene = read_stage(tmp_path, shapes + 'def BasisCurves "C" {}\ndef BasisCurves "D" {}')
    assert faults(scene) == [("geometry", "/A", "radius"), ("geometry", "/B", "axis")]
    assert approximations(scene) == ["BasisCurves prims are not drawn. The same goes for 1 other prim."]


def test_only_the_selected_variant_is_drawn(tmp_path):
    variants = 'variantSet "size" = {\n"big" { def Cube "Big" {}\n}\n"small" { def Cube "Small" {}\n}\n}'
    selection = '(variants = {string size = "small"}\nprepend variantSets = "size")'
    scene = read_stage(tmp_path, f'def Xform "Box" {selection} {{\n{variants}\n}}')
    assert [visual.path for visual in scene.visuals] == ["/Box/Small"]


def copies(instanceable):
    uses = [
        f"""def Xform "Copy{index}" (references = </Source>\ninstanceable = {instanceable}) {{
            color3f[] primvars:displayColor = [{colour}]
            double3 xformOp:translate = (0, 0, {index})
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }}"""
        for index, colour in enumerate([RED, GREEN, BLUE])
    ]
    source = mesh(points=[*SQUARE, (0, 0, 1)], faces=[(0, 1, 2, 3), (0, 1, 9)])
    return f'class Xform "Source" {{\n{source}\n}}\n' + "\n".join(uses)


def test_instancing_changes_neither_geometry_nor_look_nor_faults_and_one_mesh_serves_all(tmp_path):
    plain, instanced = (read_stage(tmp_path, copies(instanceable)) for instanceable in ("false", "true"))
    assert np.array_equal(world_triangles(plain), world_triangles(instanced))
    for scene in (plain, instanced):
        assert len(scene.meshes) == 1
        assert [scene.materials[visual.material].base_colour for visual in scene.visuals] == [
            RED,
            GREEN,
            BLUE,
        ]
        assert [path for _, path, _ in faults(scene)] == ["/Copy0/Mesh", "/Copy1/Mesh", "/Copy2/Mesh"]


def test_instances_count_towards_the_triangle_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMREPAIR_MAX_TRIANGLES", "6")
    assert len(read_stage(tmp_path, copies("true")).visuals) == 3
    monkeypatch.setenv("SIMREPAIR_MAX_TRIANGLES", "5")
    with pytest.raises(PackageError, match="SIMREPAIR_MAX_TRIANGLES"):
        read_stage(tmp_path, copies("true"))


def test_a_mesh_that_is_drawn_and_collides_is_stored_once(tmp_path):
    scene = read_stage(tmp_path, mesh(metadata='(prepend apiSchemas = ["PhysicsCollisionAPI"])'))
    assert (scene.visuals[0].mesh, scene.colliders[0].mesh, len(scene.meshes)) == (0, 0, 1)
