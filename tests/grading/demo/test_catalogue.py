"""Every object, damaged but not qualified: that takes a minute, so `benchmarks.demo` does it."""

import math
from dataclasses import replace
from functools import partial
from random import Random

import pytest

from grading.actors.runner import Plan, run_campaign
from grading.analysis.grade import grade_submission
from grading.authoring.brief import draft_brief
from grading.authoring.damage import DAMAGE_KINDS, damage_package
from grading.authoring.listing import listing_of
from grading.dataset.revisions import TaskDraft, add_task
from grading.dataset.submissions import Evidence, Submission
from grading.demo.baselines.scripts import BASELINES
from grading.demo.building import open_demo
from grading.demo.catalogue import EXHIBITS
from grading.objective.verifier import VERIFIER_VERSION, derive_requirements
from grading.records.objective import DefectFamily
from grading.records.reports import Method
from grading.scene.kinematics import anchor_gap_m
from grading.usd.scenes import read_scene

SCRIPTS = {baseline.name: replace(baseline, diligence=1, max_steps=60) for baseline in BASELINES}
BEYOND_THE_CHECKLIST = {"shrunken_collider", "tilted_axis"}

every_exhibit = pytest.mark.parametrize("exhibit", EXHIBITS, ids=lambda exhibit: exhibit.title)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    dataset = open_demo(tmp_path_factory.mktemp("demo"))
    picture = next(EXHIBITS[0].write(tmp_path_factory.mktemp("picture")).folder.rglob("*.png")).read_bytes()
    for exhibit in EXHIBITS:
        source = exhibit.write(tmp_path_factory.mktemp("source"))
        broken = damage_package(source, exhibit.damage, tmp_path_factory.mktemp("broken"), dataset.cache)
        reference, scene = read_scene(source, dataset.cache), read_scene(broken, dataset.cache)
        requirements = derive_requirements(reference, scene)
        draft = TaskDraft(
            case_id=exhibit.case_id,
            listing=listing_of(exhibit.details, source, scene),
            brief=draft_brief(reference, requirements.tolerances),
            package=broken,
            reference=source,
            requirements=requirements,
            verifier_version=VERIFIER_VERSION,
        )
        add_task(dataset, draft, picture)
    return dataset


def task_of(dataset, title):
    return next(task for task in dataset.tasks() if task.listing.title == title)


def graded_attempt(dataset, title, script):
    task, baseline = task_of(dataset, title), SCRIPTS[script]
    plan = Plan("test", baseline.config, partial(baseline.attempt, Random(0)), [task])
    (episode,) = run_campaign(dataset, plan).episodes
    assert episode.status == "completed", episode.detail
    assert not episode.usage.cost_usd
    return grade_submission(
        Submission.to(dataset, task, dataset.candidate(episode)), Method.OBJECTIVE, Evidence()
    )


def test_the_tasks_cover_every_defect_family(dataset):
    defects = [dataset.verifier(task).requirements.defects for task in dataset.tasks()]
    assert len(defects) == len(EXHIBITS)
    assert all(1 <= len(found) <= 3 for found in defects)
    assert {defect.family for found in defects for defect in found} == set(DefectFamily)


@every_exhibit
def test_an_object_is_sound_and_its_damage_is_what_the_catalogue_says(dataset, exhibit):
    task = task_of(dataset, exhibit.title)
    scene = read_scene(dataset.reference(task), dataset.cache)
    assert scene.problems == ()
    assert any(material.base_colour_texture for material in scene.materials)
    assert max(map(anchor_gap_m, scene.joints)) < 1e-5
    families = sorted(defect.family for defect in dataset.verifier(task).requirements.defects)
    assert families == sorted(DAMAGE_KINDS[kind].family for kind in exhibit.damage_kinds)


@every_exhibit
def test_in_simulation_nothing_overlaps_and_every_joint_reaches_its_stops(dataset, exhibit):
    task = task_of(dataset, exhibit.title)
    source = dataset.reference(task)
    against_itself = replace(Submission.to(dataset, task, source), broken=source)
    report = grade_submission(against_itself, Method.PHYSICAL, Evidence())
    assert report.score == 1

    def readings(name, path=None):
        trials = [trial for trial in report.trials if trial.path == path]
        return [one.reference for trial in trials for one in trial.measurements if one.name == name]

    assert readings("Initial penetration") == [0]
    joints = read_scene(source, dataset.cache).joints
    if not any(joint.excluded_from_articulation for joint in joints):  # A loop turns back before its stops.
        for joint, freedom in [(one, freedom) for one in joints for freedom in one.freedoms]:
            travel = (freedom.upper - freedom.lower) * (math.degrees(1) if freedom.turns else 1000)
            if math.isfinite(travel) and not joint.mimic:
                assert sum(readings("Travel", joint.path)) == pytest.approx(travel, rel=0.03), joint.path


@every_exhibit
def test_the_checklist_mends_all_that_it_knows_of_and_harms_nothing(dataset, exhibit):
    report = graded_attempt(dataset, exhibit.title, "checklist")
    unmended = [defect for defect in report.defects if not defect.recovered]
    assert len(unmended) == len(BEYOND_THE_CHECKLIST & set(exhibit.damage_kinds))
    assert report.regressions == ()


def test_the_joint_script_mends_the_slide_and_leaves_the_mass(dataset):
    report = graded_attempt(dataset, "Nightstand", "joints-only")
    assert {defect.family: defect.recovered for defect in report.defects} == {"joints": True, "mass": False}


def test_rules_of_thumb_mend_the_mixer_and_put_stops_on_its_whisk(dataset):
    report = graded_attempt(dataset, "Stand mixer", "rule-of-thumb")
    assert report.recovery == 1
    assert [regression.path for regression in report.regressions] == ["/StandMixer/Joints/WhiskHinge"]
