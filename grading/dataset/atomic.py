"""Files that appear whole or not at all: a temporary name, then a rename."""

import os
import uuid
from pathlib import Path


def write_file(path: Path, data: bytes, *, durable: bool = True) -> None:
    """`durable` waits for the disk, so that a power cut cannot leave the name on an empty file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
