"""Whole reports, from real USD."""

from dataclasses import replace

import pytest

from grading.dataset.cache import NO_CACHE, Cache
from grading.dataset.submissions import Evidence, Submission
from grading.physical.grader import grade, grader_name
from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.records.physical import Replay
from grading.sandbox.jobs import metered
from tests.attempts import dataset_with
from tests.shared import corpus, needs_shared
from tests.site import cabinet_package


@pytest.fixture(scope="module")
def submission(tmp_path_factory):
    """A perfect repair of a door that opens only 40°."""
    folder = tmp_path_factory.mktemp("physical")
    reference = cabinet_package(folder / "reference")
    dataset, task = dataset_with(folder / "dataset", reference, cabinet_package(folder / "broken", lower=-40))
    return replace(Submission.to(dataset, task, reference), cache=Cache(folder / "cache"))


def graded(submission, **changes):
    return grade(replace(submission, **changes), Evidence())


def test_a_repair_scores_one_beside_the_broken_inputs_own_score(submission):
    report = graded(submission)
    assert (report.score, report.passed, report.broken_score) == (1, True, 8 / 9)
    [trial] = [trial for trial in report.trials if not trial.broken_passed]
    travel = trial.measurements[0]
    assert (trial.path, travel.name, travel.unit) == ("/Cabinet/Hinge", "Travel", "°")
    assert (travel.candidate, travel.broken) == pytest.approx((110, 40), abs=1)
    assert (report.simulator.engine, report.simulator.step_s) == ("MuJoCo", 0.002)
    assert any("/Cabinet/Door/Shape" in approximation.paths for approximation in report.approximations)


def test_the_untouched_input_scores_as_the_broken_input(submission):
    report = graded(submission, candidate=submission.broken)
    assert (report.score, report.passed) == (report.broken_score, False)


def test_two_runs_give_the_same_bytes_with_or_without_a_cache(submission):
    evidence = [Evidence(), Evidence()]
    reports = [grade(submission, evidence[0]), grade(replace(submission, cache=NO_CACHE), evidence[1])]
    assert reports[0].to_bytes() == reports[1].to_bytes()
    assert evidence[0].files == evidence[1].files
    assert set(reports[0].evidence) == set(evidence[0].artifacts())


def test_a_second_episode_of_the_same_packages_starts_no_child(submission):
    graded(submission)
    with metered() as children:
        graded(submission)
    assert children.cpu_seconds == 0


def test_a_change_of_colour_fails_nothing(submission, tmp_path):
    assert graded(submission, candidate=cabinet_package(tmp_path, door_colour=(0, 1, 0))).score == 1


def test_the_replay_moves_the_drawer_by_its_travel_and_leaves_out_what_stands_still(submission):
    evidence = Evidence()
    report = grade(submission, evidence)
    [trial] = [trial for trial in report.trials if trial.title == "Push Slide back"]
    [track] = Replay.from_gzip(evidence.files[report.replay.path]).clips[trial.id].tracks["candidate"]
    assert track.bodies == ("/Cabinet/Drawer",)
    assert track.poses[-7:] == pytest.approx((0, 0, 0.3, 0, 0, 0, 1), abs=1e-3)


def test_a_candidate_that_cannot_be_built_scores_zero_with_the_reason(submission, tmp_path):
    report = graded(submission, candidate=cabinet_package(tmp_path, door_mass=-2))
    assert (report.status, report.score, report.broken_score) == ("scored", 0, 8 / 9)
    assert "/Cabinet/Door has a mass of -2 kg" in report.reason


def test_an_unreadable_candidate_scores_zero_with_the_reason(submission, tmp_path):
    (tmp_path / "cabinet.usda").write_text("#usda 1.0\ndef {")
    report = graded(submission, candidate=Package.in_folder(tmp_path, "cabinet.usda"))
    assert (report.status, report.score) == ("scored", 0)
    assert "cabinet.usda" in report.reason
    assert "It is a tar bomb." in graded(submission, unreadable="It is a tar bomb.").reason


def test_an_empty_stage_passes_no_trial(submission, tmp_path):
    (tmp_path / "cabinet.usda").write_text("#usda 1.0\n")
    assert graded(submission, candidate=Package.in_folder(tmp_path, "cabinet.usda")).score == 0


def test_a_reference_that_cannot_be_simulated_gives_no_score(submission, tmp_path):
    report = graded(submission, reference=cabinet_package(tmp_path, lower=10))
    assert (report.status, report.score) == ("not_run", None)
    assert "No position of /Cabinet/Hinge lies within its limits" in report.reason


def test_with_simulation_off_there_is_no_score_and_the_grader_has_another_name(submission, monkeypatch):
    usual = grader_name()
    monkeypatch.setenv("SIMREPAIR_SIMULATION", "off")
    report = graded(submission)
    assert (report.status, report.score) == ("not_run", None)
    assert "SIMREPAIR_SIMULATION" in report.reason
    assert report.grader == grader_name() != usual
    monkeypatch.setenv("SIMREPAIR_SIMULATION", "maybe")
    with pytest.raises(BadInputError, match="must be on or off"):
        grader_name()


@needs_shared
@pytest.mark.parametrize("asset", ["fourbar", "dvrk_ecm_arm", "laptop"])
def test_a_real_asset_scores_one_against_itself(submission, asset):
    package = Package.in_folder(*corpus()[f"physics/{asset}"])
    assert graded(submission, reference=package, broken=package, candidate=package).score == 1
