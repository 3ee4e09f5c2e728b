"""Turning a layer's text back into USD's binary format."""

from pathlib import Path

from grading.usd.confined.boundary import Boundary
from grading.usd.confined.parsing import open_layer


def to_binary(text: bytes) -> bytes:
    """It works in the job's own empty folder, and follows none of the layer's paths."""
    scratch = Path.cwd()
    (scratch / "edited.usda").write_bytes(text)
    open_layer(f"{scratch}/edited.usda", Boundary(scratch)).Export("edited.usdc")
    return (scratch / "edited.usdc").read_bytes()
