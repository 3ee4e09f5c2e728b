"""Any file of a package as text, if it has one."""

from pathlib import Path

from grading.dataset.cache import Cache
from grading.records.digests import canonical_hash
from grading.records.package import Package
from grading.sandbox import jobs
from grading.usd.engine import USD
from grading.usd.formats import is_layer
from grading.usd.layers import layer_text
from grading.usd.scenes import reader_digest


def file_text(package: Package, path: str, cache: Cache) -> str | None:
    """With Unix line endings. None for the likes of a texture. A damaged binary layer raises."""
    if is_layer(path):
        digest = next(file.sha256 for file in package.files if file.path == path)
        key = canonical_hash([digest, reader_digest()])
        text = cache.fetch("layer-text", key, str, lambda: layer_text(package, path))
    else:
        with (package.folder / path).open("rb") as stream:
            start = stream.read(8192)
            if b"\0" in start:
                return None
            text = (start + stream.read()).decode(errors="replace")
    return text.replace("\r\n", "\n")


def is_binary_layer(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(8) == b"PXR-USDC"


def to_binary_layer(text: bytes) -> bytes:
    return jobs.run(USD, "grading.usd.confined.binary:to_binary", text, returns=bytes)
