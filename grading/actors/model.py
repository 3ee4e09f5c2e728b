"""A model at an OpenAI-compatible endpoint, as an actor."""

import base64
import json
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

import msgspec
import openai
from msgspec import Meta, Struct

from grading.actors.config_files import Prices
from grading.actors.session import Call, Ending, Session
from grading.actors.tools import ToolResult, tool_definitions
from grading.records.atif import Document, Dollars, Metrics, Part, parts_of, strict_json
from grading.records.configs import ModelConfig
from grading.records.episodes import EpisodeStatus
from grading.records.errors import BadInputError
from grading.records.secrets import REDACTED, without_secrets

_REMINDER = "You called no tool. Go on with the tools, or call `submit` if the repair is done."
_OURS = frozenset({"model", "messages", "tools", "stream", "n"})
_WRONG_FOR_EVERY_TASK = frozenset({401, 402, 403, 404, 405})
_SHORTEST_KEY = 8
_CONTEXT_FULL = ("context_length_exceeded", "maximum context length", "prompt is too long", "context size")

_Count = Annotated[int, Meta(ge=0, le=10**9)]


class _Function(Struct):
    name: str
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: str | list[Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: Document


class _PromptDetails(Struct):
    cached_tokens: _Count | None = None


class _Usage(Struct):
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    prompt_tokens_details: _PromptDetails | None = None
    cost: Dollars | Document | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str | None = field(default=None, repr=False)
    prices: Prices | None = None

    def __post_init__(self) -> None:
        try:
            address = urlsplit(self.base_url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable or not self.base_url.isprintable():
            shown = without_secrets(self.base_url)
            raise BadInputError(f"The base URL {shown!r} must look like https://HOST/v1.")
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise BadInputError("The API key has a line break or a character that is not ASCII.")

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""


class ModelActor:
    def __init__(self, endpoint: Endpoint, config: ModelConfig) -> None:
        self._endpoint = endpoint
        self._request = {"model": config.model, "tools": tool_definitions(config.tools), **_settings(config)}
        address = urlsplit(endpoint.base_url)
        self._client = openai.OpenAI(
            base_url=address._replace(query="").geturl(),
            default_query=dict(parse_qsl(address.query)),
            api_key=endpoint.api_key or "none",  # Given none, the client would send OPENAI_API_KEY.
            max_retries=5,
            timeout=openai.Timeout(3600, connect=20),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def __call__(self, session: Session) -> None:
        messages: list[Document] = [
            {"role": "system", "content": session.system_prompt},
            _user(session.brief, [session.picture] if session.picture else []),
        ]
        reminded = False
        while True:
            completion, said = session.ask(partial(self._complete, messages))
            calls = _calls(said, turn=len(messages))
            results = session.turn(
                "".join(part.text or "" for part in parts_of(said.content or said.refusal)),
                calls,
                reasoning=said.reasoning_content
                or (said.reasoning if isinstance(said.reasoning, str) else None),
                metrics=_metrics(completion.usage or _Usage(), self._endpoint.prices),
            )
            messages += [_echo(completion.choices[0].message, calls), *_answers(calls, results)]
            if not calls:
                if reminded:
                    return
                session.remind(_REMINDER)
                messages.append(_user(_REMINDER, []))
            reminded = not calls

    def _complete(self, messages: list[Document]) -> tuple[_Completion, _Message]:
        try:
            body = self._client.post(
                "/chat/completions", body={**self._request, "messages": messages}, cast_to=bytes
            )
        except openai.APIStatusError as error:
            detail = f"The endpoint answered {error.status_code}: {self._quote(error.response.text)}"
            if error.status_code in (400, 413) and any(
                sign in detail.lower() for sign in _CONTEXT_FULL
            ):  # The actor's doing, not the provider's.
                raise Ending(EpisodeStatus.CRASHED, detail) from error
            hopeless = error.status_code in _WRONG_FOR_EVERY_TASK
            raise Ending(EpisodeStatus.PROVIDER_ERROR, detail, stops_run=hopeless) from error
        except openai.APIError as error:
            detail = f"{self._endpoint.host} gave no answer: {self._quote(str(error.__cause__ or error))}"
            raise Ending(EpisodeStatus.PROVIDER_ERROR, detail, stops_run=True) from error
        try:
            completion = msgspec.json.decode(strict_json(body), type=_Completion)
            return completion, msgspec.convert(completion.choices[0].message, _Message)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            detail = (
                f"The answer is not a chat completion ({error}): {self._quote(body.decode(errors='replace'))}"
            )
            raise Ending(EpisodeStatus.PROVIDER_ERROR, detail) from error

    def _quote(self, text: str) -> str:
        """Providers echo the key that they refuse."""
        key = self._endpoint.api_key or ""
        return str(without_secrets(text.replace(key, REDACTED) if len(key) >= _SHORTEST_KEY else text))[:500]


def _settings(config: ModelConfig) -> Document:
    reasoning = {
        "reasoning_effort" if name == "effort" else name: value for name, value in config.reasoning.items()
    }
    settings = {**config.generation, **reasoning}
    if taken := sorted(settings.keys() & _OURS):
        raise BadInputError(f"The configuration may not set {taken[0]!r}: the runner does.")
    return settings


def _calls(said: _Message, turn: int) -> list[Call]:
    """Some servers give no call ids, or the same one twice."""
    calls: dict[str, Call] = {}
    for number, call in enumerate(said.tool_calls or ()):
        call_id = call.id if call.id and call.id not in calls else f"call_{turn}_{number}"
        calls[call_id] = Call(call.function.name, _arguments(call.function.arguments or "{}"), call_id)
    return list(calls.values())


def _arguments(given: object) -> object:
    try:
        return json.loads(strict_json(given.encode())) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        return given


def _echo(message: Document, calls: list[Call]) -> Document:
    """The model's message as it came, since some providers need their reasoning and signatures back."""
    echo = {"content": "", **{name: value for name, value in message.items() if value}, "role": "assistant"}
    for given, call in zip(echo.get("tool_calls", ()), calls, strict=True):
        arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {})
        given.update(id=call.call_id, type="function", function={"name": call.name, "arguments": arguments})
    return echo


def _answers(calls: list[Call], results: list[ToolResult]) -> list[Document]:
    """A tool's message cannot hold an image, so renders follow in a user's."""
    answers: list[Document] = [
        {"role": "tool", "tool_call_id": call.call_id, "content": result.text}
        for call, result in zip(calls, results, strict=True)
    ]
    pictures = [result.image for result in results if result.image]
    return [*answers, _user("The render:", pictures)] if pictures else answers


def _user(text: str, pictures: list[bytes]) -> Document:
    urls = [f"data:image/png;base64,{base64.b64encode(png).decode()}" for png in pictures]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": text}, *images] if images else text}


def _metrics(usage: _Usage, prices: Prices | None) -> Metrics:
    """The endpoint's own charge comes first, then the user's prices. Without either the cost is unknown."""
    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else None
    cost = usage.cost if isinstance(usage.cost, float) else None
    if cost is None and prices and usage.prompt_tokens is not None and usage.completion_tokens is not None:
        cost = prices.cost_usd(usage.prompt_tokens, cached or 0, usage.completion_tokens)
    return Metrics(usage.prompt_tokens, usage.completion_tokens, cached, cost)
