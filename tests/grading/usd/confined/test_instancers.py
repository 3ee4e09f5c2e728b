import pytest

from grading.records.errors import PackageError
from tests.grading.usd.confined.drawn_stages import faults, read_stage


def instancer(name, positions, prototype, inside="", indices=None):
    return f"""def PointInstancer "{name}" {{
        point3f[] positions = {positions}
        int[] protoIndices = {indices or [0] * len(positions)}
        rel prototypes = <{prototype}>
        {inside}
    }}
    """


def places(scene):
    return {visual.path: tuple(visual.world_from_local[:3, 3]) for visual in scene.visuals}


def test_nested_instancers_multiply_and_share_one_mesh(tmp_path):
    row = instancer("Row", [(1, 0, 0), (2, 0, 0)], "/Grid/Row/Brick", 'def Cube "Brick" {}')
    scene = read_stage(tmp_path, instancer("Grid", [(0, 10, 0), (0, 20, 0)], "/Grid/Row", row))
    assert places(scene) == {
        "/Grid[0]/Row[0]/Brick": (1, 10, 0),
        "/Grid[0]/Row[1]/Brick": (2, 10, 0),
        "/Grid[1]/Row[0]/Brick": (1, 20, 0),
        "/Grid[1]/Row[1]/Brick": (2, 20, 0),
    }
    assert len(scene.meshes) == 1


def test_a_prototype_may_lie_under_an_over_and_its_hidden_parts_stay_hidden(tmp_path):
    library = """over "Library" {
        def Xform "Tree" {
            def Cube "Trunk" {}
            def Cube "Guide" { uniform token purpose = "guide"
            }
        }
    }
    """
    scene = read_stage(tmp_path, library + instancer("Wood", [(3, 0, 0)], "/Library/Tree"))
    assert places(scene) == {"/Wood[0]/Tree/Trunk": (3, 0, 0)}


@pytest.mark.parametrize(
    ("broken", "attribute"),
    [
        (instancer("Bad", [(0, 0, 0)], "/Bad"), "prototypes"),
        (instancer("Bad", [(0, 0, 0)], "/Nowhere"), "prototypes"),
        (instancer("Bad", [(0, 0, 0)], "/Sound", indices=[4]), "protoIndices"),
        (instancer("Bad", [(0, 0, 0)], "/Sound", indices=[0, 0]), "positions"),
        (
            instancer("Bad", [(0, 0, 0)], "/Sound").replace(
                "rel prototypes = </Sound>", "int prototypes = 1"
            ),
            None,
        ),
        (instancer("Bad", [(0, 0, 0)], "/Sound", "int64[] ids = [1, 2]\nint64[] invisibleIds = [1]"), "ids"),
        (instancer("Bad", [(float("nan"), 0, 0)], "/Sound"), "positions"),
    ],
)
def test_a_broken_instancer_is_named_and_the_rest_is_drawn(tmp_path, broken, attribute):
    scene = read_stage(tmp_path, broken + 'def Cube "Sound" {}')
    assert faults(scene) == [("geometry", "/Bad", attribute)]
    assert list(places(scene)) == ["/Sound"]


def test_instancers_that_multiply_past_the_prim_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMREPAIR_MAX_PRIMS", "2000")
    levels = [instancer(f"Level{level}", [(0, 0, 0)] * 10, f"/Level{level + 1}") for level in range(12)]
    with pytest.raises(PackageError, match="SIMREPAIR_MAX_PRIMS"):
        read_stage(tmp_path, "".join(levels) + 'def Cube "Level12" {}')


def test_velocities_need_no_time_range(tmp_path):
    moving = """point3f[] positions.timeSamples = {0: [(3, 0, 0)]}
        vector3f[] velocities.timeSamples = {0: [(1, 0, 0)]}
        def Cube "Drop" {}"""
    scene = read_stage(tmp_path, instancer("Rain", [(3, 0, 0)], "/Rain/Drop", moving))
    assert places(scene) == {"/Rain[0]/Drop": (3, 0, 0)}
