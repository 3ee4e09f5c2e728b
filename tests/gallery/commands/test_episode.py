import re
import shutil
import zipfile

import pytest

from grading.analysis.grade import grade_dataset
from grading.dataset import layout
from grading.records.reports import Method
from grading.records.trajectories import captured_digest
from tests.attempts import KEY, atif, hinge_dataset, image_part, trajectory_of, write_json
from tests.cabinet import cabinet_usda, write_cabinet
from tests.site import blank_png


@pytest.fixture
def hinge(tmp_path):
    return hinge_dataset(tmp_path / "dataset")


@pytest.fixture
def dataset(hinge):
    return hinge[0]


@pytest.fixture
def add(simrepair, hinge):
    dataset, task = hinge

    def run(*options, fails=False):
        actor = () if "--config" in options else ("--model", "m")
        where = dataset.root, "--task", task.task_revision[:8], "--campaign", "trial"
        output = simrepair("episode", "add", *where, *actor, *options, fails=fails)
        return output if fails else dataset.episode("trial", output.strip())

    return run


def stored(dataset, episode, artifact):
    return dataset.files.read_artifact(layout.episode_folder(episode), artifact)


def test_attempts_are_numbered_and_no_candidate_is_explicit(add, dataset):
    episodes = [add("--status", "timed_out", "--script") for _ in range(6)]
    assert [episode.attempt_id for episode in episodes] == [1, 2, 3, 4, 5, 6]
    assert (episodes[0].status, episodes[0].candidate) == ("timed_out", None)
    assert dataset.config(episodes[0].model_config_id).scripted
    assert captured_digest(trajectory_of(dataset, episodes[0])) is None


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_keeps_its_bytes_and_has_the_digest_of_its_folder(add, dataset, tmp_path, kind):
    folder = write_cabinet(tmp_path / "repair")
    archive = tmp_path / shutil.make_archive(folder, kind, tmp_path, "repair")
    packed = add("--candidate", archive)
    assert stored(dataset, packed, packed.candidate.archive) == archive.read_bytes()
    assert packed.candidate.package == add("--candidate", folder).candidate.package


def test_a_folder_with_just_an_archive_and_litter_stands_for_the_archive(add, tmp_path):
    shutil.make_archive(tmp_path / "handed-in/repair", "zip", write_cabinet(tmp_path / "repair"))
    (tmp_path / "handed-in/.DS_Store").touch()
    candidate = add("--candidate", tmp_path / "handed-in").candidate
    assert (candidate.package.root, candidate.archive.path) == (
        "cabinet.usda",
        "candidate/archive/repair.zip",
    )


def test_a_task_may_be_named_by_its_case(add, hinge):
    assert add("--task", "C01").task_revision == hinge[1].task_revision
    assert "No task revision" in add("--task", "C02", fails=True)


def test_what_usd_cannot_read_is_recorded_and_scores_zero(add, dataset, tmp_path):
    (tmp_path / "cabinet.usda").write_text(f"```usda\n{cabinet_usda()}```")
    (tmp_path / "answer.txt").write_text("I could not.")
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04 and no more")
    linked = write_cabinet(tmp_path / "linked")
    (linked / "link.usda").symlink_to(tmp_path / "answer.txt")

    fenced, prose, cut, link = (
        add("--candidate", tmp_path / name).candidate
        for name in ("cabinet.usda", "answer.txt", "cut.zip", "linked")
    )

    assert [[file.path for file in one.package.files] for one in (fenced, prose, cut, link)] == [
        ["cabinet.usda"],
        ["answer.txt"],
        [],
        ["cabinet.usda"],
    ]
    assert cut.archive.size == 16
    assert "symbolic link" in link.unreadable
    assert [(report.status, report.score) for report in grade_dataset(dataset, [Method.OBJECTIVE])] == [
        ("scored", 0)
    ] * 4


def test_an_ambiguous_root_lists_the_choices_and_records_nothing(add, dataset, tmp_path):
    folder = tmp_path / "two"
    folder.mkdir()
    for name in ("first.usda", "second.usda"):
        (folder / name).write_text(cabinet_usda())
    assert "first.usda, second.usda" in add("--candidate", folder, fails=True)
    assert "no layer third.usda" in add("--candidate", folder, "--root", "third.usda", fails=True)
    assert "does not exist" in add("--candidate", tmp_path / "typo", fails=True)
    assert list(dataset.episodes()) == []
    assert add("--candidate", folder, "--root", "second.usda").candidate.package.root == "second.usda"


