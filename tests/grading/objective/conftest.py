import pytest

from grading.usd.scenes import read_path
from tests.cabinet import write_cabinet


@pytest.fixture(scope="session")
def cabinet(tmp_path_factory):
    return read_path(write_cabinet(tmp_path_factory.mktemp("cabinet")))
