"""An episode's trajectory, read once and kept for paging, searching and finding its errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

from gallery.served import served_dataset
from grading.actors.signs import step_failed
from grading.records.atif import Step, parse_trajectory, parts_of
from grading.records.base import Artifact
from grading.records.errors import BadInputError
from grading.records.trajectories import CAPTURE
from grading.records.transcripts import Entry, Section, Transcript, read_transcript, time_of


@dataclass
class Run:
    transcript: Transcript
    capture: Entry | None
    """Our own last step. One that an agent wrote to look like it is an ordinary step."""

    @cached_property
    def entries(self) -> list[Entry]:
        return [*self.transcript.entries, *([self.capture] if self.capture else [])]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {entry.label: position for position, entry in enumerate(self.entries)}

    @cached_property
    def failures(self) -> list[int]:
        return [position for position, entry in enumerate(self.entries) if step_failed(entry.step)]

    def matches(self, query: str) -> list[int]:
        wanted = query.lower()
        return [position for position, text in enumerate(self._texts) if wanted in text]

    def before(self, position: int) -> Entry | None:
        """The previous step of the same agent."""
        line, dot, number = self.entries[position].label.rpartition(".")
        earlier = self.positions.get(f"{line}{dot}{int(number) - 1}")
        return None if earlier is None else self.entries[earlier]

    def seconds_of(self, position: int) -> float | None:
        previous = self.before(position)
        start = time_of(previous.step.timestamp) if previous else None
        return _seconds(start, time_of(self.entries[position].step.timestamp))

    @cached_property
    def seconds(self) -> float | None:
        times = [time for entry in self.entries if (time := time_of(entry.step.timestamp))]
        return _seconds(min(times), max(times)) if len(times) > 1 else None

    @cached_property
    def _texts(self) -> list[str]:
        return ["\n".join(_texts_of(entry.step)).lower() for entry in self.entries]


def run_of(folder: str, trajectory: Artifact, attachments: tuple[Artifact, ...]) -> Run:
    """The digest is checked on every call, so changed bytes are refused even after they were once shown."""
    served_dataset().files.open_artifact(folder, trajectory).close()
    return _read(folder, trajectory, attachments)


@lru_cache(maxsize=4)
def _read(folder: str, trajectory: Artifact, attachments: tuple[Artifact, ...]) -> Run:
    files, attached = served_dataset().files, {file.path: file for file in attachments}

    def load(path: str) -> bytes:
        if path not in attached:
            raise BadInputError(f"{path.rpartition('/')[2]} did not come with the trajectory.")
        return files.read_artifact(folder, attached[path])

    data = files.read_artifact(folder, trajectory)
    main = Section(parse_trajectory(trajectory.path, data, is_strict=True), trajectory.path)
    steps = main.trajectory.steps
    capture = steps.pop() if steps and isinstance((steps[-1].extra or {}).get(CAPTURE), dict) else None
    transcript = read_transcript(main, load)
    last_label = str(sum(entry.depth == 0 for entry in transcript.entries) + 1)
    return Run(transcript, Entry(last_label, capture, main) if capture else None)


def _seconds(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start).total_seconds() if start and end and end >= start else None


def _texts_of(step: Step) -> Iterator[str]:
    pending: list[object] = [step.reasoning_content, step.model_name, step.extra]
    pending += [[call.function_name, call.arguments, call.extra] for call in step.tool_calls or ()]
    pending += [result.extra for result in step.results]
    for content in (step.message, *(result.content for result in step.results)):
        pending += [part.text or (part.source and part.source.path) for part in parts_of(content)]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending.extend(value.values())
        elif isinstance(value, list):
            pending.extend(value)
        elif value is not None:
            yield str(value)
