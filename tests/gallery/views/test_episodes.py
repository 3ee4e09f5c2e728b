import re

import pytest

from gallery.models import Job
from grading.dataset import ledger
from grading.records.curation import Action
from tests.site import add_attempt


def test_input_reference_and_candidate_each_have_their_own_usd_link(bench, client):
    page = client.get(bench.url("partial")).text
    links = {name: url for url, name in re.findall(r'href="([^"]+)">(\w+) USD<', page)}
    layers = {name: client.get(url).getvalue().decode() for name, url in links.items()}
    marks = {name: ('axis = "X"' in layer, "mass = 2000" in layer) for name, layer in layers.items()}
    assert marks == {"Input": (True, True), "Reference": (False, False), "Candidate": (False, True)}


def test_every_score_is_one_click_from_its_evidence(bench, client):
    link = f'<a href="{bench.url("partial", "objective/")}"><i class="mark part"></i>0.50</a>'
    assert link in client.get("/results/").text


def test_an_episode_with_no_candidate_says_so_and_shows_no_model(bench, client):
    page = client.get(bench.url("nothing")).text
    assert "submitted no candidate" in page
    assert "model.glb" not in page
    assert client.get(bench.url("nothing", "candidate/model.glb")).status_code == 404


@pytest.mark.parametrize("method", ["objective", "visual", "physical"])
def test_a_method_that_has_not_run_says_so_with_no_number(ungraded_bench, serve, client, method):
    serve(ungraded_bench.dataset)
    page = client.get(ungraded_bench.url("repaired", f"{method}/")).text
    assert f"The {method} grader has not run" in page
    assert "Its job is queued" in page
    assert not re.search(r"\d\.\d\d\b", page.partition("<main")[2])


def test_without_a_judge_the_visual_page_gives_the_reason(bench, client):
    assert "There is no visual score" in client.get(bench.url("repaired", "visual/")).text


def test_a_held_episode_is_for_staff_alone(own_bench, serve, client, admin_client):
    episode_id = own_bench.episodes["repaired"].episode_id
    ledger.decide(own_bench.dataset, Action.HOLD, episode_id, reason="A key.", decided_by="tests")
    serve(own_bench.dataset)
    pages = ("", "objective/", "trajectory/", "candidate/model.glb", "files/trajectory.json")
    assert {client.get(own_bench.url("repaired", page)).status_code for page in pages} == {404}
    assert {admin_client.get(own_bench.url("repaired", page)).status_code for page in pages} == {200}
    assert client.get(f"/api{own_bench.url('repaired')}").status_code == 404
    for listing in ("/results/", "/results/matrix/", "/api/results/episodes/?format=csv"):
        assert episode_id.encode() not in client.get(listing).getvalue()
    assert "repaired" not in {row["model"] for row in client.get("/api/results/leaderboard/").json()}


def test_a_models_name_stays_text_and_a_script_is_labelled_everywhere(own_bench, serve, client):
    episode = add_attempt(own_bench.dataset, own_bench.task, "<b>bold</b>", None, detail="<b>bold</b>")
    serve(own_bench.dataset)
    Job.objects.all().delete()
    pages = ["", "leaderboard/", "matrix/", "configs/", "campaigns/trial/", f"episodes/{episode.episode_id}/"]
    for page in [*pages, f"head-to-head/?a={episode.model_config_id}", f"configs/{episode.model_config_id}/"]:
        text = client.get(f"/results/{page}").text
        assert "<b>bold" not in text
        assert "bold&lt;/b&gt;" in text
        assert not re.search(
            r'bold&lt;/b&gt;(?! \(script\)|</a> <span class="tag">script| *</dd>|\s+Its|</td>)', text
        ), page
