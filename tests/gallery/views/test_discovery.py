import io
import re
import zipfile
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest

from grading.dataset import layout, ledger
from grading.dataset.revisions import set_qualification
from grading.records.curation import Action
from grading.records.digests import sha256_of, sha256_of_file
from grading.records.fixtures import Qualification

pytestmark = pytest.mark.services

LINK = re.compile(
    r"""(?:href|src|content|action|data-[\w-]+|"\w+")[=:] ?"((?:/|http|\?)[^"]*)"|<loc>([^<]+)"""
)


def crawl(client):
    """Everything reachable from discovery's doors without entering results. Returns it, and the links out."""
    waiting, found, exits = ["/", "/sitemap.xml", "/api/gallery/"], {}, set()
    while waiting:
        if (url := waiting.pop()) in found:
            continue
        response = client.get(url, follow=True)
        assert response.status_code == 200, url
        assert "X-Robots-Tag" not in response or url == "/sitemap.xml"
        found[url] = response.getvalue()
        if response["Content-Type"].startswith(("text/html", "application/json", "application/xml")):
            for link in ("".join(groups) for groups in LINK.findall(found[url].decode())):
                target = urlsplit(urljoin(url, unescape(link)))
                if target.path.startswith(("/results", "/api/results", "/admin")):
                    exits.add((url, target.path))
                elif target.hostname in (None, "testserver") and not target.path.startswith("/static/"):
                    waiting.append(target._replace(scheme="", netloc="").geturl())
            waiting += [
                f"/api/gallery/{revision}/"
                for revision in re.findall(r'"task_revision":"(\w+)"', found[url].decode())
            ]
    return found, exits


def test_discovery_shows_broken_inputs_only(bench, client):
    found, exits = crawl(client)
    root, revision = bench.dataset.root, bench.task.task_revision
    assert {url.rpartition("/")[2] for url in found} >= {
        "model.glb",
        "package.zip",
        "input.png",
        "cabinet.usda",
    }

    assert {target for _, target in exits} == {"/results/", f"/results/tasks/{revision}/"}
    for url, target in exits:
        assert f'href="{target}" rel="nofollow"'.encode() in found[url]

    def digests(pattern):
        return {sha256_of_file(path) for path in root.glob(pattern) if path.is_file()}

    verifier = bench.dataset.verifier(bench.task)
    private = digests("[rf]*/**/*") - digests("gallery/**/*")
    models = (f"/results/tasks/{revision}/reference/model.glb", bench.url("partial", "candidate/model.glb"))
    private |= {sha256_of(client.get(url).getvalue()) for url in models}
    words = private | {
        verifier.reference.digest,
        *(episode.episode_id for episode in bench.episodes.values()),
    }
    words |= {defect.description for defect in verifier.requirements.defects}
    for url, body in found.items():
        archive = zipfile.ZipFile(io.BytesIO(body)) if url.endswith(".zip") else None
        for data in map(archive.read, archive.namelist()) if archive else [body]:
            assert sha256_of(data) not in private, url
            text = unescape(data.decode(errors="replace"))
            assert [word for word in words if word in text] == [], url


@pytest.mark.parametrize("url", ["/results/", "/results", "/results/missing/", "/api/results/episodes/"])
def test_results_tell_robots_to_stay_out(bench, client, url):
    assert client.get(url)["X-Robots-Tag"] == "noindex, nofollow"
    assert "Disallow: /results/\nDisallow: /api/results/" in client.get("/robots.txt").text


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        *(
            (query, True)
            for query in ("q=cabi", "q=C01+revolute", "category=furniture", "joint=prismatic", "family=mass")
        ),
        *(
            (query, False)
            for query in ("q=oven", "q=%25", "q=%00", "joint=spherical", "family=units", "family=nonsense")
        ),
    ],
)
def test_the_gallery_is_searched_and_filtered(bench, client, query, shown):
    assert ("Cabinet, as damaged" in client.get(f"/gallery/?{query}").text) == shown


def test_the_task_page_has_the_brief_and_provenance(bench, client):
    page = client.get("/gallery/C01/", follow=True).text
    assert "Repair brief" in page
    assert "CC0-1.0" in page
    assert bench.task.package.digest in page


def test_a_revision_that_has_not_qualified_stays_out_of_gallery_and_ranking(own_bench, serve, client):
    revision = own_bench.task.task_revision
    failed = Qualification(task_revision=revision, qualified=False, reason="A cheat passed.")
    set_qualification(own_bench.dataset, own_bench.task, failed)
    serve(own_bench.dataset)
    assert client.get("/api/gallery/").json()["results"] == []
    assert client.get(f"/gallery/C01/{revision}/model.glb").status_code == 404
    assert client.get("/api/results/leaderboard/").json() == []


def test_a_withdrawn_revision_takes_its_episodes_with_it_until_restored(own_bench, serve, client):
    urls = (
        f"/{layout.task_folder(own_bench.task)}/input.png",
        own_bench.url("repaired", "candidate/model.glb"),
    )
    for action, status in ((Action.WITHDRAW, 404), (Action.RESTORE, 200)):
        ledger.decide(
            own_bench.dataset, action, own_bench.task.task_revision, reason="Why.", decided_by="tests"
        )
        serve(own_bench.dataset)
        assert [client.get(url).status_code for url in urls] == [status, status]
