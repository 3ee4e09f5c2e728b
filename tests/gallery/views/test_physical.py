"""The physical report's page. The task's hinge is on the wrong axis, and its door weighs two tonnes."""

import csv
import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from gallery.views.plots import plot_of
from grading.analysis.grade import grade_dataset
from grading.records.physical import Trace
from grading.records.reports import Method
from tests.site import add_attempt, cabinet_package

OPENING = "push-1-back"


def shown_trial(html):
    [trial] = re.findall(r'<section class="trial" data-trial="([^"]+)" data-kind="\w+">', html)
    return trial


def test_the_page_opens_on_a_failed_trial_and_gives_its_measurements(client, bench):
    html = client.get(bench.url("partial", "physical/")).text
    assert shown_trial(html) == OPENING
    assert "Apparent inertia" in html
    assert "107\N{NO-BREAK SPACE}kg·m²" in html
    assert "MuJoCo" in html


def test_the_url_chooses_the_trial_and_an_unknown_one_is_ignored(client, bench):
    url = bench.url("repaired", "physical/")
    assert shown_trial(client.get(url, {"trial": "settling"}).text) == "settling"
    assert shown_trial(client.get(url, {"trial": "<b>"}).text) == OPENING


def test_an_episode_without_a_candidate_says_so_and_has_no_traces(client, bench):
    assert "There is no physical score" in client.get(bench.url("nothing", "physical/")).text
    assert client.get(bench.url("nothing", "physical/traces.csv")).status_code == 404


def test_a_candidate_that_cannot_be_simulated_shows_why_beside_the_reference(
    client, own_bench, serve, tmp_path
):
    package = cabinet_package(tmp_path / "negative", door_mass=-1)
    episode = add_attempt(own_bench.dataset, own_bench.task, "negative", package)
    grade_dataset(own_bench.dataset, [Method.PHYSICAL])
    serve(own_bench.dataset)
    html = client.get(f"/results/episodes/{episode.episode_id}/physical/").text
    assert "has a mass of -1 kg" in html
    assert "Replay of the reference" in html
    assert 'class="line candidate"' not in html


def test_traces_download_as_csv_for_all_trials_or_for_one(client, bench):
    url = bench.url("repaired", "physical/traces.csv")
    everything = list(csv.DictReader(io.StringIO(client.get(url).text)))
    assert {"settling", OPENING, "contact-1"} <= {row["trial"] for row in everything}
    response = client.get(url, {"trial": OPENING})
    assert response["Content-Disposition"].startswith("attachment")
    angles = [
        row for row in csv.DictReader(io.StringIO(response.text)) if row["quantity"] == "Position of Hinge"
    ]
    assert (len(angles), angles[-1]["time_s"], angles[-1]["unit"]) == (51, "1.0", "deg")
    assert float(angles[-1]["candidate"]) == pytest.approx(-110, abs=0.5)
    assert abs(float(angles[-1]["broken"])) < 5
    assert client.get(url, {"trial": "none"}).status_code == 404


def test_a_plot_has_round_ticks_and_breaks_its_line_at_a_gap():
    values = {"reference": (0, 50, 100), "candidate": (0, None, 100)}
    plot = plot_of(Trace(name="Angle", unit="°", interval_s=0.5, values=values))
    assert [tick.label for tick in plot.y_ticks] == ["0", "50", "100"]
    assert [tick.label for tick in plot.x_ticks] == ["0", "0.2", "0.4", "0.6", "0.8", "1"]
    assert [line.path.count("M") for line in plot.lines] == [1, 2]


@pytest.mark.browser
def test_one_scrubber_moves_the_plots_and_the_replay_and_the_url_restores_it(page, live_server, bench):
    def picture():
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return np.asarray(
            Image.open(io.BytesIO(page.locator("#viewer canvas").screenshot())).convert("L"), int
        )

    reading = page.locator(".trial:not([hidden]) [data-values]").first
    page.goto(live_server.url + bench.url("repaired", f"physical/?trial={OPENING}&t=1"))
    page.wait_for_selector("#trials[data-ready]")
    expect(reading).to_have_text("−110.0")
    opened = picture()
    page.get_by_label("Time in the trial").fill("0")
    expect(reading).to_have_text("0.0")
    assert (np.abs(picture() - opened) > 20).mean() > 0.02

    page.get_by_role("link", name="Push Slide back").click()
    page.locator(".trial:not([hidden]) .plot rect").first.click()
    expect(page.locator(".transport output")).to_have_text("0.50 s")
    expect(page).to_have_url(re.compile(r"(?=.*trial=push-2-back)(?=.*[?&]t=0\.50)"))
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".transport output")).to_have_text("1.00 s", timeout=30_000)
    expect(reading).to_have_text("−300.0")
