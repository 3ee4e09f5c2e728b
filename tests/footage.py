"""Frames of flat colour, whose order can be read back from their pixels, and a judge to show them to."""

import base64
import io
import json
from contextlib import contextmanager

import pytest
from PIL import Image

from tests.endpoint import reply, scripted_endpoint

KEY = "judge-key-0123456789"


def shade(number):
    return Image.new("RGB", (32, 24), (number * 10, 0, 0))


def number_of(png):
    return round(Image.open(io.BytesIO(png)).convert("RGB").getpixel((16, 12))[0] / 10)


def write_frames(folder, numbers, name="frame{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        shade(number).save(folder / name.format(number))
    return folder


def write_animation(path, numbers):
    first, *rest = (shade(number) for number in numbers)
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, save_all=True, append_images=rest, duration=40, lossless=True)
    return path


def images_in(request):
    parts = request["messages"][1]["content"]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [base64.b64decode(url.removeprefix("data:image/png;base64,")) for url in urls]


def says(**marks):
    return reply(json.dumps(marks), usage={"prompt_tokens": 900, "completion_tokens": 20})


@contextmanager
def judge(*answers, model="vendor/judge", **settings):
    """A configured judge that gives these answers in order, then repeats the last. One may be a function."""

    def script(_request):
        answer = answers[min(len(endpoint.requests), len(answers)) - 1]
        return answer() if callable(answer) else answer

    with scripted_endpoint(script) as endpoint, pytest.MonkeyPatch.context() as patch:
        for name, value in {"URL": endpoint.url, "MODEL": model, "API_KEY": KEY, **settings}.items():
            patch.setenv(f"SIMREPAIR_JUDGE_{name}", str(value))
        yield endpoint
