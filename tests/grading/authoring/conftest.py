import pytest

from grading.records.package import Package
from grading.usd.scenes import read_scene
from tests.toolbox import write_toolbox


@pytest.fixture(scope="session")
def toolbox(tmp_path_factory):
    return Package.in_folder(write_toolbox(tmp_path_factory.mktemp("toolbox")), "toolbox.usda")


@pytest.fixture(scope="session")
def toolbox_scene(toolbox):
    return read_scene(toolbox)
