"""Who attempted a task, and with what."""

import unicodedata
from enum import StrEnum
from typing import Any, Self

from pydantic import Field, JsonValue, ValidationInfo, field_validator, model_validator

from grading.records.base import Record
from grading.records.digests import canonical_hash
from grading.records.secrets import without_secrets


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

    @model_validator(mode="before")
    @classmethod
    def _drop_keys(cls, given: Any) -> Any:
        """Here, and not in each reader, so that no way of making a configuration can keep a key."""
        return without_secrets(given)

    @field_validator("model", "provider", mode="before")
    @classmethod
    def _one_spelling(cls, name: Any, field: ValidationInfo) -> Any:
        """Names that look the same must not split a model's results in two."""
        if not isinstance(name, str):
            return name
        spelt = unicodedata.normalize("NFC", name).strip()
        return spelt if field.field_name == "model" else spelt or None

    @field_validator("reasoning")
    @classmethod
    def _one_effort(cls, reasoning: dict[str, JsonValue]) -> dict[str, JsonValue]:
        effort = reasoning.get("effort")
        return {**reasoning, "effort": effort.strip().lower()} if isinstance(effort, str) else reasoning

    @model_validator(mode="after")
    def _can_be_hashed(self) -> Self:
        canonical_hash([self.reasoning, self.generation, self.prompt, self.harness])
        return self

    @property
    def model_config_id(self) -> str:
        return canonical_hash(self.model_dump(mode="json"))
