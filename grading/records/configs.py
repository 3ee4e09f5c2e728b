"""Who attempted a task, and with what."""

from enum import StrEnum
from functools import cached_property

from pydantic import Field, JsonValue

from grading.records.base import Record
from grading.records.digests import canonical_hash


class PictureDelivery(StrEnum):
    INLINE = "inline"
    FILE = "file"
    NONE = "none"
    UNKNOWN = "unknown"


class Network(StrEnum):
    NONE = "none"
    ALLOWLIST = "allowlist"
    OPEN = "open"
    UNKNOWN = "unknown"


class ObservationPolicy(Record):
    """What the actor could see."""

    picture: PictureDelivery = PictureDelivery.UNKNOWN
    """Whether the task's picture was in the prompt, or a file that the actor could open."""
    network: Network = Network.UNKNOWN
    """References are public, so an episode with an open network is labelled."""


class ModelConfig(Record):
    """`configs/<model_config_id>.json`. It never holds a secret."""

    model: str = Field(min_length=1, max_length=200)
    """The model's name at its provider, or the script's."""
    provider: str | None = Field(default=None, max_length=200)
    """Who served the model."""
    scripted: bool = False
    """A script, not a model. It is labelled so wherever it appears."""
    reasoning: dict[str, JsonValue] = Field(default_factory=dict)
    """Reasoning settings, such as `effort`."""
    generation: dict[str, JsonValue] = Field(default_factory=dict)
    """Sampling settings, such as `temperature`."""
    tools: tuple[str, ...] = ()
    """The tools that the actor was given."""
    prompt: dict[str, JsonValue] = Field(default_factory=dict)
    """The prompt's version or text."""
    harness: dict[str, JsonValue] = Field(default_factory=dict)
    """The program that ran the loop, with its version and limits."""
    observation: ObservationPolicy = ObservationPolicy()
    """What the actor could see."""

    @cached_property
    def model_config_id(self) -> str:
        return canonical_hash(self.model_dump(mode="json"))
