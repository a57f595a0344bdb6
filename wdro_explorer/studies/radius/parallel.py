"""Running jobs through joblib, so that one call runs on a core, on several or on Dask."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from ...problem.errors import InputError
from ...problem.progress import Progress, ProgressCallback, progress_callback

Outcome = TypeVar("Outcome")


def run_jobs(
    work: Callable[..., Outcome],
    jobs: Sequence[tuple[Any, ...]],
    steps: int,
    n_jobs: int | None,
    progress: ProgressCallback | None,
) -> list[Outcome]:
    """`work(*job, progress=...)` for each job, in order. Each counts as `steps` of the progress."""
    callback, workers = progress_callback(progress), _read_n_jobs(n_jobs, len(jobs))

    def report(finished: int, within: Progress) -> None:
        if callback:
            done = finished * steps + within.done * steps // within.total
            callback(Progress(done, len(jobs) * steps))

    # Only a job in this thread can report, and so be cancelled, between its solves.
    is_local = callback is not None and effective_n_jobs(workers) == 1
    report(0, Progress(0, 1))
    running = Parallel(workers, return_as="generator")(
        delayed(work)(*job, progress=partial(report, index) if is_local else None)
        for index, job in enumerate(jobs)
    )
    outcomes = []
    with closing(running):
        for outcome in running:
            outcomes.append(outcome)
            report(len(outcomes), Progress(0, 1))
    return outcomes


def _read_n_jobs(n_jobs: Any, most: int) -> int | None:
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, Integral) or isinstance(n_jobs, bool) or n_jobs == 0:
        raise InputError(
            "n_jobs", f"must be a count of workers, -1 for every core, or None, not {n_jobs!r}"
        )
    return min(int(n_jobs), most)
