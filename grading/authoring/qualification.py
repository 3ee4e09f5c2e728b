"""Trying a revision's verifier on submissions whose verdict is known."""

from grading.dataset import revisions
from grading.dataset.folder import Dataset
from grading.records.fixtures import FixtureOutcome, Qualification, Verdict
from grading.records.objective import RepairRequirements
from grading.records.tasks import Task


def qualify(dataset: Dataset, task: Task) -> Qualification:
    from grading.objective.verifier import compare
    from grading.usd.scenes import read_scene

    requirements = dataset.verifier(task).requirements
    assert isinstance(requirements, RepairRequirements)
    reference = read_scene(dataset.reference(task), dataset.cache)
    trials = {
        "source": (reference, Verdict.PASS),
        "untouched": (read_scene(dataset.broken(task), dataset.cache), Verdict.FAIL),
    }
    outcomes = []
    for name, (scene, expected) in trials.items():
        result = compare(requirements, reference, scene)
        actual = Verdict.PASS if result.passed else Verdict.FAIL
        outcomes.append(FixtureOutcome(name=name, expected=expected, actual=actual, score=result.score))
    qualified = all(outcome.expected == outcome.actual for outcome in outcomes)
    qualification = Qualification(
        task_revision=task.task_revision, qualified=qualified, outcomes=tuple(outcomes)
    )
    revisions.set_qualification(dataset, task, qualification)
    return qualification
