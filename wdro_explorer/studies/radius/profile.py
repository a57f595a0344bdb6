"""The profile-function rule of Blanchet, Kang and Murthy (2019), which needs no solve.

The profile function Rₙ is the least transport cost from the data to a distribution for which the
true θ is optimal. A ball of its upper quantile holds such a distribution with that confidence. For
large n, with Z normal and having the features' second moments, Rₙ is stochastically at most

    ‖Σ^½ Z‖_p / √n             for logistic loss, and
    π/(π − 2) · ‖Σ^½ Z‖²_p / n   for squared loss with normal errors.

The norm is the ground norm. An intercept is free to adjust, which takes the mean out of the
features, so Z then has their covariance. `benchmarks.radius_coverage` checks both by simulation.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from ...problem.checks import Array, number
from ...problem.errors import InputError
from ...problem.losses import LOGISTIC, SQUARED
from ...problem.problem import Problem
from ...problem.risk import has_closed_form
from .grid import frozen
from .splits import generator

BOUND_FACTORS = {LOGISTIC.name: 1.0, SQUARED.name: math.pi / (math.pi - 2)}
DRAWS = 10_000


@dataclass(frozen=True, eq=False, kw_only=True)
class ProfileRadius:
    """`eps` is the `confidence` quantile of `draws`, a sorted sample of the bound on Rₙ."""

    eps: float
    confidence: float
    draws: Array = field(repr=False)


def profile_radius(problem: Problem, *, confidence: float = 0.95, seed: int = 0) -> ProfileRadius:
    """A radius at which the true θ is optimal for some distribution in the ball.

    It assumes independent rows, many more rows than features, and that the linear model is true.
    """
    _require_covered(problem)
    confidence = number("confidence", confidence, 0, 0.999, "(]")
    features = problem.X - problem.X.mean(axis=0) if problem.fit_intercept else problem.X
    root = np.asarray(np.linalg.qr(features, mode="r")) / math.sqrt(problem.n)
    normals = generator(seed).standard_normal((DRAWS, len(root))) @ root
    costs = problem.cost.of_moves(normals / math.sqrt(problem.n))
    draws = BOUND_FACTORS[problem.loss.name] * np.sort(costs)
    return ProfileRadius(
        eps=float(np.quantile(draws, confidence)), confidence=confidence, draws=frozen(draws)
    )


def _require_covered(problem: Problem) -> None:
    scope = (
        f"the profile rule covers {' and '.join(BOUND_FACTORS)} loss with kappa = ∞, "
        "the default power and no support"
    )
    if not isinstance(problem, Problem):
        raise InputError("problem", f"cannot be a {type(problem).__name__}: {scope}")
    if problem.loss.name not in BOUND_FACTORS:
        raise InputError("loss", f"cannot be {problem.loss.name}: {scope}")
    if problem.kappa < math.inf:
        raise InputError("kappa", f"cannot be {problem.kappa:g}: {scope}")
    if not has_closed_form(problem):
        argument = "power" if problem.support is None else "support"
        raise InputError(argument, f"must be left at its default: {scope}")
