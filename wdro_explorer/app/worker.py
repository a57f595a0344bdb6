"""Running one user's computations off the event loop.

There is at most one job at a time, and a change made during it starts another when it ends. So a
drag skips the values it outran and always finishes on its last one.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import panel as pn
from panel.io.state import set_curdoc

from ..problem.errors import Cancelled
from ..problem.progress import Progress, ProgressCallback
from .turns import TURNS

Job = Callable[[ProgressCallback], Any]
"""Runs on a thread, so it must use only values that were captured when it was made."""

PATIENCE = 0.4
"""Seconds after which a job counts as long: it shows progress, and gives way to a newer one."""

_IN_PLACE = ContextVar("in_place", default=False)


class Worker:
    """Calls `prepare` for a job, then `show` with its result or `fail` with its exception.

    Those, and `report`, run on the event loop. With no loop, as in a script, jobs run in place.
    """

    def __init__(
        self,
        prepare: Callable[[], Job],
        show: Callable[[Any], None],
        fail: Callable[[Exception], None],
        report: Callable[[Progress], None],
    ) -> None:
        self._prepare, self._show, self._fail, self._report = prepare, show, fail, report
        self._running = self._dirty = self._stopped = False
        self._document = pn.state.curdoc  # a shared model may be changed from another's page

    @property
    def busy(self) -> bool:
        return self._running

    def request(self) -> None:
        self._dirty, self._stopped = True, False
        while self._dirty and not self._running:
            self._start(scheduler(self._document))

    def stop(self) -> None:
        """Cancel the running job at its next report, and drop its result."""
        self._dirty, self._stopped = False, True

    def _start(self, schedule: Callable[..., None] | None) -> None:
        self._dirty = False
        try:
            job = self._prepare()
        except Exception as error:
            self._fail(error)
            return
        self._running = True
        if schedule is None:
            self._finish(self._attempt(job, lambda _: None), resume=False)
            return
        progress = self._reporter(schedule)

        def work() -> None:
            with TURNS.take():
                conclude = self._attempt(job, progress)
            schedule(partial(self._finish, conclude, resume=True))

        threading.Thread(target=work, daemon=True).start()

    def _reporter(self, schedule: Callable[..., None]) -> ProgressCallback:
        started = reported = time.monotonic()

        def report(progress: Progress) -> None:
            nonlocal reported
            now = time.monotonic()
            if self._stopped or (self._dirty and now - started > PATIENCE):
                raise Cancelled
            if now - reported > PATIENCE:
                reported = now
                schedule(lambda: self._report(progress) if self._running else None)

        return report

    def _attempt(self, job: Job, progress: ProgressCallback) -> Callable[[], None]:
        try:
            return partial(self._show, job(progress))
        except Cancelled:
            return lambda: None
        except Exception as error:
            return partial(self._fail, error)

    def _finish(self, conclude: Callable[[], None], resume: bool) -> None:
        try:
            if not self._stopped:
                conclude()
        except Exception as error:
            self._fail(error)
        finally:
            self._running = False
        if resume and self._dirty:
            self.request()


@contextmanager
def jobs_in_place() -> Iterator[None]:
    """Jobs requested inside run before the request returns, as they do with no event loop."""
    token = _IN_PLACE.set(True)
    try:
        yield
    finally:
        _IN_PLACE.reset(token)


def scheduler(document: Any = None) -> Callable[..., None] | None:
    """A function, safe on any thread, that runs a callback where this user's page may change."""
    if _IN_PLACE.get():
        return None
    for page in (document, pn.state.curdoc):
        if is_served(page):
            # Through the loop: adding a callback from a thread races with Panel's held events.
            loop = page.session_context.server_context.application_context.io_loop
            return partial(loop.add_callback, _on_next_tick, page)
    try:
        return asyncio.get_running_loop().call_soon_threadsafe  # type: ignore[return-value]
    except RuntimeError:
        return None


def is_served(document: Any) -> bool:
    """Whether this is a visitor's page, rather than a notebook's output or no page at all."""
    return document is not None and document.session_context is not None


def _on_next_tick(document: Any, callback: Callable[[], None]) -> None:
    def run() -> None:
        with set_curdoc(document):
            if pn.state.loaded:
                callback()
            else:  # Panel drops changes made between sending a page and hearing that it is ready
                pn.state.onload(partial(_on_next_tick, document, callback))

    if is_served(document):  # else the user has left
        document.add_next_tick_callback(run)
