"""The benchmark's rules, each broken on purpose. Rule 10 is crawled in tests/gallery/views/test_discovery.py."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from grading.analysis.grade import grade_dataset
from grading.authoring.tasks import revise_task
from grading.dataset import layout, ledger
from grading.dataset.episodes import Outcome, seal_episode
from grading.dataset.verification import faults
from grading.records.analysis import Analysis
from grading.records.base import Artifact, now
from grading.records.curation import Action
from grading.records.datasets import HarborExport, Publication
from grading.records.episodes import EpisodeStatus
from grading.records.errors import BadInputError, IntegrityError
from grading.records.package import Package
from grading.records.reports import Method
from tests.site import add_attempt, cabinet_package


@pytest.fixture
def graded(graded_bench, tmp_path):
    return graded_bench.copy_to(tmp_path / "graded")


@pytest.fixture
def ungraded(ungraded_bench, tmp_path):
    return ungraded_bench.copy_to(tmp_path / "ungraded")


def folder_of(bench, name):
    return bench.dataset.root / layout.episode_folder(bench.episodes[name])


def rewrite(bench, name, **fields):
    (folder_of(bench, name) / "episode.json").write_bytes(
        bench.episodes[name].model_copy(update=fields).to_bytes()
    )


def only_fault(bench):
    (fault,) = faults(bench.dataset)
    return fault


def reports_of(dataset, episode):
    episode = dataset.episode(episode.campaign_id, episode.episode_id)
    return [dataset.report(episode, link) for link in episode.reports]


def test_a_sound_dataset_verifies(graded_bench, simrepair):
    assert simrepair("verify", graded_bench.dataset.root) == ""


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            "gallery/*/*/brief.md",
            "gallery/*/*/input.png",
            "gallery/*/*/package/*",
            "references/*/*/package/*",
        ),
        *("references/*/*/verifier.json", "fixtures/*/*/package/*", "results/*/*/trajectory.json"),
        *("results/*/*/input/*", "results/*/*/candidate/package/*", "results/*/*/reports/objective*"),
        *("results/*/*/reports/analysis*", "results/*/*/evidence/*"),
    ],
)
def test_verify_names_a_file_whose_bytes_have_changed(graded, pattern):
    path = next(path for path in graded.dataset.find(pattern) if (graded.dataset.root / path).is_file())
    changed = (graded.dataset.root / path).read_bytes() + b" "
    (graded.dataset.root / path).unlink()
    (graded.dataset.root / path).write_bytes(changed)
    assert path in only_fault(graded)


def test_a_link_out_of_the_folder_is_not_followed_even_to_the_right_bytes(graded, tmp_path):
    picture = folder_of(graded, "repaired") / "input"
    picture.symlink_to(picture.rename(tmp_path / "outside"))
    assert "link" in only_fault(graded)


def test_changed_bytes_are_never_graded(ungraded):
    layer = folder_of(ungraded, "untouched") / "candidate/package/cabinet.usda"
    shutil.copy(folder_of(ungraded, "repaired") / "candidate/package/cabinet.usda", layer)
    refusals = [
        one for one in grade_dataset(ungraded.dataset, [Method.OBJECTIVE]) if isinstance(one, IntegrityError)
    ]
    assert ["cabinet.usda: was changed" in str(refusal) for refusal in refusals] == [True]
    assert reports_of(ungraded.dataset, ungraded.episodes["untouched"]) == []
    assert reports_of(ungraded.dataset, ungraded.episodes["repaired"])[0].score == 1


def test_an_episodes_input_must_be_its_tasks(graded):
    rewrite(
        graded,
        "repaired",
        input=graded.episodes["repaired"].input.model_copy(update={"usd_digest": "0" * 64}),
    )
    assert "input: is not the input of its task" in only_fault(graded)


def test_provenance_is_null_until_a_task_is_published_or_exported(ungraded):
    dataset, revision = ungraded.dataset, ungraded.task.task_revision
    before = ungraded.episodes["nothing"].input
    ledger.add_export(
        dataset, HarborExport(task_revision=revision, harbor_task_digest="a" * 64, exported_at=now())
    )
    commit = Publication(
        repository="a/b", hub_revision="c0ffee", task_revisions=(revision,), recorded_at=now()
    )
    ledger.add_publication(dataset, commit)
    after = add_attempt(dataset, ungraded.task, "later", None).input
    assert (before.hub_revision, before.harbor_task_digest) == (None, None)
    assert (after.hub_revision, after.harbor_task_digest) == ("c0ffee", "a" * 64)
    assert dataset.task(revision) == ungraded.task


def test_the_capture_event_must_name_the_candidates_bytes(graded):
    trajectory = (folder_of(graded, "untouched") / "trajectory.json").read_bytes()
    (folder_of(graded, "repaired") / "trajectory.json").write_bytes(trajectory)
    rewrite(graded, "repaired", trajectory=Artifact.of("trajectory.json", trajectory))
    assert "no capture event for this candidate" in only_fault(graded)


def test_no_candidate_is_explicit_and_nothing_stands_in_for_it(graded_bench):
    record = json.loads((folder_of(graded_bench, "nothing") / "episode.json").read_text())
    assert record["candidate"] is None
    assert not (folder_of(graded_bench, "nothing") / "candidate").exists()
    reports = reports_of(graded_bench.dataset, graded_bench.episodes["nothing"])
    assert [(report.status, report.score) for report in reports] == [("not_run", None)] * 3


def test_fixtures_are_not_episodes(graded_bench):
    assert len(graded_bench.dataset.fixtures(graded_bench.task)) > 4
    assert len(list(graded_bench.dataset.episodes())) == 4


def test_a_report_is_bound_to_its_candidate(graded):
    shutil.copytree(
        folder_of(graded, "repaired") / "reports",
        folder_of(graded, "untouched") / "reports",
        dirs_exist_ok=True,
    )
    rewrite(graded, "untouched", reports=graded.episodes["repaired"].reports, analyses=())
    assert "is for another candidate" in only_fault(graded)


def test_an_unreadable_candidate_scores_zero_by_each_method_that_runs(graded, tmp_path):
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk/cabinet.usda").write_text("```usda\n#usda 1.0\n```")
    episode = add_attempt(
        graded.dataset, graded.task, "junk", Package.in_folder(tmp_path / "junk", "cabinet.usda")
    )
    grade_dataset(graded.dataset)
    scores = {report.method: report.score for report in reports_of(graded.dataset, episode)}
    assert scores == {"objective": 0, "physical": 0, "visual": None}  # No judge is configured.


def test_a_hosts_failure_is_an_error_that_is_retried_and_never_cached(graded, tmp_path, monkeypatch):
    episode = add_attempt(
        graded.dataset, graded.task, "unlucky", cabinet_package(tmp_path / "new", door_mass=2.01)
    )
    with monkeypatch.context() as host:
        host.setattr("tempfile.tempdir", str(tmp_path / "unmounted"))
        grade_dataset(graded.dataset, [Method.OBJECTIVE])
    grade_dataset(graded.dataset, [Method.OBJECTIVE])
    assert [(one.status, one.score) for one in reports_of(graded.dataset, episode)] == [
        ("error", None),
        ("scored", 1),
    ]


def test_the_analysis_links_the_three_reports_to_the_candidate(graded_bench):
    episode = graded_bench.episodes["partial"]
    analysis = graded_bench.dataset.files.linked_record(
        layout.episode_folder(episode), episode.analyses[-1], Analysis
    )
    assert {link.sha256 for link in analysis.reports} == {link.sha256 for link in episode.reports}
    assert (len(analysis.reports), analysis.candidate_digest) == (3, episode.candidate.package.digest)
    assert len(analysis.faults) == 1


def test_a_timed_out_episode_can_hold_a_good_repair(graded, tmp_path):
    package = cabinet_package(tmp_path / "late")
    episode = add_attempt(graded.dataset, graded.task, "late", package, status=EpisodeStatus.TIMED_OUT)
    grade_dataset(graded.dataset, [Method.OBJECTIVE])
    assert reports_of(graded.dataset, episode)[0].passed


def test_what_an_execution_produced_is_final(graded):
    with pytest.raises(BadInputError, match="final"):
        seal_episode(graded.dataset, graded.episodes["nothing"], Outcome(EpisodeStatus.CRASHED, "tests"))


def test_a_regrade_only_adds_and_the_latest_per_grader_counts(graded, monkeypatch):
    before = {path: path.read_bytes() for path in folder_of(graded, "partial").rglob("*.*")}
    assert grade_dataset(graded.dataset) == []
    monkeypatch.setenv("SIMREPAIR_SIMULATION", "off")
    assert {report.status for report in grade_dataset(graded.dataset)} == {"not_run"}
    old, new = (
        graded.episodes["partial"],
        graded.dataset.episode("trial", graded.episodes["partial"].episode_id),
    )
    assert [path.name for path, data in before.items() if path.read_bytes() != data] == ["episode.json"]
    assert new.model_copy(update={"reports": new.reports[:-1], "analyses": new.analyses[:-1]}) == old
    assert len(new.counted_reports()) == 4
    assert new.leading_reports(old.task_revision)[Method.PHYSICAL].status == "scored"


def test_a_new_verifier_regrades_the_same_input_and_episodes_keep_their_revision(graded, monkeypatch):
    for module in ("authoring.tasks", "authoring.qualification", "objective.grader"):
        monkeypatch.setattr(f"grading.{module}.VERIFIER_VERSION", 99)
    revised = revise_task(graded.dataset, graded.task).task
    assert graded.dataset.current_tasks() == [revised]
    assert graded.dataset.lineage().graded_under(graded.task.task_revision) == revised
    assert {one.task_revision for one in grade_dataset(graded.dataset, [Method.OBJECTIVE])} == {
        revised.task_revision
    }
    assert {episode.task_revision for episode in graded.dataset.episodes()} == {graded.task.task_revision}
    assert list(faults(graded.dataset)) == []
    ledger.decide(
        graded.dataset, Action.WITHDRAW, revised.task_revision, reason="A mistake.", decided_by="tests"
    )
    assert graded.dataset.current_tasks() == [graded.task]


def test_the_gallery_folder_holds_nothing_but_broken_inputs(graded):
    folder = graded.dataset.root / layout.task_folder(graded.task)
    assert graded.dataset.verifier(graded.task).reference.digest not in (folder / "task.json").read_text()
    shutil.copy(graded.dataset.reference(graded.task).folder / "cabinet.usda", folder / "intact.usda")
    assert "intact.usda: belongs to no readable task" in only_fault(graded)


def test_a_dataset_that_a_file_manager_has_opened_still_verifies(graded):
    for folder in [path for path in graded.dataset.root.rglob("*") if path.is_dir()]:
        (folder / ".DS_Store").write_bytes(b"icon positions")
    (graded.dataset.root / "configs/._a.json").write_bytes(b"resource fork")
    assert not list(faults(graded.dataset))


def test_concurrent_attempts_get_distinct_numbers(ungraded):
    with ThreadPoolExecutor(6) as pool:
        added = list(
            pool.map(lambda _: add_attempt(ungraded.dataset, ungraded.task, "nothing", None), range(6))
        )
    assert sorted(episode.attempt_id for episode in added) == [2, 3, 4, 5, 6, 7]


def test_a_bad_record_is_reported_by_file_and_field(graded):
    path = folder_of(graded, "partial") / "episode.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "attempt_id": 0}))
    assert only_fault(graded).startswith(f"{path.relative_to(graded.dataset.root)}: attempt_id: ")


def test_a_newer_format_asks_for_an_upgrade(simrepair, tmp_path):
    (tmp_path / "dataset.json").write_text('{"format": 2, "title": "Later"}')
    assert "newer than this SimRepair reads" in simrepair("verify", tmp_path, fails=True)


def test_an_unreadable_decision_holds_its_subject_back(graded):
    subject = graded.episodes["partial"].episode_id
    ledger.decide(graded.dataset, Action.HOLD, subject, reason="A key.", decided_by="tests")
    next(graded.dataset.root.glob("curation/*.json")).write_text("{")
    assert graded.dataset.standing().hides(subject)
