"""Recognising keys: by their name in a configuration, and by their shape in any text."""

import re
from typing import Any

REDACTED = "[redacted]"

_NAMES = ("key", "token", "secret", "password")
_WITH_DIGIT = r"(?=[\w+/.-]{0,200}\d)"
_ASSIGNED = rf"""["']?[ \t]{{0,3}}[=:][ \t]{{0,3}}["']?{_WITH_DIGIT}[\w+/-]{{20,}}"""


def _word(prefix: str, rest: str) -> re.Pattern[str]:
    """The boundary is checked after the prefix: `re` scans many times faster for a leading literal."""
    return re.compile(rf"{prefix}(?<![A-Za-z0-9]{prefix}){rest}", re.ASCII)


_SHAPES = {
    "a model provider's key": [
        _word("sk-", rf"{_WITH_DIGIT}[\w-]{{20,}}"),
        _word("gsk_", r"\w{40,}"),
        _word("xai-", r"\w{40,}"),
        _word("nvapi-", r"[\w-]{40,}"),
    ],
    "a Google key": [_word("AIza", r"[\w-]{35}(?![\w+/-])")],
    "an AWS access key": [_word(prefix, r"[0-9A-Z]{16}(?![\w+/])") for prefix in ("AKIA", "ASIA")],
    "a Hugging Face token": [_word("hf_", r"[A-Za-z0-9]{30,}")],
    "a GitHub or GitLab token": [
        _word("gh", r"[pousr]_[A-Za-z0-9]{30,}"),
        _word("github_pat_", r"\w{30,}"),
        _word("glpat-", r"[\w-]{20,}"),
    ],
    "a Slack or Stripe token": [_word("xox", r"[abprs]-[\w-]{10,}"), _word("sk_live_", r"\w{20,}")],
    "a signed web token": [_word("eyJ", r"[\w-]{10,500}\.eyJ[\w-]{10,2000}\.[\w-]{10,}")],
    "a private key": [_word("-----BEGIN ", r"[A-Z ]{0,20}PRIVATE KEY[^-]{0,10}-----[^-]*")],
    "a bearer token": [_word(word, rf" {_WITH_DIGIT}[\w+/.-]{{20,}}") for word in ("Bearer", "bearer")],
    "a password in a header": [_word("Basic ", rf"{_WITH_DIGIT}[A-Za-z0-9+/]{{20,}}")],
    "a key on a command line": [
        re.compile(rf"""-{name} ["']?{_WITH_DIGIT}[\w+-]{{20,}}""", re.ASCII) for name in _NAMES
    ],
    "a password in an address": [re.compile(r"://[^\s/:@\"']{0,100}:(?![$<{*])[^\s/@\"']{3,200}@")],
    "a value assigned to a key's name": [
        re.compile(spelling + _ASSIGNED, re.ASCII)
        for name in _NAMES
        for spelling in (name, name.upper(), name.title())
    ],
}
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]+@")
_JSON_ESCAPE = re.compile(r"\\{1,8}[nrt]|\\{1,8}(?=[\"/])")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")
_ESCAPED_COLOUR_CODE = re.compile(r"\\{1,8}u001[bB]\[[0-9;]{0,20}[mK]")
_SECRET_NAME = re.compile(
    r"(^|_)(?<!eos_)(?<!bos_)(?<!pad_)(?<!stop_)(?<!cache_)"
    r"((api)?keys?(_id)?|(auth|access)?token|secrets?|passw(or)?d|passphrase|credentials?|auth(orization)?|cookie)"
    r"(_?\d+)?$"
)


def find_secret(data: bytes) -> str | None:
    """What kind of secret these bytes seem to hold, in words that do not repeat it."""
    text = _ESCAPED_COLOUR_CODE.sub("", _COLOUR_CODE.sub("", data.decode("latin-1")))
    text = _JSON_ESCAPE.sub(lambda escape: " " * escape[0][-1].isalpha(), text)
    return next((kind for kind, shapes in _SHAPES.items() if any(one.search(text) for one in shapes)), None)


def without_secrets(value: Any) -> Any:
    """JSON without the entries that are named like keys, and with key-shaped text redacted."""
    if isinstance(value, dict):
        kept = {name: entry for name, entry in value.items() if not _is_secret(name, entry)}
        return {without_secrets(name): without_secrets(entry) for name, entry in kept.items()}
    if isinstance(value, list | tuple):
        flags = [entry if isinstance(entry, str) and entry.startswith("--") else "" for entry in value]
        pairs = zip(["", *flags], value, strict=False)
        return [REDACTED if _is_secret(flag, entry) else without_secrets(entry) for flag, entry in pairs]
    return _redact(value) if type(value) is str else value


def _is_secret(name: str, value: object) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+", "_", name).lower()
    is_setting = isinstance(value, int | float) and "pass" not in words
    return not is_setting and _SECRET_NAME.search(words) is not None


def _redact(text: str) -> str:
    text = _URL_CREDENTIALS.sub("", text)
    for shapes in _SHAPES.values():
        for shape in shapes:
            text = shape.sub(REDACTED, text)
    return text
