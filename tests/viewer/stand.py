"""A page with just the viewer's template on it, served to Chromium without the site."""

import io
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from django.conf import settings
from django.template import Context, Engine
from PIL import Image

ROOT = Path(__file__).parents[2]
ORIGIN = "http://viewer.test"
POLICY = "default-src 'self'; script-src 'self' 'nonce-test'; img-src 'self' blob:; connect-src 'self' blob:"
HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Viewer</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="stylesheet" href="/static/css/tokens.css"><link rel="stylesheet" href="/static/css/site.css">
<link rel="stylesheet" href="/static/css/parts.css"><link rel="stylesheet" href="/size.css">
<script type="importmap" nonce="test">{"imports": {"three": "/static/vendor/three/build/three.module.js",
"three/addons/": "/static/vendor/three/addons/"}}</script>"""
TEMPLATES = Engine(dirs=[ROOT / "templates"], libraries={"static": "django.templatetags.static"})


def viewer_html(model_url, **options):
    context = Context({"id": "viewer", "model_url": model_url, "label": "The model", **options})
    return (
        TEMPLATES.get_template("viewer/viewer.html").render(context).replace(settings.STATIC_URL, "/static/")
    )


def serve(page, body, files, height="100vh"):
    """`files` gives, by URL path, bytes or a function that returns the arguments of `route.fulfill`."""

    def answer(route):
        path = urlsplit(route.request.url).path
        if path == "/":
            route.fulfill(
                body=HEAD + body, content_type="text/html", headers={"Content-Security-Policy": POLICY}
            )
        elif path == "/size.css":
            route.fulfill(body=f":root {{ --viewer-height: calc({height} - 2px) }}", content_type="text/css")
        elif path in files:
            route.fulfill(**(files[path]() if callable(files[path]) else {"body": files[path]}))
        else:
            route.fulfill(path=ROOT / path.lstrip("/"))

    page.unroute_all()
    page.route(f"{ORIGIN}/**", answer)


def picture(locator):
    """The element's pixels on the screen, once the frames that are due have been drawn."""
    locator.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def orange(pixels):
    """The cabinet's door."""
    red, green, blue = pixels.transpose(2, 0, 1)
    return (red > green + 30) & (green > blue + 15)


def blue(pixels):
    """The cabinet's drawer."""
    return pixels[..., 2] > pixels[..., 0] + 50


def near(pixels, colour, within=30):
    return (np.abs(pixels - colour) <= within).all(axis=2)


def middle(mask):
    """x and y."""
    return np.argwhere(mask).mean(axis=0)[::-1]


def changed(before, after, by=12):
    """How many pixels differ visibly."""
    return int((np.abs(before - after).max(axis=2) > by).sum())


def with_viewer(page, script):
    """Runs the body of a function that has `viewer`."""
    return page.evaluate(
        f"""async () => {{
            const {{ viewerOf }} = await import("/static/viewer/viewer.js");
            const viewer = await viewerOf(document.getElementById("viewer"));
            {script}
        }}""",
    )
