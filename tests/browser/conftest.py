import os

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, find_chromium, serve, settle

expect.set_options(timeout=60_000)  # Tests wait as long as a busy machine needs.


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium on the PATH, and CHROMIUM does not name one")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with serve() as server:
        yield server


@pytest.fixture
def open_link(browser, server):
    """Opens a link as a new visitor, who must meet no script error and no third party."""
    faults, contexts = [], []

    def open_link(path, width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        ours = (server.url, "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(ours) or faults.append(r.url))
        page.goto(path if path.startswith("http") else f"{server.url}/{path}")
        settle(page)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not faults
