import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grading.actors.arrays import FoldedArrays
from grading.actors.texts import is_binary_layer, to_binary_layer
from grading.actors.tools import MAX_CHARACTERS, TOOLS, parse_call
from grading.actors.workspace import Workspace
from grading.dataset.cache import NO_CACHE
from grading.records.errors import BadInputError
from tests.cabinet import cabinet_usda

POINTS = ", ".join(f"({number}, 0, 0.5)" for number in range(500))
CLOUD = f'#usda 1.0\ndef Points "Cloud"\n{{\n    point3f[] points = [{POINTS}]\n}}\n'


@pytest.fixture
def use(tmp_path):
    (tmp_path / "cabinet.usda").write_text(cabinet_usda())
    workspace = Workspace(tmp_path, "cabinet.usda", NO_CACHE)
    return lambda tool, **arguments: parse_call(tool, arguments, tuple(TOOLS)).use(workspace).text


def test_one_item_of_a_folded_array_in_a_binary_layer_can_be_read_and_changed(use, tmp_path):
    (tmp_path / "cloud.usd").write_bytes(to_binary_layer(CLOUD.encode()))
    shown = use("read", path="cloud.usd")
    name = re.search(r"\(2, 0, 0.5\), <<(\w+) 3:500>>\]", shown)[1]
    assert len(shown) < 300
    assert use("read_array", marker=f"<<{name} 100:102>>") == "(100, 0, 0.5), (101, 0, 0.5)"

    spliced = f"<<{name} 3:100>>, (7, 8, 9), <<{name} 101:500>>"
    use("edit", path="cloud.usd", old_text=f"<<{name} 3:500>>", new_text=spliced)

    assert is_binary_layer(tmp_path / "cloud.usd")
    changed = re.search(r"<<\w+ 3:500>>", use("read", path="cloud.usd"))[0]
    assert use("read_array", marker=changed) == POINTS.replace("(100, 0, 0.5)", "(7, 8, 9)").split(", ", 9)[9]


def test_an_edit_that_usd_cannot_parse_leaves_a_binary_layer_as_it_was(use, tmp_path):
    use("edit", path="parts/cloud.usdc", new_text=CLOUD)
    before = (tmp_path / "parts/cloud.usdc").read_bytes()
    with pytest.raises(BadInputError, match="line"):
        use("edit", path="parts/cloud.usdc", old_text="point3f[]", new_text="point3f[")
    assert (tmp_path / "parts/cloud.usdc").read_bytes() == before


def test_a_new_layer_takes_part_in_the_probe(use):
    use(
        "edit",
        path="extra.usda",
        new_text='#usda 1.0\ndef Cube "Added" (apiSchemas = ["PhysicsCollisionAPI"]) {}',
    )
    use(
        "edit",
        path="cabinet.usda",
        old_text='upAxis = "Z"',
        new_text='upAxis = "Z"\nsubLayers = [@extra.usda@]',
    )
    assert "/Added" in use("probe")
    assert use("list").splitlines()[1].startswith("extra.usda")


def test_a_file_with_windows_line_endings_is_edited_as_it_is_shown(use, tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"one\r\ntwo\r\n")
    use("edit", path="notes.txt", old_text="one\ntwo", new_text="three")
    assert use("read", path="notes.txt") == "notes.txt: 1 lines\n1\tthree"


def test_a_long_file_says_where_to_read_on_and_can_be_searched(use):
    use("edit", path="long.txt", new_text="".join(f"line {number}\n" for number in range(1, 9001)))
    first = use("read", path="long.txt")
    resume = int(re.search(r"start_line=(\d+)", first)[1])
    assert len(first) < MAX_CHARACTERS + 100
    assert first.splitlines()[-2] == f"{resume - 1}\tline {resume - 1}"
    assert use("read", path="long.txt", find="LINE 8765").splitlines()[1:] == ["8765\tline 8765"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("shell", {}, "no tool 'shell'"),
        ("read", {}, "path: Field required"),
        ("read", {"path": "absent.usda"}, "has no file"),
        ("read_array", {"marker": "<<00000000 0:1>>"}, "names no array"),
        ("edit", {"path": "cabinet.usda", "old_text": "absent", "new_text": ""}, "does not occur"),
        ("edit", {"path": "cabinet.usda", "old_text": "double size", "new_text": ""}, "occurs 3 times"),
        ("edit", {"path": "cabinet.usda/below", "new_text": ""}, "cannot be written"),
        ("edit", {"path": "n" * 300, "new_text": ""}, "cannot be written"),
    ],
)
def test_a_wrong_call_is_told_what_is_wrong(use, tool, arguments, cause):
    with pytest.raises(BadInputError, match=cause):
        use(tool, **arguments)


@given(
    st.sampled_from(["-1.5e-07", "(1, 2, 3)", "( (1, 0), (0, 1) )", "inf"]),
    st.sampled_from([",", ", ", ",\n  "]),
    st.sampled_from(["", " ", ",\n"]),
)
def test_folding_and_unfolding_gives_the_same_text(item, separator, ending):
    text, arrays = f"a = [{separator.join([item] * 200)}{ending}]", FoldedArrays()
    assert len(arrays.fold(text)) < 120
    assert arrays.unfold(arrays.fold(text)) == text
