"""Unpacking an untrusted zip or tar: plain files only, each below the target, within the limits."""

import bz2
import errno
import gzip
import io
import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from grading.records.errors import PackageError
from grading.records.limits import current_limits, setting_name
from grading.records.package import is_confined, is_litter

# Text USD shrinks up to about 30 times. Small archives are exempt: a blank texture shrinks a thousandfold.
MAX_EXPANSION = 200
EXEMPT_BYTES = 128 * 1024**2
MAX_FOLDER_DEPTH = 100

_ZIP_MAGICS = (b"PK\x03", b"PK\x05")
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


def looks_packed(path: Path) -> bool:
    with path.open("rb") as stream:
        head = stream.read(262)
    return head.startswith((*_ZIP_MAGICS, *_DECOMPRESSORS)) or head[257:] == b"ustar"


def unpack(archive: Path, into: Path) -> None:
    """Litter is left out. Raises `PackageError`, and may then leave some files behind."""
    with archive.open("rb") as stream:
        magic = stream.read(3)
    into.mkdir(parents=True, exist_ok=True)
    unpacking = _Unpacking(archive, into)
    try:
        if magic in _ZIP_MAGICS:
            _unpack_zip(archive, unpacking)
        else:
            with _DECOMPRESSORS.get(magic, open)(archive, "rb") as stream:
                _unpack_tar(stream, unpacking)
    except UnicodeDecodeError as error:
        raise unpacking.refusal("has a file name that is not UTF-8") from error
    except (*_DAMAGE, OSError, ValueError, RecursionError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # The host's failure.
            raise
        raise unpacking.refusal(f"is damaged, or is not a zip or tar archive ({error})") from error


class _Unpacking:
    def __init__(self, archive: Path, into: Path) -> None:
        self._name = archive.name
        self._into = into
        self._limits = current_limits()
        self._plausible_bytes = max(EXEMPT_BYTES, MAX_EXPANSION * archive.stat().st_size)
        self._paths: set[str] = set()
        self._members = 0
        self._bytes = 0

    def refusal(self, fault: str) -> PackageError:
        return PackageError(f"{self._name} {fault}.")

    def admit(self, name: str, size: int, kind: int) -> str | None:
        """Where a member goes, or None if it is a folder or litter. `kind` is one of `stat.S_IF*`."""
        self._members += 1
        self._bytes += size
        self.check_size(self._bytes)
        if self._members > self._limits.files:
            raise self.refusal(f"has over {self._limits.files:,} files ({setting_name('files')})")
        parts = name.replace("\\", "/").split("/")  # PowerShell's archiver writes backslashes.
        path = "/".join(part for part in parts if part not in ("", "."))
        if not parts[0] or parts[0].endswith(":") or ".." in parts:
            raise self.refusal(f"has a member, {name!r}, whose name leads out of the archive")
        if kind == stat.S_IFDIR or is_litter(path):
            return None
        if kind != stat.S_IFREG:
            raise self.refusal(f"holds a link or device, {name!r}. A package holds plain files only")
        if not is_confined(path) or len(parts) > MAX_FOLDER_DEPTH:
            raise self.refusal(f"has a member, {name[:200]!r}, whose name cannot be used")
        if path in self._paths:
            raise self.refusal(f"holds {path} twice")
        self._paths.add(path)
        return path

    def check_size(self, size: int) -> None:
        if size > self._limits.unpacked_bytes:
            setting = setting_name("unpacked_bytes")
            raise self.refusal(f"unpacks to over {self._limits.unpacked_bytes:,} bytes ({setting})")
        if size > self._plausible_bytes:
            raise self.refusal(f"unpacks to over {MAX_EXPANSION} times its size, which no real asset does")

    def write(self, path: str, source: IO[bytes]) -> None:
        target = self._into / path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            stream = target.open("xb")
        except OSError as error:
            if error.errno in (errno.EEXIST, errno.ENOTDIR, errno.EISDIR):
                raise self.refusal(f"holds {path}, which clashes with another file or folder") from error
            if error.errno == errno.ENAMETOOLONG:
                raise self.refusal(f"has a member, {path[:200]!r}, whose name is too long") from error
            raise
        with stream, source:
            shutil.copyfileobj(source, stream)


def _unpack_zip(archive: Path, unpacking: _Unpacking) -> None:
    """Checks the whole directory before writing. zipfile yields no more bytes than a member declares."""
    with zipfile.ZipFile(archive, metadata_encoding="utf-8") as zipped:  # macOS omits the UTF-8 flag.
        admitted = {}
        for member in zipped.infolist():
            if member.flag_bits & 1:
                raise unpacking.refusal("is protected by a password")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise unpacking.refusal("uses a compression method other than deflate. Make an ordinary zip")
            is_folder = member.filename.endswith(("/", "\\"))
            kind = stat.S_IFDIR if is_folder else stat.S_IFMT(member.external_attr >> 16) or stat.S_IFREG
            if path := unpacking.admit(member.filename, member.file_size, kind):
                admitted[path] = member
        for path, member in admitted.items():
            unpacking.write(path, zipped.open(member))


class _Counted(io.RawIOBase):
    """Counts a tar's headers too: one of them alone can claim gigabytes."""

    def __init__(self, stream: IO[bytes], unpacking: _Unpacking) -> None:
        self._stream = stream
        self._unpacking = unpacking

    def read(self, size: int = -1) -> bytes:
        self._unpacking.check_size(self._stream.tell())
        return self._stream.read(size)


def _unpack_tar(stream: IO[bytes], unpacking: _Unpacking) -> None:
    with tarfile.open(fileobj=_Counted(stream, unpacking), mode="r|", encoding="utf-8") as tarred:
        for member in tarred:
            kind = stat.S_IFDIR if member.isdir() else stat.S_IFREG if member.isreg() else stat.S_IFLNK
            path = unpacking.admit(member.name, member.size, kind)
            if path and (source := tarred.extractfile(member)):
                unpacking.write(path, source)
