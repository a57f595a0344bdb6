"""Adjustments to a visitor's connection that Panel has no setting for."""

import logging
from typing import Any

import panel as pn
from panel.io.resources import LOCAL_DIST
from tornado.websocket import WebSocketClosedError


def tune(document: Any) -> None:
    # With several processes, the one that gets the websocket may not have rendered the page, and
    # would then point the browser at Panel's CDN for stylesheets.
    local = f"{pn.state.rel_path}/{LOCAL_DIST}" if pn.state.rel_path else LOCAL_DIST
    document.template_variables.setdefault("dist_url", local)
    logging.getLogger("asyncio").addFilter(_is_not_a_closed_tab)
    pn.state.onload(lambda: _send_without_delay(document))


def _send_without_delay(document: Any) -> None:
    # An update is several small frames, which TCP would otherwise hold back for about 40 ms.
    for connection in document.session_context.session._subscribed_connections:
        connection._socket.set_nodelay(True)


def _is_not_a_closed_tab(record: logging.LogRecord) -> bool:
    """Leaving while an update is on its way is no fault, but Panel lets it log a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
