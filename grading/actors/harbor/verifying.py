"""An exported task's verifier: `python -m grading.actors.harbor.verifying DATASET SUBMISSION LOGS`."""

import json
import sys
from pathlib import Path

from grading.actors.capture import captured_folder
from grading.dataset.folder import Dataset
from grading.dataset.submissions import Evidence, Submission
from grading.objective.grader import grade


def verify(dataset_folder: Path, submission_folder: Path, logs: Path) -> None:
    """A failure of the host writes no reward, which Harbor reports as an error and not as 0."""
    dataset = Dataset(dataset_folder)
    (task,) = dataset.tasks()
    logs.mkdir(parents=True, exist_ok=True)
    reward: float | None = 0.0
    with captured_folder(submission_folder, task) as capture:
        if capture:
            report = grade(
                Submission.to(dataset, task, capture.package, unreadable=capture.unreadable), Evidence()
            )
            (logs / "objective.json").write_bytes(report.to_bytes())
            reward = report.score
    # One key, never null: Harbor drops all of a trial's rewards for a null, and averages a missing key as 0.
    if reward is not None:
        (logs / "reward.json").write_text(json.dumps({"reward": reward}))


if __name__ == "__main__":
    verify(*map(Path, sys.argv[1:4]))
