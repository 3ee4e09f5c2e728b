"""What an actor can do. Each tool's docstring and fields are what a model is told of it."""

import inspect
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from grading.actors.config_files import checked
from grading.actors.workspace import Workspace
from grading.records.atif import Document
from grading.records.base import Record
from grading.records.errors import BadInputError
from grading.records.limits import current_limits
from grading.records.package import plain_files
from grading.render.picture import render_picture
from grading.scene.probe import probe, probe_json, probe_text

MAX_CHARACTERS = 40_000
_MAX_LINE_CHARACTERS = 4_000


@dataclass(frozen=True)
class ToolResult:
    text: str
    image: bytes | None = None
    """A PNG."""
    failed: bool = False


class Tool(Record):
    def use(self, workspace: Workspace) -> ToolResult:
        raise NotImplementedError


class ListFiles(Tool):
    """List the package's files with their sizes."""

    folder: str = ""
    """Only the files below this folder."""

    def use(self, workspace: Workspace) -> ToolResult:
        prefix = "" if self.folder in (".", "/") else self.folder.removeprefix("./")
        lines = [
            f"{path}\t{size} bytes" + ("\troot layer" if path == workspace.root else "")
            for path, size in sorted(plain_files(workspace.folder).items())
            if path.startswith(prefix)
        ]
        return ToolResult(_within_limit("\n".join(lines) or "No files.", "List one folder for the rest."))


class Read(Tool):
    """Read a file with line numbers. Binary USD layers are shown as text. A long array is folded into a
    marker such as <<ab12cd34 3:5000>>, which stands for its items 3 to 4999."""

    path: str
    """As `list` shows it."""
    start_line: int = Field(default=1, ge=1)
    """Where to begin, for a file too long for one call."""
    find: str | None = None
    """Show only the lines that contain this text, in any case."""

    def use(self, workspace: Workspace) -> ToolResult:
        lines = workspace.arrays.fold(workspace.text(self.path)).removesuffix("\n").split("\n")
        shown, room, wanted = [f"{self.path}: {len(lines)} lines"], MAX_CHARACTERS, (self.find or "").lower()
        for number, line in enumerate(lines[self.start_line - 1 :], start=self.start_line):
            if wanted not in line.lower():
                continue
            shown.append(f"{number}\t{_within_limit(line, 'The line goes on.', _MAX_LINE_CHARACTERS)}")
            room -= len(shown[-1]) + 1
            if room < 0:
                shown[-1] = f"[Stopped here. Read on with start_line={number}.]"
                break
        return ToolResult("\n".join(shown))


class ReadArray(Tool):
    """Show the items that a marker stands for."""

    marker: str
    """A marker from `read`, with any range of its array, such as <<ab12cd34 100:120>>."""

    def use(self, workspace: Workspace) -> ToolResult:
        items = workspace.arrays.unfold(f"<<{self.marker.strip('<> ')}>>")
        if items.startswith("<<"):
            raise BadInputError("That is not a marker. One looks like <<ab12cd34 100:120>>.")
        return ToolResult(_within_limit(items, "Ask for a shorter range."))


class Edit(Tool):
    """Replace text in a file, or write a whole file. Binary layers are edited as the text that `read` shows.
    Markers unfold in both texts, so replacing <<ab12cd34 3:5000>> with
    <<ab12cd34 3:100>>, (1, 2, 3), <<ab12cd34 101:5000>> changes item 100 alone."""

    path: str
    """An existing file, or a new one."""
    old_text: str | None = None
    """The exact text to replace, without line numbers. Leave it out to write the whole file."""
    new_text: str
    """What to put in its place."""
    replace_all: bool = False
    """Replace every occurrence. Otherwise `old_text` must occur once."""

    def use(self, workspace: Workspace) -> ToolResult:
        new = workspace.arrays.unfold(self.new_text)
        if not self.old_text:
            workspace.write(self.path, new)
            return ToolResult(f"Wrote {self.path}.")
        text, old = workspace.text(self.path), workspace.arrays.unfold(self.old_text)
        count = text.count(old)
        if count == 0:
            raise BadInputError(f"old_text does not occur in {self.path}. It must match exactly, spaces too.")
        if count > 1 and not self.replace_all:
            raise BadInputError(
                f"old_text occurs {count} times. Add the lines around it, or set replace_all."
            )
        if count * len(new) > current_limits().record_bytes:
            raise BadInputError("That would make more text than a file may hold.")
        workspace.write(self.path, text.replace(old, new))
        return ToolResult(f"Replaced {count} {'occurrence' if count == 1 else 'occurrences'} in {self.path}.")


class Probe(Tool):
    """Measure your copy as it is now: its joints, colliders and masses, and any problems in reading it."""

    as_json: bool = False
    """Give every figure as JSON."""

    def use(self, workspace: Workspace) -> ToolResult:
        measured = probe(workspace.scene())
        report = probe_json(measured) if self.as_json else probe_text(measured)
        return ToolResult(_within_limit(report, "The probe has more to say than fits.", 5 * MAX_CHARACTERS))


class Render(Tool):
    """Render your copy as it is now, in the same way as the task's picture."""

    def use(self, workspace: Workspace) -> ToolResult:
        return ToolResult("Rendered.", render_picture(workspace.scene(), workspace.cache))


class Submit(Tool):
    """Hand in your copy as it is now. Only submitted work is graded."""

    final: bool = True
    """True ends the attempt. False hands in this version and lets you go on; the last one counts."""

    def use(self, workspace: Workspace) -> ToolResult:
        return ToolResult(f"Submitted {len(plain_files(workspace.folder))} file(s).")


TOOLS: dict[str, type[Tool]] = {
    "list": ListFiles,
    "read": Read,
    "read_array": ReadArray,
    "edit": Edit,
    "probe": Probe,
    "render": Render,
    "submit": Submit,
}


def parse_call(name: str, arguments: object, offered: tuple[str, ...]) -> Tool:
    if name not in offered:
        raise BadInputError(f"There is no tool {name!r}. The tools are {', '.join(offered)}.")
    if not isinstance(arguments, dict):
        raise BadInputError("The arguments are not one JSON object.")
    given = {key: value for key, value in arguments.items() if value is not None}
    return checked(TOOLS[name], given, f"The arguments of {name}")


def tool_definitions(offered: tuple[str, ...]) -> list[Document]:
    """In OpenAI's form, which is ATIF's too."""
    return [{"type": "function", "function": _definition(name, TOOLS[name])} for name in offered]


def _definition(name: str, tool: type[Tool]) -> Document:
    schema = tool.model_json_schema()
    properties = {key: _plain(field) for key, field in schema["properties"].items()}
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return {
        "name": name,
        "description": " ".join(str(inspect.getdoc(tool)).split()),
        "parameters": parameters,
    }


def _plain(field: dict[str, Any]) -> Document:
    """A type and a description, which every endpoint accepts. Some refuse `anyOf` and `default`."""
    return {"type": field.get("anyOf", [field])[0]["type"], "description": field["description"]}


def _within_limit(text: str, advice: str, limit: int = MAX_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]} [Cut: {len(text) - limit} more characters. {advice}]"
