"""A dataset of one task to attempt, and the pieces of trajectories about it."""

import json
import tempfile
from pathlib import Path

from hypothesis import strategies as st

from grading.dataset import layout, writer
from grading.dataset.revisions import TaskDraft, add_task, set_qualification
from grading.objective.verifier import VERIFIER_VERSION, derive_requirements
from grading.records.fixtures import Qualification
from grading.records.package import Package
from grading.records.tasks import Listing
from grading.usd.scenes import read_scene
from tests.cabinet import write_cabinet
from tests.site import blank_png

BRIEF = "The door turns about a vertical hinge."
REPAIR = {"path": "cabinet.usda", "old_text": 'physics:axis = "X"', "new_text": 'physics:axis = "Z"'}
ONLY_IN_REFERENCE = "a remark that only the reference holds"
KEY = "sk-" + "a1B2" * 8
_requirements = {}


def dataset_with(folder, reference, broken):
    """The task is marked as qualified without running its fixtures, which takes seconds."""
    dataset, pair = writer.open_or_create(folder), (reference.digest, broken.digest)
    if pair not in _requirements:
        _requirements[pair] = derive_requirements(read_scene(reference), read_scene(broken))
    draft = TaskDraft(
        "C01", Listing(title="Cabinet"), BRIEF, broken, reference, _requirements[pair], VERIFIER_VERSION
    )
    task = add_task(dataset, draft, blank_png())
    set_qualification(dataset, task, Qualification(task_revision=task.task_revision, qualified=True))
    return dataset, task


def hinge_dataset(folder):
    """The cabinet with its hinge about the wrong axis."""
    with tempfile.TemporaryDirectory() as scratch:
        intact, broken = (
            write_cabinet(Path(scratch, "intact")),
            write_cabinet(Path(scratch, "broken"), axis="X"),
        )
        with (intact / "cabinet.usda").open("a") as layer:
            layer.write(f"# {ONLY_IN_REFERENCE}\n")
        return dataset_with(folder, *(Package.in_folder(one, "cabinet.usda") for one in (intact, broken)))


def trajectory_of(dataset, episode):
    return json.loads(dataset.files.read_artifact(layout.episode_folder(episode), episode.trajectory))


def atif(*steps, **fields):
    numbered = [
        {"step_id": number, "source": "agent", "message": "", **step} for number, step in enumerate(steps, 1)
    ]
    return {
        "schema_version": "ATIF-v1.8",
        "agent": {"name": "script", "version": "1"},
        "steps": numbered,
        **fields,
    }


def tool_step(name, arguments, result, **fields):
    call = {"tool_call_id": "c1", "function_name": name, "arguments": arguments}
    return {"tool_calls": [call], "observation": {"results": [{"content": result}]}, **fields}


def image_part(path):
    return {"type": "image", "source": {"media_type": "image/png", "path": path}}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


_ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
) | st.sampled_from(["", "..", "child", "/logs/agent/../x", "0001-01-01T00:00:00+23:00", "\ud800", "\0"])


@st.composite
def damaged_trajectories(draw):
    """A run that uses every feature, with one or two of its values replaced by anything at all."""
    link = {"subagent_trajectory_ref": [{"trajectory_id": "inner", "trajectory_path": "child", "extra": {}}]}
    document = atif(
        {
            "message": [{"type": "text", "text": "Look."}, image_part("a.png")],
            "timestamp": "2027-01-01T10:00:00",
        },
        tool_step("edit", {"edits": [{"old_str": "a", "new_str": "b"}]}, "Error: no", extra={"exit_code": 1}),
        {"observation": {"results": [link]}, "metrics": {"prompt_tokens": 5, "cost_usd": 0.1}},
        subagent_trajectories=[
            atif({"reasoning_content": "Hm.", "timestamp": "2027-01-01T10:00:09Z"}, trajectory_id="inner")
        ],
        continued_trajectory_ref="child",
        final_metrics={"total_prompt_tokens": 5},
    )
    for _ in range(draw(st.integers(1, 2))):
        owner, key = draw(st.sampled_from(list(_places(document))))
        owner[key] = draw(_ANY_JSON)
    return document


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _places(node[key])
