"""What a mechanism task asks for."""

from typing import Literal

from grading.records.base import Record


class MechanismRequirements(Record):
    suite: Literal["mechanism"] = "mechanism"
    """Tells these from a repair's requirements."""
