import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

from django.core.management import call_command

from grading.records.limits import Limits, setting_name
from tests.site import command, environment

PROJECT = Path(__file__).parents[2]


def run(state, *arguments, **settings):
    return subprocess.run(
        command(*arguments), env=environment(state, **settings), capture_output=True, text=True
    )


def test_a_production_configuration_passes_the_deployment_check(tmp_path):
    check = run(
        tmp_path, "check", "--deploy", "--fail-level", "WARNING", SIMREPAIR_URL="https://bench.example.org"
    )
    assert check.returncode == 0, check.stderr
    assert "no issues (0 silenced)" in check.stdout


def test_debug_is_off_and_each_site_makes_its_own_private_key(tmp_path):
    probe = [sys.executable, "-c", "from simrepair_site import settings; print(settings.DEBUG)"]
    for name in ("one", "two"):
        assert subprocess.check_output(probe, env=environment(tmp_path / name), text=True) == "False\n"
        assert (tmp_path / name / "secret-key").stat().st_mode & 0o077 == 0
    assert (tmp_path / "one/secret-key").read_text() != (tmp_path / "two/secret-key").read_text()


def test_there_is_no_default_account_and_no_migration_is_missing(db, django_user_model):
    assert not django_user_model.objects.exists()
    call_command("makemigrations", "--check", "--dry-run")


def test_pages_carry_a_strict_content_policy(bench, client):
    policy = client.get("/")["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self' 'nonce-")
    assert "unsafe" not in policy


def test_logins_are_throttled_whatever_address_the_client_claims(admin_user, client):
    def log_in(password, claimed):
        form = {"username": admin_user.username, "password": password}
        return client.post("/admin/login/", form, headers={"X-Forwarded-For": claimed}).status_code

    assert [log_in("wrong", f"10.0.0.{number}") for number in range(5)] == [200, 200, 200, 200, 429]
    assert log_in("password", "10.0.0.9") == 429


def test_every_setting_is_documented():
    sources = [
        path
        for package in ("grading", "gallery", "simrepair_site")
        for path in (PROJECT / package).rglob("*.py")
    ]
    used = {
        name for path in sources for name in re.findall(r"SIMREPAIR_[A-Z_]*[A-Z]\b(?!_)", path.read_text())
    }
    used |= {setting_name(limit.name) for limit in fields(Limits)}
    assert used - set(re.findall(r"SIMREPAIR_\w+", (PROJECT / "docs/settings.md").read_text())) == set()
