"""The part of this library that travels with an exported task, since no registry has it."""

import sys
from importlib.metadata import version
from pathlib import Path

_LIBRARY = Path(__file__).parents[2]
_READER = ("__init__.py", "records", "dataset", "sandbox", "scene", "usd")
_CAPTURE = ("actors/capture.py", "visual/__init__.py", "visual/packages.py")
_ENTRY = ("actors/__init__.py", "actors/harbor/__init__.py")

FOR_AGENT = (*_READER, *_ENTRY, "actors/harbor/probing.py")
"""Neither the verifier nor the damage generator, and not the demo, whose assets are references."""
FOR_VERIFIER = (*_READER, *_ENTRY, *_CAPTURE, "objective", "actors/harbor/verifying.py")

REQUIREMENTS = (
    "filelock",
    "mapbox-earcut",
    "msgspec",
    "numpy",
    "pillow",
    "platformdirs",
    "pydantic",
    "rfc8785",
    "scipy",
    "usd-core",
)
HOME = "/opt/simrepair"


def runtime_files(parts: tuple[str, ...]) -> dict[str, bytes | Path]:
    """A build context's share of the library, and its dependencies pinned to the versions that run here."""
    sources = [file for part in parts for file in (_LIBRARY / part, *(_LIBRARY / part).rglob("*"))]
    files: dict[str, bytes | Path] = {
        f"simrepair/grading/{file.relative_to(_LIBRARY).as_posix()}": file
        for file in sources
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
    }
    return {
        **files,
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in REQUIREMENTS).encode(),
    }


def dockerfile(*instructions: str) -> bytes:
    """Dependencies come first, so that all tasks share that layer."""
    lines = [
        f"FROM python:{sys.version_info.major}.{sys.version_info.minor}-slim",
        f"COPY requirements.txt {HOME}/requirements.txt",
        f"RUN pip install --no-cache-dir -r {HOME}/requirements.txt",
        f"COPY simrepair {HOME}",
        *instructions,
        "WORKDIR /app",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def python_command(module: str) -> str:
    return f"PYTHONPATH={HOME} exec python3 -P -m grading.actors.harbor.{module}"
