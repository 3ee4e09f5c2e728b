import io
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image as Picture

from grading.scene.geometry import Mesh, Motion, Shape, ShapeKind
from grading.scene.materials import Image, Material, Texture
from grading.scene.measurements.pieces import convex_hull
from grading.scene.shapes import shape_mesh
from tests.grading.objective import edits
from tests.grading.objective.edits import CASE, DOOR, DRAWER, changed, defects, motion, with_meshes


def block(centre, size):
    mesh = shape_mesh(Shape(ShapeKind.BOX, tuple(np.divide(size, 2))))
    return Mesh(mesh.points + centre, mesh.triangles)


def merged(*meshes):
    corners = np.concatenate([mesh.points[mesh.triangles] for mesh in meshes])
    return Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))


def door_redrawn(scene, change, times=0):
    mesh = edits.subdivided(edits.baked(scene, "visuals", DOOR), times)
    return with_meshes(scene, "visuals", DOOR, change(mesh))


def case_collides_as(scene, meshes, approximation="convexHull"):
    return with_meshes(scene, "colliders", CASE, meshes, approximation=approximation)


def spiked(mesh):
    points = mesh.points.copy()
    points[700] += (0, 0, 0.2)
    return [Mesh(points, mesh.triangles)]


def painted(scene, **material):
    scene = edits.added(scene, "materials", Material("/Paint", **material))
    return changed(scene, "visuals", DOOR, material=len(scene.materials) - 1)


def textured(scene, seed=0, **texture):
    pixels = Picture.fromarray(np.random.default_rng(seed).integers(256, size=(16, 16, 4), dtype=np.uint8))
    pixels.save(stream := io.BytesIO(), "PNG")
    scene = edits.added(scene, "images", Image(stream.getvalue(), "image/png", pixels.tobytes()))
    fields = {"image": len(scene.images) - 1, "asset_path": "wood.png"} | texture
    return painted(scene, base_colour_texture=Texture(**fields))


HALVES = [block((x, 0.3, 0), (0.2, 0.6, 0.4)) for x in (-0.1, 0.1)]
WALLS = [
    block(np.add((0, 0.3, 0), side * np.eye(3)[axis] * (0.19, 0.29, 0.19)), size)
    for axis, size in enumerate([(0.02, 0.6, 0.4), (0.4, 0.02, 0.4), (0.4, 0.6, 0.02)])
    for side in (-1, 1)
]

EQUIVALENT = {
    "a mesh for a cube": lambda s: door_redrawn(s, lambda mesh: [mesh]),
    "finer triangles": lambda s: door_redrawn(s, lambda mesh: [mesh], times=3),
    "a mesh split in two": lambda s: door_redrawn(
        s, lambda m: [Mesh(m.points, m.triangles[:5]), Mesh(m.points, m.triangles[5:])]
    ),
    "two colliders for one": lambda s: case_collides_as(s, HALVES),
    "two solids in one mesh": lambda s: case_collides_as(s, [merged(*HALVES)], "convexDecomposition"),
    "the hull of a hollow box": lambda s: case_collides_as(s, [merged(*WALLS)]),
    "the box around a hollow box": lambda s: case_collides_as(s, [merged(*WALLS)], "boundingCube"),
    "a collider within a collider": lambda s: case_collides_as(s, [*HALVES, block((0, 0.3, 0), (0.1,) * 3)]),
    "a body's origin elsewhere": lambda s: changed(
        s, "bodies", DOOR, world_from_body=motion((1, 2, 3), (10, 20, 30))
    ),
    "a part within tolerance of its place": lambda s: edits.moved(s, motion((0.003, 0, 0.002)), DOOR),
    "a filter that a joint implies": lambda s: replace(s, filtered_pairs=((CASE, DOOR),)),
    "the usual friction spelled out": lambda s: changed(s, "colliders", DOOR, static_friction=0.5),
}

