"""Layers that USD refuses, composes in part, or would take for ever to compose."""

import os
import shutil
from pathlib import Path

import pytest

from grading.records.errors import PackageError
from grading.sandbox import jobs
from grading.usd.engine import USD
from grading.usd.scenes import read_path
from tests.shared import SHARED, needs_shared
from tests.stages import faults, layer, moved, prim, scene_of, unit_cube, write_files

GOOD = '#usda 1.0\ndef Cube "A"\n{\n    double size = 1\n}\n'


def refusal(folder, files):
    with jobs.metered() as children, pytest.raises(PackageError) as raised:
        read_path(write_files(folder, files), "root.usda")
    assert str(folder) not in str(raised.value)
    assert children.cpu_seconds < 10  # Against a limit of 120: it was refused, not waited out.
    return str(raised.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["empty"]),
        ("\ufeff" + GOOD, ["line 1, column 1", "byte-order mark"]),
        (GOOD.encode("utf-16"), ["UTF-16"]),
        ("\n" + GOOD, ["blank line"]),
        (f"```usda\n{GOOD}```", ["Markdown"]),
        (f"{GOOD}```\n", ["line 6, column 1", "Markdown"]),
        ("Here is the repair:\n" + GOOD, ["first line"]),
        ("version https://git-lfs.github.com/spec/v1\n", ["Git LFS"]),
        (GOOD[:-3], ["line 4", "truncated"]),
        (GOOD.replace('"A"', '"my door"'), ["line 2", "letters, digits"]),
        (GOOD.replace('"A"', "“A”"), ["line 2", "straight quotes"]),
        (GOOD.replace('"A"', '"Tür"').encode("latin-1"), ["line 2", "not UTF-8"]),
        (GOOD.replace("= 1", "= big"), ["line 4, column"]),
        (GOOD.replace("double size = 1", "float a = (1, 2"), ["line 5, column 1: unexpected text at '}'"]),
        (b"PXR-USDC\0\0", ["binary layer"]),
    ],
)
def test_a_refused_layer_is_explained(tmp_path, content, words):
    message = refusal(tmp_path, {"root.usda": content})
    assert all(word in message for word in ["root.usda", *words]), message


def test_windows_line_endings_read_like_any_other(tmp_path):
    assert len(read_path(write_files(tmp_path, {"a.usda": GOOD.replace("\n", "\r\n")})).visuals) == 1


