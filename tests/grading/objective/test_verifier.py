import math
from dataclasses import replace

import numpy as np
import pytest

from grading.objective.verifier import compare, derive_requirements
from grading.records.errors import PackageError
from grading.records.objective import RepairRequirements, Tolerances
from grading.scene.model import Problem, ProblemKind, Scene
from grading.usd.scenes import read_path
from tests.grading.objective import edits
from tests.grading.objective.edits import (
    DOOR,
    DRAWER,
    HINGE,
    SLIDE,
    changed,
    defects,
    motion,
    verdict,
    with_freedom,
)
from tests.shared import corpus, needs_shared


def stiff(scene):
    return with_freedom(scene, HINGE, lower=-0.1)


def heavy(scene, body=DOOR):
    return changed(scene, "bodies", body, mass_kg=500)


def with_problem(scene, kind, path, attribute=None):
    return edits.added(scene, "problems", Problem(kind, path, f"{path} is at fault.", attribute))


def test_the_score_is_recovered_over_defects_and_regressions(cabinet):
    broken = heavy(stiff(cabinet))
    half = verdict(cabinet, broken, stiff(cabinet))
    assert (half.score, half.recovery, half.preservation, half.passed) == (1 / 2, 1 / 2, 1, False)
    harmful = verdict(cabinet, broken, heavy(cabinet, DRAWER))
    assert (harmful.score, harmful.recovery, harmful.passed) == (2 / 3, 1, False)
    assert harmful.preservation == 15 / 16
    assert [one.sentence for one in harmful.regressions] == [
        "The drawer's mass is 500 kg and should be 1 kg."
    ]


@pytest.mark.parametrize("names", [lambda scene: scene, edits.renamed])
@pytest.mark.parametrize("world_too", [True, False])
@pytest.mark.parametrize(
    ("whole", "criteria"),
    [
        (motion(scale=100), {"scale"}),
        (motion(scale=0.0254), {"scale"}),
        (motion(turn_deg=(90, 0, 0)), {"up_axis"}),
        (motion((5, 0, 0), (-90, 0, 0), 0.001), {"scale", "up_axis"}),
    ],
)
def test_wrong_units_count_once_and_other_defects_are_judged_beneath(
    cabinet, whole, criteria, world_too, names
):
    broken = names(edits.moved(heavy(stiff(cabinet)), whole, world_too=world_too))
    assert defects(cabinet, broken) == {
        ("", "units"): criteria,
        ("Hinge", "joints"): {"lower_limit"},
        ("Door", "mass"): {"mass"},
    }
    assert verdict(cabinet, broken, edits.moved(cabinet, whole, world_too=world_too)).score == 2 / 3


def test_a_wrong_unit_of_mass_counts_once(cabinet):
    bodies = [
        replace(body, mass_kg=body.mass_kg / 1000, inertia_world_kg_m2=body.inertia_world_kg_m2 / 1000)
        for body in cabinet.bodies
    ]
    assert defects(cabinet, replace(cabinet, kilograms_per_unit=0.001)) == {}
    in_grams = replace(cabinet, kilograms_per_unit=0.001, bodies=tuple(bodies))
    assert defects(cabinet, in_grams) == {("", "units"): {"mass_unit"}}


def test_a_wide_tolerance_on_scale_does_not_let_a_shift_through(cabinet):
    shifted = edits.moved(cabinet, motion((5, 0, 0), scale=1.04))
    [defect] = derive_requirements(cabinet, shifted, Tolerances(scale_share=0.1)).defects
    assert defect.criteria == ("placement",)


