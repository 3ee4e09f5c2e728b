"""A scripted OpenAI-compatible server on the loopback interface."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response exactly as given, for errors and malformed bodies."""

    status: int
    body: bytes = b'{"error": {"message": "scripted failure"}}'
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})


@dataclass
class Endpoint:
    url: str
    requests: list = field(default_factory=list)
    """The JSON body of each request so far."""
    headers: list = field(default_factory=list)


def reply(text=None, *calls, usage=None, **message):
    """A chat completion. Each call is `(tool name, arguments)`; arguments given as text are sent as is."""
    tool_calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for number, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls or None, **message}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": usage,
    }


def turn_of(request):
    """How many times the model has spoken in this conversation."""
    return sum(message["role"] == "assistant" for message in request["messages"])


def in_turn(*replies):
    """A script that gives each conversation these replies in order, and then repeats the last."""
    return lambda request: replies[min(turn_of(request), len(replies) - 1)]


@contextmanager
def scripted_endpoint(script):
    """Serves `script(request body) -> reply(...) | Raw(...)`. Yields an `Endpoint`; its `url` ends in /v1."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            endpoint.requests.append(request)
            endpoint.headers.append(self.headers)
            answer = script(request)
            if not isinstance(answer, Raw):
                answer = Raw(200, json.dumps(answer).encode(), {})
            with suppress(ConnectionError):
                self.send_response(answer.status)
                for name, value in {"Content-Type": "application/json", **answer.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(answer.body)))
                self.end_headers()
                self.wfile.write(answer.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint = Endpoint(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield endpoint
        finally:
            server.shutdown()
