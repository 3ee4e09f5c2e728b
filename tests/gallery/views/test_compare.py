import re

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

from gallery.models import Episode
from gallery.packages import candidate_of, input_of, reference_of
from grading.analysis.grade import grade_dataset
from grading.authoring.listing import Details
from grading.authoring.tasks import create_task
from grading.records.package import Package
from grading.records.reports import Method
from tests.cabinet import cabinet_usda
from tests.site import Bench, add_attempt, blank_png, cabinet_package
from tests.stages import write_files
from tests.viewer.stand import changed, drag, middle, picture

RENAMED = (
    cabinet_usda(travel=0.1)
    .replace("Door", "Flap")
    .replace('"Hinge"', '"Pivot"')
    .replace("lowerLimit = -110", "lowerLimit = 0")
    .replace("upperLimit = 0", "upperLimit = 110", 1)
    .replace(
        'axis = "Z"',
        'axis = "Z"\nquatf physics:localRot0 = (0, 1, 0, 0)\nquatf physics:localRot1 = (0, 1, 0, 0)',
    )
)
"""The door is repaired, under other names and about the negated axis, but the drawer now stops short."""


@pytest.fixture(scope="module")
def wider_bench(graded_bench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    copy = graded_bench.copy_to(folder / "dataset")
    episodes = dict(copy.episodes)
    for name, text in {"renamed": RENAMED, "unreadable": cabinet_usda() + "def <script>"}.items():
        package = Package.in_folder(write_files(folder / name, {"cabinet.usda": text}), "cabinet.usda")
        episodes[name] = add_attempt(copy.dataset, copy.task, name, package)
    source, broken = cabinet_package(folder / "source"), cabinet_package(folder / "broken", lower=-20)
    other = create_task(
        copy.dataset, "C01", source, broken, details=Details(title="Cabinet"), picture=blank_png()
    )
    episodes["elsewhere"] = add_attempt(copy.dataset, other.task, "elsewhere", source)
    grade_dataset(copy.dataset, [Method.OBJECTIVE])
    return Bench(copy.dataset, copy.task, episodes)


@pytest.fixture
def address(wider_bench, serve):
    serve(wider_bench.dataset)
    return lambda *names: (
        "/results/compare/?" + "&".join(f"episode={wider_bench.episodes[name].episode_id}" for name in names)
    )


def states(html, subject):
    row = re.search(rf'data-subject="{subject}".*?</tr>', html, re.DOTALL)[0]
    return re.findall(r'class="badge [a-z]+">([a-z ]+)<', row)


def test_the_table_gives_each_defect_and_regression_by_submission(client, address):
    html = client.get(address("partial", "renamed", "nothing", "unreadable")).text
    assert states(html, "/Cabinet/Hinge") == ["repaired", "repaired", "no candidate", "unreadable"]
    assert states(html, "/Cabinet/Door") == ["still broken", "repaired", "no candidate", "unreadable"]
    assert states(html, "/Cabinet/Slide") == ["untouched", "newly harmed", "no candidate", "unreadable"]
    assert "not comparable" not in html


def test_each_ones_edits_are_shown_as_text(client, address):
    html = client.get(address("partial", "untouched", "unreadable")).text
    assert re.search(r"<ins>\s*uniform token physics:axis = &quot;Z&quot;</ins>", html)
    assert "It submitted the input unchanged." in html
    assert "def &lt;script&gt;" in html


def test_every_failing_criterion_links_to_a_row_that_exists(client, address):
    html = client.get(address("untouched", "renamed")).text
    links = re.findall(r'<li><a href="([^"#]+/objective/)#([^"]+)"', html)
    assert len(links) >= 3
    for url, anchor in links:
        assert re.search(rf'<tr id="{anchor}"[^>]* class="failed"', client.get(url).text)


def test_an_episode_of_another_revision_is_marked_and_has_no_colours(client, address):
    html = client.get(address("repaired", "elsewhere")).text
    assert "B is not comparable with A" in html
    assert states(html, "/Cabinet/Hinge") == ["repaired", "not comparable"]
    assert client.get(re.findall(r'data-parts="([^"]+)"', html)[-1]).json()["fates"] == {}


def test_parts_are_paired_and_coloured_where_they_were_renamed(client, address):
    html = client.get(address("renamed", "unreadable")).text
    broken, renamed, unreadable = map(client.get, re.findall(r'data-parts="([^"]+)"', html))
    assert broken.json()["fates"]["/Cabinet/Door"] == "still_broken"
    assert renamed.json()["counterparts"]["/Cabinet/Hinge"] == "/Cabinet/Pivot"
    assert renamed.json()["fates"] == {
        "/Cabinet/Case": "untouched",
        "/Cabinet/Flap": "repaired",
        "/Cabinet/Drawer": "newly_harmed",
    }
    assert unreadable.status_code == 422
    assert "noindex" in renamed["X-Robots-Tag"]


def test_it_takes_two_to_four_episodes_that_exist(client, address):
    for names in [("partial", "partial"), ("repaired", "partial", "untouched", "nothing", "renamed")]:
        response = client.get(address(*names))
        assert (response.status_code, "two to four episodes" in response.text) == (400, True)
    for unknown in ("gone", "%00"):
        assert client.get(f"{address('partial')}&episode={unknown}").status_code == 404


def green(pixels):
    return pixels[..., 1] > pixels[..., 0] + 40


def red(pixels):
    return pixels[..., 0] > pixels[..., 1] + 80


@pytest.mark.browser
def test_panes_share_camera_joints_and_replay_and_the_url_restores_them(page, live_server, address):
    for episode in Episode.objects.filter(configuration__model__in=["partial", "renamed"]):
        for package in (input_of(episode.revision), reference_of(episode.revision), candidate_of(episode)):
            package.convert()

    def panes():
        page.wait_for_selector(".compare-controls:not([inert])")
        expect(page.locator("[data-state=ready]")).to_have_count(4)
        page.mouse.move(0, 0)
        whole = picture(page.locator(".compare-panes"))
        origin = page.locator(".compare-panes").bounding_box()
        boxes = [canvas.bounding_box() for canvas in page.locator("canvas").all()]
        corners = [(round(box["y"] - origin["y"]), round(box["x"] - origin["x"])) for box in boxes]
        return [whole[y + 40 : y + 205, x + 10 : x + 220] for y, x in corners]

    page.goto(live_server.url + address("partial", "renamed"))
    _, _, partial, renamed = panes()
    closed = middle(green(renamed))
    assert middle(red(partial)) == approx(closed, abs=2)

    box = page.locator("canvas").last.bounding_box()
    corner = np.array([box["x"] + 10, box["y"] + 40])
    drag(page, corner + closed, corner + closed - (100, 0))
    drag(page, corner, corner + np.array([-8, 4]))
    _, _, partial, renamed = panes()
    assert middle(green(renamed))[0] < closed[0] - 15
    assert middle(red(partial)) == approx(middle(green(renamed)), abs=2)

    without_ghost = panes()[0]
    with page.expect_response("**/reference/model.glb"):
        page.get_by_label("Reference as a ghost").check()
    page.wait_for_url(re.compile("pose=/Cabinet/Hinge:-110.*camera=.*ghost=on"))
    page.wait_for_load_state("networkidle")
    arranged = panes()
    assert changed(without_ghost, arranged[0]) > 300
    page.reload(wait_until="networkidle")
    assert all(changed(before, after, by=70) < 30 for before, after in zip(arranged, panes(), strict=True))

    page.get_by_label("Reference as a ghost").uncheck()
    page.get_by_role("button", name="Reset").click()
    at_rest = panes()
    page.get_by_role("combobox").select_option(label="Push Slide back")
    page.get_by_role("slider", name="Time in the trial").press("End")
    moved = [changed(before, after) > 200 for before, after in zip(at_rest, panes(), strict=True)]
    assert moved == [True, True, True, False], "only the last has no physical report"
    expect(page.locator("figure").last).to_contain_text("no replay")

    page.mouse.click(*corner + middle(green(at_rest[3])))
    page.wait_for_url(re.compile("part=/Cabinet/Door"))
