import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import Visitor, dashboard, find_chromium, launch

# Tests run side by side, and threaded BLAS only fights over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if find_chromium(playwright) is None:
            reason = "no Chromium: install one, set $CHROMIUM, or run `playwright install chromium`"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(browser):
    with dashboard() as process:
        yield process


@pytest.fixture
def visit(browser, server):
    """Opens the dashboard at a query. Console errors, outside requests and tracebacks fail."""
    visitors, logged = [], len(server.log())

    def open_page(query="", **options):
        visitors.append(Visitor(browser, server.url, **options))
        return visitors[-1].open(query)

    expect.set_options(timeout=60_000)
    yield open_page
    for visitor in visitors:
        visitor.page.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
    assert "Traceback" not in server.log()[logged:], server.log()[logged:]
