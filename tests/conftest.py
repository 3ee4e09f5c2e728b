import pytest
from hypothesis import HealthCheck, settings

from simrepair_site.cli import main

pytest_plugins = ["tests.browser", "tests.site"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keeps each dataset's default state folder out of the developer's own data directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data-home")))
        yield


@pytest.fixture
def simrepair(capsys):
    """Runs the command in this process. Returns stdout, or stderr if it is expected to fail."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert bool(code) == fails, output.err
        return output.err if fails else output.out

    return run
