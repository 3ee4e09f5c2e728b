"""Sending a dataset's bytes, in a way that no browser will run."""

import os
import re
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase

from gallery.served import served_dataset
from grading.records.base import Artifact
from grading.records.errors import HostError, PackageError

# Only these are shown in place. All else, HTML and SVG above all, is an opaque download.
_INLINE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".wav": "audio/wav",
    ".mp3": "audio/mpeg",
    ".glb": "model/gltf-binary",
}
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_LONGEST_RANGE_BYTES = 32 * 1024**2


def send_artifact(request: HttpRequest, folder: str, artifact: Artifact) -> HttpResponseBase:
    """Raises `IntegrityError`, which the middleware answers, unless the bytes match the digest."""
    stream = served_dataset().files.open_artifact(folder, artifact)
    response = send(request, stream, PurePosixPath(artifact.path).name, etag=artifact.sha256)
    if re.search(r"/[0-9a-f]{32,}[/.]", request.path):  # A revision or the file's own digest names it.
        audience = "public" if request.path.startswith("/gallery/") else "private"
        response["Cache-Control"] = f"{audience}, max-age=31536000, immutable"
    return response


def send(request: HttpRequest, stream: IO[bytes], name: str, *, etag: str) -> HttpResponseBase:
    size = stream.seek(0, os.SEEK_END)
    span = _requested_span(request, size, etag)
    if span is not None and not span:
        stream.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    stream.seek(span.start if span else 0)
    if span:
        with stream:
            stream = BytesIO(stream.read(len(span)))
    inline_type = _INLINE_TYPES.get(PurePosixPath(name).suffix.lower())
    content_type = inline_type or "application/octet-stream"
    response = FileResponse(stream, as_attachment=not inline_type, filename=name, content_type=content_type)
    if span:
        response.status_code = 206
        response["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{size}"
    response["Accept-Ranges"] = "bytes"
    response["ETag"] = f'"{etag}"'
    response["Cache-Control"] = "private, no-cache"
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def refusal(error: PackageError | HostError) -> HttpResponse:
    """Why something could not be computed from a package, as text that a script can show."""
    status = 422 if isinstance(error, PackageError) else 503
    return HttpResponse(str(error), status=status, content_type="text/plain; charset=utf-8")


def _requested_span(request: HttpRequest, size: int, etag: str) -> range | None:
    """None means the whole file, as for any Range header that we need not honour. Empty is unsatisfiable."""
    wanted = _RANGE.fullmatch(request.headers.get("Range", ""))
    if not wanted or not any(wanted.groups()) or request.headers.get("If-Range", f'"{etag}"') != f'"{etag}"':
        return None
    first, last = wanted.groups()
    if first:
        span = range(int(first), min(int(last) + 1, size) if last else size)
    else:
        span = range(max(0, size - int(last)), size)
    return span[:_LONGEST_RANGE_BYTES]
