"""Timing and reporting shared by the benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def timed(work: Callable[[], Result], budget: float = 0.3, least: int = 1) -> tuple[float, Result]:
    """Median CPU seconds of `work` on one thread, over `least` runs, or `budget` seconds."""
    seconds: list[float] = []
    with threadpool_limits(1):
        while len(seconds) < least or (sum(seconds) < budget and len(seconds) < 25):
            start = time.process_time()
            result = work()
            seconds.append(time.process_time() - start)
    return statistics.median(seconds), result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, row by row as the rows are measured."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
