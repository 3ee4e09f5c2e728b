"""What our own loop adds to a configuration: its prompt, tools and limits."""

from pydantic import Field

from grading.actors.config_files import checked
from grading.actors.tools import TOOLS
from grading.records.base import Record
from grading.records.configs import ModelConfig, Network, ObservationPolicy, PictureDelivery
from grading.records.errors import BadInputError

HARNESS_VERSION = 1
"""Raised by any change to the tools or the loop that a model could notice."""

SYSTEM_PROMPT = (
    "You repair a damaged OpenUSD simulation asset. You have your own copy of its package, and tools to "
    "read, edit and measure it. Make the asset behave as the brief says, and leave everything that is "
    "healthy as it is. Call `submit` when you are done: nothing else is graded."
)


class Harness(Record):
    """The `harness` of a configuration that `run` attempts."""

    name: str = "simrepair"
    """Tells our loop from Harbor's agents."""
    version: int = HARNESS_VERSION
    """Of the tools and the loop."""
    max_steps: int = Field(default=60, ge=1, le=100_000)
    """How many times the actor may speak."""
    max_seconds: float = Field(default=1800, gt=0, le=1e6)
    """How long an attempt may take, by the clock."""

    @classmethod
    def of(cls, config: ModelConfig) -> "Harness":
        return checked(cls, config.harness, "harness")


def in_harness(config: ModelConfig, **limits: float) -> ModelConfig:
    """The configuration as our loop will really run it. `limits` override those that it names."""
    harness = checked(Harness, {**config.harness, **limits}, "harness")
    if (harness.name, harness.version) != (Harness().name, HARNESS_VERSION):
        raise BadInputError(
            f"The configuration is for {harness.name} {harness.version}, and this is simrepair "
            f"{HARNESS_VERSION}. Remove its harness name and version to run it here."
        )
    system = config.prompt.get("system", SYSTEM_PROMPT)
    if not isinstance(system, str) or config.prompt.keys() - {"system"}:
        raise BadInputError("prompt: `run` takes only `system`, the text of the system prompt.")
    sees = config.observation.picture is not PictureDelivery.NONE
    tools = config.tools or tuple(name for name in TOOLS if sees or name != "render")
    if "submit" not in tools or not set(tools) <= TOOLS.keys():
        raise BadInputError(f"tools: choose from {', '.join(TOOLS)}, and include submit.")
    picture = PictureDelivery.INLINE if sees else PictureDelivery.NONE
    ours = {
        "tools": tuple(name for name in TOOLS if name in tools),
        "prompt": {"system": system},
        "harness": harness.model_dump(),
        "observation": ObservationPolicy(picture=picture, network=Network.NONE),
    }
    return checked(ModelConfig, {**dict(config), **ours}, "The configuration")


def script_config(name: str, **limits: float) -> ModelConfig:
    return in_harness(ModelConfig(model=name, scripted=True), **limits)
