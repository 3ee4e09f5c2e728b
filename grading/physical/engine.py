"""The fork servers that simulation runs in, and the key under which their results are cached."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

from grading.records import wire
from grading.records.digests import sha256_of
from grading.sandbox.engines import Engine

MUJOCO = Engine("grading.physical.confined.jobs")
COACD = Engine("grading.physical.confined.decomposition")


def cache_key(*inputs: object) -> str:
    return sha256_of(wire.encode([_code_digest(), *inputs]))


@cache
def _code_digest() -> str:
    library = Path(__file__).parents[1]
    sources = sorted([*library.glob("physical/**/*.py"), *library.glob("scene/*.py")])
    versions = (version(name).encode() for name in ("mujoco-core", "coacd"))
    return sha256_of(b"\0".join([*versions, *(source.read_bytes() for source in sources)]))
