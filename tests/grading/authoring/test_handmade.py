import re
import shutil
from contextlib import nullcontext
from itertools import product

import pytest

from grading.authoring.handmade import accept_copy
from grading.dataset.cache import NO_CACHE
from grading.objective.verifier import derive_requirements
from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.usd.scenes import read_scene
from tests.toolbox import write_toolbox

HEAVY_TRAY = ("physics:mass = 0.8", "physics:mass = 80")


@pytest.fixture
def accept(toolbox, tmp_path):
    def run(folder, root="toolbox.usda"):
        return accept_copy(toolbox, Package.in_folder(folder, root), tmp_path / "accepted", NO_CACHE)

    return run


def test_a_copy_damaged_below_an_unchanged_root_is_taken_as_it_is(accept, tmp_path):
    folder = write_toolbox(tmp_path / "copy", HEAVY_TRAY)
    assert accept(folder) == (Package.in_folder(folder, "toolbox.usda"), ())


def test_a_copy_with_no_defect_is_refused(accept, tmp_path):
    with pytest.raises(BadInputError, match="finds no defect"):
        accept(write_toolbox(tmp_path / "copy", ("physics:mass = 0.8", "physics:mass = 0.801")))


def test_a_copy_that_holds_the_root_layer_of_the_reference_is_refused(accept, tmp_path):
    folder = write_toolbox(tmp_path / "copy")
    (folder / "broken.usda").write_text('#usda 1.0\n(\nsubLayers = [@./toolbox.usda@]\nupAxis = "Y"\n)\n')
    with pytest.raises(BadInputError, match=r"holds the reference's root layer, as toolbox\.usda"):
        accept(folder, "broken.usda")


def test_a_backup_is_left_out(accept, toolbox, tmp_path):
    folder = write_toolbox(tmp_path / "copy", HEAVY_TRAY)
    shutil.copy(toolbox.folder / "parts/content.usda", folder / "parts/content.usda.bak")
    package, notes = accept(folder)
    assert [file.path for file in package.files] == [file.path for file in toolbox.files]
    assert notes == ("Left out, as unused: parts/content.usda.bak.",)


@pytest.mark.parametrize(
    ("edit", "trace", "right_value"),
    [
        (("    float3[] extentsHint", 'over "Tray" {\nfloat physics:mass = 80\n}\nfloat3[] extentsHint'),
         "a weaker opinion of /Toolbox/Tray.physics:mass", "mass = 0.8"),
        (("physics:mass = 0.8", "physics:mass = 80  # was 0.8"), "a comment in parts/content", "was 0.8"),
        (("lowerLimit = -103.7", "lowerLimit = -20"), "the twin attribute", "103.7"),
        (("double size = 1", "double size = 0.6"), "the stale", "0.5, -0.5"),
        (("    float3[] extentsHint", 'over "Slide" {\nrel physics:body0 = <../Lid>\n}\nfloat3[] extentsHint'),
         "an override of /Toolbox/Slide", "over "),
        (('"Tray" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])\n    {',
          '"Tray" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]\nprepend variantSets = "state")\n{\n'
          'variantSet "state" = {\n"good" (prepend apiSchemas = ["PhysicsMassAPI"]) {\n}\n}'),
         "a variant of /Toolbox/Tray", "good"),
    ],
)  # fmt: skip
def test_a_copy_that_gives_the_answer_away_is_flattened(
    accept, toolbox_scene, tmp_path, edit, trace, right_value
):
    folder = write_toolbox(tmp_path / "copy", edit)
    package, notes = accept(folder)
    assert trace in notes[0]
    assert [file.path for file in package.files] == ["LICENSE", "textures/grain.png", "toolbox.usda"]
    assert right_value not in (package.folder / package.root).read_text()
    assert not derive_requirements(
        read_scene(Package.in_folder(folder, "toolbox.usda")), read_scene(package)
    ).defects


def test_a_layer_that_a_broken_reference_has_lost_track_of_is_kept(accept, tmp_path):
    package, _ = accept(write_toolbox(tmp_path / "copy", ("@./shell.usda@", "@./shel.usda@")))
    assert "parts/shell.usda" in [file.path for file in package.files]


@pytest.mark.parametrize(
    ("deleted", "reason"),
    [("textures/grain.png", "the texture textures/grain.png"), ("parts/shell.usda", "the shape of the mesh")],
)
def test_damage_that_destroys_what_a_brief_cannot_describe_is_refused(accept, tmp_path, deleted, reason):
    folder = write_toolbox(tmp_path / "copy")
    (folder / deleted).unlink()
    with pytest.raises(BadInputError, match=f"No solver could fairly undo this: {reason}"):
        accept(folder)


def test_a_mesh_whose_points_were_stretched_can_be_stretched_back(accept, tmp_path):
    stretched = (
        "(1, -1, 1), (1, 1, 1), (-1, 1, 1), (0.2, 0.1, 1.5)",
        "(1, -1, 7), (1, 1, 7), (-1, 1, 7), (0.2, 0.1, 9)",
    )
    package, _ = accept(write_toolbox(tmp_path / "copy", stretched, ("(-1, -1, 1),", "(-1, -1, 7),")))
    assert package.root == "toolbox.usda"


def test_lost_texture_coordinates_are_refused(accept, tmp_path):
    folder = write_toolbox(tmp_path / "copy")
    shell = folder / "parts/shell.usda"
    shell.write_text(re.sub(r"texCoord2f.*\n.*", "", shell.read_text()))
    with pytest.raises(BadInputError, match="the texture coordinates of /Toolbox/Lid/Shell/Block"):
        accept(folder)


@pytest.mark.parametrize(("peak", "is_fair"), [(1.01, True), (3, False)])
def test_a_deleted_collider_is_fair_if_the_box_in_the_brief_can_stand_for_it(tmp_path, peak, is_fair):
    corners = [*product((-1, 1), repeat=3), (0, 0, peak)]
    collider = f"""
        def Mesh "Hull" (prepend apiSchemas = ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]) {{
            point3f[] points = {corners}
            int[] faceVertexCounts = [3, 3, 3]
            int[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 6, 7, 8]
            uniform token physics:approximation = "convexHull"
            uniform token purpose = "guide"
            double3 xformOp:translate = (0, 0, 30)
            float3 xformOp:scale = (5, 5, 5)
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        }}"""
    source, copy = (
        Package.in_folder(write_toolbox(tmp_path / name, ("mass = 6", f"mass = 6{added}")), "toolbox.usda")
        for name, added in (("source", collider), ("copy", ""))
    )
    with nullcontext() if is_fair else pytest.raises(BadInputError, match="the mesh /Toolbox/Case/Hull"):
        assert accept_copy(source, copy, tmp_path / "accepted", NO_CACHE).package == copy