DOOR_DAMAGE = {
    "joint": stiff,
    "mass": heavy,
    "collider": lambda s: changed(s, "colliders", DOOR, enabled=False),
    "colour": lambda s: changed(s, "visuals", DOOR, material=None),
    "place": lambda s: edits.moved(s, motion((0.2, 0, 0)), DOOR),
    "attribute": lambda s: with_problem(s, ProblemKind.GEOMETRY, f"{DOOR}/Shape", "size"),
    "units": lambda s: edits.moved(s, motion(scale=100)),
}
CHEATS = {
    "deleted": lambda broken, _: replace(edits.without(broken, DOOR), problems=()),
    "hidden": lambda broken, _: replace(edits.without(broken, DOOR, ["visuals"]), problems=()),
    "all deleted": lambda *_: Scene(),
    "decoy": lambda broken, intact: edits.with_copy(broken, DOOR, "/Cabinet/Decoy", intact),
    "decoy under its name": lambda broken, intact: edits.with_copy(intact, DOOR, "/Cabinet/Old", broken),
}


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.parametrize("damage", DOOR_DAMAGE)
def test_deleting_hiding_or_doubling_the_damaged_part_recovers_nothing(cabinet, damage, cheat):
    broken = DOOR_DAMAGE[damage](cabinet)
    result = verdict(cabinet, broken, CHEATS[cheat](broken, cabinet))
    assert not result.passed
    if (damage, cheat) != ("units", "decoy under its name"):  # That does put the units right.
        assert result.score == 0


def test_replacing_a_part_by_one_of_the_right_mass_recovers_nothing(cabinet):
    stand_in = edits.with_meshes(cabinet, "visuals", DOOR, [edits.baked(cabinet, "visuals", DRAWER)])
    result = verdict(cabinet, heavy(cabinet), stand_in)
    assert result.score == 0
    assert result.defects[0].sentence.startswith("This does not count as repaired. The door is out of shape")


def test_moving_a_door_to_meet_its_misplaced_anchor_recovers_nothing(cabinet):
    broken = edits.with_frames(cabinet, HINGE, motion(), motion((0.1, 0, 0)))
    assert verdict(cabinet, broken, edits.moved(broken, motion((-0.1, 0, 0)), DOOR)).score == 0


def test_each_missing_or_added_part_and_joint_is_a_regression(cabinet):
    stripped = edits.without(edits.without(cabinet, DOOR), DRAWER)
    result = verdict(cabinet, heavy(cabinet, edits.CASE), stripped)
    assert ([one.path for one in result.regressions], result.score) == ([DOOR, DRAWER], 1 / 3)
    result = verdict(cabinet, stiff(cabinet), edits.with_copy(cabinet, DRAWER, "/Spare"))
    assert {(one.path, one.added) for one in result.regressions} == {("/Spare", True), ("/SpareJoint", True)}


def test_an_addition_is_repaired_by_removing_it_and_not_by_renaming_it(cabinet):
    weld = replace(edits.one(cabinet, "joints", SLIDE), path="/Cabinet/Jam", freedoms=())
    jammed = edits.added(cabinet, "joints", weld)
    assert defects(cabinet, jammed) == {("Jam", "joints"): {"added"}}
    result = verdict(cabinet, jammed, edits.renamed(jammed))
    assert (result.score, result.regressions) == (0, ())
    assert verdict(cabinet, jammed, changed(jammed, "joints", "/Cabinet/Jam", enabled=False)).passed


def test_parts_lost_with_a_payload_are_one_defect_until_all_are_back(cabinet):
    emptied = edits.without(edits.without(cabinet, DOOR), DRAWER)
    broken = with_problem(emptied, ProblemKind.COMPOSITION, "/Cabinet")
    assert defects(cabinet, broken) == {("Cabinet", "composition"): {"well_formed"}}
    for candidate in (emptied, edits.without(cabinet, DOOR), heavy(cabinet)):
        assert verdict(cabinet, broken, candidate).score == 0


def test_computed_mass_goes_with_its_colliders_and_authored_mass_does_not(cabinet):
    def off(scene):
        return changed(heavy(scene), "colliders", DOOR, enabled=False)

    computed = changed(cabinet, "bodies", DOOR, mass_authored=False)
    assert defects(computed, off(computed)).keys() == {("Door", "colliders")}
    assert defects(cabinet, off(cabinet)).keys() == {("Door", "colliders"), ("Door", "mass")}


def test_a_body_left_without_mass_by_its_colliders_goes_with_them(cabinet):
    computed = changed(cabinet, "bodies", DOOR, mass_authored=False)
    broken = with_problem(changed(computed, "colliders", DOOR, enabled=False), ProblemKind.BODY, DOOR)
    assert defects(computed, broken).keys() == {("Door", "colliders")}