@needs_shared
def test_a_truncated_binary_layer_is_explained(tmp_path):
    whole = (SHARED / "corpus/physics/dvrk_ecm_arm/ecm.usd").read_bytes()
    with pytest.raises(PackageError, match="truncated"):
        read_path(write_files(tmp_path, {"a.usd": whole[: len(whole) // 2]}))


@needs_shared
def test_a_binary_layer_that_is_truncated_while_open_ends_only_its_job(tmp_path):
    shutil.copyfile(SHARED / "corpus/physics/dvrk_ecm_arm/ecm.usd", tmp_path / "a.usd")
    job, code = "tests.stages:truncate_while_open", Path(__file__).parents[4]
    with pytest.raises(PackageError, match=r"crashed .*SIGBUS"):
        jobs.run(USD, job, tmp_path, "a.usd", returns=str, reads=[code], writes=[tmp_path])
    assert len(scene_of(tmp_path / "next", unit_cube("A")).colliders) == 1


def doubling(levels, metadata=""):
    def level(index):
        arc = f"references = </L{index + 1}>\n{metadata}" if index < levels else ""
        return prim("Xform", f"L{index}", *(prim("", name, metadata=arc) for name in "AB"))

    return {"root.usda": layer(*map(level, range(levels + 1)))}


def chain(length):
    links = [prim("", f"L{index}", metadata=f"references = </L{index + 1}>") for index in range(length)]
    return {"root.usda": layer(*links)}


def layers(count, naming):
    """root.usda, then 1.usda and so on, each naming the next."""
    return {f"{index or 'root'}.usda": naming(f"@./{index + 1}.usda@") for index in range(count)}


def diamonds(levels):
    arcs = [f"references = [</A{index + 1}>, </B{index + 1}>]" for index in range(levels)]
    prims = [prim("", f"{side}{index}", metadata=arc) for index, arc in enumerate(arcs) for side in "AB"]
    return {"root.usda": layer(*prims)}


BOMBS = {
    "doubling references": (doubling(18), "over 500,000 prims"),
    "doubling instances": (doubling(40, "instanceable = true"), "over 500,000 prims"),
    "doubling files": (
        layers(
            30, lambda to: layer(prim("", "A", *(prim("", n, metadata=f"payload = {to}</A>") for n in "BC")))
        ),
        "over 500,000 prims",
    ),
    "doubling sources of one prim": (diamonds(30), "over 10,000 references"),
    "a long chain": (chain(3000), "over 250 references"),
    "a chain of sublayers": (layers(600, lambda to: layer(metadata=f"subLayers = [{to}]")), "over 250"),
    "deep nesting": ({"root.usda": layer('def "A" {\n' * 10_000, "}\n" * 10_000)}, "over 1,000 deep"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_package_that_would_take_for_ever_is_refused_unopened(tmp_path, name):
    files, cause = BOMBS[name]
    assert cause in refusal(tmp_path, files)


def test_deep_and_chained_packages_within_the_limits_read(tmp_path):
    assert len(scene_of(tmp_path, 'def Xform "A" {\n' * 900, unit_cube("B"), "}\n" * 900).colliders) == 1
    assert len(read_path(write_files(tmp_path, chain(60))).problems) == 60


def test_instance_proxies_count_against_the_prim_limit(tmp_path, monkeypatch):
    """Two references bring different children, so only the traversal can tell that there are too many."""
    monkeypatch.setenv("SIMREPAIR_MAX_PRIMS", "100")
    halves = [prim("", half, *(prim("", f"{half}{index}") for index in range(6))) for half in "AB"]
    copies = [prim("", f"C{n}", metadata="references = [</A>, </B>]\ninstanceable = true") for n in range(10)]
    assert "SIMREPAIR_MAX_PRIMS" in refusal(tmp_path, {"root.usda": layer(*halves, *copies)})


def test_an_instancer_that_is_its_own_prototype_is_a_problem(tmp_path):
    contents = "rel prototypes = </A>", "int[] protoIndices = [0]", "point3f[] positions = [(0, 0, 0)]"
    scene = scene_of(tmp_path, prim("PointInstancer", "A", *contents), unit_cube("B"))
    assert ([problem.path for problem in scene.problems], len(scene.visuals)) == (["/A"], 1)


def test_a_pipe_or_link_in_a_folder_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.usda")
    assert "pipe.usda is a pipe" in refusal(tmp_path, {"root.usda": GOOD})


@pytest.mark.parametrize(
    ("arc", "words"),
    [
        ("references = @missing.usda@", "missing.usda"),
        ("references = @parts\\b.usda@</A>", "not with a backslash"),
        ("references = @./Parts/b.usda@</A>", "has parts/b.usda: case matters"),
        ("references = @parts/b.usda@", "defaultPrim"),
        ("references = @root.usda@</A>", "Cycle"),
        ("payload = @parts/bad.usda@", "parts/bad.usda, line 1, column 1: it starts with a byte-order mark"),
        ("references = @parts/look.mtlx@", "look.mtlx"),
    ],
)
def test_a_broken_arc_is_one_problem_and_the_rest_reads(tmp_path, arc, words):
    files = {"parts/b.usda": GOOD, "parts/bad.usda": "\ufeff" + GOOD, "parts/look.mtlx": "<materialx/>"}
    files["root.usda"] = layer(prim("Xform", "A", metadata=arc), unit_cube("B"))
    scene = read_path(write_files(tmp_path, files), "root.usda")
    (problem,) = scene.problems
    assert words in problem.message
    assert not any(private in problem.message for private in (str(tmp_path), "anon:", "0x"))
    assert len(scene.colliders) == 1


def test_unauthored_units_are_centimetres_with_y_up(tmp_path):
    scene = scene_of(tmp_path, unit_cube("A", moved((0, 100, 0))), metadata="")
    assert (scene.metres_per_unit, scene.up_axis, scene.problems) == (0.01, "Y", ())
    assert scene.colliders[0].world_from_local[:3, 3] == pytest.approx((0, 1, 0))


def test_impossible_units_and_transforms_are_problems(tmp_path):
    lost = prim("Xform", "A", moved("(nan, 0, 0)"), unit_cube("B"))
    scene = scene_of(tmp_path, lost, metadata='metersPerUnit = 0\nupAxis = "X"')
    assert faults(scene) == {("/", "metersPerUnit"), ("/", "upAxis"), ("/A", "xformOp:translate")}


def test_a_malformed_transform_operation_is_skipped_as_usd_skips_it(tmp_path):
    malformed = moved((1, 0, 0)).replace("float3 xformOp:scale = (1, 1, 1)", "float xformOp:scale = 2")
    scene = scene_of(tmp_path, prim("Xform", "A", malformed, unit_cube("B")))
    assert faults(scene) == {("/A", "xformOpOrder")}
    assert scene.colliders[0].world_from_local[0].tolist() == [1, 0, 0, 1]
