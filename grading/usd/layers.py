"""A layer as text, for people and diffs."""

from grading.records.errors import BadInputError
from grading.records.package import Package
from grading.sandbox import jobs
from grading.usd.engine import USD
from grading.usd.formats import is_layer

_BINARY_SIGNATURES = (b"PXR-USDC", b"PK\x03\x04")


def layer_text(package: Package, path: str) -> str:
    """A text layer as it was written, even one that USD refuses; a binary one as USD prints it."""
    if not is_layer(path) or all(file.path != path for file in package.files):
        raise BadInputError(f"The package has no layer {path}.")
    folder = package.folder.resolve()
    data = (folder / path).read_bytes()
    if not data.startswith(_BINARY_SIGNATURES):
        return data.decode(errors="replace")
    return jobs.run(
        USD, "grading.usd.confined.parsing:print_layer", folder, path, returns=str, reads=[folder]
    )
