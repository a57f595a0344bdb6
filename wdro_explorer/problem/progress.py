"""How long computations report on themselves."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """`done` of at most `total` units of work; `gap` is the gap still open, where one is known."""

    done: int
    total: int
    gap: float | None = None


ProgressCallback = Callable[[Progress], object]
