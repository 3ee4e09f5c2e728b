"""A chat completion as compatible servers really send it. The SDK validates nothing of what it parses."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from grading.records.atif import Document, Dollars, strict_json

_Count = Annotated[int, Meta(ge=0, le=10**9)]


class Function(Struct):
    name: str | None = None
    arguments: Any = None


class ToolCall(Struct):
    function: Function
    id: str | int | None = None


class _Part(Struct):
    text: str | None = None
    thinking: "str | list[_Part] | None" = None


class Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    tool_calls: list[ToolCall] | None = None

    @property
    def text(self) -> str:
        return _text_of(self.content) or self.refusal or ""

    @property
    def thoughts(self) -> str | None:
        parts = self.content if isinstance(self.content, list) else []
        places = self.reasoning_content, self.reasoning, "".join(_text_of(part.thinking) for part in parts)
        return next((place for place in places if place and isinstance(place, str)), None)


class _PromptDetails(Struct):
    cached_tokens: _Count | None = None


class Usage(Struct):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    prompt_tokens_details: _PromptDetails | None = None
    cost: Dollars | Document | None = None


class _Choice(Struct):
    message: Document
    finish_reason: str | None = None
    error: object = None


class _Body(Struct):
    choices: list[_Choice] | None = None
    usage: object = None
    error: object = None


@dataclass(frozen=True)
class Completion:
    message: Message
    as_sent: Document
    """The message with every field that the server gave it."""
    finish_reason: str | None
    usage: Usage


class NoCompletionError(Exception):
    """The answer is something else, such as a web page."""


class UpstreamError(NoCompletionError):
    """A router says, under HTTP 200, that the provider behind it failed."""


def read_completion(data: bytes) -> Completion:
    try:
        body = msgspec.json.decode(strict_json(data), type=_Body)
        choice = body.choices[0] if body.choices else None
        if body.error or (choice and (choice.error or choice.finish_reason == "error")):
            raise UpstreamError("The endpoint reported an error")
        if choice is None:
            raise ValueError("it has no choices")
        message = msgspec.convert(choice.message, Message)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise NoCompletionError(f"The answer is not a chat completion ({error})") from error
    return Completion(message, choice.message, choice.finish_reason, _usage(body.usage))


def _usage(given: object) -> Usage:
    """Figures that make no sense are unknown, and no reason to lose a reply that has been paid for."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(given, Usage, strict=False)
    return Usage()


def _text_of(content: str | list[_Part] | None) -> str:
    return content if isinstance(content, str) else "".join(part.text or "" for part in content or ())
