"""A place to drop a file, or browse for one. It keeps nothing once the file is handed over.

Panel's own FileDropper keeps every upload, and fails on the page if it is removed as it animates.
"""

from collections.abc import Callable
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from ...problem.errors import InputError
from ...studies.files import limits
from .control import HERE

Receiver = Callable[[str, bytes], object]
Refuser = Callable[[Exception], object]


class Dropper(JSComponent):
    """Calls `receive(file name, content)` on the event loop, so leave the reading to a job.

    `refuse` gets the error for a file over the size limit, and any ValueError from `receive`.
    A view passes its `complain`.
    """

    label = param.String("")
    limit = param.Integer(limits.MAX_BYTES, doc="The page sends one chunk of a larger file.")

    _esm = (HERE / "dropper.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [(HERE / "dropper.css").read_text(encoding="utf-8")]

    def __init__(self, label: str, receive: Receiver, refuse: Refuser) -> None:
        super().__init__(label=label, margin=0)
        self._receive, self._refuse = receive, refuse
        self._chunks: list[bytes] = []

    def _handle_msg(self, data: dict[str, Any]) -> None:
        try:
            self._collect(**data)
        except ValueError as refusal:
            self._chunks = []
            self._refuse(refusal)

    def _collect(self, name: str, size: int, offset: int, data: bytes | None) -> None:
        if data is None:
            raise InputError("file", "cannot be opened by the browser: is it a folder, or in use?")
        if offset == 0:
            self._chunks = []
        if offset != sum(map(len, self._chunks)):
            return  # the rest of a file that was refused
        limits.check_size(max(size, offset + len(data)))
        self._chunks.append(data)
        if offset + len(data) >= size:
            content, self._chunks = b"".join(self._chunks), []
            self._receive(name, content)