DAMAGED = {
    "displaced": (lambda s: edits.moved(s, motion((0.008, 0, 0)), DOOR), "Door", "geometry", "placement"),
    "turned": (lambda s: edits.moved(s, motion(turn_deg=(0, 25, 5)), DOOR), "Door", "geometry", "placement"),
    "all displaced": (lambda s: edits.moved(s, motion((1, 0, 0))), "Case", "geometry", "placement"),
    "hidden": (lambda s: edits.without(s, DOOR, ["visuals"]), "Door", "geometry", "visible"),
    "a spike": (lambda s: door_redrawn(s, spiked, times=4), "Door", "geometry", "surface"),
    "moth-eaten": (
        lambda s: door_redrawn(s, lambda m: [Mesh(m.points, np.delete(m.triangles, np.s_[::7], 0))], times=4),
        *("Door", "geometry", "area"),
    ),
    "inside out": (
        lambda s: door_redrawn(s, lambda m: [Mesh(m.points, m.triangles[:, ::-1])]),
        *("Door", "geometry", "orientation"),
    ),
    "a stray speck": (
        lambda s: door_redrawn(s, lambda m: [m, block((0, 0.2, 0.23), (0.01,) * 3)]),
        *("Door", "geometry", "surface"),
    ),
    "repainted": (lambda s: painted(s, base_colour=(0, 1, 0)), "Door", "materials", "colour"),
    "NaN paint": (lambda s: painted(s, base_colour=(math.nan,) * 3), "Door", "materials", "colour"),
    "hollowed": (lambda s: case_collides_as(s, WALLS), "Case", "colliders", "filled_space"),
    "half filled": (lambda s: case_collides_as(s, HALVES[:1]), "Case", "colliders", "filled_space"),
    "one huge collider": (
        lambda s: case_collides_as(s, [block((0, 0, 0), (9, 9, 9))]),
        *("Case", "colliders", "filled_space"),
    ),
    "slippery": (lambda s: changed(s, "colliders", DOOR, static_friction=0), "Door", "colliders", "friction"),
    "filtered": (lambda s: replace(s, filtered_pairs=((DOOR, DRAWER),)), "Drawer", "colliders", "filters"),
    "kinematic": (lambda s: changed(s, "bodies", DOOR, kinematic=True), "Door", "mass", "dynamic"),
    "no longer a body": (lambda s: edits.without(s, DOOR, ["bodies"]), "Door", "mass", "dynamic"),
    "NaN mass": (lambda s: changed(s, "bodies", DOOR, mass_kg=math.nan), "Door", "mass", "mass"),
    "off balance": (
        lambda s: changed(s, "bodies", DOOR, centre_world_m=np.zeros(3)),
        *("Door", "mass", "centre_of_mass"),
    ),
    "a ball's inertia": (
        lambda s: changed(s, "bodies", DOOR, inertia_world_kg_m2=np.eye(3) * 0.034),
        *("Door", "mass", "inertia"),
    ),
    "deleted": (lambda s: edits.without(s, DOOR), "Door", "composition", "present"),
    "no default prim": (lambda s: replace(s, default_prim=None), "", "composition", "default_prim"),
    "animated away": (
        lambda s: changed(
            s, "visuals", DOOR, motion=Motion(np.arange(2.0), np.array([motion(), motion((1, 0, 0))]))
        ),
        *("Door", "geometry", "placement"),
    ),
    "no articulation": (lambda s: replace(s, articulations=()), "Cabinet", "articulation", "present"),
}


@pytest.mark.parametrize("rewrite", EQUIVALENT)
def test_the_same_part_written_another_way_passes(cabinet, rewrite):
    rewritten = EQUIVALENT[rewrite](cabinet)
    assert defects(cabinet, rewritten) == defects(rewritten, edits.renamed(cabinet)) == {}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_to_a_part_is_one_defect_under_any_names(cabinet, damage):
    injure, name, family, criterion = DAMAGED[damage]
    found = defects(cabinet, injure(cabinet))
    assert found.keys() == {(name, family)}
    assert criterion in found[name, family]
    assert defects(cabinet, edits.renamed(injure(cabinet))) == found


def test_a_round_shape_equals_a_coarser_mesh_of_it(cabinet):
    angles = np.arange(16) * math.tau / 16 + 0.1
    rim = np.column_stack([0.1 * np.cos(angles), 0.1 * np.sin(angles), np.zeros(16)])
    prism = np.concatenate([np.add(rim, (0, 0, z)) for z in (-0.1, 0.1)])

    meshes = (
        shape_mesh(Shape(ShapeKind.CYLINDER, (0.1, 0.1, 0.1))),
        convex_hull(Mesh(prism, np.zeros((0, 3)))),
    )
    scenes = [with_meshes(with_meshes(cabinet, "visuals", DOOR, [m]), "colliders", DOOR, [m]) for m in meshes]
    assert defects(*scenes) == {}


def test_a_mirrored_transform_keeps_the_front_in_front(cabinet):
    mirrored = edits.one(cabinet, "visuals", DOOR).world_from_local @ np.diag([-1, 1, 1, 1])
    assert defects(cabinet, changed(cabinet, "visuals", DOOR, world_from_local=mirrored)) == {}


