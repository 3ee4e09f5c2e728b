"""Taking in a trajectory that was written elsewhere, with the files that it links to."""

import errno
import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grading.dataset.files import DatasetFiles
from grading.records.atif import Document, parse_trajectory, strict_json
from grading.records.episodes import Usage
from grading.records.errors import BadInputError
from grading.records.media import media_type_of
from grading.records.transcripts import ATTACHMENTS, Section, read_transcript, time_of

_LINK_KEYS = ("continued_trajectory_ref", "trajectory_path")


@dataclass(frozen=True)
class SuppliedTrajectory:
    document: Document | None = None
    """Our copy. It differs from the original only in that its links lead to the attachments."""
    attachments: dict[str, bytes] = field(default_factory=dict)
    """The original bytes of the file, its images and its further files."""
    usage: Usage = field(default_factory=Usage)
    started_at: datetime | None = None
    finished_at: datetime | None = None
    agent_version: str | None = None
    problem: str | None = None
    """Why the file is not ATIF. Its bytes are kept all the same."""
    absent: tuple[str, ...] = ()
    """Links that lead to no file of the right kind beside the trajectory."""


def take_trajectory(folder: Path, name: str) -> SuppliedTrajectory:
    """Links are the agent's own words: only media and trajectories within `folder` are ever taken."""
    files = DatasetFiles(folder)
    main_path, original = f"{ATTACHMENTS}/{name}", files.read(name)
    attachments = {main_path: original}
    try:
        main = Section(parse_trajectory(name, original), main_path)
    except BadInputError as error:
        return SuppliedTrajectory(attachments=attachments, problem=str(error))
    further: dict[str, str] = {}
    own_prefix = f"{main_path.removesuffix('.json')}."

    def load(path: str) -> bytes:
        if not path.startswith(f"{ATTACHMENTS}/"):
            raise BadInputError(f"{path} is outside the trajectory's folder.")
        try:
            return files.read(path.removeprefix(f"{ATTACHMENTS}/"))
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:  # As a `data:` address is.
                raise
            raise BadInputError("A link is too long to name a file.") from error

    def load_further(path: str) -> bytes:
        further[path] = path.removeprefix(f"{ATTACHMENTS}/")
        data = load(path)
        if path.startswith(own_prefix) and path.endswith(".json"):  # Kept even if a kill cut it short.
            attachments[path] = data
        return data

    transcript = read_transcript(main, load_further)
    for path in {section.path for section in transcript.sections} - attachments.keys():
        attachments[path] = load(path)
    linked = {
        entry.section.locate(media.path): media.path
        for entry in transcript.entries
        for media in entry.step.media()
    }
    for path in linked:
        with suppress(BadInputError):
            if media_type_of(data := load(path)):
                attachments[path] = data
    document = json.loads(strict_json(original))
    _relink(document, main, attachments)
    times = [time for entry in transcript.entries if (time := time_of(entry.step.timestamp))]
    return SuppliedTrajectory(
        document,
        dict(sorted(attachments.items())),
        transcript.usage(),
        started_at=min(times, default=None),
        finished_at=max(times, default=None),
        agent_version=main.trajectory.agent.version,
        absent=tuple(link for path, link in (further | linked).items() if path not in attachments),
    )


def _relink(document: Document, main: Section, attachments: dict[str, bytes]) -> None:
    pending: list[object] = [document]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(node)
        elif isinstance(node, dict):
            links = [(node, key) for key in _LINK_KEYS] + [(node.get("source"), "path")]
            for owner, key in links:
                link = owner.get(key) if isinstance(owner, dict) else None
                if owner and isinstance(link, str) and main.locate(link) in attachments:
                    owner[key] = main.locate(link)
            pending.extend(
                value for key, value in node.items() if key not in ("arguments", "extra", "metrics")
            )
