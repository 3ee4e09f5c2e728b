import pytest
from playwright.sync_api import expect

from grading.analysis.grade import grade_dataset
from grading.authoring.mechanisms import chain, create_mechanism_task, goal
from grading.dataset import writer
from grading.records.mechanisms import Component, Condition
from grading.records.package import Package
from grading.records.reports import Method
from grading.visual.prompting import scales
from tests.endpoint import reply
from tests.footage import judge, says, write_frames
from tests.site import add_attempt

CHAIN = chain(tuple(Component(id=name, label=f"<i>{name}</i>", action="moves") for name in "abcd"))
GOAL = goal(
    "Lift", tuple(Condition(id=kind, kind=kind, text=f"{kind} text") for kind in ("initial", "final"))
)


@pytest.fixture
def judged_page(client, serve, tmp_path):
    """The page of one attempt at a mechanism task, judged with the given answer."""

    def fetch(requirements, answer):
        dataset = writer.open_or_create(tmp_path / "dataset")
        (write_frames(tmp_path / "frames", range(12)) / "build.py").write_text("import bpy")
        task = create_mechanism_task(dataset, "M01", requirements)
        episode = add_attempt(dataset, task, "maker", Package.in_folder(tmp_path / "frames", None))
        with judge(answer, model="maker"):
            grade_dataset(dataset, [Method.VISUAL])
        serve(dataset)
        return client.get(f"/results/episodes/{episode.episode_id}/visual/").text

    return fetch


def test_a_chain_is_drawn_with_its_break_and_each_mark_with_its_rubric_line(judged_page):
    segments = {"a": 9, "b": 8, "c": 2, "d": 6}
    html = judged_page(CHAIN, says(visual_structure=8, segments=segments, broken_at="c"))
    assert (
        html.index("c&lt;/i&gt;")
        < html.index("broke here")
        < html.index("d&lt;/i&gt;")
        < html.index("not reached")
    )
    assert "4.75" in html and f"<summary>{scales()['causality'][5]}" in html
    assert f"<summary>{scales()['structure'][8]}" in html
    for shown in (
        "not rendered by us",
        "9 of 12 frames",
        "?file=build.py",
        "chain-1",
        "The judge is the model",
    ):
        assert shown in html


def test_a_goals_conditions_are_a_checklist(judged_page):
    html = judged_page(GOAL, says(visual_structure=8, causality=3, conditions={"initial": 1, "final": 0}))
    assert (
        html.index("initial text") < html.index(">met<") < html.index("final text") < html.index(">not met<")
    )
    assert "50%" in html


def test_a_failed_judge_leaves_the_frames_and_its_replies_as_text(judged_page):
    html = judged_page(GOAL, reply("<script>alert(10)</script>"))
    assert html.count("&lt;script&gt;alert(10)") == 3 and "<script>alert" not in html
    assert 'data-film="candidate"' in html and "of 10" not in html


def test_an_episode_with_no_candidate_has_no_frames(client, bench):
    html = client.get(bench.url("nothing", "visual/")).text
    assert "no candidate" in html and "data-film" not in html


@pytest.mark.browser
def test_the_filmstrips_scrub_independently_and_the_url_keeps_their_places(page, live_server, bench):
    page.goto(live_server.url + bench.url("untouched", "visual/"))
    screens = page.locator(".screen")
    page.get_by_label("Candidate frame", exact=True).fill("4")
    expect(screens.nth(1)).to_have_attribute("alt", "60% of the range")
    expect(screens.nth(0)).to_have_attribute("alt", "0% of the range")
    page.locator("[data-film=reference] a").last.click()
    page.get_by_label("How much of the reference shows").fill("20")

    page.reload()
    expect(screens.nth(0)).to_have_attribute("alt", "100% of the range")
    expect(screens.nth(1)).to_have_attribute("alt", "60% of the range")
    expect(page.get_by_alt_text("The reference, front")).to_have_css("clip-path", "inset(0px 80% 0px 0px)")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
