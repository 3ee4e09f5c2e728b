from dataclasses import replace

import pytest

from grading.analysis.parts import Fate, map_parts
from grading.records.objective import DefectFamily, Subject
from grading.usd.scenes import read_path
from tests.cabinet import write_cabinet


@pytest.fixture(scope="module")
def cabinet(tmp_path_factory):
    return read_path(write_cabinet(tmp_path_factory.mktemp("cabinet")))


def fates(reference, other, *findings):
    subjects = [(Subject(path=path, family=DefectFamily(family)), fate) for path, family, fate in findings]
    return {
        path.rpartition("/")[2]: fate for path, fate in map_parts(reference, other, subjects).fates.items()
    }


def test_a_lost_joint_marks_the_part_that_it_should_move(cabinet):
    unhinged = replace(cabinet, joints=tuple(joint for joint in cabinet.joints if "Hinge" not in joint.path))
    marked = fates(cabinet, unhinged, ("/Cabinet/Hinge", "joints", Fate.STILL_BROKEN))
    assert marked == {"Case": "untouched", "Door": "still_broken", "Drawer": "untouched"}


def test_units_mark_every_part_and_the_gravest_fate_wins(cabinet):
    marked = fates(
        cabinet, cabinet, ("/Cabinet/Drawer", "mass", Fate.NEWLY_HARMED), ("/", "units", Fate.REPAIRED)
    )
    assert marked == {"Case": "repaired", "Door": "repaired", "Drawer": "newly_harmed"}
