"""One file in Harbor's Agent Trajectory Interchange Format, versions 1.0 to 1.8.

More lenient than Harbor's validator: a run with an unknown key or a gap in its step ids is worth reading.
Like it, we take `12.0` or `"12"` for 12.
"""

import json
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Struct

from grading.records.errors import BadInputError

Document: TypeAlias = dict[str, Any]
"""An ATIF file as parsed JSON. It is another project's format, so we carry keys that we do not know."""

Tokens: TypeAlias = Annotated[int, Meta(ge=0, le=10**12)]
Dollars: TypeAlias = Annotated[float, Meta(ge=0, le=10**9)]


class Node(Struct, omit_defaults=True):
    pass


class Media(Node):
    path: str
    media_type: str = ""


class Part(Node):
    type: str
    text: str | None = None
    source: Media | None = None


Content: TypeAlias = str | list[Part] | None


class ToolCall(Node):
    function_name: str
    tool_call_id: str | None = None
    arguments: Any = None
    extra: Document | None = None


class SubagentLink(Node):
    trajectory_id: str | None = None
    trajectory_path: str | None = None
    session_id: str | None = None
    extra: Document | None = None


class Result(Node):
    source_call_id: str | None = None
    content: Content = None
    subagent_trajectory_ref: list[SubagentLink] | None = None
    extra: Document | None = None


class Observation(Node):
    results: list[Result]


class Metrics(Node):
    prompt_tokens: Tokens | None = None
    completion_tokens: Tokens | None = None
    cached_tokens: Tokens | None = None
    cost_usd: Dollars | None = None
    extra: Document | None = None


class Step(Node):
    source: str
    step_id: int | None = None
    timestamp: str | None = None
    model_name: str | None = None
    reasoning_effort: str | float | None = None
    message: Content = None
    reasoning_content: str | None = None
    tool_calls: list[ToolCall] | None = None
    observation: Observation | None = None
    metrics: Metrics | None = None
    is_copied_context: bool | None = None
    extra: Document | None = None

    @property
    def results(self) -> list[Result]:
        return self.observation.results if self.observation else []

    def media(self) -> list[Media]:
        contents = [self.message, *(result.content for result in self.results)]
        return [part.source for content in contents for part in parts_of(content) if part.source]


class Agent(Node):
    name: str = "unknown"
    version: str | None = None
    model_name: str | None = None
    tool_definitions: list[Document] | None = None
    extra: Document | None = None


class FinalMetrics(Node):
    total_prompt_tokens: Tokens | None = None
    total_completion_tokens: Tokens | None = None
    total_cached_tokens: Tokens | None = None
    total_cost_usd: Dollars | None = None


class Trajectory(Node):
    steps: list[Step]
    schema_version: str | None = None
    session_id: str | None = None
    trajectory_id: str | None = None
    agent: Agent = msgspec.field(default_factory=Agent)
    notes: str | None = None
    final_metrics: FinalMetrics | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: "list[Trajectory] | None" = None
    extra: Document | None = None


def parts_of(content: Content) -> list[Part]:
    if not content:
        return []
    return [Part("text", content)] if isinstance(content, str) else content


def strict_json(data: bytes) -> bytes:
    """What agents really write, as standard JSON: NaN becomes null, and half an emoji a question mark."""
    value = json.loads(data, parse_constant=lambda _: None)
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def parse_trajectory(name: str, data: bytes, *, is_strict: bool = False) -> Trajectory:
    """Our own copies are strict JSON already, and reading them directly is several times faster."""
    try:
        return msgspec.json.decode(data if is_strict else strict_json(data), type=Trajectory, strict=False)
    except RecursionError:
        raise BadInputError(f"{name} is nested too deeply to be a trajectory.") from None
    except msgspec.DecodeError as error:
        raise BadInputError(f"{name} is not an ATIF trajectory: {error}.") from error
    except ValueError as error:
        raise BadInputError(f"{name} is not valid JSON: {error}.") from error
