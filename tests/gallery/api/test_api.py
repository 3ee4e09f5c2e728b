import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.cache import cache
from django.core.management import call_command
from rest_framework.throttling import AnonRateThrottle

from tests.site import add_attempt

pytestmark = pytest.mark.services

EPISODES = "/api/results/episodes/"


def table(client, url):
    response = client.get(url)
    assert response.streaming
    return list(csv.DictReader(io.StringIO(response.getvalue().decode(), newline="")))


def test_a_cursor_walk_meets_every_episode_once_and_no_fixture(bench, client):
    seen, url = [], f"{EPISODES}?limit=3"
    while url:
        page = client.get(url).json()
        seen += [row["episode_id"] for row in page["results"]]
        url = page["next"]
    assert seen == sorted(episode.episode_id for episode in bench.episodes.values())


def test_reports_and_the_analysis_are_the_records_themselves(bench, client):
    episode = bench.episodes["partial"]
    for link in episode.reports:
        report = client.get(f"{EPISODES}{episode.episode_id}/reports/{link.method}/").json()
        assert report == bench.dataset.report(episode, link).model_dump(mode="json")
    assert len(client.get(f"{EPISODES}{episode.episode_id}/analysis/").json()["reports"]) == 3


def test_statistics_are_those_of_the_pages(bench, client):
    rows = client.get("/api/results/leaderboard/").json()
    means = {(row["measure"], row["model"]): row["mean"] for row in rows if row["method"] == "objective"}
    assert [means["score", name] for name in ("repaired", "partial", "untouched", "nothing")] == [
        1,
        0.5,
        0,
        0,
    ]
    assert (means["joints", "partial"], means["mass", "partial"]) == (1, 0)
    assert "<b>0.50</b>" in client.get("/results/leaderboard/").text
    assert client.get("/api/results/head-to-head/").json()["difference"] == 0.5
    assert len(client.get("/api/results/matrix/").json()["results"]) == 4


def test_null_stays_empty_and_text_cannot_become_a_formula(own_bench, serve, client):
    add_attempt(own_bench.dataset, own_bench.task, '=HYPERLINK("x"),\n1', None, campaign="odd")
    serve(own_bench.dataset)
    (row,) = table(client, f"{EPISODES}?format=csv&campaign=odd")
    assert (row["model"], row["objective_score"], row["cost_usd"]) == ('\'=HYPERLINK("x"),\n1', "", "")
    (line,) = client.get(f"{EPISODES}?format=jsonl&campaign=odd").getvalue().splitlines()
    assert (json.loads(line)["model"], json.loads(line)["objective_score"]) == ('=HYPERLINK("x"),\n1', None)


def test_every_list_is_also_a_table(bench, client):
    sizes = {
        "gallery": 1,
        "results/tasks": 1,
        "results/configs": 4,
        "results/campaigns": 1,
        "results/matrix": 4,
    }
    sizes |= {"results/head-to-head": 1, "results/leaderboard": 16}
    assert {name: len(table(client, f"/api/{name}/?format=csv")) for name in sizes} == sizes


def test_the_documented_lines_load_it_into_pandas(bench, live_server):
    manual = (Path(__file__).parents[3] / "docs/api.md").read_text()
    lines = manual.split("```python\n")[1].split("```")[0]
    scope = {}
    exec(lines.replace("http://127.0.0.1:8000", live_server.url), scope)
    assert len([line for line in lines.splitlines() if line]) == 3
    assert scope["episodes"].objective_score.describe()[["count", "mean"]].tolist() == [3, 0.5]


def test_an_unchanged_answer_is_not_sent_twice(bench, client):
    assert client.get(EPISODES, headers={"If-None-Match": client.get(EPISODES)["ETag"]}).status_code == 304


def test_it_is_read_only(bench, admin_client):
    assert admin_client.post(EPISODES).status_code == 405
    assert admin_client.delete(f"/api{bench.url('partial')}").status_code == 405


def test_a_client_is_throttled_whatever_address_it_claims(bench, client, monkeypatch):
    monkeypatch.setattr(AnonRateThrottle, "THROTTLE_RATES", {"anon": "2/minute"})
    cache.clear()
    codes = [client.get(EPISODES, headers={"X-Forwarded-For": f"10.0.0.{n}"}).status_code for n in range(3)]
    cache.clear()
    assert codes == [200, 200, 429]


def test_the_schema_is_valid_and_browsable(bench, client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    page = client.get("/api/results/docs/").text
    assert all(f"<code>{path}</code>" in page for path in client.get("/api/results/schema/").json()["paths"])


def test_schemathesis_finds_no_server_error(bench, live_server, tmp_path):
    ids = {"episode_id": bench.episodes["partial"].episode_id, "task_revision": bench.task.task_revision}
    (tmp_path / "schemathesis.toml").write_text(
        "[parameters]\n" + "".join(f'"path.{k}" = "{v}"\n' for k, v in ids.items())
    )
    checks = "not_a_server_error,response_schema_conformance"
    options = f"--checks {checks} --phases fuzzing --max-examples 12 --seed 1 --generation-database none"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{live_server.url}/api/results/schema/",
    ]
    run = subprocess.run([*command, *options.split()], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-4000:]
