from hypothesis import given
from hypothesis import strategies as st

from grading.actors.changes import MAX_DIFF_LINES, changed_files, file_diff, text_diff
from grading.actors.texts import to_binary_layer
from grading.dataset.cache import NO_CACHE
from grading.records.base import Manifest
from grading.records.package import Package
from tests.cabinet import cabinet_usda


def package(folder, root, files):
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return Package.in_folder(folder, root)


def test_binary_layers_are_compared_as_text_even_if_the_root_was_renamed(tmp_path):
    broken, repaired = (to_binary_layer(cabinet_usda(axis=axis).encode()) for axis in "XZ")
    before = package(tmp_path / "a", "a.usdc", {"a.usdc": broken, "gone.png": b"\0", "same.txt": b"1"})
    after = package(tmp_path / "b", "b.usdc", {"b.usdc": repaired, "new.txt": b"2", "same.txt": b"1"})

    files = {file.path: file.change for file in changed_files(Manifest.of(before), Manifest.of(after))}
    diff = file_diff(before, after, "b.usdc", NO_CACHE)

    assert files == {"b.usdc": "changed", "gone.png": "removed", "new.txt": "added", "same.txt": "unchanged"}
    assert [(line.kind, line.text.strip()) for line in diff.lines if line.kind in ("added", "removed")] == [
        ("removed", 'uniform token physics:axis = "X"'),
        ("added", 'uniform token physics:axis = "Z"'),
    ]
    assert file_diff(before, after, "gone.png", NO_CACHE) is None


LINES = st.lists(st.sampled_from("aaaaabc"), max_size=30)


@given(LINES, LINES)
def test_a_diff_accounts_for_every_line_of_both_texts(old, new):
    lines = text_diff("\n".join(old), "\n".join(new)).lines
    hidden = sum(int(line.text.split()[0]) for line in lines if line.kind == "gap")
    for side, text in (("before", old), ("after", new)):
        shown = [line for line in lines if getattr(line, side)]
        assert all(text[getattr(line, side) - 1] == line.text for line in shown)
        assert len(shown) + hidden == (len(text) if old != new else 0)


def test_a_diff_that_is_too_long_says_how_much_is_left_out():
    diff = text_diff("", "line\n" * (MAX_DIFF_LINES + 5))
    assert (diff.added, len(diff.lines), diff.left_out) == (MAX_DIFF_LINES + 5, MAX_DIFF_LINES, 5)
