import shutil

import pytest

from grading.authoring.qualification import add_uploaded_fixture
from grading.dataset import revisions
from grading.dataset.folder import Dataset
from grading.dataset.revisions import TaskDraft
from grading.records.fixtures import FixtureKind, Qualification, Verdict
from simrepair_site.cli import main
from tests.cabinet import write_cabinet


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with a source, a hand-damaged copy, and the dataset that `task create` made of them."""
    folder = tmp_path_factory.mktemp("made")
    write_cabinet(folder / "source")
    write_cabinet(folder / "broken", axis="X", door_mass=200)
    (folder / "brief.md").write_bytes("\ufeffMend the door.\r\n".encode())
    assert main([str(argument) for argument in create(folder, folder / "dataset")]) == 0
    return folder


@pytest.fixture
def dataset(made, tmp_path):
    return Dataset(shutil.copytree(made / "dataset", tmp_path / "dataset"))


def create(made, dataset):
    packages = ["--source", made / "source", "--broken", made / "broken"]
    listing = ["--title", "A cabinet", "--licence", "CC0-1.0", "--credit", "Us", "--category", "furniture"]
    return ["task", "create", dataset, "--case", "C01", *packages, "--brief", made / "brief.md", *listing]


def test_create_prints_the_revision_and_the_same_one_again(simrepair, made, dataset):
    (task,) = dataset.current_tasks()
    assert (task.listing.title, task.listing.licence, task.listing.credit) == ("A cabinet", "CC0-1.0", "Us")
    assert dataset.brief(task) == "Mend the door.\n"
    assert simrepair(*create(made, dataset.root)) == f"{task.task_revision}\n"
    simrepair("verify", dataset.root)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "either --broken or --damage"),
        (["--damage", "wrong_axis,rust"], "The choices are: broken_reference"),
    ],
)
def test_a_mistake_in_the_options_makes_no_dataset(simrepair, made, tmp_path, options, message):
    arguments = ["task", "create", tmp_path / "new", "--case", "C01", "--source", made / "source", *options]
    assert message in simrepair(*arguments, fails=True)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("objective", "- Remains: The door's mass is 200 kg and should be 2 kg."),
        ("physical", "- Fails: Push"),
    ],
)
def test_grading_one_candidate_says_what_is_still_wrong(simrepair, made, dataset, method, fault):
    (task,) = dataset.tasks()
    options = ["--task", task.task_revision, "--candidate", made / "broken", "--method", method]
    assert fault in simrepair("grade", dataset.root, *options)


def test_qualify_says_why_a_revision_does_not_qualify(simrepair, dataset):
    (task,) = dataset.tasks()
    labels = {
        "kind": FixtureKind.EQUIVALENT,
        "expected": Verdict.PASS,
        "description": "",
        "uploaded_by": "me",
    }
    add_uploaded_fixture(dataset, task, dataset.broken(task), name="hopeful", **labels)
    message = simrepair("task", "qualify", dataset.root, "--task", task.task_revision[:8], fails=True)
    assert (
        "stays out of the gallery and the ranking. The fixture hopeful should pass and does not." in message
    )
    assert dataset.current_tasks() == []


def test_a_revision_of_an_older_verifier_is_superseded_and_its_candidates_regraded(simrepair, made, dataset):
    (today,) = dataset.tasks()
    verifier = dataset.verifier(today)
    draft = TaskDraft(
        "C01",
        today.listing,
        "Old.\n",
        dataset.broken(today),
        dataset.reference(today),
        verifier.requirements,
        0,
    )
    old = revisions.add_task(dataset, draft, dataset.picture(today))
    revisions.set_qualification(dataset, old, Qualification(task_revision=old.task_revision, qualified=True))
    attempt = ["--task", old.task_revision, "--campaign", "first", "--model", "a-script"]
    simrepair("episode", "add", dataset.root, *attempt, "--candidate", made / "source")
    assert "Use `task revise`" in simrepair(
        "task", "qualify", dataset.root, "--task", old.task_revision, fails=True
    )

    new = dataset.task(simrepair("task", "revise", dataset.root, "--task", old.task_revision).strip())
    assert (new.supersedes, dataset.verifier(new).version) == (old.task_revision, verifier.version)
    (episode,) = dataset.episodes()
    (link,) = [
        one for one in episode.reports if (one.method, one.task_revision) == ("objective", new.task_revision)
    ]
    assert (episode.task_revision, dataset.report(episode, link).score) == (old.task_revision, 1)
