"""How large and how finely frames are rendered."""

import os
from dataclasses import dataclass

from grading.records.errors import BadInputError


@dataclass(frozen=True)
class Quality:
    name: str
    frame_size: int
    """The side of an evidence frame, in pixels."""
    samples: int
    """Camera rays a pixel, half of them for each lamp."""


STANDARD = Quality("standard", frame_size=384, samples=4)
DRAFT = Quality("draft", frame_size=96, samples=2)


def current_quality() -> Quality:
    qualities = {quality.name: quality for quality in (STANDARD, DRAFT)}
    name = os.environ.get("SIMREPAIR_RENDER_QUALITY") or STANDARD.name
    if name not in qualities:
        raise BadInputError(f"SIMREPAIR_RENDER_QUALITY must be {' or '.join(qualities)}, not {name!r}.")
    return qualities[name]
