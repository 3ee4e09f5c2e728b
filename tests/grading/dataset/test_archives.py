import io
import stat
import tarfile
import zipfile

import pytest

from grading.dataset.archives import unpack
from grading.records.errors import PackageError


def zip_of(path, *members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return path


def tar_of(path, *members, mode="w:gz", kind=tarfile.REGTYPE):
    with tarfile.open(path, mode) as archive:
        for name, data in members:
            info = tarfile.TarInfo(name)
            info.size, info.type, info.linkname = len(data), kind, "elsewhere"
            archive.addfile(info, io.BytesIO(data))
    return path


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_tar_unpacks_without_its_litter(tmp_path, mode):
    archive = tar_of(tmp_path / "a", ("./a b/tür.usda", b"1"), ("./a b/._tür.usda", b"2"), mode=mode)
    unpack(archive, tmp_path / "out")
    assert contents(tmp_path / "out") == {"a b/tür.usda": b"1"}


def test_a_zip_from_powershell_has_folders(tmp_path):
    unpack(zip_of(tmp_path / "a.zip", ("a\\", b""), ("a\\b.usda", b"1")), tmp_path / "out")
    assert contents(tmp_path / "out") == {"a/b.usda": b"1"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("make", [zip_of, tar_of])
@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["../escaped"], "leads out"),
        (["a/../../escaped"], "leads out"),
        (["..\\escaped"], "leads out"),
        (["/escaped"], "leads out"),
        (["C:\\escaped"], "leads out"),
        (["a", "a"], "twice"),
        (["a", "./a"], "twice"),
        (["a", "a/b"], "clashes"),
        (["a/b", "a"], "clashes"),
        (["a\nb"], "cannot be used"),
        (["a/" * 500 + "b"], "cannot be used"),
        (["a" * 300], "too long"),
    ],
)
def test_a_bad_name_is_refused(tmp_path, make, names, cause):
    archive = make(tmp_path / "archive", *[(name, b"x") for name in names])
    with pytest.raises(PackageError, match=cause):
        unpack(archive, tmp_path / "out")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE])
def test_a_link_or_device_in_a_tar_is_refused(tmp_path, kind):
    with pytest.raises(PackageError, match="link or device"):
        unpack(tar_of(tmp_path / "a.tgz", ("a", b""), kind=kind), tmp_path / "out")


def test_a_link_in_a_zip_is_refused(tmp_path):
    link = zipfile.ZipInfo("a")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(PackageError, match="link or device"):
        unpack(zip_of(tmp_path / "a.zip", (link, b"elsewhere")), tmp_path / "out")


@pytest.mark.parametrize("make", [zip_of, tar_of])
@pytest.mark.parametrize(("setting", "value"), [("UNPACKED_BYTES", "50000"), ("FILES", "1")])
def test_an_archive_past_a_limit_names_the_setting(tmp_path, monkeypatch, make, setting, value):
    monkeypatch.setenv(f"SIMREPAIR_MAX_{setting}", value)
    archive = make(tmp_path / "archive", ("a", b""), ("b", bytes(60_000)))
    with pytest.raises(PackageError, match=setting):
        unpack(archive, tmp_path / "out")
    assert not (tmp_path / "out/b").exists()


def test_an_absurd_expansion_is_refused_before_anything_is_written(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", b"")
        archive.filelist[0].file_size = 1024**3
    with pytest.raises(PackageError, match="200 times its size"):
        unpack(tmp_path / "a.zip", tmp_path / "out")
    assert contents(tmp_path / "out") == {}


def test_a_huge_tar_header_counts_against_the_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMREPAIR_MAX_UNPACKED_BYTES", "50000")
    with tarfile.open(tmp_path / "a.tgz", "w:gz", pax_headers={"comment": "x" * 200_000}) as archive:
        archive.addfile(tarfile.TarInfo("a"))
    with pytest.raises(PackageError, match="UNPACKED_BYTES"):
        unpack(tmp_path / "a.tgz", tmp_path / "out")


@pytest.mark.parametrize("make", [zip_of, tar_of])
@pytest.mark.parametrize("kept", [0, 3, 60])
def test_a_truncated_archive_is_called_damaged(tmp_path, make, kept):
    archive = make(tmp_path / "archive", ("a", bytes(range(256)) * 10))
    archive.write_bytes(archive.read_bytes()[:kept])
    with pytest.raises(PackageError, match="damaged"):
        unpack(archive, tmp_path / "out")
