"""A model at an OpenAI-compatible endpoint, as an actor."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

import openai
import rfc8785

from grading.actors.config_files import Prices
from grading.actors.session import Call, Ending, Session
from grading.actors.tools import ToolResult, tool_definitions
from grading.records.atif import Document, Metrics, strict_json
from grading.records.configs import ModelConfig
from grading.records.episodes import EpisodeStatus
from grading.records.errors import BadInputError
from grading.records.secrets import without_secrets
from grading.visual.chat import complete, content_part, open_client, quote, refusal
from grading.visual.completions import Completion, Message, NoCompletionError, UpstreamError, Usage

UPSTREAM_PAUSES_S = (1, 2, 4, 8, 8)
"""Before each retry of a failure that comes under HTTP 200, which the SDK does not see."""

_REMINDER = "You called no tool. Go on with the tools, or call `submit` if the repair is done."
_CUT_OFF = "Your reply was cut off at its limit of tokens."
_OURS = frozenset({"model", "messages", "tools", "stream", "n"})
_WRONG_FOR_EVERY_TASK = frozenset({401, 402, 403, 404, 405})
_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|input token count|prompt length",
    re.IGNORECASE,
)
_TAKES_NO_IMAGES = re.compile(r"image|\bvision|multi-?modal", re.IGNORECASE)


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
        timeout = openai.Timeout(3600, connect=20)
        self._client = open_client(endpoint.base_url, endpoint.api_key, timeout, len(UPSTREAM_PAUSES_S))

    def __call__(self, session: Session) -> None:
        messages: list[Document] = [
            {"role": "system", "content": session.system_prompt},
            _user(session.brief, [session.picture] if session.picture else []),
        ]
        reminded = False
        while True:
            completion = session.ask(partial(self._reply_to, messages))
            said, cut_off = completion.message, completion.finish_reason == "length"
            calls = _calls(said, turn=len(messages))
            metrics = _metrics(completion.usage, self._endpoint.prices)
            results = session.turn(said.text, calls, reasoning=said.thoughts, metrics=metrics)
            messages += [_echo(completion.as_sent, calls), *_answers(calls, results)]
            if not calls:
                if reminded and cut_off:
                    raise Ending(EpisodeStatus.COMPLETED, "Its last reply was cut off at the token limit.")
                if reminded:
                    return
                reminder = f"{_CUT_OFF} {_REMINDER}" if cut_off else _REMINDER
                session.remind(reminder)
                messages.append(_user(reminder, []))
            reminded = not calls

    def _reply_to(self, messages: list[Document]) -> Completion:
        request = {**self._request, "messages": messages}
        try:
            for pause_s in UPSTREAM_PAUSES_S:
                with suppress(UpstreamError):
                    return complete(self._client, request)
                time.sleep(pause_s)
            return complete(self._client, request)
        except openai.APIStatusError as error:
            raise self._ending_after(error) from error
        except openai.APIError as error:
            cause = quote(self._client, str(error.__cause__ or error).encode())
            detail = f"{self._endpoint.host} gave no answer: {cause}."
            raise Ending(EpisodeStatus.PROVIDER_ERROR, detail, stops_run=True) from error
        except NoCompletionError as error:
            raise Ending(EpisodeStatus.PROVIDER_ERROR, str(error)) from error

    def _ending_after(self, error: openai.APIStatusError) -> Ending:
        detail, status, said = refusal(self._client, error), error.status_code, error.response.text
        if status in (400, 413, 422) and _CONTEXT_FULL.search(said):  # The actor's doing, not the provider's.
            return Ending(EpisodeStatus.CRASHED, detail)
        if status == 401:
            detail += " Check SIMREPAIR_ACTOR_API_KEY."
        elif _TAKES_NO_IMAGES.search(detail):
            detail += " If the model takes no images, give --no-picture."
        hopeless = status in _WRONG_FOR_EVERY_TASK or error.response.is_redirect
        return Ending(EpisodeStatus.PROVIDER_ERROR, detail, stops_run=hopeless)


def _settings(config: ModelConfig) -> Document:
    reasoning = {
        "reasoning_effort" if name == "effort" else name: value for name, value in config.reasoning.items()
    }
    settings = {**config.generation, **reasoning}
    if taken := sorted(settings.keys() & _OURS):
        raise BadInputError(f"The configuration may not set {taken[0]!r}: the runner does.")
    # 8000.0 is the same configuration as 8000, and some servers refuse it.
    as_hashed: Document = json.loads(rfc8785.dumps(settings))
    return as_hashed


def _calls(said: Message, turn: int) -> list[Call]:
    """Some servers give no call ids, or the same one twice."""
    calls: dict[str, Call] = {}
    for number, call in enumerate(said.tool_calls or ()):
        given = str(call.id or "")
        call_id = given if given and given not in calls else f"call_{turn}_{number}"
        calls[call_id] = Call(
            call.function.name or "unnamed", _arguments(call.function.arguments or "{}"), call_id
        )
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
    parts = [content_part(text), *map(content_part, pictures)]
    return {"role": "user", "content": parts if pictures else text}


def _metrics(usage: Usage, prices: Prices | None) -> Metrics:
    """The endpoint's own charge comes first, then the user's prices. Without either the cost is unknown."""
    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else None
    cost = usage.cost if isinstance(usage.cost, float) else None
    if cost is None and prices and usage.prompt_tokens is not None and usage.completion_tokens is not None:
        cost = prices.cost_usd(usage.prompt_tokens, cached or 0, usage.completion_tokens)
    return Metrics(usage.prompt_tokens, usage.completion_tokens, cached, cost)
