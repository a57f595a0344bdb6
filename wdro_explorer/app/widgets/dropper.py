"""A place to drop a file, or browse for one. It keeps nothing once the file is handed over."""

from collections.abc import Callable
from typing import Any

import panel as pn

from ...studies.files import limits
from .control import HERE

LOOK = (HERE / "dropper.css").read_text(encoding="utf-8")
CHUNK_BYTES = 2_000_000  # other users' events get their turn between chunks

Receiver = Callable[[str, bytes], object]
Refuser = Callable[[Exception], object]


class Dropper(pn.widgets.FileDropper):
    """Panel's own would keep every upload, decode some as text, and trust the page about size."""

    def __init__(self, receive: Receiver, refuse: Refuser, **params: Any) -> None:
        super().__init__(**params)
        self._receive, self._refuse = receive, refuse
        self._name = ""
        self._chunks: list[bytes] = []

    def _process_event(self, event: Any) -> None:
        if event.event_name == "upload_event":
            try:
                self._collect(event.data)
            except ValueError as refusal:
                self._chunks = []
                self._refuse(refusal)

    def _collect(self, part: dict[str, Any]) -> None:
        if part["chunk"] == 1:
            self._name, self._chunks = part["name"], []
        if part["chunk"] != len(self._chunks) + 1 or part["name"] != self._name:
            return  # the rest of a file that was refused, or replaced by another
        self._chunks.append(part["data"])
        limits.check_size(sum(map(len, self._chunks)))
        if part["chunk"] == part["total_chunks"]:
            content, self._chunks = b"".join(self._chunks), []
            self._receive(self._name, content)


def dropper(label: str, receive: Receiver, refuse: Refuser) -> Dropper:
    """Calls `receive(file name, content)` on the event loop, so leave the reading to a job.

    Args:
        refuse: Gets the error for a file over the size limit, and any ValueError from `receive`.
            A view passes its `complain`.
    """
    return Dropper(
        receive,
        refuse,
        label=label,
        max_file_size=f"{limits.MAX_BYTES // 1_000_000}MB",
        chunk_size=CHUNK_BYTES,
        previews=[],
        stylesheets=[LOOK],
        width=None,
        margin=0,
    )
