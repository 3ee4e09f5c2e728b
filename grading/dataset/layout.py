"""Where each thing lives in a dataset folder, as relative POSIX paths."""

from grading.records.episodes import Episode
from grading.records.fixtures import Fixture
from grading.records.tasks import Suite, Task

INFO = "dataset.json"
LOCKS = ".locks"
STAGING = ".staging"
TASK_ROOTS = {Suite.REPAIR: "gallery", Suite.MECHANISM: "mechanisms"}
PUBLIC_FOLDERS = (*TASK_ROOTS.values(), "references", "results", "configs", "exports")

PACKAGE = "package"
"""Below the folder of a task, a reference or a fixture."""
CANDIDATE_PACKAGE = "candidate/package"
"""Below the folder of an episode."""


def task_folder(task: Task) -> str:
    return f"{TASK_ROOTS[task.suite]}/{task.case_id}/{task.task_revision}"


def reference_folder(task: Task) -> str:
    return f"references/{task.case_id}/{task.task_revision}"


def fixture_folder(fixture: Fixture) -> str:
    return f"fixtures/{fixture.task_revision}/{fixture.name}"


def config_file(model_config_id: str) -> str:
    return f"configs/{model_config_id}.json"


def campaign_file(campaign_id: str) -> str:
    return f"results/{campaign_id}/campaign.json"


def episode_folder(episode: Episode) -> str:
    return f"results/{episode.campaign_id}/{episode.episode_id}"
