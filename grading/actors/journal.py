"""A running episode's checkpoints. Its outcome is built from them alone, so a kill loses nothing."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from grading.actors.harness import Harness
from grading.actors.tools import tool_definitions
from grading.dataset import layout
from grading.dataset.atomic import write_file
from grading.dataset.episodes import Capture, Outcome, seal_episode
from grading.dataset.folder import Dataset
from grading.records.atif import Agent, FinalMetrics, Media, Part, Step, Trajectory
from grading.records.digests import sha256_of
from grading.records.episodes import Episode, EpisodeStatus, Usage
from grading.records.package import Package
from grading.records.transcripts import ATTACHMENTS, time_of, usage_of


@dataclass(frozen=True)
class Journal:
    """A folder beside the dataset's other unfinished writes, where no reader or publisher looks."""

    folder: Path

    @classmethod
    def of(cls, dataset: Dataset, episode_id: str) -> "Journal":
        return cls(dataset.root / layout.STAGING / f"running-{episode_id}")

    def begin(self, *, priced: bool) -> None:
        """With known prices, an episode that gets no reply has a known cost: nothing."""
        self.discard()
        self.folder.mkdir(parents=True)
        self._note(Usage(cost_usd=0.0 if priced else None))

    def write(self, step: Step) -> None:
        """A step may be written again as its results come in. Its last line holds."""
        with (self.folder / "steps.jsonl").open("ab") as lines:
            lines.write(msgspec.json.encode(step) + b"\n")
            lines.flush()
            os.fsync(lines.fileno())

    def tally(self, steps: list[Step]) -> None:
        self._note(usage_of(steps))

    def spent_usd(self) -> float | None:
        """Cheap enough for other runs to ask before each of their requests."""
        with suppress(FileNotFoundError):
            return Usage.model_validate_json((self.folder / "usage.json").read_bytes()).cost_usd
        return None

    def keep_picture(self, png: bytes) -> Part:
        path = f"{ATTACHMENTS}/{sha256_of(png)[:16]}.png"
        write_file(self.folder / path, png)
        return Part("image", source=Media(path, "image/png"))

    def keep_submission(self, folder: Path) -> None:
        shutil.copytree(folder, self.folder / "copying")
        earlier = self._submissions()
        number = int(earlier[-1].suffix[1:]) + 1 if earlier else 1
        (self.folder / "copying").rename(self.folder / f"submission.{number:09}")
        for superseded in earlier:
            shutil.rmtree(superseded)

    def seal(
        self,
        dataset: Dataset,
        episode: Episode,
        status: EpisodeStatus,
        detail: str | None,
        finished_at: datetime | None = None,
    ) -> Episode:
        """Without `finished_at`, as after a kill, the episode ends at its last step."""
        steps, submissions = self._steps(), self._submissions()
        usage = usage_of(steps)
        if not any(step.source == "agent" for step in steps):
            usage = Usage(steps=usage.steps, cost_usd=self.spent_usd())
        config, root = (
            dataset.config(episode.model_config_id),
            dataset.task(episode.task_revision).package.root,
        )
        trajectory = Trajectory(
            steps,
            schema_version="ATIF-v1.7",
            session_id=episode.episode_id,
            agent=Agent(
                name=Harness().name,
                version=str(config.harness.get("version")),
                model_name=config.model,
                tool_definitions=tool_definitions(config.tools),
            ),
            final_metrics=FinalMetrics(
                usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.cost_usd
            ),
        )
        pictures = sorted(self.folder.glob(f"{ATTACHMENTS}/*.png"))
        outcome = Outcome(
            status,
            captured_by="simrepair run",
            capture=Capture(Package.in_folder(submissions[-1], root)) if submissions else None,
            detail=detail,
            trajectory=msgspec.to_builtins(trajectory),
            attachments={f"{ATTACHMENTS}/{picture.name}": picture.read_bytes() for picture in pictures},
            usage=usage,
            finished_at=finished_at or (time_of(steps[-1].timestamp) if steps else None),
        )
        sealed = seal_episode(dataset, episode, outcome)
        self.discard()
        return sealed

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _note(self, usage: Usage) -> None:
        write_file(self.folder / "usage.json", usage.to_bytes())

    def _submissions(self) -> list[Path]:
        return sorted(self.folder.glob("submission.*"))

    def _steps(self) -> list[Step]:
        steps = {}
        with suppress(FileNotFoundError), (self.folder / "steps.jsonl").open("rb") as lines:
            for line in lines:
                with suppress(msgspec.DecodeError):  # A kill can cut the last line short.
                    step = msgspec.json.decode(line, type=Step)
                    steps[step.step_id] = step
        return list(steps.values())
