"""Keeping the exploration in the page's address, so that the address is a link to it."""

import time
from typing import Any
from urllib.parse import urlencode

import panel as pn
import param
from panel.custom import JSComponent

from .exploration import Exploration
from .saving import FORMAT_VERSION, version_complaint

SETTLE_SECONDS = 0.7
LONGEST_VALUE = 4000
"""Servers refuse very long addresses. A longer value is reported as missing when the link opens."""


class AddressBar(JSComponent):
    """Panel's `Location` would add an entry to the browser's history for every change."""

    query = param.String("")

    _esm = """
    export function render({model}) {
      const update = () => model.query && history.replaceState(null, "", `?${model.query}`)
      model.on("query", update)
      update()
    }
    """

    def __init__(self, exploration: Exploration) -> None:
        super().__init__(margin=0)
        self._exploration, self._document = exploration, pn.state.curdoc
        self._changed_at: float | None = None

    def follow(self, *_: Any) -> None:
        """Write the address once the settings have come to rest."""
        if self._changed_at is None:
            self._document.add_timeout_callback(self._write_if_settled, 1000 * SETTLE_SECONDS)
        self._changed_at = time.monotonic()

    def _write_if_settled(self) -> None:
        remaining = (self._changed_at or 0) + SETTLE_SECONDS - time.monotonic()
        if remaining > 0:
            self._document.add_timeout_callback(self._write_if_settled, 1000 * remaining)
        else:
            self._changed_at, self.query = None, link_query(self._exploration)


def link_query(exploration: Exploration) -> str:
    """Every setting is written, defaults too, so a link outlives a change of defaults."""
    texts = exploration.texts()
    fitting = {key: "[…]" if len(text) > LONGEST_VALUE else text for key, text in texts.items()}
    return urlencode({"v": FORMAT_VERSION, "view": texts["view"], **fitting}, safe=",")


def open_link(exploration: Exploration, arguments: dict[str, list[bytes]]) -> list[str]:
    """Apply a request's query arguments. Returns a complaint about each that was not used."""
    texts = {key: values[-1].decode(errors="replace") for key, values in arguments.items()}
    newer = version_complaint(texts.pop("v", FORMAT_VERSION))
    ours = {key: text for key, text in texts.items() if not key.startswith(("bokeh-", "utm_"))}
    return ([newer] if newer else []) + exploration.apply(ours)
