import gzip
import io
import zipfile

import pytest

from gallery.models import Job
from grading.dataset import layout
from grading.records.package import Package
from tests.cabinet import cabinet_usda
from tests.site import add_attempt


def submit(bench, serve, folder, files, root=None):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    episode = add_attempt(bench.dataset, bench.task, "odd", Package.in_folder(folder, root))
    serve(bench.dataset)
    return f"/results/episodes/{episode.episode_id}/candidate/"


@pytest.mark.parametrize(
    "page", ["candidate/files/cabinet.usda", "candidate/package.zip", "candidate/model.glb"]
)
def test_a_file_changed_after_indexing_is_not_served(own_bench, client, page):
    url = own_bench.url("partial", page)
    assert client.get(url).status_code == 200
    folder = own_bench.dataset.root / layout.episode_folder(own_bench.episodes["partial"])
    (folder / "candidate/package/cabinet.usda").write_text("changed")
    assert client.get(url).status_code == 409


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", 'odd"; name.js', "page.png"])
def test_a_browser_never_runs_a_dataset_file(own_bench, serve, client, tmp_path, name):
    url = submit(own_bench, serve, tmp_path / "files", {name: "<script>alert(1)</script>"})
    response = client.get(f"{url}files/{name}")
    assert response["Content-Type"] == ("image/png" if name == "page.png" else "application/octet-stream")
    assert response["X-Content-Type-Options"] == "nosniff"
    assert response["Content-Security-Policy"] == "default-src 'none'; sandbox"


@pytest.mark.parametrize(
    "page", ["files/episode.json", "files/../campaign.json", "candidate/files/../../episode.json"]
)
def test_only_linked_files_are_served(bench, client, page):
    assert client.get(bench.url("partial", page)).status_code == 404


def test_the_zip_holds_the_packages_own_bytes(bench, client):
    archive = zipfile.ZipFile(
        io.BytesIO(client.get(bench.url("repaired", "candidate/package.zip")).getvalue())
    )
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "cabinet.usda": cabinet_usda().encode()
    }


@pytest.mark.parametrize(
    ("span", "part"), [("2-5", slice(2, 6)), ("9-", slice(9, None)), ("-4", slice(-4, None))]
)
def test_a_range_of_a_file_is_served(bench, client, span, part):
    response = client.get(
        bench.url("repaired", "candidate/files/cabinet.usda"), headers={"Range": f"bytes={span}"}
    )
    assert (response.status_code, response.getvalue()) == (206, cabinet_usda().encode()[part])


def test_a_range_past_the_end_is_refused(bench, client):
    url = bench.url("repaired", "candidate/model.glb")
    assert client.get(url, headers={"Range": "bytes=99999999-"}).status_code == 416


def test_a_model_is_compressed_and_revalidated(bench, client):
    url = bench.url("repaired", "candidate/model.glb")
    plain, packed = client.get(url), client.get(url, headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.getvalue()) == plain.getvalue()
    assert client.get(url, headers={"If-None-Match": plain["ETag"]}).status_code == 304


def test_a_model_comes_with_the_side_that_shows_its_moving_parts(bench, client):
    assert float(client.get(bench.url("repaired", "candidate/model.glb"))["Front-Azimuth"]) == 32


def test_files_named_by_a_digest_are_immutable(bench, client, settings):
    poster = client.get(f"/{layout.task_folder(bench.task)}/input.png")
    assert poster["Cache-Control"] == "public, max-age=31536000, immutable"
    assert "immutable" in client.get(f"{settings.STATIC_URL}css/site.css")["Cache-Control"]


def test_an_unreadable_candidates_model_says_why(own_bench, serve, client, tmp_path):
    url = submit(own_bench, serve, tmp_path / "files", {"a.usda": "#usda 1.0\ndef {"}, root="a.usda")
    Job.objects.all().delete()
    response = client.get(f"{url}model.glb")
    assert response.status_code == 422
    assert "a.usda" in response.text
    assert str(tmp_path) not in response.text