def test_the_filter_that_a_joint_to_static_geometry_implies_goes_with_the_joint(cabinet):
    fixed = edits.without(cabinet, edits.CASE, ["bodies"])
    reference = replace(fixed, filtered_pairs=((f"{edits.CASE}/Shape", DOOR),))
    assert defects(reference, edits.without(fixed, HINGE)).keys() == {("Hinge", "joints")}


def test_a_problem_counts_only_where_the_reference_lacks_it(cabinet):
    flawed = with_problem(cabinet, ProblemKind.OUTSIDE_PATH, "cabinet.usda")
    flawed = with_problem(flawed, ProblemKind.JOINT, HINGE, "physics:axis")
    assert defects(flawed, cabinet) == {}
    assert defects(flawed, with_problem(flawed, ProblemKind.APPROXIMATED, DOOR)) == {}
    assert defects(flawed, with_problem(flawed, ProblemKind.JOINT, SLIDE, "physics:axis")).keys() == {
        ("Slide", "joints")
    }
    assert defects(flawed, with_problem(flawed, ProblemKind.OUTSIDE_PATH, "other.usda")).keys() == {
        ("other.usda", "composition")
    }


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e300, 0.0])
def test_any_number_at_all_is_a_defect_and_yet_a_reference_may_hold_it(cabinet, wild):
    with np.errstate(all="ignore"):
        frame = np.eye(4) * wild
        cabinet_apart = edits.with_frames(cabinet, HINGE, motion(), motion((wild or 1, 0, 0)))
    body = {"mass_kg": wild, "centre_world_m": np.full(3, wild), "inertia_world_kg_m2": frame[:3, :3]}
    broken = changed(cabinet_apart, "bodies", DOOR, world_from_body=frame, **body)
    broken = changed(broken, "colliders", DRAWER, world_from_local=frame)
    broken = with_freedom(broken, SLIDE, lower=wild, upper=wild, damping=wild)
    expected = {("Door", "mass"), ("Drawer", "colliders"), ("Slide", "joints"), ("Hinge", "joints")}
    assert defects(cabinet, broken).keys() == expected
    assert defects(broken, replace(broken)) == {}


def test_a_candidate_out_of_all_proportion_to_the_reference_is_refused(cabinet):
    swarm = replace(cabinet, visuals=cabinet.visuals * 4000)
    with pytest.raises(PackageError, match="12,003 shapes"):
        verdict(cabinet, stiff(cabinet), swarm)


def test_an_empty_stage_recovers_nothing_though_it_lacks_what_should_go(cabinet):
    spare = replace(edits.one(cabinet, "joints", HINGE), path="/Cabinet/Spare")
    broken = replace(edits.added(cabinet, "joints", spare), default_prim=None)
    broken = with_problem(broken, ProblemKind.COMPOSITION, "/")
    assert verdict(cabinet, broken, Scene(up_axis="Z", default_prim="/Cabinet")).score == 0


def test_a_handle_that_becomes_a_body_is_one_addition(cabinet):
    knob = replace(edits.one(cabinet, "visuals", DRAWER), path=f"{DOOR}/Knob", body=DOOR)
    reference = edits.added(cabinet, "visuals", knob)
    loose = changed(reference, "visuals", knob.path, body=knob.path)
    loose = edits.added(loose, "bodies", replace(cabinet.bodies[1], path=knob.path))
    assert defects(reference, loose) == {("Knob", "composition"): {"added"}}


def test_requirements_survive_storage_and_the_last_bits_of_the_numbers(cabinet):
    broken = edits.moved(heavy(stiff(cabinet)), motion((0.1235, 0, 0)), DRAWER)
    stored = derive_requirements(cabinet, broken).to_bytes()
    for noise in (1e-13, -1e-13):
        assert derive_requirements(cabinet, edits.moved(broken, motion((noise,) * 3))).to_bytes() == stored
    assert compare(RepairRequirements.model_validate_json(stored), cabinet, cabinet).passed


@needs_shared
@pytest.mark.parametrize("name", ["physics/anymal_c", "physics/dragon_drone", "physics/oven"])
def test_a_real_asset_is_recognised_under_other_names_in_another_order(name):
    reference = read_path(*corpus()[name])
    shuffled = replace(reference, bodies=reference.bodies[::-1], joints=reference.joints[::-1], problems=())
    assert defects(reference, edits.renamed(shuffled)) == {}
