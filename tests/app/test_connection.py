"""Whatever the server draws reaches every visitor's page, or the page says that it cannot."""

import subprocess
import sys

from playwright.sync_api import expect

from tests.browser import Visitor, dashboard

KEEP_SOCKET = """
WebSocket = new Proxy(WebSocket, {construct: (kind, given) => (window.socket = new kind(...given))})
"""
LATE_COMPONENTS = """
import panel as pn
from param import concrete_descendents

import wdro_explorer.app.explorer
from wdro_explorer.app.views import VIEWS, view_class

at_first = set(concrete_descendents(pn.custom.JSComponent))
for view in VIEWS:
    view_class(view)
print(*set(concrete_descendents(pn.custom.JSComponent)) - at_first)
"""


def test_every_kind_of_component_exists_before_the_first_page_is_sent():
    assert subprocess.check_output([sys.executable, "-c", LATE_COMPONENTS]).split() == []


def test_an_update_that_follows_a_delayed_one_arrives(browser):
    with dashboard("tests/app/backlog_page.py") as server:
        visitor = Visitor(browser, server.url)
        visitor.page.goto(f"{server.url}/backlog_page")
        for turns in range(8):
            visitor.click("Send")
            expect(visitor.sentence()).to_have_text(f"result {turns}", timeout=30_000)
        visitor.page.close()


def test_a_page_says_when_its_connection_is_lost_and_reloads_to_its_settings(visit):
    visitor = visit()
    visitor.page.add_init_script(KEEP_SOCKET)
    visitor.open("eps=0.3").page.evaluate("socket.close()")
    expect(visitor.page.get_by_role("dialog")).to_contain_text("connection to the server was lost")
    visitor.faults.clear()  # Bokeh logs that it cannot tell the server
    visitor.click("Reload")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    expect(visitor.control("Radius ε, typed")).to_have_value("0.3")
