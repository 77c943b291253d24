import os
import shutil

import pytest

from tests.web.fixtures import newsroom
from tests.web.newsroom import the_day
from tests.web.site import running_site

__all__ = ["newsroom"]

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def site(newsroom):
    """A client of a running site that holds the day's news."""
    newsroom.send(*the_day())
    with running_site(newsroom.store, newsroom.settings) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        missing("browser tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script's error, an alert, or a request to another host."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert not faults
