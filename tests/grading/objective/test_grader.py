from dataclasses import replace

import pytest

from grading.dataset.submissions import Evidence, Submission
from grading.objective.grader import grade
from grading.records.objective import ObjectiveReport
from grading.records.package import Package
from tests.site import cabinet_package


@pytest.fixture
def submission(ungraded_bench, tmp_path):
    candidate = cabinet_package(tmp_path / "candidate", door_mass="nan")
    return Submission.to(ungraded_bench.dataset, ungraded_bench.task, candidate)


def test_a_report_is_bound_to_its_candidate_and_survives_storage(submission):
    report = grade(submission, Evidence())
    assert (report.score, report.passed, report.recovery, report.preservation) == (0.5, False, 0.5, 1)
    assert report.candidate_digest == submission.candidate.digest
    assert ObjectiveReport.model_validate_json(report.to_bytes()) == report == grade(submission, Evidence())


def test_an_unreadable_candidate_scores_nothing_and_is_told_why(submission, tmp_path):
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk/cabinet.usda").write_text("#usda 1.0\ndef {")
    junk = replace(submission, candidate=Package.in_folder(tmp_path / "junk", "cabinet.usda"))
    for unreadable, reason in (
        (junk, "cabinet.usda"),
        (replace(submission, unreadable="No root."), "No root."),
    ):
        report = grade(unreadable, Evidence())
        assert (report.status, report.score, report.passed, report.preservation) == ("scored", 0, False, 0)
        assert reason in report.reason


def test_a_task_of_another_verifier_version_is_not_graded(submission):
    older = replace(submission, verifier=submission.verifier.model_copy(update={"version": 0}))
    report = grade(older, Evidence())
    assert (report.status, report.score) == ("not_run", None)
    assert "task revise" in report.reason
