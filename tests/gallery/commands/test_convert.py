import subprocess
import sys

import pytest

from tests.grading.gltf.inspection import Glb
from tests.grading.usd.confined.drawn_stages import write_stage


def cube_in(folder, size):
    folder.mkdir(parents=True)
    return write_stage(folder, f'def Cube "Box" {{\ndouble size = {size}\n}}')


def size_of(file):
    return 2 * Glb(file.read_bytes()).bounds().max()


def test_one_package_becomes_one_file_without_django_or_pydantic(tmp_path):
    target = tmp_path / "new folder" / "box.glb"
    command = [sys.executable, "-X", "importtime", "-m", "simrepair_site", "convert"]
    done = subprocess.run(
        [*command, cube_in(tmp_path / "box", 3), "-o", target], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, size_of(target)) == (0, f"{target}\n", 3)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"django", "pydantic", "pxr", "scipy"})


def test_packages_of_one_name_do_not_overwrite_each_other(simrepair, tmp_path):
    folders = [tmp_path / "a/box", tmp_path / "b/Box", tmp_path / "c/box-2"]
    for size, folder in enumerate(folders, start=1):
        cube_in(folder, size)
    simrepair("convert", *folders, "-o", tmp_path / "out")
    sizes = {file.name: size_of(file) for file in (tmp_path / "out").iterdir()}
    assert sizes == {"box.glb": 1, "Box-2.glb": 2, "box-2-2.glb": 3}


def test_a_bad_package_is_named_and_does_not_lose_the_others(simrepair, tmp_path):
    (tmp_path / "bad.usda").write_text("not USD")
    said = simrepair(
        "convert", tmp_path / "bad.usda", cube_in(tmp_path / "box", 1), "-o", tmp_path / "out", fails=True
    )
    assert "bad.usda" in said
    assert "1 of 2 packages were not converted" in said
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["stage.glb"]


@pytest.mark.parametrize(
    ("copies", "output", "message"), [(2, "both.glb", "Give -o a folder"), (1, "box.gltf", "ends in .glb")]
)
def test_an_output_that_cannot_be_right_is_refused(simrepair, tmp_path, copies, output, message):
    packages = [cube_in(tmp_path / "box", 1)] * copies
    assert message in simrepair("convert", *packages, "-o", tmp_path / output, fails=True)
    assert not (tmp_path / output).exists()
