"""How long computations report on themselves."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .errors import InputError


class Progress(NamedTuple):
    """`done` of at most `total` units of work; `gap` is the gap still open, where one is known."""

    done: int
    total: int
    gap: float | None = None


ProgressCallback = Callable[[Progress], object]


def progress_callback(value: Any) -> ProgressCallback | None:
    if value is not None and not callable(value):
        raise InputError("progress", f"must be a function of a Progress, or None, not {value!r}")
    return value
