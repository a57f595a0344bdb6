"""The explorer with no browser, where each change is computed and drawn before it returns."""

from urllib.parse import parse_qsl

from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.explorer import Explorer
from wdro_explorer.app.worker import jobs_in_place

without_loop = jobs_in_place  # Playwright leaves an event loop running in the test process


def opened(query=""):
    exploration = Exploration()
    assert exploration.apply(dict(parse_qsl(query))) == []
    return Explorer(exploration)
