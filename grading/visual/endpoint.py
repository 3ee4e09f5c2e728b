"""One call to an OpenAI-compatible endpoint. However it goes, the result is a record, not an exception."""

import base64
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from grading.records.visual import JudgeReply
from grading.visual.prompting import Question
from grading.visual.settings import Judge

TRANSPORT_RETRIES = 2
"""For rate limits, timeouts and server errors. The SDK backs off, and heeds `Retry-After`."""
LONGEST_REPLY = 20_000

_ENDINGS = {"length": "The reply was cut off.", "content_filter": "The judge refused."}
_SHORTEST_SECRET = 8
"""Local servers take any key, such as `x`, and hiding every x would spoil a reply."""


# The SDK does not validate what it parses, and compatible servers leave out much of OpenAI's own schema.
class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    completion_tokens: Annotated[int, Field(ge=0, lt=2**53)] | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def call(judge: Judge, question: Question, repeat: int, rejected: JudgeReply | None) -> JudgeReply:
    """`rejected` is the previous reply to this question, which the judge is asked to correct."""
    try:
        completion = _Completion.model_validate_json(_post(judge, _messages(question, rejected)))
    except openai.APIError as error:
        return JudgeReply(repeat=repeat, fault=_failure(judge, error))
    except ValidationError:
        return JudgeReply(repeat=repeat, fault="The endpoint's answer is not a chat completion.")
    choice, usage = completion.choices[0], completion.usage or _Usage()
    text = _without_key(judge, choice.message.refusal or choice.message.content or "")
    ending = "content_filter" if choice.message.refusal else choice.finish_reason
    return JudgeReply(
        repeat=repeat,
        text=text[:LONGEST_REPLY],
        fault="The reply is too long." if len(text) > LONGEST_REPLY else _ENDINGS.get(ending or ""),
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
    )


def _post(judge: Judge, messages: list[Any]) -> bytes:
    url = urlsplit(judge.url)
    # The SDK would fill in whatever is left unset from OPENAI_*, which belongs to the actors.
    key = judge.api_key or "none"
    headers: Any = {
        "Authorization": f"Bearer {key}",
        "OpenAI-Organization": openai.omit,
        "OpenAI-Project": openai.omit,
    }
    with openai.OpenAI(
        base_url=url._replace(query="").geturl(),
        default_query=dict(parse_qsl(url.query)),
        api_key=key,
        default_headers=headers,
        timeout=judge.timeout_s,
        max_retries=TRANSPORT_RETRIES,
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    ) as client:
        create = client.chat.completions.with_raw_response.create
        return create(model=judge.config.model, messages=messages, extra_body=judge.config.options).content


def _messages(question: Question, rejected: JudgeReply | None) -> list[Any]:
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": [_part(part) for part in question.parts]},
    ]
    if rejected and rejected.text:
        messages.append({"role": "assistant", "content": rejected.text})
        messages.append({"role": "user", "content": f"{rejected.fault} Reply with the JSON object alone."})
    return messages


def _part(part: str | bytes) -> object:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{base64.b64encode(part).decode()}"},
    }


def _failure(judge: Judge, error: openai.APIError) -> str:
    if isinstance(error, openai.APITimeoutError):
        return f"No reply came within {judge.timeout_s:g} s (SIMREPAIR_JUDGE_TIMEOUT_SECONDS)."
    if not isinstance(error, openai.APIStatusError):
        return "The endpoint could not be reached (SIMREPAIR_JUDGE_URL)."
    if error.status_code in (401, 403):  # Providers quote part of the key in these.
        return f"The endpoint refused the key with HTTP {error.status_code} (SIMREPAIR_JUDGE_API_KEY)."
    detail = error.body.get("message") if isinstance(error.body, dict) else None
    said = f": {_without_key(judge, str(detail))[:300].rstrip('.')}" if detail else ""
    return f"The endpoint answered HTTP {error.status_code}{said}."


def _without_key(judge: Judge, text: str) -> str:
    return text.replace(judge.api_key, "[key]") if len(judge.api_key) >= _SHORTEST_SECRET else text
