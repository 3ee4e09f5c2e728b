import html
import json
import re
import shutil

import pytest
from hypothesis import given, settings
from playwright.sync_api import expect

from gallery.runs import Run
from gallery.views.trajectory_steps import Presenter
from grading.actors.supplied import take_trajectory
from grading.actors.texts import to_binary_layer
from grading.dataset import layout
from grading.dataset.files import DatasetFiles
from grading.records.atif import parse_trajectory
from grading.records.package import Package
from grading.records.transcripts import Section, read_transcript
from tests.attempts import KEY, atif, damaged_trajectories, hinge_dataset, image_part, tool_step, write_json
from tests.cabinet import cabinet_usda
from tests.shared import SHARED, needs_shared
from tests.site import add_attempt, blank_png, cabinet_package

MARKUP = '<img src="https://example.org/x.png" onerror="alert(1)"></pre><script>alert(2)</script>'


@pytest.fixture
def hinge(tmp_path):
    return hinge_dataset(tmp_path / "dataset")


@pytest.fixture
def show(hinge, serve, tmp_path):
    """Records and serves a trajectory, given as a file or as JSON. Returns the episode and its page's URL."""

    def record(trajectory, package=None):
        file = write_json(tmp_path / "run/t.json", trajectory) if isinstance(trajectory, dict) else trajectory
        taken = take_trajectory(file.parent, file.name)
        outcome = {"trajectory": taken.document, "attachments": taken.attachments, "usage": taken.usage}
        episode = add_attempt(*hinge, "script", package, **outcome)
        serve(hinge[0])
        return episode, f"/results/episodes/{episode.episode_id}/trajectory/"

    return record


def long_run(failing=()):
    return atif(
        *(
            tool_step("bash", {"command": f"echo {n}"}, "Error: no" if n in failing else f"said {n}.")
            for n in range(1, 201)
        )
    )


def labels(response):
    return re.findall(r'id="step-([\d.]+)"', response.text)


# Input and output tokens, added up from each file's steps that are not copied context.
PUBLIC_FILES = {
    "embedded-subagents-example/trajectory.json": (67, 21),
    "image-example/trajectory.json": (2600, 125),
    "nemo-converter/exmp06_atif.json": (None, None),
    "openhands/trajectory.json": (220, 80),
    "terminus2-continuation-v17/trajectory.json": (6502, 690),
    "terminus2-subagents/trajectory.json": (7802, 1030),
}


@needs_shared
def test_every_public_trajectory_shows_whole(client, show):
    folders = sorted(path for path in (SHARED / "harbor/trajectories").iterdir() if path.is_dir())
    assert len(folders) >= len(PUBLIC_FILES)
    for folder in folders:
        files = sorted(folder.glob("*.json"), key=lambda file: len(file.name))
        documents = [json.loads(file.read_text()) for file in files]
        documents += [child for one in documents for child in one.get("subagent_trajectories", ())]
        steps = [step for document in documents for step in document["steps"]]
        tokens = [step.get("metrics", {}) for step in steps if not step.get("is_copied_context")]
        expected = tuple(
            sum(one.get(kind, 0) for one in tokens) or None for kind in ("prompt_tokens", "completion_tokens")
        )
        episode, url = show(files[0])

        shown = labels(client.get(url))
        text = html.unescape("".join(client.get(url, {"step": label, "whole": ""}).text for label in shown))

        assert len(shown) == len(steps) + 1, folder.name
        assert (episode.usage.input_tokens, episode.usage.output_tokens) == expected, folder.name
        assert expected == PUBLIC_FILES.get(f"{folder.name}/{files[0].name}", expected)
        for step in steps:
            results = step.get("observation", {}).get("results", [])
            values = [value for call in step.get("tool_calls", []) for value in call["arguments"].values()]
            values += [
                step["message"],
                step.get("reasoning_content"),
                *(one.get("content") for one in results),
            ]
            assert all(value in text for value in values if isinstance(value, str)), folder.name


