"""Adjustments to a visitor's websocket that Panel has no setting for."""

import logging
from typing import Any

from tornado.websocket import WebSocketClosedError


def tune(document: Any) -> None:
    # An update is several small frames, which TCP would otherwise hold back for about 40 ms.
    for connection in document.session_context.session._subscribed_connections:
        connection._socket.set_nodelay(True)
    logging.getLogger("asyncio").addFilter(_is_not_a_closed_tab)


def _is_not_a_closed_tab(record: logging.LogRecord) -> bool:
    """Leaving while an update is on its way is no fault, but Panel lets it log a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
