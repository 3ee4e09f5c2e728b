"""Readers of untrusted bytes either succeed or name a cause. Trajectories are fuzzed in records/test_transcripts.py."""

import io
import json
import shutil
import tarfile
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.dataset import layout
from grading.dataset.archives import unpack
from grading.dataset.atomic import write_file
from grading.dataset.verification import faults
from grading.records.errors import PackageError
from grading.records.package import plain_files
from tests.cabinet import cabinet_usda


def archive_bytes(suffix):
    stream, data = io.BytesIO(), cabinet_usda().encode()[:300]
    if suffix == ".zip":
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in ("a/cabinet.usda", "a/b.png"):
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    else:
        with tarfile.open(fileobj=stream, mode=f"w:{suffix[5:]}") as archive:
            member = tarfile.TarInfo("a/cabinet.usda")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()[:1536]


@pytest.mark.parametrize("suffix", [".zip", ".tar", ".tar.xz"])
@settings(max_examples=150)
@given(
    flips=st.lists(st.tuples(st.integers(0, 1535), st.integers(0, 255)), max_size=4), cut=st.integers(0, 40)
)
def test_a_corrupted_archive_is_refused_or_stays_in_its_folder(suffix, flips, cut):
    data = bytearray(archive_bytes(suffix))
    for position, value in flips:
        data[position % len(data)] = value
    with tempfile.TemporaryDirectory() as scratch:
        archive, into = Path(scratch, f"archive{suffix}"), Path(scratch, "into")
        archive.write_bytes(data[: len(data) - cut * (cut < 10)])
        into.mkdir()
        with suppress(PackageError):
            unpack(archive, into)
        assert all(path == archive.name or path.startswith("into/") for path in plain_files(Path(scratch)))


ODD_VALUES = [
    None,
    -1,
    2**70,
    1e308,
    "",
    "../x",
    "\0",
    "0" * 64,
    "0001-01-01T00:00:00+14:00",
    [],
    {},
    [[]],
    True,
]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.services
@pytest.mark.parametrize("name", ["episode.json", "task.json"])
def test_a_corrupted_record_is_named_or_indexed_and_pages_still_answer(own_bench, serve, client, name):
    shutil.rmtree(own_bench.dataset.root / "fixtures")
    folders = {"episode.json": layout.episode_folder(own_bench.episodes["partial"])}
    path = own_bench.dataset.root / folders.get(name, layout.task_folder(own_bench.task)) / name
    sound = path.read_text()

    @settings(max_examples=40)
    @given(place=st.integers(0, 200), value=st.sampled_from(ODD_VALUES))
    def check(place, value):
        record = json.loads(sound)
        spots = list(places(record))
        node, key = spots[place % len(spots)]
        node[key] = value
        write_file(path, json.dumps(record).encode(), durable=False)
        problems = serve(own_bench.dataset).problems
        assert all(problem.startswith(("results/", "gallery/", "references/")) for problem in problems)
        assert not problems or next(faults(own_bench.dataset))
        assert client.get("/results/").status_code == 200
        assert client.get(own_bench.url("partial")).status_code in (200, 404, 409)

    check()
