import pytest

from grading.analysis.grade import grade_dataset
from grading.records.package import Package
from grading.records.reports import Method
from tests.cabinet import cabinet_usda
from tests.site import add_attempt


def test_a_failing_row_has_its_sentence_its_numbers_and_a_way_into_the_trajectory(client, bench):
    html = client.get(bench.url("partial", "objective/")).text
    assert "1 of 2 defects is repaired, and nothing else is harmed." in html
    assert 'id="mass-Cabinet-Door"' in html
    assert "The door&#x27;s mass is 2,000 kg and should be 2 kg." in html
    assert "0.1 kg" in html
    assert bench.url("partial", "trajectory/?q=Door") in html
    assert "?q=Hinge" not in html


def test_the_episode_page_links_each_fault_to_its_row(client, bench):
    html = client.get(bench.url("partial")).text
    assert "The part takes the wrong force to lift or push." in html
    assert bench.url("partial", "objective/#mass-Cabinet-Door") in html


def test_an_episode_with_no_candidate_has_a_reason_and_no_rows(client, bench):
    html = client.get(bench.url("nothing", "objective/")).text
    assert "There is no objective score." in html
    assert "objective-row" not in html


@pytest.mark.parametrize(
    ("text", "shown"), [(cabinet_usda(axis="<b>Z"), "&lt;b&gt;Z"), ("<b>Z", "so it recovers nothing")]
)
def test_what_a_candidate_wrote_stays_text(client, own_bench, serve, tmp_path, text, shown):
    (tmp_path / "odd").mkdir()
    (tmp_path / "odd/cabinet.usda").write_text(text)
    package = Package.in_folder(tmp_path / "odd", "cabinet.usda")
    episode = add_attempt(own_bench.dataset, own_bench.task, "odd", package)
    grade_dataset(own_bench.dataset, [Method.OBJECTIVE])
    serve(own_bench.dataset)
    for page in ("", "objective/"):
        html = client.get(f"/results/episodes/{episode.episode_id}/{page}").text
        assert shown in html
        assert "<b>Z" not in html


@pytest.mark.browser
def test_choosing_a_row_draws_it_and_the_address_brings_it_back(page, live_server, bench):
    page.goto(live_server.url + bench.url("untouched", "objective/"))
    page.wait_for_selector("[data-showing=mass-Cabinet-Door]")
    page.wait_for_selector("[data-state=ready]")
    before = page.locator("canvas").screenshot()
    page.get_by_text("The door's hinge is 90° off its axis.").click()
    page.wait_for_selector("[data-showing=joints-Cabinet-Hinge]")
    assert page.locator("canvas").screenshot() != before
    assert page.url.endswith("#joints-Cabinet-Hinge")
    page.evaluate("location.hash = 'colliders-Cabinet-Case.1'")
    page.wait_for_selector("[data-showing='colliders-Cabinet-Case.1']")
    assert page.locator("[id='colliders-Cabinet-Case.1']").is_visible()
