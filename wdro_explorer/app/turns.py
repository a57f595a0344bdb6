"""Letting all users' short jobs run one after another.

Side by side they only pass the interpreter's lock back and forth, and all finish late.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

HEAD_START = 0.015
"""Seconds for which a job may keep the next one waiting. So a long job stalls nobody."""


class Turns:
    def __init__(self) -> None:
        self._queue, self._latest = threading.Lock(), threading.Event()
        self._latest.set()

    @contextmanager
    def take(self) -> Iterator[None]:
        with self._queue:
            self._latest.wait(HEAD_START)
            self._latest = done = threading.Event()
        try:
            yield
        finally:
            done.set()


TURNS = Turns()
