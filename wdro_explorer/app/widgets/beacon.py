"""Hearing from the browser that a notebook's output is on the page."""

from panel.custom import JSComponent


class Beacon(JSComponent):
    """Draws nothing, and sends one message to `on_msg` whenever it is put on a page."""

    _esm = 'export function render({model}) { model.send_msg("mounted") }'
