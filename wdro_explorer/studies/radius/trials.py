"""Tracing many splits through joblib, so that one call runs on a core, on several or on Dask.

The splits are drawn before any work is sent out, so the result does not depend on where it runs.
"""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from ...problem.checks import Array
from ...problem.progress import Progress, ProgressCallback
from ..kernels import Kernel
from .grid import frozen
from .splits import Split
from .trace import fit_split


class Trials(NamedTuple):
    """Arrays indexed by problem, split and radius."""

    guarantee: Array
    held_out_loss: Array


def run_trials(
    problems: Sequence[Any],
    splits: Sequence[Split],
    radii: Array,
    kernel: Kernel | None,
    n_jobs: int | None,
    progress: ProgressCallback | None,
) -> Trials:
    """Trace every problem on every split. Progress counts solves."""
    jobs = list(product(problems, splits))

    def report(finished_jobs: int, within: Progress) -> None:
        if progress:
            done = finished_jobs * len(radii) + within.done * len(radii) // within.total
            progress(Progress(done, len(jobs) * len(radii)))

    # Only a job in this thread can report, and so be cancelled, between its solves.
    is_local = effective_n_jobs(n_jobs) == 1
    report(0, Progress(0, 1))
    outcomes = Parallel(n_jobs, return_as="generator")(
        delayed(_trial)(*job, radii, kernel, partial(report, index) if is_local else None)
        for index, job in enumerate(jobs)
    )
    curves = []
    with closing(outcomes):
        for outcome in outcomes:
            curves.append(outcome)
            report(len(curves), Progress(0, 1))
    shape = (2, len(problems), len(splits), len(radii))
    return Trials(*frozen(np.stack(curves, axis=1).reshape(shape)))


def _trial(
    problem: Any,
    split: Split,
    radii: Array,
    kernel: Kernel | None,
    progress: ProgressCallback | None,
) -> Array:
    fits, held_out_loss = fit_split(problem, split, radii, kernel, progress)
    return np.array([fits.values, held_out_loss])
