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

from ..problem.errors import Cancelled
from ..problem.progress import Progress, ProgressCallback
from .connection import change_page, is_served
from .turns import TURNS

Job = Callable[[ProgressCallback], Any]
"""Runs on a thread, so it must use only values that were captured when it was made."""

PATIENCE = 0.4
"""Seconds after which a job counts as long: it shows progress, and gives way to a newer one."""

NO_NEWS = Progress(0, 0)
"""Reported for a job that has become long, in case it says nothing itself."""

_IN_PLACE = ContextVar("in_place", default=False)


class Worker:
    """Calls `prepare` for a job, then `show` with its result or `fail` with its exception.

    Those, and `report`, run under the page's lock. In a script, jobs run in place.

    Attributes:
        pace: The least seconds between two results, for an animation.
    """

    def __init__(
        self,
        prepare: Callable[[], Job],
        show: Callable[[Any], None],
        fail: Callable[[Exception], None],
        report: Callable[[Progress], None],
    ) -> None:
        self._prepare, self._show, self._fail, self._report = prepare, show, fail, report
        self.pace = self._finished_at = 0.0
        self._job: Job | None = None
        self._dirty = self._stopped = False
        self._document = pn.state.curdoc  # a shared model may be changed from another's page

    @property
    def busy(self) -> bool:
        return self._job is not None

    def request(self) -> None:
        self._dirty, self._stopped = True, False
        while self._dirty and not self.busy:
            self._start(scheduler(self._document))

    def stop(self) -> None:
        """Cancel the running job at its next report, and drop its result."""
        self._dirty, self._stopped = False, True

    def _start(self, schedule: Callable[..., None] | None) -> None:
        self._dirty = False
        try:
            job = self._job = self._prepare()
        except Exception as error:
            self._fail(error)
            return
        if schedule is None:
            self._finish(self._attempt(job, lambda _: None), resume=False)
            return
        progress = self._reporter(job, schedule)

        def work() -> None:
            with TURNS.take():
                conclude = self._attempt(job, progress)
            wait = self._finished_at + self.pace - time.monotonic()
            schedule(partial(self._finish, conclude, resume=True), after=wait)

        threading.Thread(target=work, daemon=True).start()

    def _reporter(self, job: Job, schedule: Callable[..., None]) -> ProgressCallback:
        started = reported = time.monotonic()

        def is_running() -> bool:
            return self._job is job and not self._stopped

        def tell(progress: Progress) -> None:
            if is_running():
                self._report(progress)

        def report(progress: Progress) -> None:
            nonlocal reported
            now = time.monotonic()
            if self._stopped or (self._dirty and now - started > PATIENCE):
                raise Cancelled
            if now - reported > PATIENCE:
                reported = now
                schedule(partial(tell, progress))

        schedule(partial(tell, NO_NEWS), after=PATIENCE, wanted=is_running)
        return report

    def _attempt(self, job: Job, progress: ProgressCallback) -> Callable[[], None]:
        try:
            return partial(self._show, job(progress))
        except Cancelled:
            return lambda: None
        except Exception as error:
            return partial(self._fail, error)

    def _finish(self, conclude: Callable[[], None], resume: bool) -> None:
        self._finished_at = time.monotonic()
        try:
            if not self._stopped:
                conclude()
        except Exception as error:
            self._fail(error)
        finally:
            self._job = None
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
    """A function, safe on any thread, that runs a callback where this user's page may change.

    It takes the callback, and optionally the seconds to run it `after` if it is then `wanted()`.
    """
    if _IN_PLACE.get():
        return None
    page = next(filter(is_served, (document, pn.state.curdoc)), None)
    if page is not None:
        loop = page.session_context.server_context.application_context.io_loop.asyncio_loop
    else:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return None

    def schedule(
        callback: Callable[[], None], after: float = 0.0, wanted: Callable[[], bool] = lambda: True
    ) -> None:
        # Through the loop: adding a page's callback from a thread races with Panel's held events.
        run = callback if page is None else partial(change_page, page, callback)
        loop.call_soon_threadsafe(loop.call_later, after, lambda: wanted() and run())

    return schedule
