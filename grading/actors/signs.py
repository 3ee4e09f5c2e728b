"""What ATIF leaves to each agent: how a failure shows, and which tool calls are edits."""

import re
from dataclasses import dataclass

from grading.records.atif import Document, Result, Step, ToolCall, parts_of

_ERROR_FLAGS = ("is_error", "tool_result_is_error", "error")
_EXIT_CODES = ("exit_code", "returncode", "return_code")
_ERROR_OPENING = re.compile(
    r"\s*(<tool_use_error>|\[?(error|fatal)\b[:\]]|error \w+ing\b|previous response had parsing errors)",
    re.IGNORECASE,
)
_ERROR_PHRASES = ("Traceback (most recent call last)", ": command not found", ": No such file or directory")
_EXIT_STATUS = re.compile(r'(?:xit code:?|xited with code|exit_code":|<returncode>) ?-?[1-9]')
_REPLACEMENTS = (
    ("old_text", "new_text"),
    ("old_str", "new_str"),
    ("old_string", "new_string"),
    ("oldText", "newText"),
    ("oldString", "newString"),
)
_WHOLE_FILES = ("new_text", "file_text", "content")
_PATHS = ("path", "file_path", "filePath")
_PATCH_OPENINGS = ("*** Begin Patch", "diff --git ", "--- ")


@dataclass(frozen=True)
class Edit:
    arguments: tuple[str, ...]
    """The names of the call's arguments that this stands for."""
    before: str = ""
    after: str = ""
    patch: str | None = None
    """Set instead of the texts where the agent wrote a diff itself."""


def result_failed(result: Result) -> bool:
    """The agent's own verdict where it gives one; otherwise what the text looks like."""
    verdict = _stated_failure(result.extra)
    if verdict is not None:
        return verdict
    text = "\n".join(part.text or "" for part in parts_of(result.content))
    has_phrase = any(phrase in text for phrase in _ERROR_PHRASES)
    return has_phrase or bool(
        _ERROR_OPENING.match(text) or _EXIT_STATUS.search(f"{text[:200]} {text[-200:]}")
    )


def step_failed(step: Step) -> bool:
    return bool(_stated_failure(step.extra)) or any(result_failed(result) for result in step.results)


def edits_in(call: ToolCall) -> list[Edit]:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    if isinstance(several := arguments.get("edits"), list):
        found = [_replacement(one) if isinstance(one, dict) else None for one in several]
        return [Edit(("edits",), one.before, one.after) for one in found if one] if all(found) else []
    if replacement := _replacement(arguments):
        return [replacement]
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    if texts.keys() & _PATHS and (whole := next((name for name in _WHOLE_FILES if name in texts), None)):
        return [Edit((whole,), after=texts[whole])]
    return [Edit((name,), patch=text) for name, text in texts.items() if text.startswith(_PATCH_OPENINGS)]


def _replacement(arguments: Document) -> Edit | None:
    for old, new in _REPLACEMENTS:
        if isinstance(arguments.get(old), str) and isinstance(arguments.get(new), str):
            return Edit((old, new), arguments[old], arguments[new])
    return None


def _stated_failure(extra: Document | None) -> bool | None:
    stated = [extra[name] for name in (*_ERROR_FLAGS, *_EXIT_CODES) if name in extra] if extra else []
    return any(value not in (None, False, "", "0") for value in stated) if stated else None
