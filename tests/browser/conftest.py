import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser import harness
from tests.browser.harness import launch_chromium, serve

PATIENCE = 120_000  # milliseconds; only a test that fails waits so long
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error:
            reason = "no Chromium: install it, or run `playwright install chromium`"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session", autouse=True)
def _two_workers_for_each_server():
    """Each takes seconds to start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(harness, "SERVER_ENV", {"LOKY_MAX_CPU_COUNT": "1"})
        yield


@pytest.fixture(scope="session")
def server(browser):
    """One server for all tests. Its address is `server.url`."""
    with serve() as running:
        yield running


@pytest.fixture
def new_visitor(browser):
    """Opens a page in a browser of its own. A request for anything off this machine fails the test."""
    contexts, hosts = [], set()

    def new_visitor(**options):
        contexts.append(context := browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        return context.new_page()

    yield new_visitor
    for context in contexts:
        context.close()
    assert hosts <= {"127.0.0.1", "class.example.org", None}


@pytest.fixture
def page(new_visitor):
    return new_visitor()
