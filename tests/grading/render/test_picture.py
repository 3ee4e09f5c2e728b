import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image as Pillow

from grading.dataset.cache import Cache
from grading.render.cameras import SLOPE, Direction, framing
from grading.render.picture import render_picture
from grading.sandbox.jobs import metered
from grading.scene.arrays import transform_points
from grading.scene.geometry import Mesh, Shape, ShapeKind, Visual
from grading.scene.materials import Image, Material, Texture
from grading.scene.model import Scene
from grading.scene.shapes import shape_mesh
from tests.cabinet import write_cabinet

BOX = shape_mesh(Shape(ShapeKind.BOX, (0.5, 0.5, 0.5)))
GREEN = Material("/Green", base_colour=(0.05, 0.6, 0.05))
CARD = Mesh(
    points=np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32),
    triangles=np.array([[0, 1, 2], [0, 2, 3]], np.uint32),
    uvs=np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32),
)


def placed(scale=1.0, at=(0, 0, 0)):
    matrix = np.diag([*np.broadcast_to(scale, 3), 1.0])
    matrix[:3, 3] = at
    return matrix


def scene_of(mesh=BOX, material=GREEN, matrix=None, images=(), **visual):
    piece = Visual("/Piece", 0, placed() if matrix is None else matrix, material=0, **visual)
    return Scene(meshes=(mesh,), materials=(material,), images=images, visuals=(piece,))


def pixels(scene):
    return np.asarray(Pillow.open(io.BytesIO(render_picture(scene, size=64)))).astype(int)


def hue(pixel):
    """The channels that stand out."""
    return "".join(name for name, level in zip("rgb", pixel[:3], strict=True) if level > 0.7 * max(pixel[:3]))


@pytest.mark.parametrize(
    ("scale", "at"), [(1, (0, 0, 0)), (1e-4, (0, 0, 0)), (1e3, (0, 0, 0)), (1, (1e5, 0, 0))]
)
def test_an_object_of_any_size_fills_the_picture_without_touching_its_edge(scale, at):
    picture = pixels(scene_of(matrix=placed(scale, at)))
    rows, columns = np.nonzero(picture[..., 3] == 255)
    assert min(rows.min(), columns.min()) > 0 and max(rows.max(), columns.max()) < 63
    assert max(np.ptp(rows), np.ptp(columns)) > 0.85 * 64
    assert hue(picture[32, 32]) == "g"
    assert picture[0, 0, 3] == 0


def test_framing_holds_every_point_and_touches_some():
    points = np.random.default_rng(1).normal(size=(50, 3)) * (3, 1, 0.2)
    seen = transform_points(framing(points, Direction(40, 20), 0.9).view_from_world, points)
    assert np.abs(seen[:, :2] / seen[:, 2:] / SLOPE).max() == pytest.approx(0.9)


FLIPPED = replace(BOX, triangles=BOX.triangles[:, ::-1])


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        pytest.param(scene_of(FLIPPED), "r", id="flipped faces are red"),
        pytest.param(scene_of(replace(FLIPPED, normals=None)), "r", id="without normals too"),
        pytest.param(scene_of(FLIPPED, double_sided=True), "g", id="unless they are double-sided"),
        pytest.param(scene_of(matrix=placed((-1, 1, 1))), "g", id="a mirror flips nothing"),
        pytest.param(
            scene_of(material=replace(GREEN, base_colour_texture=Texture(None, "lost.png"))),
            "rb",
            id="a missing texture is magenta",
        ),
        pytest.param(
            scene_of(
                replace(BOX, colours=np.tile([0, 0, 1.0, 1], (len(BOX.points), 1))), Material("", (1, 1, 1))
            ),
            "b",
            id="point colours show",
        ),
    ],
)
def test_what_a_surface_looks_like(scene, expected):
    assert hue(pixels(scene)[36, 28]) == expected


def test_a_texture_is_the_right_way_up_and_round():
    stream = io.BytesIO()
    quarters = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
    Pillow.fromarray(quarters.repeat(8, 0).repeat(8, 1)).save(stream, "PNG")
    material = Material("", (1, 1, 1), base_colour_texture=Texture(0, "quarters.png"))
    picture = pixels(scene_of(CARD, material, images=(Image(stream.getvalue(), "image/png", bytes(1024)),)))
    assert [hue(picture[row, column]) for row in (18, 46) for column in (20, 44)] == ["r", "g", "b", "rg"]


@pytest.mark.parametrize("opacity", [0.0, 0.7])
def test_glass_shows_and_so_does_what_is_behind_it(opacity):
    glass = Material("", opacity=opacity)
    assert 0 < pixels(scene_of(material=glass))[32, 28, 3] < 255
    pane = Visual("/Glass", 0, placed(1.2), material=1)
    scene = scene_of()
    scene = replace(scene, materials=(GREEN, glass), visuals=(*scene.visuals, pane))
    assert hue(pixels(scene)[28:40, 24:36].mean(axis=(0, 1))) == "g"


@pytest.mark.parametrize("scene", [Scene(), scene_of(matrix=placed(0))], ids=["empty", "collapsed"])
def test_nothing_to_draw_gives_a_clear_picture(scene):
    assert pixels(scene)[..., 3].max() == 0


def test_a_part_flung_absurdly_far_leaves_the_rest_in_view():
    scene = scene_of()
    flung = Visual("/Flung", 0, placed(1e20, (1e200, 0, 0)))
    assert hue(pixels(replace(scene, visuals=(*scene.visuals, flung)))[32, 32]) == "g"


def test_a_frame_is_rendered_once_whatever_its_prims_are_called(tmp_path):
    cache = Cache(tmp_path)
    first = render_picture(scene_of(), cache, 32)
    renamed = scene_of(material=replace(GREEN, path="/Other"))
    renamed = replace(renamed, visuals=(replace(renamed.visuals[0], path="/Moved", body="/Body"),))
    with metered() as children:
        assert render_picture(renamed, cache, 32) == first
    assert children.cpu_seconds == 0
    for other in (scene_of(FLIPPED), scene_of(material=Material("")), scene_of(matrix=placed((1, 1.1, 1)))):
        assert render_picture(other, cache, 32) != first


def test_workers_that_want_the_same_frame_wait_for_the_first(tmp_path):
    def written_at(_):
        render_picture(scene_of(), Cache(tmp_path), 128)
        return [path.stat().st_ino for path in (tmp_path / "frames").iterdir()]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(written_at, range(4))
    assert others == [first] * 3


def test_the_command_loads_no_web_framework_and_no_renderer(tmp_path):
    program = (
        "import sys; from simrepair_site.cli import main; code = main(sys.argv[1:]);"
        "print(code, sorted({'django', 'pydantic', 'mitsuba', 'pxr'} & sys.modules.keys()))"
    )
    arguments = ["render", write_cabinet(tmp_path / "cabinet"), "-o", tmp_path / "out.png", "--size", "48"]
    finished = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert (finished.stdout, finished.stderr) == ("0 []\n", "")
    assert Pillow.open(tmp_path / "out.png").size == (48, 48)


def test_the_command_names_a_bad_size_or_output(simrepair, tmp_path):
    assert "--size" in simrepair("render", tmp_path, "-o", tmp_path / "a.png", "--size", 0, fails=True)
    assert ".png" in simrepair("render", tmp_path, "-o", tmp_path / "a.jpg", fails=True)
