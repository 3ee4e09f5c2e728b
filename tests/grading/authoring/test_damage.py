import re
import subprocess
import sys
from random import Random

import pytest

from grading.authoring.anatomy import Anatomy
from grading.authoring.damage import DAMAGE_KINDS, Damage, InapplicableDamageError, damage_package
from grading.authoring.equivalents import rewrite_package
from grading.authoring.injuries.bodies import heavy_mass
from grading.authoring.partials import mends_everything
from grading.dataset.cache import Cache
from grading.objective.verifier import derive_requirements
from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.usd.scenes import read_scene
from tests.cabinet import write_cabinet
from tests.toolbox import write_toolbox


@pytest.fixture(scope="module")
def damaged(toolbox, tmp_path_factory):
    cache = Cache(tmp_path_factory.mktemp("cache"))

    def damage(*kinds, seed=0):
        return damage_package(toolbox, Damage(kinds, seed), tmp_path_factory.mktemp("broken"), cache)

    return damage


def all_text(package):
    return "".join((package.folder / file.path).read_text() for file in package.files if ".usd" in file.path)


@pytest.mark.parametrize("kind", DAMAGE_KINDS)
def test_each_kind_makes_defects_of_its_own_family_and_no_other(damaged, toolbox_scene, kind):
    defects = derive_requirements(toolbox_scene, read_scene(damaged(kind))).defects
    assert {defect.family for defect in defects} == {DAMAGE_KINDS[kind].family}


def test_the_same_arguments_give_the_same_bytes_in_another_process(damaged, toolbox, tmp_path):
    kinds = ("displaced_part", "flipped_faces", "heavy_mass", "missing_texture", "wrong_axis")
    script = f"""
from pathlib import Path
from grading.authoring.damage import Damage, damage_package
from grading.records.package import Package
source = Package.in_folder(Path({str(toolbox.folder)!r}), "toolbox.usda")
print(damage_package(source, Damage({kinds[::-1]}, 3), Path({str(tmp_path)!r})).digest)
"""
    elsewhere = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert elsewhere.stdout.strip() == damaged(*kinds, seed=3).digest


def test_another_seed_gives_other_damage(damaged):
    assert len({damaged("shifted_anchor", seed=seed).digest for seed in range(3)}) > 1


def test_no_trace_of_the_right_values_is_left(damaged):
    broken = damaged("wrong_limits", "wrong_limits", "light_mass", "light_mass", "light_mass", "wrong_colour")
    assert [file.path for file in broken.files] == ["LICENSE", "textures/grain.png", "toolbox.usda"]
    text = all_text(broken)
    for trace in (r"103\.7", r"1\.37\b", r"\(46, 183, 228\)", r"0\.61", "100 degrees", "extentsHint", "/tmp"):
        assert not re.search(trace, text), trace


def test_the_damaged_prim_is_written_like_the_healthy_ones(damaged):
    text = all_text(damaged("collision_off", "displaced_part"))
    colliders = [prim for prim in text.split("def ") if "PhysicsCollisionAPI" in prim]
    assert ["physics:collisionEnabled" in prim for prim in colliders] == [True] * 5
    assert set(re.findall(r"xformOpOrder = (.*)", text)) == {
        '["xformOp:translate", "xformOp:orient", "xformOp:scale"]'
    }


def test_what_a_repair_needs_stays_in_the_package(damaged, toolbox_scene):
    broken = damaged("missing_texture", "broken_reference")
    root = broken.folder / broken.root
    root.write_text(
        root.read_text().replace("./maps/export/", "./textures/").replace("./geometry/", "./shapes/")
    )
    assert not derive_requirements(toolbox_scene, read_scene(broken)).defects


def test_an_unknown_kind_lists_the_choices():
    with pytest.raises(
        BadInputError, match=r"no damage kind 'rust'\. The choices are: .*heavy_mass.*wrong_axis"
    ):
        Damage(("wrong_axis", "rust"))


def test_a_kind_that_the_asset_has_no_place_for_says_what_it_needs(tmp_path):
    cabinet = Package.in_folder(write_cabinet(tmp_path / "cabinet"), "cabinet.usda")
    with pytest.raises(InapplicableDamageError, match="it needs a large textured surface"):
        damage_package(cabinet, Damage(("missing_texture",)), tmp_path / "broken")


def test_kinds_that_would_mask_each_other_are_refused(damaged):
    with pytest.raises(InapplicableDamageError, match="weak_drive has no place left"):
        damaged("weak_drive", "weak_drive")


FILTERED = (
    ('["PhysicsArticulationRootAPI"]', '["PhysicsArticulationRootAPI", "PhysicsFilteredPairsAPI"]'),
    ("    float3[] extentsHint", "rel physics:filteredPairs = </Toolbox/Lid>\nfloat3[] extentsHint"),
    ("float physics:mass = 0.8", ""),
)


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        (('"PhysicsArticulationRootAPI", ', ""), "/Toolbox"),
        (('"Lid" (', '"Lid" (active = false\n'), "/Toolbox/Lid"),
        (('"Lid" (prepend apiSchemas = ["PhysicsRigidBodyAPI", ', '"Lid" (apiSchemas = ['), "/Toolbox/Lid"),
        (
            ('"Latch" (prepend apiSchemas = ["PhysicsRigidBodyAPI", ', '"Latch" (apiSchemas = ['),
            "/Toolbox/Tray/Latch",
        ),
        (
            ('"Lid" (prepend apiSchemas = [', '"Lid" (apiSchemas = ["PhysicsArticulationRootAPI", '),
            "/Toolbox/Lid",
        ),
        (('"Slide"\n', '"Slide" (active = false)\n'), "/Toolbox/Slide"),
    ],
)
def test_one_mistake_is_one_defect_whatever_follows_from_it(tmp_path, edit, path):
    intact, broken = (
        read_scene(Package.in_folder(write_toolbox(tmp_path / name, *edits), "toolbox.usda"))
        for name, edits in (("intact", FILTERED), ("broken", (*FILTERED, edit)))
    )
    assert [defect.path for defect in derive_requirements(intact, broken).defects] == [path]


def test_only_the_very_same_asset_counts_as_wholly_mended(damaged, toolbox, toolbox_scene, tmp_path):
    assert mends_everything(toolbox_scene, read_scene(rewrite_package(toolbox, ["flattened"], tmp_path)))
    for kind in ("wrong_limits", "shifted_centre", "wrong_colour", "no_friction"):
        assert not mends_everything(toolbox_scene, read_scene(damaged(kind))), kind


def test_mass_is_not_damaged_on_a_token_link_that_is_welded_to_the_real_weight(tmp_path):
    weld = ('PhysicsRevoluteJoint "Catch"', 'PhysicsFixedJoint "Catch"')
    folder = write_toolbox(tmp_path, weld, ("mass = 0.8", "mass = 0.0001"))
    anatomy = Anatomy(read_scene(Package.in_folder(folder, "toolbox.usda")))
    assert [injury.paths for injury in heavy_mass(anatomy, Random(0))] == [["/Toolbox/Lid"]]
