"""The classic experiment: does a positive radius help, and when does its guarantee hold?

Each repetition draws a fresh sample from the Gaussian market and solves it at every radius. The
market is known, so each portfolio's true cost is exact.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from ...methods.solving import solve_path
from ...problem.checks import Array, finite_array, whole_number
from ...problem.decisions import Portfolio
from ...problem.progress import Progress, ProgressCallback, progress_callback
from .markets import MOST_PERIODS, classic_returns, true_cost, true_optimum

RADII = (0.0, *np.geomspace(1e-3, 1, 13))


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassicExperiment:
    """Arrays indexed by repetition and radius, and for `weights` also by asset.

    Attributes:
        guarantees: Each portfolio's worst-case cost.
        costs: Its true cost.
        best_possible: The true cost of the best portfolio there is.
    """

    radii: Array = field(repr=False)
    weights: Array = field(repr=False)
    guarantees: Array = field(repr=False)
    costs: Array = field(repr=False)
    best_possible: float

    @property
    def mean_weights(self) -> Array:
        return self.weights.mean(axis=0)

    @property
    def mean_cost(self) -> Array:
        return self.costs.mean(axis=0)

    @property
    def cost_band(self) -> Array:
        """The 20% and 80% quantiles of the true cost at each radius."""
        return np.quantile(self.costs, [0.2, 0.8], axis=0)

    @property
    def reliability(self) -> Array:
        """The share of repetitions whose true cost is within the guarantee."""
        return (self.costs <= self.guarantees).mean(axis=0)

    @property
    def best_radius(self) -> float:
        """The smallest radius, unless another beats it by more than the solver's rounding."""
        costs, smallest = self.mean_cost, self.radii.argmin()
        is_beaten = costs[smallest] - costs.min() > 1e-5 * abs(costs[smallest])
        return float(self.radii[costs.argmin() if is_beaten else smallest])

    def joined(self, later: Sequence[Self]) -> Self:
        """With the repetitions of more runs of the same experiment."""
        arrays = {
            name: np.concatenate([getattr(run, name) for run in (self, *later)])
            for name in ("weights", "guarantees", "costs")
        }
        return replace(self, **arrays)  # type: ignore[arg-type]


def classic_experiment(
    n: int = 30,
    radii: ArrayLike = RADII,
    *,
    repetitions: int = 200,
    alpha: float = 0.2,
    rho: float = 10,
    p: float = 1,
    seed: int = 0,
    skip: int = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> ClassicExperiment:
    """Solve `repetitions` samples of `n` periods each, at every radius.

    Args:
        skip: Repetitions to pass over first, so that an experiment can be run in parts.
        n_jobs: As in joblib. The result does not depend on it.
        progress: Called as repetitions finish. Raise `Cancelled` in it to stop.
    """
    n, progress = whole_number("n", n, 1, MOST_PERIODS), progress_callback(progress)
    count = whole_number("repetitions", repetitions, 1, MOST_PERIODS // n)
    grid = finite_array("radii", radii)
    total = count + whole_number("skip", skip, 0, MOST_PERIODS // n - count)
    draws = classic_returns(n * total, seed).to_numpy().reshape(total, n, -1)[-count:]
    first = Portfolio(draws[0], alpha=alpha, rho=rho, p=p, ordered=False)
    outcomes = Parallel(n_jobs, return_as="generator")(
        delayed(_repetition)(first.replace(returns=draw), grid) for draw in draws
    )
    finished = []
    with closing(outcomes):
        for outcome in outcomes:
            finished.append(outcome)
            if progress:
                progress(Progress(len(finished), count))
    weights, guarantees = map(np.array, zip(*finished, strict=True))
    return ClassicExperiment(
        radii=grid,
        weights=weights,
        guarantees=guarantees,
        costs=true_cost(weights, alpha, rho),
        best_possible=_best_possible(first.alpha, first.rho),
    )


@lru_cache(maxsize=64)
def _best_possible(alpha: float, rho: float) -> float:
    return float(true_cost(true_optimum(alpha, rho), alpha, rho))


def _repetition(problem: Portfolio, radii: Array) -> tuple[Array, Array]:
    path = solve_path(problem, radii)
    return np.array([fit.weights for fit in path]), path.values
