"""A script's hold on its copy of the package. All that it knows has come back from a tool."""

import re
from dataclasses import dataclass

import msgspec

from grading.actors.session import Session
from grading.demo.baselines.briefs import name_of, read_brief

_DEFINITION = re.compile(r'^( *)def \w+ "(\w+)"', re.MULTILINE)
_INDENT = "    "


class ProbedBody(msgspec.Struct):
    mass_kg: float
    centre_world_m: tuple[float, float, float]
    kinematic: bool


class ProbedJoint(msgspec.Struct):
    type: str
    enabled: bool
    anchor_gap_m: float
    limits_rad: tuple[float | None, float | None] | None
    limits_m: tuple[float | None, float | None] | None


class ProbedCollider(msgspec.Struct):
    enabled: bool


class Probed(msgspec.Struct):
    """As much of the probe's JSON as the scripts use."""

    metres_per_unit: float
    bodies: dict[str, ProbedBody]
    joints: dict[str, ProbedJoint]
    colliders: dict[str, ProbedCollider]


@dataclass(frozen=True)
class Prim:
    """A prim's text up to its first child, and its offset in the layer."""

    start: int
    text: str


class Workbench:
    """The root layer must be laid out as USD itself writes it, which is how damage leaves it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.brief = read_brief(session.brief)
        listing = session.call("list", say="Listing the package.").text
        self.files = [line.split("\t")[0] for line in listing.splitlines()]
        self.measure("Measuring the asset as it was given.")
        self.text = self._read()

    def measure(self, why: str) -> None:
        self.probed = msgspec.json.decode(
            self._session.call("probe", as_json=True, say=why).text, type=Probed
        )

    def prims(self) -> dict[str, Prim]:
        definitions = list(_DEFINITION.finditer(self.text))
        ends = [found.start() for found in definitions[1:]] + [len(self.text)]
        names: list[str] = []
        prims = {}
        for found, end in zip(definitions, ends, strict=True):
            names[len(found[1]) // len(_INDENT) :] = [found[2]]
            prims["/" + "/".join(names)] = Prim(found.start(), self.text[found.start() : end])
        return prims

    def value(self, path: str, name: str) -> str | None:
        found = re.search(rf" {re.escape(name)} = (.*)", self.prims()[path].text)
        return found[1] if found else None

    def numbers(self, path: str, name: str) -> list[float]:
        """Of a scalar or a tuple. There are none if it is not authored."""
        return [float(number) for number in re.findall(r"[^\s(),]+", self.value(path, name) or "")]

    def set(self, path: str, declaration: str, value: object, why: str) -> None:
        """`declaration` is a type and a name, such as `float physics:mass`."""
        name = declaration.split()[-1]
        if (old := self.value(path, name)) is None:
            self.replace(path, "{", f"{{\n{_INDENT * (path.count('/') + 1)}{declaration} = {value}", why)
        else:
            self.replace(path, f"{name} = {old}", f"{name} = {value}", why)

    def apply_schema(self, path: str, schema: str, why: str) -> None:
        if self.value(path, "apiSchemas"):
            self.replace(path, "apiSchemas = [", f'apiSchemas = ["{schema}", ', why)
        else:
            self.replace(path, f'"{name_of(path)}"', f'"{name_of(path)}" (apiSchemas = ["{schema}"])', why)

    def replace(self, path: str | None, old: str, new: str, why: str) -> None:
        """The first `old` from a prim on, quoted with as many lines before it as make it unique."""
        at = self.text.index(old, self.prims()[path].start if path else 0)
        start, end = self.text.rfind("\n", 0, at) + 1, at + len(old)
        while start and self.text.count(self.text[start:end]) > 1:
            start = self.text.rfind("\n", 0, start - 1) + 1
        texts = {"old_text": self.text[start:end], "new_text": self.text[start:at] + new}
        if not self._session.call("edit", say=why, path=self._session.root, **texts).failed:
            self.text = self.text[:at] + new + self.text[end:]

    def _read(self) -> str:
        lines: list[str] = []
        while True:
            why = "Reading on." if lines else "Reading the root layer."
            page = self._session.call(
                "read", say=why, path=self._session.root, start_line=len(lines) + 1
            ).text
            lines += re.findall(r"^\d+\t(.*)$", page, re.MULTILINE)
            if not page.rpartition("\n")[2].startswith("[Stopped here"):
                return "\n".join(lines)


def written(vector: list[float]) -> str:
    return f"({', '.join(f'{round(number, 5) + 0.0:g}' for number in vector)})"
