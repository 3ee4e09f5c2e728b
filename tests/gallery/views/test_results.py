import re

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from gallery.episode_lists import SORTS, EpisodeList
from gallery.views.charts import Sample, cost_scatter
from grading.dataset.episodes import set_budget
from grading.records.episodes import EpisodeStatus, Usage
from tests.site import add_attempt, cabinet_package

pytestmark = pytest.mark.services


def listed(client, bench, query):
    names = {episode.episode_id: name for name, episode in bench.episodes.items()}
    return [
        names[found]
        for found in re.findall(r'name="episode" value="(\w+)"', client.get(f"/results/?{query}").text)
    ]


def test_the_list_is_sorted_with_the_unscored_last(bench, client):
    assert listed(client, bench, "sort=-objective") == ["repaired", "partial", "untouched", "nothing"]
    assert listed(client, bench, "sort=objective") == ["untouched", "partial", "repaired", "nothing"]


def test_the_list_is_filtered_and_searched(bench, client):
    expected = {
        "outcome=passed": ["repaired"],
        "outcome=no_candidate&family=mass&suite=repair&case=C01&campaign=trial": ["nothing"],
        "q=cabinet+PART": ["partial"],
        f"q={bench.episodes['untouched'].episode_id[:8]}": ["untouched"],
        "status=crashed": [],
        "family=units": [],
    }
    assert {query: listed(client, bench, query) for query in expected} == expected


@pytest.mark.parametrize(
    "page", ["?status=x", "leaderboard/?k=0", "matrix/?method=x", "head-to-head/?campaign=%00"]
)
def test_a_bad_filter_is_named(bench, client, page):
    response = client.get(f"/results/{page}")
    assert response.status_code == 400
    assert re.search(r"\?(\w+)", page)[1] + "</code>" in response.text


def test_previous_and_next_follow_the_list_in_every_order(bench):
    for sort in [*SORTS, *(f"-{name}" for name in SORTS)]:
        episodes = EpisodeList(QueryDict(f"sort={sort}"))
        rows = episodes.page().episodes
        ids = [row.pk for row in rows]
        assert [episodes.neighbour(row, after=True) for row in rows] == [*ids[1:], None], sort
        assert [episodes.neighbour(row, after=False) for row in rows] == [None, *ids[:-1]], sort


def test_the_matrix_tells_every_state_apart(own_bench, serve, client, tmp_path):
    add_attempt(own_bench.dataset, own_bench.task, "cut", None, status=EpisodeStatus.PROVIDER_ERROR)
    add_attempt(own_bench.dataset, own_bench.task, "ungraded", cabinet_package(tmp_path / "package"))
    serve(own_bench.dataset)
    looks = re.findall(r'<a class="mark (\w+)"', client.get("/results/matrix/").text)
    assert sorted(looks) == ["full", "interrupted", "no_candidate", "not_run", "part", "zero"]


def test_a_head_to_head_leads_to_compare(bench, client):
    page = client.get("/results/head-to-head/").text
    link = re.search(r'href="([^"]+)">Compare<', page)[1].replace("&amp;", "&")
    repaired, partial = (bench.episodes[name].episode_id for name in ("repaired", "partial"))
    assert client.get(link)["Location"] == f"/results/compare/?episode={repaired}&episode={partial}"


def test_a_campaign_shows_cost_against_budget_and_unknown_is_not_zero(own_bench, serve, client):
    add_attempt(
        own_bench.dataset, own_bench.task, "priced", None, usage=Usage(input_tokens=1200, cost_usd=1.5)
    )
    set_budget(own_bench.dataset, "trial", 6)
    serve(own_bench.dataset)
    page = client.get("/results/campaigns/trial/").text
    assert all(text in page for text in ("$1.50", "of $6.00", "1,200", "The cost of 4 episodes is unknown"))
    assert client.get("/api/results/campaigns/trial/").json()["output_tokens"] is None


def test_costs_are_plotted_by_order_of_magnitude_with_free_at_the_left():
    scatter = cost_scatter(
        [Sample(1, "dear", 10, 1), Sample(2, "cheap", 0.1, 0.5), Sample(3, "free", 0, 0)], 1
    )
    assert [label for _, label in scatter.cost_ticks] == ["$0", "$0.1", "$1", "$10"]
    places = {sample.name: (x, y) for sample, x, y in scatter.points}
    assert places == {"dear": ("100.0%", "0.0%"), "cheap": ("33.3%", "50.0%"), "free": ("0.0%", "100.0%")}


def test_two_configurations_are_diffed(bench, client):
    first, second = (bench.episodes[name].model_config_id for name in ("repaired", "partial"))
    page = client.get(f"/results/configs/{first}/?against={second}").text
    assert re.findall(r'class="differs">\s*<th scope="row"><code>([\w.]+)', page) == ["model"]


def test_query_counts_do_not_grow_with_the_episodes(own_bench, serve, client):
    revision = own_bench.task.task_revision
    pages = [
        "",
        "leaderboard/",
        "matrix/",
        "head-to-head/",
        "tasks/",
        f"tasks/{revision}/",
        "configs/",
        "campaigns/",
    ]
    urls = [
        f"{prefix}/results/{page or first}"
        for prefix, first in (("", ""), ("/api", "episodes/"))
        for page in pages
    ]

    def counts():
        for url in [*urls, "/", "/results/cases/C01/", "/api/results/filters/"]:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            yield url, len(queries)

    few = dict(counts())
    for number in range(12):
        add_attempt(
            own_bench.dataset, own_bench.task, f"script-{number % 4}", None, campaign=f"more-{number % 3}"
        )
    serve(own_bench.dataset)
    assert dict(counts()) == few
