"""Keeping the exploration in the page's address, so that the address is a link to it."""

import time
from typing import Any
from urllib.parse import urlencode

import panel as pn
import param
from panel.custom import JSComponent

from ..studies.dataset import Dataset
from .exploration import Exploration
from .lessons import LESSONS
from .saving import FORMAT_VERSION, version_complaint
from .worker import scheduler

SETTLE_SECONDS = 0.7
LONGEST_VALUE = 4000
"""Servers refuse very long addresses. A longer value is reported as missing when the link opens."""
SERVED_DATA = "served"
"""Stands for the data that every visitor to this server starts on."""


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
        self._exploration, self._schedule = exploration, scheduler(pn.state.curdoc)
        self._served = exploration.own_data
        self._changed_at: float | None = None

    def follow(self, *_: Any) -> None:
        """Write the address once the settings have come to rest."""
        waiting, self._changed_at = self._changed_at is not None, time.monotonic()
        if not waiting:
            self._write_if_settled()

    def _write_if_settled(self) -> None:
        remaining = (self._changed_at or 0) + SETTLE_SECONDS - time.monotonic()
        if remaining > 0 and self._schedule:
            self._schedule(self._write_if_settled, after=remaining)
        else:
            self._changed_at, self.query = None, link_query(self._exploration, self._served)


def link_query(exploration: Exploration, served: Dataset | None = None) -> str:
    """Every setting is written, defaults too, so a link outlives a change of defaults."""
    texts = exploration.texts()
    if exploration.robust.dataset is served:
        texts["data"] = SERVED_DATA
    fitting = {key: "[…]" if len(text) > LONGEST_VALUE else text for key, text in texts.items()}
    return urlencode({"v": FORMAT_VERSION, "view": texts["view"], **fitting}, safe=",")


def open_link(exploration: Exploration, arguments: dict[str, list[bytes]]) -> list[str]:
    """Apply a request's query arguments. Returns a complaint about each that was not used."""
    texts = {key: values[-1].decode(errors="replace") for key, values in arguments.items()}
    if texts.get("data") == SERVED_DATA and exploration.own_data is not None:
        del texts["data"]
    if "v" not in texts and texts.get("lesson") in LESSONS:  # typed, so it lacks the settings
        exploration.open_lesson(texts["lesson"])
    newer = version_complaint(texts.pop("v", FORMAT_VERSION))
    ours = {key: text for key, text in texts.items() if not key.startswith(("bokeh-", "utm_"))}
    return ([newer] if newer else []) + exploration.apply(ours)
