"""Asking a judge until it has given enough valid replies, and never paying twice for the same ones."""

from collections.abc import Callable
from dataclasses import dataclass

from grading.dataset.cache import Cache
from grading.dataset.turns import turn
from grading.records import wire
from grading.records.digests import sha256_of
from grading.records.visual import JudgeReply, Judging
from grading.visual.prompting import Question
from grading.visual.rubrics import InvalidReplyError, Verdict
from grading.visual.settings import Judge

ASKINGS = 3
"""How often one repeat is asked for a valid reply."""


@dataclass(frozen=True)
class Hearing:
    judging: Judging
    verdicts: list[Verdict]
    """Empty unless every repeat gave one."""
    fault: str | None


def consult(
    judge: Judge, question: Question, read: Callable[[str], Verdict], cache: Cache, actor_model: str | None
) -> Hearing:
    replies: list[JudgeReply] = []
    for repeat in range(1, judge.config.repeats + 1):
        replies += _repeat(judge, question, repeat, read, cache)
        if replies[-1].fault:
            break
    judging = Judging(
        config=judge.config,
        config_id=judge.config.config_id,
        prompt_version=question.version,
        frame_digests=tuple(sha256_of(part) for part in question.parts if isinstance(part, bytes)),
        replies=tuple(replies),
        same_model_as_actor=judge.is_model(actor_model),
    )
    fault = replies[-1].fault
    return Hearing(judging, [read(one.text or "") for one in replies if not (fault or one.fault)], fault)


def _repeat(
    judge: Judge, question: Question, repeat: int, read: Callable[[str], Verdict], cache: Cache
) -> list[JudgeReply]:
    # Not the number of repeats: raising it later pays only for the new ones.
    asked = judge.config.model_copy(update={"repeats": repeat}).config_id
    key = sha256_of(wire.encode([asked, question]))
    with turn(cache, key):
        if kept := cache.get("judge", key, list[str]):
            return [JudgeReply.model_validate_json(reply) for reply in kept]
        replies = _ask(judge, question, repeat, read)
        if not replies[-1].fault:
            cache.put("judge", key, [reply.model_dump_json() for reply in replies])
        return replies


def _ask(judge: Judge, question: Question, repeat: int, read: Callable[[str], Verdict]) -> list[JudgeReply]:
    from grading.visual.endpoint import call  # The SDK takes most of a second to import.

    replies: list[JudgeReply] = []
    while len(replies) < ASKINGS:
        reply = call(judge, question, repeat, rejected=replies[-1] if replies else None)
        if reply.text is not None and not reply.fault:
            try:
                read(reply.text)
            except InvalidReplyError as error:
                reply = reply.model_copy(
                    update={"fault": f"The reply is not of the rubric's shape: {error}."}
                )
        replies.append(reply)
        if reply.text is None or not reply.fault:  # With no reply at all, the SDK has already retried.
            break
    return replies
