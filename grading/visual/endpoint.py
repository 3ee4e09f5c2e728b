"""One call to the judge. However it goes, the result is a record, not an exception."""

import openai

from grading.records.visual import JudgeReply
from grading.visual.chat import complete, content_part, open_client, refusal
from grading.visual.completions import NoCompletionError
from grading.visual.prompting import Question
from grading.visual.settings import Judge

TRANSPORT_RETRIES = 2
"""For rate limits, timeouts and server errors. The SDK backs off, and heeds `Retry-After`."""
LONGEST_REPLY = 20_000

_ENDINGS = {"length": "The reply was cut off.", "content_filter": "The judge refused."}


def call(judge: Judge, question: Question, repeat: int, rejected: JudgeReply | None) -> JudgeReply:
    """`rejected` is the previous reply to this question, which the judge is asked to correct."""
    request = {"model": judge.config.model, "messages": _messages(question, rejected), **judge.config.options}
    with open_client(judge.url, judge.api_key, openai.Timeout(judge.timeout_s), TRANSPORT_RETRIES) as client:
        try:
            completion = complete(client, request)
        except openai.APIError as error:
            return JudgeReply(repeat=repeat, fault=_failure(judge, client, error))
        except NoCompletionError as error:
            return JudgeReply(repeat=repeat, fault=str(error))
    text, usage = completion.message.text, completion.usage
    ending = "content_filter" if completion.message.refusal else completion.finish_reason
    return JudgeReply(
        repeat=repeat,
        text=text[:LONGEST_REPLY],
        fault="The reply is too long." if len(text) > LONGEST_REPLY else _ENDINGS.get(ending or ""),
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
    )


def _messages(question: Question, rejected: JudgeReply | None) -> list[object]:
    messages: list[object] = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": [content_part(part) for part in question.parts]},
    ]
    if rejected and rejected.text:
        messages.append({"role": "assistant", "content": rejected.text})
        messages.append({"role": "user", "content": f"{rejected.fault} Reply with the JSON object alone."})
    return messages


def _failure(judge: Judge, client: openai.OpenAI, error: openai.APIError) -> str:
    if isinstance(error, openai.APITimeoutError):
        return f"No reply came within {judge.timeout_s:g} s (SIMREPAIR_JUDGE_TIMEOUT_SECONDS)."
    if not isinstance(error, openai.APIStatusError):
        return "The endpoint could not be reached (SIMREPAIR_JUDGE_URL)."
    advice = " Check SIMREPAIR_JUDGE_API_KEY." if error.status_code in (401, 403) else ""
    return refusal(client, error) + advice
