"""What must hold on each page of the site and the admin."""

from pathlib import Path

import pytest

from gallery.filters import EpisodeFilter
from gallery.models import Configuration, Revision
from tests.browser import unavailable

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"

# To preload, axe copies imported style sheets into inline styles, which the content policy refuses.
RUN_AXE = """async () => {
    await Promise.allSettled(document.getAnimations().map((animation) => animation.finished));
    return (await axe.run({preload: false, reporter: "no-passes"})).violations;
}"""


def site_pages(bench):
    revision, episode = bench.task.task_revision, bench.episodes["partial"]
    results = ["", "leaderboard/", "head-to-head/", "matrix/", "tasks/", f"tasks/{revision}/", "cases/C01/"]
    results += ["campaigns/", "campaigns/trial/", "configs/", f"configs/{episode.model_config_id}/"]
    results += [f"compare/?episode={episode.episode_id}&episode={bench.episodes['repaired'].episode_id}"]
    tabs = ("", "objective/", "visual/", "physical/", "trajectory/", "candidate/")
    return [
        *("/", f"/gallery/C01/{revision}/", "/api/results/docs/"),
        *(f"/results/{page}" for page in results),
        *(bench.url("partial", tab) for tab in tabs),
    ]


def admin_pages(bench):
    revisions = ["", "add/", f"{bench.task.task_revision}/change/"]
    return ["/admin/", "/admin/gallery/episode/", *(f"/admin/gallery/revision/{page}" for page in revisions)]


@pytest.mark.browser
def test_it_fits_its_window_and_axe_finds_nothing_serious(bench, page, live_server, admin_client):
    page.add_init_script(
        AXE.read_text() if AXE.exists() else unavailable("axe-core is missing: run `npm ci`")
    )
    session = {"name": "sessionid", "value": admin_client.session.session_key, "url": live_server.url}
    page.context.add_cookies([session])
    Configuration.objects.filter(model="partial").update(label="a_very_long_name_" * 6)
    findings = []
    for url in [*site_pages(bench), *admin_pages(bench)]:
        page.goto(live_server.url + url)
        page.wait_for_function("() => !document.querySelector('[data-state=loading]')")
        for width, scheme in ((1440, "light"), (390, "dark")):
            page.set_viewport_size({"width": width, "height": 500})
            page.emulate_media(color_scheme=scheme)
            serious = [one for one in page.evaluate(RUN_AXE) if one["impact"] in ("serious", "critical")]
            findings += [(url, width, one["id"], one["nodes"][0]["html"][:160]) for one in serious]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                findings.append((url, width, "it scrolls sideways"))
    assert findings == []


def test_names_stay_text(bench, admin_client):
    markup = """"'><script>alert(1)</script>"""
    Configuration.objects.update(label=markup, model=markup)
    Revision.objects.update(title=markup, category=markup, licence=markup, credit=markup)
    pages = [admin_client.get(url).text for url in [*site_pages(bench), *admin_pages(bench)]]
    assert not any("<script>alert" in page for page in pages)
    assert sum("&lt;script&gt;alert" in page for page in pages) >= len(pages) - 4


@pytest.mark.services
@pytest.mark.parametrize("value", ["%00", "9" * 5000, "%C2%B2"], ids=["null", "huge", "superscript"])
def test_an_odd_query_is_no_server_error(bench, client, value):
    groups = [EpisodeFilter.base_filters, ("page", "models", "sort", "by", "against", "step", "trial")]
    groups += [("a", "b", "k", "report", "file", "episode")]
    for url in site_pages(bench):
        for names in groups:
            query = "&".join(f"{name}={value}" for name in names)
            assert client.get(f"{url}{'&' if '?' in url else '?'}{query}").status_code in (200, 400, 404)
