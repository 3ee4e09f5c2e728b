"""Real Chromium. A page that logs an error, a content-policy violation included, fails its test."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


def unavailable(reason):
    """Skip on a developer's machine, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def chromium_path():
    names = filter(
        None, [os.environ.get("SIMREPAIR_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    )
    return next(filter(None, map(shutil.which, names)), None) or unavailable("Chromium is not on PATH")


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    with playwright.chromium.launch(executable_path=chromium_path()) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """`page.errors` holds what was logged. A test that provokes an error clears it."""
    with browser.new_context(viewport={"width": 900, "height": 640}, reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        yield page
    assert page.errors == []