def test_a_trajectory_keeps_its_bytes_and_brings_only_its_own_media_and_further_files(add, dataset, tmp_path):
    run = tmp_path / "run"
    links = [
        "images/a.png",
        "/logs/agent/b.png",
        "../outside.png",
        "notes.txt",
        "linked.png",
        "data:image/png;base64," + "A" * 5000,
        "https://example.org/c.png",
    ]
    main = write_json(
        run / "t.json",
        atif({"message": [image_part(link) for link in links]}, continued_trajectory_ref="more/next.json"),
    )
    write_json(
        run / "more/next.json", atif({"message": [image_part("d.png")], "metrics": {"prompt_tokens": 7}})
    )
    (run / "images").mkdir()
    for picture in ("images/a.png", "b.png", "more/d.png", "../outside.png"):
        (run / picture).write_bytes(blank_png())
    (run / "notes.txt").write_text("private")
    (run / "linked.png").symlink_to(tmp_path / "outside.png")

    episode = add("--trajectory", main, "--candidate", write_cabinet(tmp_path / "repair"))

    attached = {file.path.removeprefix("attachments/"): file for file in episode.attachments}
    ours = trajectory_of(dataset, episode)
    assert attached.keys() == {"t.json", "images/a.png", "b.png", "more/next.json", "more/d.png"}
    assert stored(dataset, episode, attached["t.json"]) == main.read_bytes()
    assert ours["steps"][0]["message"][0]["source"]["path"] == "attachments/images/a.png"
    assert ours["steps"][-1]["extra"]["simrepair_capture"]["captured_by"] == "simrepair episode add"
    assert captured_digest(ours) == episode.candidate.package.digest
    assert (episode.usage.steps, episode.usage.input_tokens, episode.usage.cost_usd) == (2, 7, None)


def test_a_file_that_is_not_a_trajectory_is_refused(add, dataset, tmp_path):
    assert "not an ATIF trajectory" in add("--trajectory", write_json(tmp_path / "t.json", [1]), fails=True)
    assert list(dataset.episodes()) == []


def test_a_configuration_is_the_same_however_it_was_saved(add, tmp_path):
    typed = {
        "plain.json": b'{"model": "m", "reasoning": {"effort": "high"}, "generation": {"temperature": 1}}',
        "windows.json": b'\xef\xbb\xbf{"generation": {"temperature": 1.0},\r\n"model": "m", "key": "k", '
        b'"reasoning": {"effort": "high"}}',
        "m.toml": b'model = " m "\nreasoning = { effort = "High " }\n[generation]\ntemperature = 1\n',
    }
    for name, data in typed.items():
        (tmp_path / name).write_bytes(data)
    assert [add("--config", tmp_path / name).attempt_id for name in typed] == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"model": "m",}', "line 1 column"),
        ('{"model": "m", "model": "n"}', "given 2 times"),
        ('{"model": "m", "temperature": 1}', "goes under generation"),
        ('{"model": "m", "generation": {"seed": 18446744073709551615}}', "safe integer"),
        ('{"model": "m", "generation": {"temperature": NaN}}', "(?i)nan|finite"),
        ('{"model": "m", "generation": {"temperature": "0,2"}}', "without quotes"),
        ('["m"]', "one object"),
        ("{}", "model: Field required"),
    ],
)
def test_a_wrong_configuration_names_its_fault(add, tmp_path, text, cause):
    (tmp_path / "m.json").write_text(text)
    assert re.search(cause, add("--config", tmp_path / "m.json", fails=True))


def leaks(folder):
    repair = write_cabinet(folder / "repair")
    with zipfile.ZipFile(folder / "repair.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(repair / "cabinet.usda", "cabinet.usda")
        archive.writestr(".git/config", f"{KEY}\n" * 9)
    (repair / ".env").write_text(f"A={KEY}")
    write_json(folder / "next.json", atif({"message": KEY}))
    return {
        "trajectory": ("--trajectory", folder / "next.json"),
        "attachment": (
            "--trajectory",
            write_json(folder / "t.json", atif({}, continued_trajectory_ref="next.json")),
        ),
        "detail": ("--detail", f"refused {KEY}"),
        "candidate": ("--candidate", repair),
        "archive": ("--candidate", folder / "repair.zip"),
    }


@pytest.mark.parametrize("place", ["trajectory", "attachment", "detail", "candidate", "archive"])
def test_an_episode_with_a_secret_is_held_by_a_decision_that_does_not_repeat_it(
    add, dataset, tmp_path, place
):
    clean, leaking = add(), add(*leaks(tmp_path)[place])
    held = dataset.standing().held
    assert (clean.episode_id in held, leaking.episode_id in held) == (False, True)
    assert KEY not in held[leaking.episode_id].reason


def test_an_episode_with_a_secret_does_not_appear_if_its_hold_cannot_be_written(add, dataset):
    (dataset.root / "curation").write_text("in the way")
    add("--detail", KEY, fails=True)
    assert list(dataset.episodes()) == []
