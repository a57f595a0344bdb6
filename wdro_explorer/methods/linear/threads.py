"""Keeping BLAS to one thread while a solve of ordinary size runs.

Such a solve makes hundreds of small products. On a busy machine, waiting for a second thread at
each of them makes it ten times slower or worse.
"""

import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from threadpoolctl import ThreadpoolController

WORTH_THREADS = 2e9
"""The multiplications in one step above which more threads repay their cost."""


class _OneThread:
    """The limit is the whole process's, so the first solve in sets it and the last out lifts it."""

    def __init__(self) -> None:
        self.lock, self.solves = threading.Lock(), 0

    @cached_property
    def libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self.lock:
            if self.solves == 0:
                self.limit = self.libraries.limit(limits=1)
            self.solves += 1

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.solves -= 1
            if self.solves == 0:
                self.limit.restore_original_limits()


_ONE_THREAD = _OneThread()


def threads_for(n: int, d: int) -> AbstractContextManager[None]:
    return _ONE_THREAD if n * d * min(n, d) < WORTH_THREADS else nullcontext()
