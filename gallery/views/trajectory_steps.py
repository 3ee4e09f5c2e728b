"""One step of a run, arranged for the page. All of it is a model's or a tool's text, and stays text."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from gallery.runs import Run
from grading.actors.changes import Diff, patch_diff, text_diff
from grading.actors.signs import edits_in, result_failed, step_failed
from grading.records.atif import Content, Result, ToolCall, parts_of
from grading.records.transcripts import Entry, Section

_CHARACTERS = 4_000
_DIFF_LINES = 80
_EXCHANGES = 30


@dataclass(frozen=True)
class Block:
    """Text, an image or a sound."""

    kind: str
    html: SafeString
    """The text, or the media's path, escaped and with the search's matches marked."""
    left_out: int = 0
    """Characters that only the step's own page shows."""
    url: str | None = None
    """Of media that came with the episode. Any other is named and never loaded."""


@dataclass
class Exchange:
    """A tool call beside its results. Either may be missing."""

    name: str | None = None
    arguments: list[tuple[str, Block]] = field(default_factory=list)
    diffs: list[Diff] = field(default_factory=list)
    results: list[Block] = field(default_factory=list)
    failed: bool = False


@dataclass(frozen=True)
class ShownStep:
    entry: Entry
    opens: Section | None
    """The subagent or continuation that starts with this step."""
    seconds: float | None
    failed: bool
    is_capture: bool
    message: list[Block]
    reasoning: Block | None
    exchanges: list[Exchange]
    exchanges_left_out: int
    extra: Block | None


@dataclass(frozen=True)
class Presenter:
    run: Run
    url_of: Callable[[str], str | None]
    query: str = ""
    whole: bool = False

    def step(self, position: int) -> ShownStep:
        entry, previous = self.run.entries[position], self.run.before(position)
        step, is_capture = entry.step, entry is self.run.capture
        starts = entry.section is not previous.section if previous else entry.depth > 0
        pairs = _paired(step.tool_calls or [], step.results)
        shown = pairs if self.whole else pairs[:_EXCHANGES]
        extra = None if is_capture else _extras(entry)
        return ShownStep(
            entry,
            opens=entry.section if starts and not is_capture else None,
            seconds=self.run.seconds_of(position),
            failed=step_failed(step),
            is_capture=is_capture,
            message=self._blocks(step.message, entry.section),
            reasoning=self.text(step.reasoning_content) if step.reasoning_content else None,
            exchanges=[self._exchange(call, results, entry.section) for call, results in shown],
            exchanges_left_out=len(pairs) - len(shown),
            extra=self.text(extra) if extra else None,
        )

    def text(self, value: object) -> Block:
        """Long text is cut, around the first match if the start does not hold it."""
        text = value if isinstance(value, str) else _as_json(value)
        wanted = re.compile(f"({re.escape(self.query)})", re.IGNORECASE) if self.query else None
        first = wanted.search(text) if wanted else None
        start = first.start() - _CHARACTERS // 10 if first and first.end() > _CHARACTERS else 0
        shown = text if self.whole else text[max(start, 0) : max(start, 0) + _CHARACTERS]
        pieces = wanted.split(shown) if wanted else [shown]
        marked = (
            format_html("<mark>{}</mark>", one) if at % 2 else escape(one) for at, one in enumerate(pieces)
        )
        return Block("text", mark_safe("".join(marked)), len(text) - len(shown))

    def _blocks(self, content: Content, section: Section) -> list[Block]:
        return [
            replace(
                self.text(part.source.path),
                kind="audio" if part.type == "audio" else "image",
                url=self.url_of(section.locate(part.source.path)),
            )
            if part.source
            else self.text(part.text if part.text is not None else f"[{part.type}: see the download]")
            for part in parts_of(content)
        ]

    def _exchange(self, call: ToolCall | None, results: list[Result], section: Section) -> Exchange:
        exchange = Exchange(
            results=[block for result in results for block in self._blocks(result.content, section)],
            failed=any(result_failed(result) for result in results),
        )
        if call is None:
            return exchange
        edits = edits_in(call)
        arguments = call.arguments if isinstance(call.arguments, dict) else {"arguments": call.arguments}
        # A diff neither marks matches nor shows very long lines, so these two views add the texts themselves.
        as_diffs = {
            name
            for edit in edits
            for name in edit.arguments
            if not self.whole and not self._holds(arguments[name])
        }
        exchange.name = call.function_name
        exchange.arguments = [
            (name, self.text(value))
            for name, value in arguments.items()
            if name not in as_diffs and value is not None
        ]
        diffs = (
            patch_diff(edit.patch) if edit.patch else text_diff(edit.before, edit.after) for edit in edits
        )
        exchange.diffs = [diff if self.whole else _shortened(diff) for diff in diffs]
        return exchange

    def _holds(self, value: object) -> bool:
        return bool(self.query) and self.query.lower() in str(value).lower()


def _paired(calls: list[ToolCall], results: list[Result]) -> list[tuple[ToolCall | None, list[Result]]]:
    """Results often name no call. They are then paired in order, if they can be one to one."""
    places = {call.tool_call_id: place for place, call in enumerate(calls) if call.tool_call_id}
    answers: list[list[Result]] = [[] for _ in calls]
    unnamed: list[Result] = []
    for result in results:
        (answers[places[result.source_call_id]] if result.source_call_id in places else unnamed).append(
            result
        )
    waiting = [answer for answer in answers if not answer]
    if len(waiting) in (1, len(unnamed)):
        for place, result in enumerate(unnamed):
            waiting[place % len(waiting)].append(result)
        unnamed = []
    loose = [result for result in unnamed if result.content]
    return [*zip(calls, answers, strict=True), *([(None, loose)] if loose else [])]


def _extras(entry: Entry) -> dict[str, object]:
    step = entry.step
    subagents = [link.extra for result in step.results for link in result.subagent_trajectory_ref or ()]
    extras = {
        "step": step.extra,
        "metrics": step.metrics and step.metrics.extra,
        "calls": [call.extra for call in step.tool_calls or () if call.extra],
        "results": [result.extra for result in step.results if (result.extra or {}).keys() - {"is_error"}],
        "subagents": [extra for extra in subagents if extra],
    }
    return {name: extra for name, extra in extras.items() if extra}


def _shortened(diff: Diff) -> Diff:
    left_out = diff.left_out + max(0, len(diff.lines) - _DIFF_LINES)
    return replace(diff, lines=diff.lines[:_DIFF_LINES], left_out=left_out)


def _as_json(value: object) -> str:
    try:
        return json.dumps(value, indent=2, ensure_ascii=False)
    except RecursionError:
        return "[Nested too deeply to show. It is in the download.]"
