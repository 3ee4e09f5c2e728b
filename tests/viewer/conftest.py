import pytest

from grading.gltf.glb import scene_to_glb
from grading.usd.scenes import read_path
from tests.cabinet import write_cabinet
from tests.viewer.stand import ORIGIN, serve, viewer_html


@pytest.fixture(scope="session")
def cabinet_glb(tmp_path_factory):
    """Its door's anchor is 10 cm from the hinge."""
    return scene_to_glb(
        read_path(write_cabinet(tmp_path_factory.mktemp("cabinet"), door_anchor=(-0.1, 0, 0)))
    )


@pytest.fixture
def show(page, cabinet_glb):
    """Opens the viewer with a picture of about 440 × 330 px, and returns its canvas."""

    def open_viewer(glb=cabinet_glb, query="", state="ready", files=None, **options):
        page.set_viewport_size({"width": 780, "height": 520})
        serve(
            page, viewer_html("/model.glb", **options), {"/model.glb": glb, **(files or {})}, height="332px"
        )
        page.goto(f"{ORIGIN}/?{query}")
        page.wait_for_selector(f"[data-state={state}]")
        return page.locator("canvas")

    return open_viewer
