"""The explorer with no browser, where each change is computed and drawn before it returns."""

from unittest import mock
from urllib.parse import parse_qsl

from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.explorer import Explorer


def without_loop():
    """Makes jobs run in place, although Playwright may have left an event loop running."""
    return mock.patch("wdro_explorer.app.worker.scheduler", lambda: None)


def opened(query=""):
    exploration = Exploration()
    assert exploration.apply(dict(parse_qsl(query))) == []
    return Explorer(exploration)
