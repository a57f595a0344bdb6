"""Scoring a model on rows it was not posed on, and fitting the ordinary model to compare with."""

import math
from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from ...methods.solving import evaluate, solve
from ...problem.checks import Array
from ...problem.fit import Fit
from ...problem.kinds import require_kind
from ...problem.problem import Problem

STANDARD_ERRORS = 2.0
"""A difference in loss counts as real beyond this many standard errors."""


def linear_fit(fit: Fit) -> Fit:
    require_kind("fit", fit, Fit, "a linear model from solve or evaluate")
    return fit


def ordinary_fit(problem: Problem) -> Fit:
    """The model with the least loss on the data itself."""
    return solve(_without_ball(problem))


class OrdinaryFits:
    """Ordinary fits by key. They do not depend on the ball, so they outlast a change of it."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[Array, float]] = {}

    def fit(self, key: Hashable, problem: Problem) -> Fit:
        if key not in self._known:
            found = ordinary_fit(problem)
            self._known[key] = found.theta, found.intercept
        return evaluate(_without_ball(problem), *self._known[key])


def _without_ball(problem: Problem) -> Problem:
    return problem.replace(eps=0.0, kappa=math.inf, power=None, support=None)


def mistakes(fit: Fit, features: Array, targets: Array) -> NDArray[np.bool_]:
    """Where `fit.predict` is wrong. A score of exactly 0 predicts the negative class."""
    return (features @ fit.theta + fit.intercept > 0) != (targets > 0)


def standard_error(differences: Array) -> float:
    """Of their mean. One difference alone shows nothing."""
    n = len(differences)
    return float(differences.std(ddof=1)) / math.sqrt(n) if n > 1 else math.inf


def advantage_sign(ordinary_loss: float, loss: float, error: float) -> int:
    """+1 if `loss` is clearly the lower, −1 if clearly the higher, and otherwise 0.

    Below a thousandth of the loss, a difference is not worth a verdict however steady it is.
    """
    gain = ordinary_loss - loss
    clear = abs(gain) > max(STANDARD_ERRORS * error, 1e-3 * max(ordinary_loss, loss))
    return int(np.sign(gain)) if clear else 0
