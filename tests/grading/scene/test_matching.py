from dataclasses import replace

import numpy as np
import pytest

from grading.scene.matching import match_parts
from grading.usd.scenes import read_path
from tests.cabinet import write_cabinet
from tests.grading.objective import edits
from tests.grading.objective.edits import CASE, DOOR, DRAWER, HINGE, SLIDE, motion

TWIN = "/Cabinet/Twin"


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """The cabinet with a second drawer just like the first, 3 cm above it."""
    cabinet = read_path(write_cabinet(tmp_path_factory.mktemp("cabinet")))
    return edits.moved(edits.with_copy(cabinet, DRAWER, TWIN), motion((0, 0.03, 0)), TWIN)


def test_twins_that_swap_names_are_known_by_their_places(twins):
    swaps = {DRAWER: TWIN, TWIN: DRAWER}
    matching = match_parts(twins, edits.renamed(twins, lambda path: swaps.get(path, path)))
    assert matching.bodies == {CASE: CASE, DOOR: DOOR} | swaps
    assert matching.joints[SLIDE] == SLIDE


def test_the_twin_that_is_left_does_not_stand_in_for_the_one_that_is_gone(twins):
    matching = match_parts(twins, edits.renamed(edits.without(edits.without(twins, DRAWER), SLIDE)))
    assert (matching.missing_bodies, matching.missing_joints, matching.added_bodies) == (
        (DRAWER,),
        (SLIDE,),
        (),
    )


def test_a_part_far_from_its_place_is_known_by_its_shape(twins):
    other = edits.moved(twins, motion((9, 0, 0), (0, 40, 0)), DOOR)
    matching = match_parts(twins, edits.renamed(other, lambda path: path.replace("Door", "Flap")))
    assert (matching.bodies[DOOR], matching.joints[HINGE]) == ("/Cabinet/Flap", HINGE)
    assert np.array_equal(matching.other_from_reference, np.eye(4))


def test_a_chain_of_shapeless_links_in_one_place_is_known_by_its_joints(twins):
    links, hinge = [f"/Link{n}" for n in range(4)], edits.one(twins, "joints", HINGE)
    gimbal = edits.added(twins, "bodies", *(replace(twins.bodies[0], path=link) for link in links))
    for first, second in zip([CASE, *links], [*links, DOOR], strict=True):
        gimbal = edits.added(gimbal, "joints", replace(hinge, path=f"{second}Pin", body0=first, body1=second))
    names = {link: f"/Ring{n}" for link, n in zip(links, (2, 0, 3, 1), strict=True)}
    other = edits.renamed(gimbal, lambda path: names.get(path, path))
    other = replace(other, bodies=tuple(sorted(other.bodies, key=lambda body: body.path)))
    assert match_parts(gimbal, other).bodies.items() >= names.items()


def test_an_asset_in_the_wrong_units_and_on_its_side_is_matched_all_the_same(twins):
    whole = motion(turn_deg=(90, 0, 0), scale=100)
    matching = match_parts(twins, edits.renamed(edits.moved(twins, whole)))
    assert matching.other_from_reference == pytest.approx(whole)
    assert matching.missing_bodies == matching.missing_joints == ()
