"""A whole run in reading order: a trajectory with its subagents and continuations, and what it consumed."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from grading.records.atif import FinalMetrics, Step, SubagentLink, Trajectory, parse_trajectory
from grading.records.episodes import Usage
from grading.records.errors import BadInputError

ATTACHMENTS = "attachments"
"""Below an episode's folder: the trajectory's images and further files, laid out as its agent left them."""
_HARBOR_AGENT_FOLDER = "/logs/agent/"
_MAX_DEPTH = 20

Loader = Callable[[str], bytes]
"""Reads a file by its path in the episode. Raises `BadInputError` for one that it does not have."""


@dataclass(frozen=True)
class Section:
    """One ATIF document, and the file that it came from."""

    trajectory: Trajectory
    path: str
    continues: bool = False

    def locate(self, link: str) -> str:
        """The path in the episode that a link means. A URL or an outside path gives one that no file has."""
        if link.startswith(_HARBOR_AGENT_FOLDER):
            return posixpath.normpath(f"{ATTACHMENTS}/{link.removeprefix(_HARBOR_AGENT_FOLDER)}")
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), link))


@dataclass
class Entry:
    label: str
    """`7` on the main line, which runs on through continuations; `7.2.1` in step 7's second subagent."""
    step: Step
    section: Section
    gaps: list[str] = field(default_factory=list)
    """Why a subagent or continuation that should follow this step does not."""

    @property
    def depth(self) -> int:
        return self.label.count(".") // 2


@dataclass
class Transcript:
    entries: list[Entry] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    stated: FinalMetrics = field(default_factory=FinalMetrics)
    """The run's own totals, which may count copied context or files that we do not have."""

    def usage(self) -> Usage:
        return usage_of([entry.step for entry in self.entries], self.stated)


def usage_of(steps: list[Step], stated: FinalMetrics | None = None) -> Usage:
    """Sums the steps, leaving out copied context. A stated total stands in where the steps give no sum."""
    stated = stated or FinalMetrics()
    own = [step for step in steps if not step.is_copied_context]
    metered = [step.metrics for step in own if step.metrics]

    def tokens(kind: str) -> int | None:
        counts = [count for metrics in metered if (count := getattr(metrics, kind)) is not None]
        return sum(counts) if counts else getattr(stated, f"total_{kind}")

    costs = [metrics.cost_usd for metrics in metered if metrics.cost_usd is not None]
    return Usage(
        steps=len(own),
        input_tokens=tokens("prompt_tokens"),
        cached_tokens=tokens("cached_tokens"),
        output_tokens=tokens("completion_tokens"),
        cost_usd=sum(costs) if costs and len(costs) == len(metered) else stated.total_cost_usd,
    )


def time_of(timestamp: str | None) -> datetime | None:
    """A time without a zone is taken as UTC, so that it reads the same on every machine."""
    try:
        time = datetime.fromisoformat(timestamp or "")
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def read_transcript(main: Section, load: Loader) -> Transcript:
    """Follows each link once. One that leads nowhere becomes a gap, not an error."""
    reader = _Reader(load, {main.path})
    last = reader.follow(main, prefix="")
    reader.transcript.stated = last.trajectory.final_metrics or FinalMetrics()
    return reader.transcript


@dataclass
class _Reader:
    load: Loader
    opened: set[str]
    transcript: Transcript = field(default_factory=Transcript)

    def follow(self, section: Section, prefix: str) -> Section:
        """Add a document and its continuations. Returns the last of them."""
        number = 0
        while True:
            self.transcript.sections.append(section)
            for step, subagents in _delegations(section.trajectory):
                number += 1
                self._add(Entry(f"{prefix}{number}", step, section), subagents)
            link = section.trajectory.continued_trajectory_ref
            following = self._open(section, link, continues=True) if link else None
            if following is None:
                return section
            section = following

    def _add(self, entry: Entry, subagents: list[Trajectory | SubagentLink]) -> None:
        self.transcript.entries.append(entry)
        for number, subagent in enumerate(subagents, start=1):
            prefix = f"{entry.label}.{number}."
            if entry.depth >= _MAX_DEPTH:
                self._note(f"A subagent more than {_MAX_DEPTH} levels deep is left out.")
            elif isinstance(subagent, Trajectory):
                self.follow(Section(subagent, entry.section.path), prefix)
            elif not subagent.trajectory_path:
                self._note(f"Subagent {subagent.trajectory_id or subagent.session_id} has no steps here.")
            elif section := self._open(entry.section, subagent.trajectory_path):
                self.follow(section, prefix)

    def _open(self, parent: Section, link: str, *, continues: bool = False) -> Section | None:
        path = parent.locate(link)
        if path in self.opened:
            self._note(f"{link} is linked again here. Its steps are shown above.")
            return None
        try:
            trajectory = parse_trajectory(link, self.load(path))
        except BadInputError as error:
            self._note(f"{'The continuation' if continues else 'A subagent'} cannot be shown. {error}")
            return None
        self.opened.add(path)
        return Section(trajectory, path, continues)

    def _note(self, gap: str) -> None:
        if self.transcript.entries:
            self.transcript.entries[-1].gaps.append(gap)


def _delegations(trajectory: Trajectory) -> Iterator[tuple[Step, list[Trajectory | SubagentLink]]]:
    """Each step with its subagents. Embedded ones that no step names go with the last, so none is lost."""
    unplaced = dict(enumerate(trajectory.subagent_trajectories or ()))
    positions = {child.trajectory_id: at for at, child in unplaced.items() if child.trajectory_id}
    for step in trajectory.steps:
        links = [link for result in step.results for link in result.subagent_trajectory_ref or ()]
        subagents: list[Trajectory | SubagentLink] = [
            unplaced.pop(positions.get(link.trajectory_id or "", -1), link) for link in links
        ]
        if step is trajectory.steps[-1]:
            subagents.extend(unplaced.values())
        yield step, subagents
