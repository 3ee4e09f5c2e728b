"""Each way out of a package, against the scan alone and against Landlock alone."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from grading.records.errors import PackageError
from grading.sandbox import jobs
from grading.sandbox.confinement import landlock_version
from grading.scene.model import ProblemKind
from grading.usd.engine import USD
from grading.usd.packages import open_package
from grading.usd.scenes import read_path
from tests.stages import layer, prim, unit_cube, write_files

SECRET = layer(
    prim("Xform", "A", "double value = 424242", "double value.timeSamples = {1: 424242}"),
    metadata='defaultPrim = "A"',
)

# Runs with no confinement. For each package: what a plain Usd.Stage.Open leaks, then what open_stage does.
UNCONFINED = """
import json, sys
from pathlib import Path
from pxr import Sdf, Usd
from grading.usd.confined.stage import open_stage

def leaks(stage):
    values = [attribute.Get(1) for prim in stage.Traverse() for attribute in prim.GetAttributes()]
    values += [item for value in values if isinstance(value, Sdf.AssetPathArray) for item in value]
    values = [value for value in values if not isinstance(value, Sdf.AssetPathArray)]
    return any(getattr(value, "resolvedPath", value == 424242) for value in values)

def outcome(folder):
    plain = leaks(Usd.Stage.Open(f"{folder}/root.usda"))
    opened = open_stage(Path(folder), "root.usda")
    loaded = [layer.identifier for layer in Sdf.Layer.GetLoadedLayers() if "secret" in layer.identifier]
    return [plain, leaks(opened.stage), loaded, [problem.kind for problem in opened.problems]]

