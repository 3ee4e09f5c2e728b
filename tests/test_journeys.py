"""Whole paths through the product, in real Chromium."""

import io
import re
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone
from PIL import Image, ImageStat
from playwright.sync_api import expect

from gallery.models import Revision
from grading.actors.harness import script_config
from grading.actors.runner import Plan, run_campaign
from grading.analysis.grade import grade_dataset
from grading.records.reports import Method
from tests.shared import SHARED, needs_shared
from tests.site import eventually, running_site

pytestmark = pytest.mark.browser

# Each asset's root layer, and an edit that a person might make to one of its files in a text editor.
HAND_EDITS = {
    "cabinet_synth": ("cabinet_box_handles.usda", r'physics:axis = "Z"', 'physics:axis = "X"'),
    "fourbar": ("boxes_fourbar.usda", r"physics:mass = [\d.]+", "physics:mass = 2000"),
    "microwave": ("microwave.usda", r"physics:lowerLimit = -[\d.]+", "physics:lowerLimit = -2"),
}


def hand_edited(source, copy, pattern, replacement):
    shutil.copytree(source, copy, copy_function=shutil.copyfile)
    layer = next(path for path in sorted(copy.rglob("*.usda")) if re.search(pattern, path.read_text()))
    layer.write_text(re.sub(pattern, replacement, layer.read_text(), count=1))
    return copy


def assert_an_object_is_drawn(page):
    canvas = page.locator("[data-state=ready] canvas").first
    assert max(ImageStat.Stat(Image.open(io.BytesIO(canvas.screenshot())).convert("L")).stddev) > 8


@needs_shared
def test_real_assets_go_from_task_create_to_a_3d_view_and_an_objective_report(simrepair, page, tmp_path):
    dataset, scores = tmp_path / "dataset", {}
    for name, (root, *edit) in HAND_EDITS.items():
        source = SHARED / "corpus/physics" / name
        broken = hand_edited(source, tmp_path / name, *edit)
        packages = ("--source", source, "--root", root, "--broken", broken)
        revision = simrepair("task", "create", dataset, "--case", name, *packages).strip()
        add = ("episode", "add", dataset, "--task", revision, "--campaign", "by-hand")
        for candidate, score in ((broken, "0.00"), (source, "1.00")):
            scores[simrepair(*add, "--model", "an-editor", "--candidate", candidate).strip()] = score

    with running_site(dataset, tmp_path / "state", SIMREPAIR_SIMULATION="off") as site:
        for name in HAND_EDITS:
            page.goto(site.url)
            page.locator(f"h2 a[href*='/{name}/']").click()
            assert_an_object_is_drawn(page)
        for episode_id, score in scores.items():
            url = f"{site.url}/results/episodes/{episode_id}/objective/"
            eventually(lambda url=url: "About this report" in page.request.get(url).text())
            page.goto(url)
            expect(page.locator(".tabs [aria-current] b")).to_have_text(score)
        assert_an_object_is_drawn(page)


def repairs(*edits):
    def script(session):
        session.call("read", path=session.root)
        for old_text, new_text in edits:
            assert not session.call("edit", path=session.root, old_text=old_text, new_text=new_text).failed
        session.call("submit")

    return script


def test_from_the_leaderboard_to_the_step_that_made_the_edit(own_bench, serve, page, live_server):
    hinge, door = ('axis = "X"', 'axis = "Z"'), "mass = 2000"
    for name, mass in (("careful", "mass = 2"), ("careless", "mass = 200")):
        run_campaign(
            own_bench.dataset,
            Plan("duel", script_config(name), repairs(hinge, (door, mass)), [own_bench.task]),
        )
    grade_dataset(own_bench.dataset, [Method.OBJECTIVE])
    serve(own_bench.dataset)

    page.goto(f"{live_server.url}/results/leaderboard/?campaign=duel")
    page.get_by_role("link", name="against first").click()
    expect(page.locator("h1")).to_have_text("careful (script) against careless (script)")
    page.get_by_role("link", name="Compare").click()
    page.locator("a[href*='/objective/#']", has_text=re.compile("still broken", re.IGNORECASE)).click()
    expect(page.locator(":target")).to_contain_text("200")
    page.locator(":target a[href*='/trajectory/']").first.click()
    expect(page.locator("main")).to_contain_text("physics:mass = 200")


def test_episodes_are_picked_and_compared_by_keyboard(bench, page, live_server):
    page.goto(f"{live_server.url}/results/?sort=-objective")
    expect(page.get_by_role("button", name="Compare")).to_be_disabled()
    page.keyboard.type("jxjxc")
    page.wait_for_url("**/compare/**")
    assert re.findall(r"episode=(\w+)", page.url) == [
        bench.episodes[one].episode_id for one in ("repaired", "partial")
    ]


def test_a_task_that_is_added_joins_the_open_gallery(bench, page, live_server):
    Revision.objects.update(created_at=timezone.now())
    page.goto(live_server.url)
    Revision.objects.update(case_id="C02", created_at=timezone.now() - timedelta(hours=1))
    expect(page.locator("#case-C02")).to_contain_text("Cabinet", timeout=60_000)
    expect(page.locator("#growing")).to_have_count(0)


def test_the_apis_page_tries_an_endpoint_whose_path_takes_an_id(bench, page, live_server):
    page.goto(f"{live_server.url}/api/results/docs/")
    operation = page.locator("details", has_text="/api/results/campaigns/{campaign_id}/")
    operation.locator("summary").click()
    operation.get_by_label("campaign_id").fill("trial")
    with page.expect_response("**/api/results/campaigns/trial/") as answer:
        operation.get_by_role("button").click()
    assert answer.value.ok
    page.errors.clear()  # A browser looks for /favicon.ico beside bare JSON.
