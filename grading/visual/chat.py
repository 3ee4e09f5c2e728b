"""Reaching an OpenAI-compatible endpoint, for the judge and for a model under test alike."""

import base64
import json
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

import openai

from grading.records.atif import Document
from grading.records.secrets import REDACTED, without_secrets
from grading.visual.completions import Completion, NoCompletionError, read_completion

_SHORTEST_KEY = 12
"""Local servers take any key, such as `anything`, and hiding that word would spoil a reply."""
_LONGEST_QUOTE = 300


def open_client(url: str, api_key: str | None, timeout: openai.Timeout, retries: int) -> openai.OpenAI:
    """It sends nothing from `OPENAI_*`, which the SDK would give to any host, and follows no redirect."""
    address, key = urlsplit(url), api_key or "none"
    path = address.path.rstrip("/").removesuffix("/chat/completions")  # As pasted from a curl example.
    headers: Document = {
        "Authorization": f"Bearer {key}",
        "OpenAI-Organization": openai.omit,
        "OpenAI-Project": openai.omit,
    }
    return openai.OpenAI(
        base_url=address._replace(path=path, query="").geturl(),
        default_query=dict(parse_qsl(address.query)),
        api_key=key,
        default_headers=headers,
        timeout=timeout,
        max_retries=retries,
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )


def complete(client: openai.OpenAI, request: Document) -> Completion:
    """Raises `openai.APIError` or `NoCompletionError`."""
    body = _without_key(client, client.post("/chat/completions", body=request, cast_to=bytes))
    try:
        return read_completion(body)
    except NoCompletionError as error:
        raise type(error)(f"{error}: {quote(client, body)}.") from error


def content_part(part: str | bytes) -> Document:
    """Text, or a PNG."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:image/png;base64,{base64.b64encode(part).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def quote(client: openai.OpenAI, body: bytes) -> str:
    """An error's message, or else its whole body, as one short line that is safe to print and to publish."""
    text = _without_key(client, body).decode(errors="replace")
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        text = str(json.loads(text)["error"]["message"])
    line = " ".join(without_secrets(text).split())[:_LONGEST_QUOTE]
    return "".join(filter(str.isprintable, line)).rstrip(".")


def refusal(client: openai.OpenAI, error: openai.APIStatusError) -> str:
    answered = f"The endpoint answered HTTP {error.status_code}"
    if error.status_code == 401:  # Providers quote part of the key in this one.
        return f"{answered}: it refused the key."
    if error.response.has_redirect_location:
        place = quote(client, error.response.headers["Location"].encode())
        return f"{answered}, a redirect to {place}, which is not followed."
    said = quote(client, error.response.content)
    return f"{answered}: {said}." if said else f"{answered}."


def _without_key(client: openai.OpenAI, body: bytes) -> bytes:
    """A key of no known shape would pass the check for secrets."""
    key = client.api_key
    return body.replace(key.encode(), REDACTED.encode()) if len(key) >= _SHORTEST_KEY else body
