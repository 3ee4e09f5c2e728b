import shutil

import pytest

from grading.authoring.cheats import CHEATS
from grading.authoring.damage import Damage
from grading.authoring.equivalents import EQUIVALENTS
from grading.authoring.qualification import add_uploaded_fixture, qualify
from grading.authoring.tasks import create_task, revise_task
from grading.dataset import layout, writer
from grading.dataset.folder import Dataset
from grading.records.errors import BadInputError
from grading.records.fixtures import FixtureKind, Verdict

DAMAGE = Damage(("wrong_limits", "heavy_mass", "missing_texture"), seed=1)


@pytest.fixture(scope="module")
def original(toolbox, tmp_path_factory):
    dataset = writer.open_or_create(tmp_path_factory.mktemp("dataset"))
    return dataset, create_task(dataset, "T01", toolbox, DAMAGE, picture=b"a picture")


@pytest.fixture
def dataset(original, tmp_path):
    return Dataset(shutil.copytree(original[0].root, tmp_path / "dataset"))


@pytest.fixture
def task(original):
    return original[1].task


def upload(dataset, task, package, name, expected):
    details = {"kind": FixtureKind.CHEAT, "description": "By hand.", "uploaded_by": "curator"}
    return add_uploaded_fixture(dataset, task, package, name=name, expected=expected, **details)


def test_a_task_qualifies_on_every_equivalent_every_cheat_and_a_partial_repair_per_defect(original):
    dataset, authored = original
    assert authored.qualification.qualified, authored.qualification.reason
    verdicts = {outcome.name: outcome.actual for outcome in authored.qualification.outcomes}
    assert verdicts == {
        **dict.fromkeys(["reconstruction", *EQUIVALENTS], Verdict.PASS),
        **dict.fromkeys([*CHEATS, "partial-1", "partial-2", "partial-3"], Verdict.FAIL),
    }
    assert {fixture.name for fixture in dataset.fixtures(authored.task)} == verdicts.keys()


def test_a_partial_repair_mends_the_other_defects(original):
    scores = [one.score for one in original[1].qualification.outcomes if one.kind is FixtureKind.PARTIAL]
    assert scores == pytest.approx([2 / 3] * 3, abs=1e-3)


def test_the_path_to_the_reference_really_leads_there(original):
    dataset, authored = original
    folder = dataset.root / "fixtures" / authored.task.task_revision / "path-to-reference/package"
    assert (folder / (folder / "repair.usda").read_text().split("@@@")[1]).is_file()


def test_fixtures_share_the_files_that_they_do_not_change(original):
    textures = list(original[0].root.glob("fixtures/**/textures/grain.png"))
    assert len(textures) > 25
    assert len({texture.stat().st_ino for texture in textures}) == 1


def test_the_listing_takes_licence_and_credit_from_the_package(task):
    listing = task.listing
    assert (listing.title, listing.licence, listing.credit) == (
        "Toolbox",
        "MIT",
        "Copyright (c) 2021 A Toolmaker",
    )


def test_creating_again_finds_the_revision_and_finishes_what_a_kill_left_undone(dataset, task, toolbox):
    (dataset.root / layout.reference_folder(task) / "qualification.json").unlink()
    shutil.rmtree(dataset.root / "fixtures" / task.task_revision / "renamed")
    assert dataset.current_tasks() == []
    assert create_task(dataset, "T01", toolbox, DAMAGE, picture=b"another picture").task == task
    assert dataset.current_tasks() == [task]
    assert "renamed" in [fixture.name for fixture in dataset.fixtures(task)]


def test_an_upload_that_gets_the_wrong_verdict_disqualifies_and_follows_a_new_brief(dataset, task, toolbox):
    upload(dataset, task, toolbox, "mislabelled", Verdict.FAIL)
    assert qualify(dataset, task).reason == "The fixture mislabelled should fail and does not."
    assert dataset.current_tasks() == []

    upload(dataset, task, toolbox, "mislabelled", Verdict.PASS)
    revised = revise_task(dataset, task, brief="Mend it.\r\nPlease.")
    assert dataset.current_tasks() == [revised.task]
    assert (revised.task.supersedes, revised.task.package) == (task.task_revision, task.package)
    assert dataset.brief(revised.task) == "Mend it.\nPlease.\n"
    assert revised.qualification.outcomes[-1].name == "mislabelled"
    with pytest.raises(BadInputError, match="withdraw the later one"):
        revise_task(dataset, revised.task, brief=dataset.brief(task))


def test_revising_with_nothing_new_makes_no_revision(dataset, task):
    assert revise_task(dataset, task).task == task
    assert dataset.tasks() == [task]


def test_an_upload_cannot_take_the_name_of_a_generated_fixture(dataset, task, toolbox):
    with pytest.raises(BadInputError, match="name of a generated fixture"):
        upload(dataset, task, toolbox, "partial-7", Verdict.PASS)


def test_a_revision_of_another_case_cannot_be_superseded(dataset, task, toolbox):
    with pytest.raises(BadInputError, match="is of case T01"):
        create_task(dataset, "T02", toolbox, DAMAGE, supersedes=task.task_revision)
