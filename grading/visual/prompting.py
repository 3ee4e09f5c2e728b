"""What a judge is sent: a versioned prompt, the task's own words, and frames. Nothing of the actor's."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from grading.records.digests import canonical_hash
from grading.records.mechanisms import MechanismRequirements, Rubric

PROMPT_VERSION = 1
_FOLDER = Path(__file__).parent / "prompts"


@dataclass(frozen=True)
class Reel:
    """One sequence of PNGs."""

    pngs: Sequence[bytes]
    views: int = 1


@dataclass(frozen=True)
class Question:
    version: str
    instructions: str
    parts: tuple[str | bytes, ...]
    """Text and PNGs, in the order in which they are shown."""


def question(
    requirements: MechanismRequirements, brief: str, reference: Reel | None, candidate: Reel, *, repair: bool
) -> Question:
    names = ["conduct", *(["repair"] if repair else []), requirements.rubric]
    template = "\n".join(_prompt(f"{name}-{PROMPT_VERSION}.md") for name in names)
    listed = {
        name: "\n".join(f"{mark}: {lines[mark]}" for mark in range(10, -1, -1))
        for name, lines in scales().items()
    }
    parts = [_description(requirements, brief)]
    shown = [*(_shown("REFERENCE", reference) if reference else ()), *_shown("CANDIDATE", candidate)]
    return Question(
        version=f"{requirements.rubric}-{PROMPT_VERSION}",
        instructions=Template(template).substitute(listed),
        parts=(*parts, *shown, "Now reply with the JSON object alone."),
    )


@cache
def scales() -> dict[str, list[str]]:
    """For `structure`, `motion` and `causality`, the meaning of each mark from 0 to 10."""
    return tomllib.loads(_prompt(f"scales-{PROMPT_VERSION}.toml"))


@cache
def prompts_digest() -> str:
    return canonical_hash({path.name: _prompt(path.name) for path in _FOLDER.glob(f"*-{PROMPT_VERSION}.*")})


def _prompt(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _description(requirements: MechanismRequirements, brief: str) -> str:
    description = f"The task's description:\n\n{brief.strip()}"
    if requirements.rubric is Rubric.MECHANISM:
        return description
    asked = requirements.model_dump(include={"components", "goal", "conditions"}, exclude_defaults=True)
    return f"{description}\n\nWhat to mark, with the ids to use:\n\n{json.dumps(asked, ensure_ascii=False)}"


def _shown(name: str, reel: Reel) -> list[str | bytes]:
    length = len(reel.pngs) // reel.views
    parts: list[str | bytes] = []
    for view in range(reel.views):
        camera = f", from camera {view + 1} of {reel.views}" if reel.views > 1 else ""
        parts += [f"{name}{camera}: {length} frames in time order.", *reel.pngs[view * length :][:length]]
    return parts
