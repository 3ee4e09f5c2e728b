"""Random damage and random equivalent rewrites, composed."""

import tempfile
from pathlib import Path

from hypothesis import given, reject, settings
from hypothesis import strategies as st

from grading.authoring.damage import DAMAGE_KINDS, Damage, InapplicableDamageError, damage_package
from grading.authoring.equivalents import EQUIVALENTS, rewrite_package
from grading.objective.verifier import compare, derive_requirements
from grading.records.package import Package
from grading.usd.scenes import read_scene
from tests.toolbox import write_toolbox

rewrites = st.lists(st.sampled_from(list(EQUIVALENTS)), min_size=2, max_size=4, unique=True)
damages = st.builds(
    Damage,
    kinds=st.lists(st.sampled_from(list(DAMAGE_KINDS)), min_size=1, max_size=3, unique=True).map(tuple),
    seed=st.integers(0, 1000),
)


@settings(max_examples=6)
@given(damage=damages, names=rewrites)
def test_rewriting_never_changes_a_verdict(toolbox, toolbox_scene, damage, names):
    with tempfile.TemporaryDirectory() as scratch:
        try:
            broken = damage_package(toolbox, damage, Path(scratch, "broken"))
        except InapplicableDamageError:
            reject()
        requirements = derive_requirements(toolbox_scene, read_scene(broken))
        repaired, unrepaired = (
            compare(
                requirements,
                toolbox_scene,
                read_scene(rewrite_package(package, names, Path(scratch, folder)) or package),
            )
            for package, folder in ((toolbox, "repaired"), (broken, "unrepaired"))
        )
    assert (repaired.passed, repaired.score) == (True, 1)
    assert (unrepaired.passed, unrepaired.score) == (False, 0)


def test_every_rewrite_at_once_is_still_the_same_asset(toolbox, toolbox_scene, tmp_path):
    rewritten = read_scene(rewrite_package(toolbox, list(EQUIVALENTS), tmp_path))
    assert (rewritten.up_axis, rewritten.metres_per_unit, rewritten.kilograms_per_unit) == ("Y", 1, 0.001)
    assert {body.path for body in rewritten.bodies}.isdisjoint(body.path for body in toolbox_scene.bodies)
    assert not derive_requirements(toolbox_scene, rewritten).defects


def test_a_rewrite_does_not_mend_a_value_of_the_wrong_type(toolbox_scene, tmp_path):
    folder = write_toolbox(
        tmp_path / "typed", ("float physics:lowerLimit = -12", "double physics:lowerLimit = -12")
    )
    flattened = rewrite_package(Package.in_folder(folder, "toolbox.usda"), ["flattened"], tmp_path / "flat")
    (defect,) = derive_requirements(toolbox_scene, read_scene(flattened)).defects
    assert defect.path == "/Toolbox/Slide"
