"""The parts that every record is made of."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from grading.records.digests import package_digest, sha256_of
from grading.records.package import Package, PackageFile, is_confined


def _confined(path: str) -> str:
    if not is_confined(path):
        raise ValueError("must be a relative path that stays inside its folder")
    return path


def _plausible(moment: datetime) -> datetime:
    """At the calendar's ends, a change of time zone overflows."""
    if not 1900 <= moment.year < 3000:
        raise ValueError("must be between the years 1900 and 3000")
    return moment


SLUG_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"

Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Slug = Annotated[str, StringConstraints(pattern=SLUG_PATTERN)]
ConfinedPath = Annotated[str, AfterValidator(_confined)]
Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]
Share = Annotated[float, Field(ge=0, le=1)]


def now() -> datetime:
    return datetime.now(UTC)


class Record(BaseModel):
    """Immutable and closed. A field's docstring becomes its description in the JSON Schema."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        protected_namespaces=(),
        defer_build=True,
    )

    def to_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=2)}\n".encode()


class Artifact(Record):
    """A link to a file. Bytes that do not match it are never served or graded."""

    path: ConfinedPath
    """Relative to the folder of the task, fixture or episode that owns the file."""
    sha256: Digest
    """The digest of the file's bytes."""
    size: int = Field(ge=0)
    """In bytes."""

    @classmethod
    def of(cls, path: str, data: bytes) -> "Artifact":
        return Artifact(path=path, sha256=sha256_of(data), size=len(data))


class Manifest(Record):
    """Every file of a package."""

    root: ConfinedPath | None
    """The root layer. Null where the package has none, as with frames or an unreadable submission."""
    digest: Digest
    """The package digest: SHA-256 over the root's path, a newline and the sorted `path\\0sha256\\n` lines."""
    files: tuple[Artifact, ...]
    """With paths relative to the package's own folder."""

    @model_validator(mode="after")
    def _describes_its_files(self) -> Self:
        digests = {file.path: file.sha256 for file in self.files}
        if self.root is not None and self.root not in digests:
            raise ValueError("the root is not one of the files")
        if self.digest != package_digest(self.root, digests):
            raise ValueError("the digest does not match the files")
        return self

    @classmethod
    def of(cls, package: Package) -> Self:
        files = (Artifact(path=file.path, sha256=file.sha256, size=file.size) for file in package.files)
        return cls(root=package.root, digest=package.digest, files=tuple(files))

    @property
    def usd_digest(self) -> str | None:
        """The digest of the root layer's bytes."""
        return next((file.sha256 for file in self.files if file.path == self.root), None)

    def file(self, path: str) -> Artifact | None:
        return next((file for file in self.files if file.path == path), None)

    def unchecked_package(self, folder: Path) -> Package:
        files = (PackageFile(file.path, file.sha256, file.size) for file in self.files)
        return Package(folder, self.root, tuple(files))
