"""A fixed model's worst-case loss, and a classifier's range of error rates, against ε.

Changing one prediction costs the cheaper of a move to the boundary and a flip. Buying the cheapest
first is optimal, so the error rate is piecewise linear in ε, with a knot for each sample.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...methods.solving import evaluate
from ...problem.checks import Array
from ...problem.fit import Fit
from ...problem.progress import Progress, ProgressCallback, progress_callback
from ...problem.risk import has_closed_form, worst_case_risk
from ..radius.grid import frozen, read_radii, typical_spread
from .scoring import linear_fit, mistakes


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskCurve:
    """Arrays along `radii`. The error rates are None for regression.

    Attributes:
        errors_are_exact: False with a `support`. The error rates then ignore its walls, so they
            only bound the true range from outside.
    """

    radii: Array
    worst_loss: Array
    empirical_loss: float
    worst_error: Array | None = None
    best_error: Array | None = None
    empirical_error: float | None = None
    errors_are_exact: bool = True


def risk_curve(
    fit: Fit, radii: ArrayLike | None = None, *, progress: ProgressCallback | None = None
) -> RiskCurve:
    """The model's risk at each radius, in rising order. The model itself stays as it is.

    By default the radii are 0, the fit's own, and a log grid up to where the model is useless.
    """
    problem, progress = linear_fit(fit).problem, progress_callback(progress)
    grid = _default_radii(fit) if radii is None else read_radii(problem, np.atleast_1d(radii), None)
    values = []
    for eps in grid:
        values.append(worst_loss(fit, float(eps)))
        if progress:
            progress(Progress(len(values), len(grid)))
    losses = frozen(values)
    if not problem.loss.classifies:
        return RiskCurve(radii=grid, worst_loss=losses, empirical_loss=fit.empirical_loss)
    wrong = mistakes(fit, problem.X, problem.targets)
    prices, error = prediction_prices(fit), float(wrong.mean())
    return RiskCurve(
        radii=grid,
        worst_loss=losses,
        empirical_loss=fit.empirical_loss,
        worst_error=frozen((wrong.sum() + _bought(prices, ~wrong, grid)) / problem.n),
        best_error=frozen((wrong.sum() - _bought(prices, wrong, grid)) / problem.n),
        empirical_error=error,
        errors_are_exact=problem.support is None,
    )


def worst_loss(fit: Fit, eps: float) -> float:
    problem = fit.problem.replace(eps=eps)
    if has_closed_form(problem):
        return worst_case_risk(problem, fit.arguments, fit.steepness).value
    return evaluate(problem, fit.theta, fit.intercept).value


def prediction_prices(fit: Fit) -> Array:
    """The cost of turning each sample from right to wrong, or back."""
    problem = fit.problem
    if fit.steepness == 0:
        return np.full(problem.n, problem.kappa)
    return np.minimum((np.abs(fit.arguments) / fit.steepness) ** problem.power, problem.kappa)


def _bought(prices: Array, on_offer: NDArray[np.bool_], radii: Array) -> Array:
    """How many samples each budget buys, the last of them in part."""
    offers = np.sort(prices[on_offer & (prices < math.inf)])
    paid = offers[offers > 0]
    bills = np.concatenate([[0.0], np.cumsum(paid)])
    return len(offers) - len(paid) + np.interp(radii * len(prices), bills, np.arange(len(bills)))


def _default_radii(fit: Fit) -> Array:
    problem = fit.problem
    if problem.loss.classifies:
        reach = float(prediction_prices(fit).mean())
    else:
        slope = max(fit.steepness**problem.power, 1 / problem.kappa)
        size = float(np.mean(np.abs(fit.arguments) ** problem.power))
        reach = 4 * size / slope if slope else 0.0
    if not 0 < reach < math.inf:
        reach = typical_spread(problem) ** problem.power
    top, bottom = max(reach, 2 * problem.eps), min(reach / 1000, problem.eps / 2 or math.inf)
    count = 60 if has_closed_form(problem) else 12
    return frozen(np.unique([0.0, problem.eps, *np.geomspace(bottom, top, count)]))
