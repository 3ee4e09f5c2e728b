import json

import numpy as np
import pytest

from grading.gltf.glb import scene_to_glb
from grading.usd.scenes import read_path
from tests.grading.gltf.inspection import Glb, needs_validator, validator_errors
from tests.shared import SHARED, corpus, needs_shared

pytestmark = needs_shared

CASES = {
    file.parent.name: json.loads(file.read_text()) for file in sorted(SHARED.glob("cases/*/expected.json"))
}


@pytest.fixture(scope="module")
def glbs():
    return {name: scene_to_glb(read_path(*package, thumbnails=False)) for name, package in corpus().items()}


@needs_validator
def test_khronos_finds_no_error_in_any_asset(glbs, tmp_path):
    assert validator_errors(glbs, tmp_path) == {}


@pytest.mark.parametrize("name", corpus())
def test_an_asset_has_its_true_bounds_and_triangles(glbs, name):
    truth = json.loads((SHARED / "corpus/truth.json").read_text())[name]
    glb = Glb(glbs[name])
    if truth["analytic_shapes"] == 0:
        assert sum(len(drawn.triangles) for drawn in glb.drawn()) == truth["mesh_triangles"]
    if truth["bounds_m_yup"] is not None:  # Skinned assets have none.
        lower, upper = expected = np.array(truth["bounds_m_yup"])
        assert glb.bounds() == pytest.approx(expected, abs=0.02 * np.linalg.norm(upper - lower))


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "glb" in case])
def test_a_reported_case_measures_as_expected(simrepair, tmp_path, name):
    simrepair("convert", SHARED / "cases" / name, "-o", tmp_path / "case.glb")
    glb = Glb((tmp_path / "case.glb").read_bytes())
    drawn, expected = glb.drawn(), dict(CASES[name]["glb"])
    areas = np.linalg.norm(np.vstack([one.area_vectors for one in drawn]), axis=1)
    assert len(areas) == expected.pop("triangles")
    assert areas.sum() == pytest.approx(expected.pop("area_m2"))
    assert glb.bounds() == pytest.approx(np.array(expected.pop("bounds_m_yup")), abs=1e-6)
    for path, normal in expected.pop("normals_yup", {}).items():
        for vector in np.vstack([one.area_vectors for one in drawn if one.path == path]):
            assert vector / np.linalg.norm(vector) == pytest.approx(normal)
    for path, colours in expected.pop("face_colours", {}).items():
        faces = sorted(
            (one for one in drawn if one.path == path), key=lambda one: one.triangles[..., 0].mean()
        )
        assert [glb.colour_at_centre(face) for face in faces] == colours
    assert expected == {}


def test_uvs_of_the_wrong_count_are_dropped_with_a_warning():
    scene = read_path(SHARED / "cases/uv_count_mismatch")
    assert scene.meshes[0].uvs is None
    assert [problem.message for problem in scene.problems] == [
        "primvars:st has 4 values for 12 corners, so it is not used."
    ]
