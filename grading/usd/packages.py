"""From what someone names as a PACKAGE (a folder, an archive or a root layer) to its files and its root."""

import posixpath
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from grading.dataset.archives import looks_packed, unpack
from grading.records.errors import BadInputError, PackageError
from grading.records.limits import current_limits, setting_name
from grading.records.package import Package, is_confined, is_litter, plain_files
from grading.sandbox import jobs
from grading.usd.engine import USD
from grading.usd.formats import LAYER_SUFFIXES, is_layer, is_usdz

_ARCHIVE_SUFFIXES = (".usdz", ".zip", ".tar", ".tgz", ".tar.gz", ".tbz2", ".tar.bz2", ".txz", ".tar.xz")


@dataclass(frozen=True)
class Source:
    """A package as it lies on disk, before anything has been parsed or hashed."""

    folder: Path
    layers: tuple[str, ...]
    """The root layer, or all the layers that could be it."""
    files: tuple[str, ...] | None
    """None for a lone root layer: its folder may hold much that it does not depend on."""


def is_archive(path: Path) -> bool:
    """By its name, or else its first bytes: a download is often called `repair.tar (1).gz`."""
    named = path.name.lower().endswith(_ARCHIVE_SUFFIXES)
    return path.is_file() and (named or (not is_layer(path.name) and looks_packed(path)))


@contextmanager
def open_package(path: Path, root: str | None = None, preferred_root: str | None = None) -> Iterator[Package]:
    """A clean folder is used where it is. Anything else is a private copy that lasts for the block.

    A usdz that is the root is unpacked, so `Package.root` is a plain layer and its textures are plain files.
    """
    with ExitStack() as stack:
        source = stack.enter_context(locate(path, root, preferred_root))
        folder, root = source.folder, _root_of(source)
        if is_usdz(root):
            source = stack.enter_context(locate(folder / root))
            folder, root = source.folder, _root_of(source)
        files = source.files or _dependencies(folder, root)
        kept = [file for file in files if file == root or not is_litter(file)]
        if source.files is None or len(kept) < len(files):
            folder = _copy(folder, kept, stack.enter_context(_scratch()))
        yield Package.in_folder(folder, root)


def choose_root(folder: Path, root: str | None = None, preferred_root: str | None = None) -> str:
    """The root layer of a folder that must stay as it is. It may be a usdz."""
    return _root_of(_in_folder(folder, root, preferred_root))


@contextmanager
def locate(path: Path, root: str | None = None, preferred_root: str | None = None) -> Iterator[Source]:
    if path.is_dir():
        yield _in_folder(path, root, preferred_root)
    elif is_archive(path):
        with _scratch() as folder:
            unpack(path, folder)
            if is_usdz(path.name):
                first = _usdz_root(path)
                yield _in_folder(folder, first if root in (None, path.name) else root, None)
            else:
                yield _in_archive(folder, root, preferred_root)
    elif not path.exists():
        raise BadInputError(f"{path} does not exist.")
    elif path.is_file() and is_layer(path.name):
        if root not in (None, path.name):
            raise BadInputError(f"{path.name} is a root layer itself. To choose {root}, give its folder.")
        # A link that someone names is theirs to follow. Those that a layer names are never followed.
        layer = path.resolve()
        yield Source(layer.parent, (layer.name,), None)
    else:
        raise PackageError(f"{path.name} is not a folder, a USD layer, a usdz, a zip or a tar.")


def _in_folder(folder: Path, root: str | None, preferred_root: str | None) -> Source:
    files = tuple(sorted(plain_files(folder)))
    layers = tuple(file for file in files if is_layer(file) and not is_litter(file))
    if not layers:
        raise PackageError(f"The package holds no USD layer ({', '.join(LAYER_SUFFIXES)}).")
    if root is not None and posixpath.normpath(root) not in layers:
        raise PackageError(f"The package has no layer {root}. Its layers include: {', '.join(layers[:20])}.")
    chosen = posixpath.normpath(root) if root else preferred_root
    return Source(folder.resolve(), (chosen,) if chosen and chosen in layers else layers, files)


def _in_archive(folder: Path, root: str | None, preferred_root: str | None) -> Source:
    """Steps into the one folder that archivers wrap around everything, unless the root's path includes it."""
    wanted = root or preferred_root
    while not (wanted and (folder / wanted).is_file()):
        entries = list(folder.iterdir())
        if len(entries) != 1 or not entries[0].is_dir():
            break
        folder = entries[0]
    return _in_folder(folder, root, preferred_root)


def _usdz_root(usdz: Path) -> str:
    if not zipfile.is_zipfile(usdz):
        raise PackageError(f"{usdz.name} is not a zip archive, as a usdz must be.")
    with zipfile.ZipFile(usdz, metadata_encoding="utf-8") as zipped:
        members = zipped.infolist()
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise PackageError(
            f"{usdz.name} is compressed, so USD cannot read it: a usdz must store its files as they are. "
            "Write it with usdzip or `zip -0`, or name it .zip."
        )
    if not members or not is_layer(members[0].filename):
        raise PackageError(f"USD cannot read {usdz.name}: the first file of a usdz must be its root layer.")
    return members[0].filename


def _root_of(source: Source) -> str:
    if len(source.layers) == 1:
        return source.layers[0]
    job = "grading.usd.confined.roots:find_root"
    root = jobs.run(USD, job, source.folder, source.layers, returns=str, reads=[source.folder])
    return source.layers[source.layers.index(root)]


def _dependencies(folder: Path, root: str) -> tuple[str, ...]:
    job = "grading.usd.confined.scan:dependencies"
    try:
        files = jobs.run(USD, job, folder, root, returns=tuple[str, ...], reads=[folder])
    except PackageError:
        return (root,)  # An unreadable candidate is still recorded. Reading it says why.
    # The child has met untrusted bytes, and we are not confined: copy nothing on its word alone.
    files = tuple(file for file in files if is_confined(file) and (folder / file).resolve() == folder / file)
    limit = current_limits().unpacked_bytes
    if sum((folder / file).stat().st_size for file in files) > limit:
        raise PackageError(f"The package is over {limit:,} bytes ({setting_name('unpacked_bytes')}).")
    return files


def _copy(folder: Path, files: Iterable[str], into: Path) -> Path:
    for file in files:
        (into / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / file, into / file)
    return into


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="simrepair-package-") as folder:
        yield Path(folder)
