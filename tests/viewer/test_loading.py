import pytest
from playwright.sync_api import expect

from grading.gltf.glb import scene_to_glb
from tests import stages
from tests.browser import chromium_path
from tests.site import blank_png
from tests.viewer.stand import ORIGIN, changed, near, orange, picture, serve, viewer_html, with_viewer

pytestmark = pytest.mark.browser

POSTER = {"/poster.png": blank_png("lime")}
LIME = (0, 255, 0)
COUNT_CONTEXTS = """{
    const getContext = HTMLCanvasElement.prototype.getContext;
    window.contexts = [];
    HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
        const context = getContext.call(this, kind, ...options);
        if (kind.startsWith("webgl")) contexts.push(context);
        return context;
    };
}"""


def test_the_poster_stays_while_the_model_is_being_converted(page, show, cabinet_glb):
    answer = {"status": 202, "headers": {"Retry-After": "0.1"}}
    show(lambda: answer, state="pending", files=POSTER, poster_url="/poster.png")
    stage = page.locator(".viewer-stage")
    expect(page.get_by_role("status")).to_contain_text("being prepared")
    assert near(picture(stage), LIME).mean() > 0.3
    answer = {"body": cabinet_glb}
    page.wait_for_selector("[data-state=ready]")
    assert (near(picture(stage), LIME).any(), orange(picture(stage)).any()) == (False, True)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 422, "content_type": "text/plain", "body": "Line 3: <b>no</b>."}, "Line 3: <b>no</b>."),
        ({"status": 500, "content_type": "text/html", "body": "<h1>Oops"}, "The server answered 500."),
        ({"body": "glTF, but not really"}, "not a readable GLB"),
    ],
)
def test_a_model_that_cannot_be_had_says_why(page, show, answer, message):
    show(lambda: answer, state="failed")
    expect(page.get_by_role("status")).to_contain_text(message)
    page.errors[:] = [error for error in page.errors if "Failed to load resource" not in error]


def test_without_webgl_the_poster_and_the_download_remain(playwright, cabinet_glb):
    with playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-3d-apis"]) as browser:
        page = browser.new_page(viewport={"width": 400, "height": 300})
        serve(
            page, viewer_html("/model.glb", poster_url="/poster.png"), {"/model.glb": cabinet_glb, **POSTER}
        )
        page.goto(ORIGIN)
        expect(page.get_by_role("status")).to_contain_text("no WebGL", timeout=60_000)
        assert near(picture(page.locator(".viewer-stage")), LIME).mean() > 0.3
        expect(page.get_by_role("link", name="Download")).to_be_visible()
        expect(page.get_by_role("button")).to_have_count(0)


def test_it_draws_only_on_change_and_survives_a_lost_context(page, show):
    page.add_init_script(COUNT_CONTEXTS)
    canvas = show(bare=True)
    canvas.focus()
    front = picture(canvas)
    with_viewer(page, "window.drawn = 0; viewer.stage.addEventListener('drawn', () => drawn++)")
    page.wait_for_timeout(200)
    assert page.evaluate("drawn") == 0
    canvas.press("ArrowLeft")
    assert changed(front, picture(canvas)) > 3000

    page.evaluate("""async () => {
        const [webgl] = contexts, loss = webgl.getExtension("WEBGL_lose_context");
        const after = (name) =>
            new Promise((done) => webgl.canvas.addEventListener(name, () => setTimeout(done)));
        loss.loseContext();
        await after("webglcontextlost");
        loss.restoreContext();
        await after("webglcontextrestored");
    }""")
    canvas.press("ArrowRight")
    assert changed(front, picture(canvas)) < 20


def cards(count):
    poster = '<img src="/poster.png" width="70" height="70">'
    card = f'<a href="/#followed"><div data-preview="/model.glb">{poster}</div></a>'
    head = '<link rel="stylesheet" href="/static/css/viewer.css"><link rel="stylesheet" href="/cards.css">'
    return f'{head}<main>{card * count}</main><script type="module" src="/static/viewer/preview.js"></script>'


CARD_FILES = {
    **POSTER,
    "/cards.css": lambda: {"body": "a { display: inline-block }", "content_type": "text/css"},
}


def test_more_cards_than_a_browser_has_contexts_all_preview_with_one(page, cabinet_glb):
    page.add_init_script(COUNT_CONTEXTS)
    serve(page, cards(17), {"/model.glb": cabinet_glb, **CARD_FILES})
    page.goto(ORIGIN)
    for card in page.locator("[data-preview]").all():
        card.hover()
        expect(card).to_have_attribute("data-preview-state", "live", timeout=60_000)
    assert orange(picture(card)).any()
    assert near(picture(page.locator("[data-preview]").first), LIME).mean() > 0.8
    assert page.evaluate("contexts.length") == 1


def test_a_first_tap_previews_and_a_second_follows_the_link(browser, cabinet_glb):
    with browser.new_context(viewport={"width": 200, "height": 200}, has_touch=True) as context:
        page = context.new_page()
        serve(page, cards(1), {"/model.glb": cabinet_glb, **CARD_FILES})
        page.goto(ORIGIN)
        card = page.locator("[data-preview]")
        card.tap()
        expect(card).to_have_attribute("data-preview-state", "live", timeout=60_000)
        assert page.url == f"{ORIGIN}/"
        card.tap()
        page.wait_for_url("**/#followed")


def test_the_first_view_is_from_the_side_that_the_server_names_and_leaves_out_scenery(page, show, tmp_path):
    body = 'def Cube "Box" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {\ndouble size = 1\n}'
    ground = 'def Plane "Ground" {\ndouble width = 200\ndouble length = 200\nuniform token axis = "Y"\n}'
    glb = scene_to_glb(stages.scene_of(tmp_path, f"{body}\n{ground}", metadata="metersPerUnit = 1"))
    show(lambda: {"body": glb, "headers": {"Front-Azimuth": "90"}}, bare=True)
    x, _, z = with_viewer(page, "return viewer.stage.camera.position.toArray()")
    assert 2 < x < 6
    assert z == pytest.approx(0, abs=1e-6)
