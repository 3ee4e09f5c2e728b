"""Each peer in an environment of its own, made on first use."""

import subprocess
from pathlib import Path

from platformdirs import user_cache_path
from uv import find_uv_bin


def peer_python(name: str, *requirements: str, python: str = "3.12") -> Path:
    """The interpreter of an environment that holds the given pinned requirements."""
    environment = user_cache_path("simrepair-peers") / name
    interpreter = environment / "bin" / "python"
    if not interpreter.exists():
        subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", python, environment], check=True)
    subprocess.run(
        [find_uv_bin(), "pip", "install", "--quiet", "--python", interpreter, *requirements], check=True
    )
    return interpreter
