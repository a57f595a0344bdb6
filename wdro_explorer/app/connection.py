"""A visitor's connection: when their page may change, and what Panel has no setting for."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
from bokeh.models import CustomJS
from panel.io.document import _WRITE_BLOCK
from panel.io.resources import LOCAL_DIST
from panel.io.state import set_curdoc
from tornado.websocket import WebSocketClosedError

# Otherwise the sliders would still move, beside numbers that no longer follow them.
SAY_IT_IS_LOST = """
const box = document.body.appendChild(document.createElement("dialog"))
box.style.cssText = "font: 15px system-ui; padding: 20px; border: 0; border-radius: 6px"
box.innerHTML = `<p>The connection to the server was lost. Reloading brings back the settings,
  but not uploaded or edited data.</p><button>Reload</button>`
box.lastChild.onclick = () => location.reload()
box.showModal()
"""


def is_served(document: Any) -> bool:
    """Whether this is a visitor's page, rather than a notebook's output or no page at all."""
    return document is not None and document.session_context is not None


def change_page(document: Any, change: Callable[[], None]) -> None:
    """Call `change` as soon as what it does is sure to reach the browser. Only for the loop."""

    def run() -> None:
        again = partial(change_page, document, change)
        with set_curdoc(document):
            if document.session_context.session.connection_count and not pn.state.loaded:
                pn.state.onload(again)  # Panel drops changes to a page that is sent but not ready
            elif document in _WRITE_BLOCK:
                # Panel can strand a message that joins its backlog just as that is cleared.
                document.add_timeout_callback(again, 2)
            else:
                change()

    if is_served(document):  # else the user has left
        document.add_next_tick_callback(run)


def tune(document: Any) -> None:
    # With several processes, the one that gets the websocket may not have rendered the page, and
    # would then point the browser at Panel's CDN for stylesheets.
    local = f"{pn.state.rel_path}/{LOCAL_DIST}" if pn.state.rel_path else LOCAL_DIST
    document.template_variables.setdefault("dist_url", local)
    document.js_on_event("connection_lost", CustomJS(code=SAY_IT_IS_LOST))
    logging.getLogger("asyncio").addFilter(_is_not_a_closed_tab)
    pn.state.onload(lambda: _send_without_delay(document))


def _send_without_delay(document: Any) -> None:
    # An update is several small frames, which TCP would otherwise hold back for about 40 ms.
    for connection in document.session_context.session._subscribed_connections:
        connection._socket.set_nodelay(True)


def _is_not_a_closed_tab(record: logging.LogRecord) -> bool:
    """Leaving while an update is on its way is no fault, but Panel lets it log a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
