import io
import zipfile

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from gallery.models import Episode, Job, Revision, Source
from gallery.models.jobs import JobKind
from grading.dataset.verification import faults
from tests.cabinet import cabinet_usda

pytestmark = pytest.mark.services

REVISIONS = "/admin/gallery/revision/"


def staff_client(users, name, *groups):
    user = users.objects.create_user(name, is_staff=True)
    user.groups.set(Group.objects.filter(name__in=groups))
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def curator(django_user_model):
    return staff_client(django_user_model, "curator", "Curators")


def layer(name="cabinet.usda", **changes):
    return SimpleUploadedFile(name, cabinet_usda(**changes).encode())


def zipped(member):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(member, cabinet_usda())
    return SimpleUploadedFile("asset.zip", stream.getvalue())


def test_a_curator_creates_a_task_and_edits_its_brief_and_it_all_outlives_the_index(
    own_bench, curator, serve
):
    form = {"case_id": "U01", "source": zipped("cabinet.usda"), "damage": ["wrong_axis"], "licence": "MIT"}
    assert "It qualified." in curator.post(f"{REVISIONS}add/", form, follow=True).text
    first = Revision.objects.get(case_id="U01")
    curator.post(f"{REVISIONS}{first.pk}/brief/", {"brief": "Mend the <b>hinge</b>.\r\n"})

    Source.objects.all().delete()
    serve(own_bench.dataset)
    current = Revision.objects.current().get(case_id="U01")
    assert (current.record.supersedes, current.licence) == (first.pk, "MIT")
    assert "Mend the &lt;b&gt;hinge" in curator.get(current.get_absolute_url()).text
    assert "Edited the brief" in curator.get(f"{REVISIONS}{current.pk}/history/").text
    assert "with a new brief" in curator.get("/results/cases/U01/").text
    assert list(faults(own_bench.dataset)) == []


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda: {"source": zipped("../cabinet.usda"), "damage": ["wrong_axis"]}, "../cabinet.usda"),
        (
            lambda: {"source": SimpleUploadedFile("notes.txt", b"hello"), "damage": ["wrong_axis"]},
            "notes.txt",
        ),
        (lambda: {"source": layer(), "broken": layer(door_mass=2.001)}, "finds no defect"),
        (lambda: {"source": layer()}, "Upload a damaged copy or choose damage"),
    ],
)
def test_a_bad_upload_comes_back_with_the_reason(own_bench, curator, form, message):
    page = curator.post(f"{REVISIONS}add/", {"case_id": "U01", "title": "Typed", **form()}).text
    assert message in page
    assert 'value="Typed"' in page
    assert "simrepair-upload" not in page
    assert Revision.objects.count() == 1


def test_a_fixture_that_the_verifier_gets_wrong_unqualifies_the_revision_and_the_admin_says_why(
    own_bench, curator
):
    form = {
        "package": layer(),
        "name": "mine",
        "kind": "cheat",
        "expected": "fail",
        "description": "Mislabelled.",
    }
    page = curator.post(f"{REVISIONS}{own_bench.task.task_revision}/upload/", form, follow=True).text
    assert "It stays out of the gallery and the ranking" in page
    assert "✕ pass, wrongly" in page
    assert curator.get("/api/gallery/").json()["results"] == []
    assert Episode.objects.count() == 4


def test_qualification_is_run_again_on_request(own_bench, curator):
    next(own_bench.dataset.root.glob("references/*/*/qualification.json")).unlink()
    assert (
        "It qualified."
        in curator.post(f"{REVISIONS}{own_bench.task.task_revision}/qualify/", follow=True).text
    )
    assert own_bench.dataset.is_qualified(own_bench.task)


def test_an_episode_is_withdrawn_and_restored_with_a_reason(own_bench, curator, client):
    url = f"/admin/gallery/episode/{own_bench.episodes['repaired'].episode_id}"
    assert "required" in curator.post(f"{url}/withdraw/decide/", {"reason": " "}).text
    for action, status in (("withdraw", 404), ("restore", 200)):
        curator.post(f"{url}/{action}/decide/", {"reason": f"Reason to {action}."})
        assert client.get(own_bench.url("repaired")).status_code == status
    decisions = [(one.action, one.decided_by, one.reason) for one in own_bench.dataset.decisions()]
    assert decisions == [(action, "curator", f"Reason to {action}.") for action in ("withdraw", "restore")]
    assert LogEntry.objects.count() == 2
    assert "Reason to restore." in curator.get("/admin/admin/logentry/").text


def test_fixtures_and_curation_are_for_curators(bench, curator, client, django_user_model):
    revision = f"{REVISIONS}{bench.task.task_revision}"
    fixture = f"{revision}/fixtures/{bench.dataset.fixtures(bench.task)[0].name}"
    urls = [f"{fixture}/", f"{fixture}/model.glb", f"{fixture}/package.zip", f"{REVISIONS}add/", REVISIONS]
    urls += [f"{revision}/{page}/" for page in ("change", "brief", "upload", "qualify", "withdraw/decide")]
    urls += ["/admin/gallery/episode/", "/admin/gallery/job/", "/admin/gallery/source/"]
    other_staff = staff_client(django_user_model, "other")
    assert {curator.get(url).status_code for url in urls} == {200}
    assert {other_staff.get(url).status_code for url in urls} == {403}
    assert {client.get(url).status_code for url in urls} == {302, 403}


def test_a_visitor_cannot_make_the_server_spool_an_upload(db, client):
    assert (
        client.post("/admin/login/", {"file": SimpleUploadedFile("big", bytes(2 * 1024**2))}).status_code
        == 413
    )


def test_a_failed_job_is_listed_and_retried(bench, curator):
    job = Job.objects.create(
        kind=JobKind.OBJECTIVE, subject="gone", attempts=3, due_at=timezone.now(), error="No space."
    )
    assert "No space." in curator.get("/admin/gallery/job/?state=failed").text
    curator.post("/admin/gallery/job/", {"action": "retry", "_selected_action": job.pk})
    assert not Job.objects.exists()
