"""Tracing many splits. They are drawn beforehand, so it does not matter where each one runs."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...problem.checks import Array
from ...problem.progress import ProgressCallback
from ..kernels import Kernel
from .grid import frozen
from .parallel import run_jobs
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
    trial, jobs = partial(_trial, radii, kernel), list(product(problems, splits))
    curves = run_jobs(trial, jobs, len(radii), n_jobs, progress)
    shape = (2, len(problems), len(splits), len(radii))
    return Trials(*frozen(np.stack(curves, axis=1).reshape(shape)))


def _trial(
    radii: Array,
    kernel: Kernel | None,
    problem: Any,
    split: Split,
    progress: ProgressCallback | None,
) -> Array:
    fits, held_out_loss = fit_split(problem, split, radii, kernel, progress)
    return np.array([fits.values, held_out_loss])