def test_a_models_text_stays_text_and_only_its_own_images_load(client, show, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/own.png").write_bytes(blank_png())
    pictures = [image_part("own.png"), image_part("https://example.org/remote.png"), image_part(MARKUP)]
    hostile = tool_step(MARKUP, {MARKUP: MARKUP, "old_str": "a", "new_str": MARKUP}, MARKUP, source=MARKUP)
    _, url = show(
        atif({"message": pictures, "reasoning_content": MARKUP, "extra": {MARKUP: 1}}, hostile, notes=MARKUP)
    )

    for query in ({}, {"q": "<img"}, {"step": MARKUP}):
        page = client.get(url, query).text.partition("<main")[2]
        (source,) = re.findall(r'<img src="([^"]*)"', page)
        assert "<script" not in page
        assert b"".join(client.get(source).streaming_content) == blank_png()
    assert "is not loaded: <code>https://example.org/remote.png" in page


def test_calls_sit_beside_their_results_and_edits_are_diffs(client, show):
    calls = [
        {
            "tool_call_id": "a",
            "function_name": "first",
            "arguments": {"old_string": "x\ny", "new_string": "x\nz"},
        },
        {"tool_call_id": "b", "function_name": "second", "arguments": {"input": "*** Begin Patch\n+added"}},
    ]
    results = [{"source_call_id": "b", "content": "of-b"}, {"content": "of-a", "extra": {"exit_code": 2}}]
    steps = (
        {"timestamp": "2027-01-01T10:00:00Z"},
        {
            "timestamp": "2027-01-01T10:00:02.5Z",
            "tool_calls": calls,
            "observation": {"results": results},
            "metrics": {"cost_usd": 0.25},
        },
    )
    page = client.get(show(atif(*steps))[1]).text.partition('id="step-2"')[2]
    first, second = "failed.*first.*<del>y</del>.*<ins>z</ins>.*of-a", "second.*<ins>added</ins>.*of-b"
    assert re.search(rf"2.5 s.*\$0.25.*{first}.*{second}", page, re.DOTALL)


def test_cut_text_says_so_and_search_finds_what_was_cut(client, show):
    _, url = show(atif({"message": "hay " * 5000 + "Needle"}, {"message": "other"}))
    assert "16,006 characters are left out" in client.get(url).text
    assert "Needle" in client.get(url, {"step": 1, "whole": ""}).text
    found = client.get(url, {"q": "needle"})
    assert (labels(found), "<mark>Needle</mark>" in found.text) == (["1"], True)


def test_search_covers_every_page_and_the_capture_links_to_the_files(client, show, tmp_path):
    episode, url = show(long_run(), cabinet_package(tmp_path / "repair"))
    assert labels(client.get(url, {"q": "SAID 19"})) == ["19", *map(str, range(190, 200))]
    capture = client.get(url, {"step": 201}).text.partition('id="step-201"')[2]
    assert episode.candidate.package.digest in capture
    assert url.replace("trajectory", "candidate") in capture
    assert "no step 999" in client.get(url, {"step": 999}).text


def test_a_held_or_changed_trajectory_is_not_shown(client, show, hinge):
    assert client.get(show(atif({"message": KEY}))[1]).status_code == 404
    episode, url = show(atif({"message": "true"}))
    assert client.get(url).status_code == 200
    write_json(hinge[0].root / layout.episode_folder(episode) / "trajectory.json", atif({"message": "false"}))
    assert client.get(url).status_code == 409


@settings(max_examples=60)
@given(damaged_trajectories())
def test_any_trajectory_that_is_taken_in_can_be_shown_and_searched(tmp_path_factory, document):
    folder = tmp_path_factory.getbasetemp() / "damaged"
    write_json(folder / "child", document)
    taken = take_trajectory(folder, write_json(folder / "t.json", document).name)
    if taken.problem is None:
        main = Section(
            parse_trajectory("ours", json.dumps(taken.document).encode(), is_strict=True), "trajectory.json"
        )
        run = Run(read_transcript(main, DatasetFiles(folder).read), None)
        shown = [Presenter(run, lambda path: None, "o").step(position) for position in run.matches("")]
        assert len(shown) == len(run.entries) >= len(document["steps"])
        assert run.seconds is None or run.seconds >= 0


@pytest.mark.browser
def test_links_and_keys_reach_steps_on_any_page(page, live_server, show):
    _, url = show(long_run(failing=(3, 150, 152)))

    def arrives_at(label):
        page.wait_for_url(f"**#step-{label}")
        expect(page.locator(f"#step-{label}")).to_be_in_viewport(timeout=30_000)
        page.wait_for_load_state()

    page.goto(f"{live_server.url}{url}#step-120", wait_until="commit")
    arrives_at(120)
    for key, label in [("k", 119), ("e", 150), ("e", 152), ("j", 153), ("e", 3), ("c", 201)]:
        page.keyboard.press(key)
        arrives_at(label)


def test_candidate_files_show_a_tree_a_diff_and_binary_layers_as_text(client, show, tmp_path):
    folder = cabinet_package(tmp_path / "repair").folder
    (folder / "parts").mkdir()
    (folder / "parts/a b&c.usdc").write_bytes(to_binary_layer(cabinet_usda(travel=0.25).encode()))
    (folder / "cut.usdc").write_bytes(b"PXR-USDC")
    (folder / "page.html").write_text(MARKUP)
    (folder / "blob.bin").write_bytes(b"\0")
    url = show(atif({}), Package.in_folder(folder, "cabinet.usda"))[1].replace("trajectory", "candidate")

    def page(**query):
        return html.unescape(client.get(url, query).text)

    assert re.search(r'<del>[^<]*axis = "X"</del>.*<ins>[^<]*axis = "Z"</ins>', page())
    assert 'href="?file=parts/a%20b%26c.usdc"' in page()
    assert "lowerLimit = -0.25" in page(file="parts/a b&c.usdc", view="text")
    assert b"#usda 1.0" in b"".join(client.get(f"{url}text/parts/a b&c.usdc").streaming_content)
    assert "truncated" in page(file="cut.usdc")
    assert "only be downloaded" in page(file="blob.bin")
    assert "<script>alert" not in client.get(url, {"file": "page.html"}).text
    assert client.get(url, {"file": "../episode.json"}).status_code == 404


def test_the_original_archive_is_offered_and_no_candidate_is_said_plainly(
    client, simrepair, hinge, serve, tmp_path
):
    dataset, task = hinge
    archive = tmp_path / shutil.make_archive(
        tmp_path / "repair", "zip", cabinet_package(tmp_path / "repair").folder
    )
    add = "episode", "add", dataset.root, "--task", task.task_revision, "--campaign", "trial", "--model", "m"
    packed, empty = simrepair(*add, "--candidate", archive).strip(), simrepair(*add).strip()
    serve(dataset)
    link = re.search(
        r'href="([^"]*)">Original archive', client.get(f"/results/episodes/{packed}/candidate/").text
    )[1]
    assert b"".join(client.get(link).streaming_content) == archive.read_bytes()
    assert "Nothing was submitted" in client.get(f"/results/episodes/{empty}/candidate/").text
