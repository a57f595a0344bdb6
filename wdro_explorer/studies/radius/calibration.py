"""Choosing the smallest ε whose guarantee can be believed.

Each resample trains on some rows and checks whether the worst-case loss it promised was at least
the loss on the others. The share of resamples where it was is that radius's coverage.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from ...problem.checks import Array, number, whole_number
from ...problem.errors import InputError
from ...problem.progress import ProgressCallback
from ..kernels import Kernel
from .grid import frozen, read_radii
from .splits import resampled_splits
from .trials import run_trials

USUAL_RESAMPLES = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration:
    """Coverage along `radii`.

    Attributes:
        eps: The smallest radius whose coverage reaches `confidence`. None if none does: past the
            critical radius the guarantee stops growing.
        guarantees: The worst-case losses, indexed by resample and radius, like `held_out_losses`.
    """

    eps: float | None
    confidence: float
    radii: Array = field(repr=False)
    coverage: Array = field(repr=False)
    guarantees: Array = field(repr=False)
    held_out_losses: Array = field(repr=False)


def calibrate_radius(
    problem: Any,
    radii: ArrayLike | int = 30,
    *,
    confidence: float = 0.9,
    resamples: int | None = None,
    seed: int = 0,
    kernel: Kernel | None = None,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> Calibration:
    """The smallest radius whose guarantee covers held-out loss in a share `confidence` of trials.

    `resamples` must be at least 1/(1 − confidence). By default it is that or 50, whichever is more.
    The other arguments are those of `cross_validate`.
    """
    confidence = number("confidence", confidence, 0, 0.999, "(]")
    fewest = math.ceil(round(1 / (1 - confidence), 6))
    count = max(USUAL_RESAMPLES, fewest) if resamples is None else resamples
    if whole_number("resamples", count, 1) < fewest:
        raise InputError(
            "resamples", f"must be at least {fewest} to show a confidence of {confidence:g}"
        )
    splits = resampled_splits(problem, count, seed)
    grid = read_radii(problem, radii, kernel)
    (guarantees,), (losses,) = run_trials([problem], splits, grid, kernel, n_jobs, progress)

    # A constant classifier's guarantee can equal its held-out loss but for rounding.
    coverage = (losses <= guarantees + 1e-9 * abs(guarantees)).mean(axis=0)
    covering = grid[coverage >= confidence]
    return Calibration(
        eps=float(covering[0]) if covering.size else None,
        confidence=confidence,
        radii=grid,
        coverage=frozen(coverage),
        guarantees=guarantees,
        held_out_losses=losses,
    )
