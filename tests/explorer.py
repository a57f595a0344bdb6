"""The explorer with no browser, where each change is computed and drawn before it returns.

Playwright leaves an event loop running in the test process, so make changes in `jobs_in_place()`.
"""

from urllib.parse import parse_qsl

from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.explorer import Explorer


def opened(query=""):
    exploration = Exploration()
    assert exploration.apply(dict(parse_qsl(query))) == []
    return Explorer(exploration)
