"""Opening one layer, which follows none of its paths, and saying why USD refuses it."""

import re
from pathlib import Path

import numpy as np
from pxr import Ar, Sdf, Tf

from grading.records.errors import PackageError
from grading.usd.confined.boundary import Boundary
from grading.usd.formats import LAYER_SUFFIXES, is_layer

MAX_NESTING = 1_000

_BINARY = b"PXR-USDC"
_CAUSES = {
    rb"\Z": "the file is empty",
    rb"\xef\xbb\xbf": "it starts with a byte-order mark. Save it as UTF-8 without one",
    rb"\xff\xfe|\xfe\xff": "it is UTF-16. Save it as UTF-8",
    rb"\s*(```|~~~)": "it starts with a Markdown code fence. The first line must be `#usda 1.0`",
    rb"\s+#usda": "it starts with a blank line or a space. The first line must be `#usda 1.0`",
    rb"version https://git-lfs": "it is a Git LFS pointer, not the layer. Run `git lfs pull`",
    rb"PK\x03\x04.{4}[^\x00]": "it is a compressed zip. A usdz must store its files as they are",
    rb"PK\x03\x04": "it is a zip that is damaged, is not named .usdz, or does not start with a layer",
    _BINARY: "the binary layer is truncated, damaged, too new, or named .usda",
    rb"(?!#usda )": "its first line is not `#usda 1.0`",
}
_POSITION = re.compile(r":(\d+):(\d+): ([^\n]*)")
_GRAMMAR_RULE = re.compile(r"parse error matching .*?(?= at '[^']*' in <|$)")  # Named by its C++ type.
_NOT_BRACKETS = bytes(set(range(256)) - set(b"{[(}])"))
_BRACKET_STEPS = bytes.maketrans(b"{[(}])", b"\x01\x01\x01\xff\xff\xff")


def open_layer(identifier: str, boundary: Boundary) -> Sdf.Layer:
    """`identifier` must be known to lie within the boundary. Raises `PackageError`."""
    if layer := Sdf.Layer.Find(identifier):
        return layer
    name = boundary.relative(identifier)
    if not is_layer(Sdf.Layer.SplitIdentifier(identifier)[0].rstrip("]")):
        raise PackageError(f"USD cannot read {name}: usd-core opens only {', '.join(LAYER_SUFFIXES)} files.")
    text = layer_source(identifier)
    if _nesting(text) > MAX_NESTING:  # The parser recurses, and would overflow its stack.
        raise too_deep(name)
    try:
        layer = Sdf.Layer.FindOrOpen(identifier)
    except (Tf.ErrorException, UnicodeDecodeError) as error:
        raise PackageError(boundary.relative(_refusal(name, text, commentary(error)))) from None
    if not layer:
        raise PackageError(_refusal(name, text, "it could not be opened."))
    return layer


def layer_source(identifier: str) -> bytes:
    """All of a text layer, or just the signature of a binary one."""
    asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(Sdf.Layer.SplitIdentifier(identifier)[0]))
    if not asset or not asset.GetSize():
        return b""
    head = bytes(asset.Read(min(asset.GetSize(), 10), 0))
    return bytes(asset.GetBuffer()) if is_text(head) else head


def is_text(source: bytes) -> bool:
    return not source.startswith((_BINARY, b"PK"))


def print_layer(folder: Path, path: str) -> str:
    return str(open_layer(f"{folder}/{path}", Boundary(folder)).ExportToString())


def too_deep(name: str) -> PackageError:
    return PackageError(f"{name} nests prims or values over {MAX_NESTING:,} deep.")


def commentary(error: Exception) -> str:
    """What USD said. `str(error)` adds C++ source paths, and itself raises on bytes that are not UTF-8."""
    try:
        return " ".join(one.commentary for one in error.args if isinstance(one, Tf.Error))
    except UnicodeDecodeError as undecodable:
        return undecodable.object.decode(errors="replace")


def _nesting(text: bytes) -> int:
    steps = np.frombuffer(text.translate(_BRACKET_STEPS, _NOT_BRACKETS), np.int8)
    return int(steps.cumsum(dtype=np.int32).max()) if len(steps) > MAX_NESTING else 0


def _refusal(name: str, text: bytes, said: str) -> str:
    for pattern, cause in _CAUSES.items():
        if re.match(pattern, text, re.DOTALL):
            place = ", line 1, column 1" if text and is_text(text) else ""
            return f"USD cannot read {name}{place}: {cause}."
    position = _POSITION.search(said)
    if position is None:
        return f"USD cannot read {name}: {' '.join(said.split())[:300]}"
    line, column, fault = position.groups()
    fault = _GRAMMAR_RULE.sub("unexpected text", fault)
    hint = _hint(text, int(line), fault)
    return f"USD cannot read {name}, line {line}, column {column}: {fault[:300].rstrip('. ')}.{hint}"


def _hint(text: bytes, line_number: int, fault: str) -> str:
    lines = text.split(b"\n")
    line = lines[min(line_number, len(lines)) - 1].decode(errors="replace").strip()
    hints = {
        " The file is not UTF-8.": "\ufffd" in line,
        " That line is a Markdown code fence.": line.startswith("```"),
        " USD takes only straight quotes.": any(quote in line for quote in "“”‘’"),
        " A prim's name is letters, digits and underscores, and starts with no digit.": "prim name" in fault,
        " A brace is left open: the file may be truncated.": text.count(b"{") > text.count(b"}"),
    }
    return next((hint for hint, applies in hints.items() if applies), "")
