"""The demo's mechanism task, and the flipbook script's attempts at it."""

import shutil
import tempfile
from pathlib import Path

from grading.actors.accounts import Accounts
from grading.actors.capture import captured
from grading.authoring.listing import Details
from grading.authoring.mechanisms import chain, create_mechanism_task
from grading.dataset.episodes import Attempt, Outcome, add_episode
from grading.dataset.folder import Dataset
from grading.demo.baselines import flipbook
from grading.demo.catalogue import CREDIT, LICENCE
from grading.records.base import now
from grading.records.configs import ModelConfig
from grading.records.episodes import EpisodeStatus
from grading.records.mechanisms import Component
from grading.records.tasks import Task

CASE_ID = "M01"
CAMPAIGN_ID = "demo-mechanisms"

_COMPONENTS = (
    Component(id="ball", label="Ball", action="Rolls down a ramp and strikes the first domino."),
    Component(
        id="dominoes", label="Dominoes", action="Topple in turn, the last onto the seesaw's raised end."
    ),
    Component(id="seesaw", label="Seesaw", action="Tips, so that its other end rises to the bell."),
    Component(id="bell", label="Bell", action="Swings on its hook."),
)
_FLIPBOOK = ModelConfig(model="flipbook", scripted=True)
_LINKS_THAT_FIRE = (4, 2, 1)
"""In each replicate: a whole chain, and two that stall."""


def create_chain_task(dataset: Dataset) -> Task:
    details = Details("Ring the bell", "mechanism", LICENCE, CREDIT)
    return create_mechanism_task(dataset, CASE_ID, chain(_COMPONENTS), details=details)


def attempt_chain(dataset: Dataset, task: Task) -> None:
    made = Accounts(dataset, CAMPAIGN_ID).attempts(task.task_revision, _FLIPBOOK.model_config_id)
    for links in _LINKS_THAT_FIRE[made:]:
        with tempfile.TemporaryDirectory(prefix="simrepair-demo-") as scratch:
            started_at = now()
            flipbook.draw_frames(dataset.brief(task), links, Path(scratch, "frames"))
            shutil.copy(flipbook.__file__, scratch)
            with captured(Path(scratch), task) as capture:
                outcome = Outcome(
                    EpisodeStatus.COMPLETED,
                    "simrepair demo",
                    capture,
                    detail=f"The script was set to animate {links} of the {len(_COMPONENTS)} links.",
                    started_at=started_at,
                    finished_at=now(),
                )
                add_episode(dataset, Attempt(task, _FLIPBOOK, CAMPAIGN_ID), outcome)
