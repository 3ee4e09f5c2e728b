import json
import shutil

import pytest

from grading.authoring.mechanism_tables import read_items
from grading.dataset.folder import Dataset
from grading.records.errors import BadInputError
from grading.records.mechanisms import Component, Condition
from grading.records.reports import Method
from tests.footage import images_in, judge, number_of, says, write_animation, write_frames

COMPONENTS = """id,label,action
ball,Ball,"Rolls down, then drops"
lever,Lever,Tips
row,Dominoes,Fall
bell,Bell,Rings
"""
CONDITIONS = (
    "kind,text\nInitial,The cup is on the floor\nBehavior,A rope lifts it\nfinal,It rests on the shelf\n"
)


def typed(folder, text, name="list.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.fixture
def create(simrepair, tmp_path):
    return lambda *options, **keywords: simrepair(
        "task", "create", tmp_path / "dataset", "--case", "M01", *options, **keywords
    ).strip()


@pytest.fixture
def attempt(simrepair, tmp_path):
    """Records a candidate, grades it and gives its reports by method."""

    def run(revision, candidate):
        root = tmp_path / "dataset"
        options = ["--task", revision, "--campaign", "trial", "--model", "maker", "--candidate", candidate]
        episode_id = simrepair("episode", "add", root, *options).strip()
        simrepair("grade", root)
        simrepair("verify", root)
        dataset = Dataset(root)
        episode = dataset.episode("trial", episode_id)
        return {link.method: dataset.report(episode, link) for link in episode.reports}

    return run


def test_a_chain_is_created_attempted_and_judged_and_its_program_never_runs(create, attempt, tmp_path):
    revision = create("--components", typed(tmp_path, COMPONENTS))
    write_frames(tmp_path / "work/frames", range(1, 18))
    (tmp_path / "work/build.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    segments = {"ball": 9, "lever": 8, "row": 2, "bell": 7}
    with judge(says(visual_structure=6, segments=segments, broken_at="row")) as endpoint:
        reports = attempt(revision, shutil.make_archive(tmp_path / "work", "zip", tmp_path / "work"))
    visual = reports[Method.VISUAL]
    assert (visual.score, visual.broken_at, visual.program) == (4.75, "row", ("build.py",))
    assert [number_of(png) for png in images_in(endpoint.requests[0])] == list(range(1, 18, 2))
    assert {reports[method].status for method in (Method.OBJECTIVE, Method.PHYSICAL)} == {"not_run"}
    assert not (tmp_path / "ran").exists() and not (tmp_path / "dataset/gallery").exists()


def test_a_goal_is_judged_from_an_animation_and_a_program_alone_scores_0(create, attempt, tmp_path):
    revision = create("--goal", "Shelve a cup", "--conditions", typed(tmp_path, CONDITIONS))
    with judge(says(visual_structure=6, causality=4, conditions={"1": 1, "2": 1, "3": 0})) as endpoint:
        shown = attempt(revision, write_animation(tmp_path / "run.gif", range(9)))[Method.VISUAL]
        unshown = attempt(revision, typed(tmp_path, "import bpy", "build.py"))[Method.VISUAL]
    assert (shown.score, shown.goal_satisfaction, shown.executed) == (4, pytest.approx(2 / 3), True)
    assert [condition.kind for condition in shown.conditions] == ["initial", "behaviour", "final"]
    assert (unshown.score, unshown.goal_satisfaction, unshown.executed) == (0, 0, False)
    assert len(endpoint.requests) == 1 and "A rope lifts it" in str(endpoint.requests[0])


def test_reference_frames_make_one_revision_that_leaves_out_the_program(create, tmp_path):
    frames = write_frames(tmp_path / "reference", range(3))
    (frames / "answer.py").write_text("import bpy")
    assert create("--frames", frames) == create("--frames", frames)
    [task] = Dataset(tmp_path / "dataset").current_tasks()
    assert [file.path for file in task.package.files] == ["frame0.png", "frame1.png", "frame2.png"]


def test_inputs_that_make_no_task_are_refused(create, tmp_path):
    assert "two frames" in create("--frames", write_frames(tmp_path / "one", [1]), fails=True)
    assert "go together" in create("--goal", "Lift", fails=True)
    assert "'ball' is used more" in create(
        "--components", typed(tmp_path, COMPONENTS + "ball,A,B"), fails=True
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + COMPONENTS.replace("\n", "\r\n"),
        "My chain\n\n" + COMPONENTS.replace("id,label,action", '"ID", Label ,ACTION,') + ",,\n",
        COMPONENTS.replace(",", ";").replace('"Rolls down; then drops"', "Rolls down, then drops"),
        COMPONENTS.replace(" ", "\u00a0"),
        COMPONENTS.replace(",", "\t").replace("down\t", "down,"),
    ],
)
def test_a_table_as_people_save_it_reads_the_same(tmp_path, text):
    clean = read_items(typed(tmp_path, COMPONENTS), Component)
    assert clean[0] == Component(id="ball", label="Ball", action="Rolls down, then drops")
    assert read_items(typed(tmp_path, text), Component) == clean
    as_json = json.dumps([component.model_dump() for component in clean])
    assert read_items(typed(tmp_path, as_json, "list.json"), Component) == clean


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "final,It rests", "no header line with the columns kind and text"),
        ("a.csv", "kind,text\n", "lists no condition"),
        ("a.csv", "kind,text\nfinal,It rests, at last", "line 2: has more cells"),
        ("a.csv", 'kind,text\nfinal,"It rests\nfinal,It stays', "Check its quotes"),
        ("a.csv", "kind,text\n\nlast,It rests", "line 3: kind"),
        ("a.json", '[{"kind": "final"}]', "item 1: text"),
        ("a.csv", "kind,text\nfinal,It rests\0", "line 2: text: holds a control character"),
        ("a.json", "[{},]", "is not JSON"),
    ],
)
def test_a_mistake_in_a_table_is_named_with_its_place(tmp_path, name, text, message):
    with pytest.raises(BadInputError, match=message):
        read_items(typed(tmp_path, text, name), Condition)
