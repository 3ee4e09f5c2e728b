"""One attempt as its actor meets it. Models and scripts get the same tools, limits and record."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from grading.actors.harness import Harness
from grading.actors.journal import Journal
from grading.actors.tools import Submit, ToolResult, parse_call
from grading.actors.workspace import Workspace
from grading.records.atif import Metrics, Observation, Part, Result, Step, ToolCall
from grading.records.base import now
from grading.records.configs import ModelConfig, PictureDelivery
from grading.records.episodes import EpisodeStatus
from grading.records.errors import BadInputError, HostError

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Ending(BaseException):
    """Ends an attempt from within. Like `SystemExit`, it passes an actor's own `except Exception`."""

    def __init__(self, status: EpisodeStatus, detail: str | None = None, *, stops_run: bool = False) -> None:
        self.status, self.detail, self.stops_run = status, detail, stops_run


@dataclass(frozen=True)
class Call:
    name: str
    arguments: object
    call_id: str


@dataclass(frozen=True)
class Oversight:
    """The run's hold on one of its attempts."""

    interrupted: threading.Event
    check_budget: Callable[[], None]
    """Raises `Ending` when nothing more may be spent."""
    on_step: Callable[[int], None]


class Session:
    """Any method may raise `Ending`: at a limit, on Ctrl-C, and after a final `submit`."""

    def __init__(
        self,
        config: ModelConfig,
        brief: str,
        picture: bytes,
        workspace: Workspace,
        journal: Journal,
        oversight: Oversight,
    ) -> None:
        self.config = config
        self.brief = brief
        self.picture = picture if config.observation.picture is PictureDelivery.INLINE else None
        self.root = workspace.root
        self.system_prompt = str(config.prompt["system"])
        self._workspace, self._journal, self._oversight = workspace, journal, oversight
        self._harness = Harness.of(config)
        self._deadline = time.monotonic() + self._harness.max_seconds
        self._steps: list[Step] = []
        self._turns = 0
        self._add(Step("system", message=self.system_prompt))
        self._add(Step("user", message=self._content(brief, self.picture)))

    def call(self, tool: str, /, *, say: str = "", **arguments: object) -> ToolResult:
        """One step with one tool call: all that a script needs."""
        self._check_steps()
        return self.turn(say, [Call(tool, arguments, f"call_{self._turns + 1}")])[0]

    def ask(self, request: Callable[[], T]) -> T:
        """Make a paid request if the limits allow it, and stop waiting for it when they no longer do."""
        self._check_steps()
        self._oversight.check_budget()
        answer: Future[T] = Future()

        def send() -> None:
            try:
                answer.set_result(request())
            except BaseException as error:
                answer.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        while not wait([answer], timeout=0.05).done:
            self._check_clock()
        return answer.result()

    def turn(
        self,
        message: str,
        calls: Sequence[Call],
        *,
        reasoning: str | None = None,
        metrics: Metrics | None = None,
    ) -> list[ToolResult]:
        """Record what the actor said, then use the tools that it called, in order."""
        self._turns += 1
        step = Step(
            "agent",
            model_name=self.config.model,
            message=message,
            reasoning_content=reasoning,
            tool_calls=[_recorded(call) for call in calls] or None,
            metrics=metrics,
        )
        self._add(step)
        self._journal.tally(self._steps)
        self._oversight.on_step(self._turns)
        return [self._use(call, step) for call in calls]

    def remind(self, message: str) -> None:
        self._add(Step("user", message=message))

    def _use(self, call: Call, step: Step) -> ToolResult:
        self._check_clock()
        tool = None
        try:
            tool = parse_call(call.name, call.arguments, self.config.tools)
            result = tool.use(self._workspace)
        except BadInputError as error:
            tool, result = None, ToolResult(f"Error: {error}", failed=True)
        except (HostError, OSError):
            raise
        except Exception as error:  # Our fault, which must not end the attempt as the actor's crash.
            logger.exception("The %s tool failed.", call.name)
            tool, result = None, ToolResult(f"Error: the tool failed ({type(error).__name__}).", failed=True)
        if isinstance(tool, Submit):
            self._journal.keep_submission(self._workspace.folder)
        seen = Result(
            call.call_id, self._content(result.text, result.image), extra={"is_error": result.failed}
        )
        step.observation = Observation([*step.results, seen])
        self._journal.write(step)
        if isinstance(tool, Submit) and tool.final:
            raise Ending(EpisodeStatus.COMPLETED)
        return result

    def _add(self, step: Step) -> None:
        step.step_id, step.timestamp = len(self._steps) + 1, now().isoformat()
        self._steps.append(step)
        self._journal.write(step)

    def _content(self, text: str, png: bytes | None) -> str | list[Part]:
        return [Part("text", text), self._journal.keep_picture(png)] if png else text

    def _check_steps(self) -> None:
        self._check_clock()
        if self._turns >= self._harness.max_steps:
            raise Ending(EpisodeStatus.STEP_LIMIT, f"It used all {self._harness.max_steps} steps.")

    def _check_clock(self) -> None:
        if self._oversight.interrupted.is_set():
            raise Ending(EpisodeStatus.INTERRUPTED, "The run was interrupted.")
        if time.monotonic() > self._deadline:
            raise Ending(EpisodeStatus.TIMED_OUT, f"It used all {self._harness.max_seconds:g} seconds.")


Actor: TypeAlias = Callable[[Session], None]
"""Returning ends the attempt with whatever has been submitted. Raising is a crash."""


def _recorded(call: Call) -> ToolCall:
    arguments = call.arguments if isinstance(call.arguments, dict) else {"unparsed": call.arguments}
    return ToolCall(call.name, call.call_id, arguments)
