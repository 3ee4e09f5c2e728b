"""A package's model, zip and single files, always under the path and permission of whatever owns it."""

import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from shutil import copyfileobj

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_safe

from gallery.jobs import queue_conversion
from gallery.packages import StoredPackage
from gallery.served import served_dataset
from gallery.tasks import wake_worker
from gallery.views.downloads import send, send_artifact
from grading.records.base import Manifest

Finder = Callable[..., StoredPackage | None]


@dataclass(frozen=True)
class PackageLinks:
    """The URLs of one package, for a template."""

    route: str
    owner: tuple[str, ...]
    manifest: Manifest

    @property
    def model(self) -> str:
        return reverse(f"{self.route}-model", args=self.owner)

    @property
    def zip(self) -> str:
        return reverse(f"{self.route}-zip", args=self.owner)

    @property
    def root(self) -> str | None:
        return self.file(self.manifest.root) if self.manifest.root else None

    @property
    def files(self) -> list[tuple[str, object]]:
        return [(self.file(file.path), file) for file in self.manifest.files]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.manifest.files)

    def file(self, name: str) -> str:
        return reverse(f"{self.route}-file", args=[*self.owner, name])


def package_urls(prefix: str, route: str, find: Finder) -> list[URLPattern]:
    """`find(request, **captured)` checks permission and returns the package, or None if there is none."""

    def pattern(ending: str, name: str, respond: Callable[..., HttpResponseBase]) -> URLPattern:
        @require_safe
        def view(request: HttpRequest, file: str | None = None, **owner: str) -> HttpResponseBase:
            if (package := find(request, **owner)) is None:
                raise Http404
            return respond(request, package) if file is None else respond(request, package, file)

        return path(prefix + ending, view, name=f"{route}-{name}")

    return [
        pattern("model.glb", "model", _model),
        pattern("package.zip", "zip", _zip),
        pattern("files/<path:file>", "file", _file),
    ]


def _model(request: HttpRequest, package: StoredPackage) -> HttpResponseBase:
    package.checked()
    if not package.is_converted:
        job = queue_conversion(package)
        if job.state == "failed":
            return _notice(f"The model could not be converted. {job.failure}", status=424)
        wake_worker()
    if (refusal := package.model_path(".refused")).exists():
        return _notice(refusal.read_text(), status=422)
    if not package.model_path(".glb").exists():
        return _notice("The model is being converted.", status=202)
    compressed = "gzip" in request.headers.get("Accept-Encoding", "") and "Range" not in request.headers
    suffix = ".glb.gz" if compressed else ".glb"
    stream = package.model_path(suffix).open("rb")
    response = send(request, stream, f"{package.name}.glb", etag=package.model_key + suffix)
    response["Vary"] = "Accept-Encoding"
    if (front := package.model_path(".front")).exists():
        response["Front-Azimuth"] = front.read_text()
    if compressed:
        response["Content-Encoding"] = "gzip"
    return response


def _notice(text: str, status: int) -> HttpResponse:
    headers = {"Cache-Control": "no-store", **({"Retry-After": "1"} if status == 202 else {})}
    return HttpResponse(text, status=status, content_type="text/plain; charset=utf-8", headers=headers)


def _zip(request: HttpRequest, package: StoredPackage) -> HttpResponseBase:
    stream = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(stream, "w") as archive:
        for file in package.manifest.files:
            with (
                served_dataset().files.open_artifact(package.folder, file) as source,
                archive.open(zipfile.ZipInfo(file.path), "w", force_zip64=file.size > 2**30) as member,
            ):
                copyfileobj(source, member)
    return send(request, stream, f"{package.name}.zip", etag=package.manifest.digest)


def _file(request: HttpRequest, package: StoredPackage, name: str) -> HttpResponseBase:
    if (file := package.manifest.file(name)) is None:
        raise Http404
    return send_artifact(request, package.folder, file)