def test_a_sheet_thinner_than_the_tolerance_still_has_a_front(cabinet):
    sheet = block((0, 0.2, 0.215), (0.4, 0.38, 0.001))
    inside_out = Mesh(sheet.points, sheet.triangles[:, ::-1])
    scenes = [with_meshes(cabinet, "visuals", DOOR, [mesh]) for mesh in (sheet, inside_out)]
    assert defects(*scenes) == {("Door", "geometry"): {"orientation"}}


@pytest.mark.parametrize("cut", [lambda mesh: mesh, edits.subdivided])
def test_a_handle_that_is_a_hair_out_is_not_judged_by_the_panel_that_it_touches(cabinet, cut):
    panel, handle = block((0, 0.2, 0.215), (0.4, 0.38, 0.02)), block((0, 0.2, 0.235), (0.1, 0.1, 0.02))
    nudged = cut(Mesh(handle.points + np.array([0, 0, 0.001]), handle.triangles))
    scenes = [with_meshes(cabinet, "visuals", DOOR, [panel, mesh]) for mesh in (handle, nudged)]
    assert defects(*scenes) == {}


def test_a_thin_sheet_cannot_hide_that_it_is_inside_out_by_moving_a_hair(cabinet):
    sheet = block((0, 0.2, 0.215), (0.4, 0.38, 0.003))
    inside_out = Mesh(sheet.points + np.full(3, 0.001), sheet.triangles[:, ::-1])
    scenes = [with_meshes(cabinet, "visuals", DOOR, [mesh]) for mesh in (sheet, inside_out)]
    assert defects(*scenes) == {("Door", "geometry"): {"orientation"}}


def test_a_moving_body_may_not_collide_as_raw_concave_triangles(cabinet):
    hollow = case_collides_as(cabinet, [merged(*WALLS)], "convexDecomposition")
    raw = changed(hollow, "colliders", CASE, approximation="none")
    assert defects(hollow, raw) == {("Case", "colliders"): {"approximation"}}
    hull = changed(hollow, "colliders", CASE, approximation="convexHull")
    assert defects(hollow, hull) == {("Case", "colliders"): {"filled_space"}}


def test_textures_are_known_by_their_pixels_and_where_they_fall(cabinet):
    wooden, fault = textured(cabinet), {("Door", "materials"): {"texture"}}
    assert defects(wooden, textured(cabinet, asset_path="renamed.png", translation=(1, -2))) == {}
    assert defects(wooden, textured(cabinet, seed=1)) == fault
    assert defects(wooden, textured(cabinet, image=None)) == fault
    assert defects(wooden, textured(cabinet, scale=(1, -1))) == fault
    assert defects(wooden, painted(cabinet)) == defects(painted(cabinet), wooden) == fault


def test_static_geometry_is_judged_though_it_has_no_body(cabinet):
    fixed = edits.without(cabinet, CASE, ["bodies"])
    assert defects(fixed, edits.renamed(fixed)) == {}
    assert defects(fixed, edits.without(fixed, CASE, ["colliders"])) == {("", "colliders"): {"collides"}}


def test_half_of_a_finely_chequered_floor_is_noticed_missing_beside_a_far_larger_wall(cabinet):
    tiles = [
        merged(
            *(
                block((x / 10, 0, z / 10), (0.1, 0.001, 0.1))
                for x in range(80)
                for z in range(2)
                if (x + z) % 2 == odd
            )
        )
        for odd in (0, 1)
    ]
    wall = block((0, 5, 9), (10, 10, 0.1))
    rooms = [with_meshes(cabinet, "visuals", CASE, [wall, *floor], body=None) for floor in (tiles, tiles[:1])]
    assert defects(*rooms).keys() == {("", "geometry")}


def test_a_shape_that_is_drawn_and_collides_is_one_defect_when_it_is_stretched(cabinet):
    stretched = edits.one(cabinet, "visuals", DOOR).world_from_local @ np.diag([1.5, 1, 1, 1])
    broken = changed(cabinet, "visuals", DOOR, world_from_local=stretched)
    broken = changed(broken, "colliders", DOOR, world_from_local=stretched)
    [defect] = edits.verdict(cabinet, broken, broken).defects
    assert [subject.family for subject in defect.covers] == ["colliders"]
    assert next(check.measured for check in defect.checks if check.criterion == "surface") == 0.1