print(json.dumps({Path(folder).name: outcome(folder) for folder in sys.argv[1:]}))
"""


def root(*contents, on_prim="", metadata=""):
    prims = prim("Xform", "A", "double value", *contents, metadata=on_prim), unit_cube("Healthy")
    return {"root.usda": layer(*prims, metadata=metadata)}


def clips(*entries):
    lines = ["clips = {", "dictionary default = {", 'string primPath = "/A"', *entries, "}", "}"]
    return "\n".join(lines)


def escapes(outside):
    secret = outside / "secret.usda"
    inner = layer(prim("", "A", metadata=f"references = @{secret}@"), metadata='defaultPrim = "A"')
    times = [f"double template{name} = 1" for name in ("StartTime", "EndTime", "Stride")]
    in_variant = f'variantSet "v" = {{\n"x" (references = @{secret}@) {{\n}}\n}}'
    return {
        "absolute sublayer": root(metadata=f"subLayers = [@{secret}@]"),
        "parent sublayer": root(metadata="subLayers = [@../secret.usda@]"),
        "sublayer and reference": root(
            on_prim="references = @../secret.usda@", metadata="subLayers = [@../secret.usda@]"
        ),
        "absolute reference": root(on_prim=f"references = @{secret}@"),
        "parent payload": root(on_prim="payload = @./a/../../secret.usda@"),
        "disguised parent": root(on_prim="references = @a/../../secret.usda@"),
        "format arguments": root(on_prim="references = @../secret.usda:SDF_FORMAT_ARGS:a=b@"),
        "linked file": root(on_prim="references = @link.usda@"),
        "linked folder": root(on_prim="references = @link/secret.usda@"),
        "working directory": root(on_prim="references = @secret.usda@"),
        "expression": root(
            on_prim='references = @`"${UP}/secret.usda"`@',
            metadata='expressionVariables = {string UP = ".."}',
        ),
        "overridden expression": root(
            on_prim="references = @b.usda@</A>", metadata='expressionVariables = {string UP = ".."}'
        )
        | {
            "b.usda": layer(
                prim("", "A", metadata='references = @`"${UP}/secret.usda"`@'),
                metadata='expressionVariables = {string UP = "."}',
            )
        },
        "variant": root(in_variant, on_prim='variants = {string v = "x"}\nvariantSets = "v"'),
        "clip": root(on_prim=clips("double2[] active = [(0, 0)]", f"asset[] assetPaths = [@{secret}@]")),
        "clip template": root(on_prim=clips('string templateAssetPath = "../secret.#.usda"', *times)),
        "texture array": root("asset[] maps = [@@, @../secret.png@]"),
        "texture": root("asset map = @../secret.png@"),
        "sampled texture": root(f"asset map.timeSamples = {{1: @{outside}/secret.png@}}"),
        "upper-case layer": root(on_prim="references = @b.USDA@") | {"b.USDA": inner},
        "usdz": root(on_prim="references = @b.usdz@") | {"b.usdz": usdz(outside, {"b.usda": inner})},
        "nested usdz": root(on_prim="references = @b.usdz[c.usdz]@")
        | {"b.usdz": usdz(outside, {"b.usda": layer(), "c.usdz": usdz(outside, {"c.usda": inner})})},
        "outside usdz": root(on_prim="references = @../secret.usdz[b.usda]@"),
    }


def usdz(folder, members):
    with zipfile.ZipFile(folder / "made.usdz", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return (folder / "made.usdz").read_bytes()


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    secrets = dict.fromkeys(["secret.usda", "secret.1.usda", "secret.png"], SECRET)
    write_files(outside, secrets | {"secret.usdz": usdz(outside, {"b.usda": SECRET})})
    folders = {name: write_files(outside / name, files) for name, files in escapes(outside).items()}
    (folders["linked file"] / "link.usda").symlink_to(outside / "secret.usda")
    (folders["linked folder"] / "link").symlink_to(outside)
    return folders


def test_the_scan_alone_stops_every_escape_that_a_plain_open_allows(packages):
    command = [sys.executable, "-c", UNCONFINED, *packages.values()]
    done = subprocess.run(command, cwd=packages["usdz"].parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert json.loads(done.stdout) == {name: [True, False, [], ["outside_path"]] for name in packages}


@pytest.mark.skipif(not landlock_version(), reason="this kernel has no Landlock")
def test_landlock_alone_keeps_usd_from_reading_an_outside_layer(packages):
    folder = packages["absolute sublayer"]

    def references(reads):
        job, path = "pxr.UsdUtils:ExtractExternalReferences", str(folder / "root.usda")
        return jobs.run(USD, job, path, returns=list[list[str]], reads=reads)

    assert references([folder])[0] == [str(folder.parent / "secret.usda")]
    with pytest.raises(PackageError):
        references([packages["usdz"]])


def test_an_outside_path_is_a_problem_and_the_rest_still_reads(packages):
    for name, folder in packages.items():
        scene = read_path(folder / "root.usda")
        assert [collider.path for collider in scene.colliders] == ["/Healthy"], name
        # A job's working directory is empty, so there a bare name is simply missing.
        kind = ProblemKind.COMPOSITION if name == "working directory" else ProblemKind.OUTSIDE_PATH
        assert [problem.kind for problem in scene.problems] == [kind], name


@pytest.mark.parametrize("name", ["linked file", "parent sublayer", "texture"])
def test_a_root_layer_brings_no_outside_file_with_it(packages, name):
    with open_package(packages[name] / "root.usda") as package:
        assert [file.path for file in package.files] == ["root.usda"]


def test_a_pipe_as_a_sublayer_is_not_opened(tmp_path):
    write_files(tmp_path, root(metadata="subLayers = [@pipe.usda@]"))
    os.mkfifo(tmp_path / "pipe.usda")
    (problem,) = read_path(tmp_path / "root.usda").problems
    assert problem.message == "pipe.usda is a folder, pipe or device, not a file."


def test_paths_that_stay_inside_are_followed_however_they_are_written(tmp_path):
    files = {
        "root.usda": layer(
            prim("", "A", metadata='references = @`"${DIR}/a.usda"`@</A>'),
            metadata='expressionVariables = {string DIR = "deep"}',
        ),
        "deep/a.usda": layer(prim("", "A", metadata="references = [@../b.usda@</A>, @c.usda@</A>]")),
        "b.usda": layer(prim("", "A", unit_cube("Parent"))),
        "c.usda": layer(prim("", "A", unit_cube("Searched"))),
    }
    scene = read_path(write_files(tmp_path, files))
    assert {collider.path for collider in scene.colliders} == {"/A/Parent", "/A/Searched"}
    assert scene.problems == ()
