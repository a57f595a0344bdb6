"""A second opinion on a fit, which shares no code with the package's solvers or closed forms."""

import math
import warnings

import cvxpy as cp
import numpy as np

import wdro_explorer as wx
from wdro_explorer.problem.checks import Array

CONIC = {"svm": lambda m: cp.pos(1 - m), "logistic": lambda m: cp.logistic(-m)}
PLAIN = {"svm": lambda m: np.maximum(1 - m, 0), "logistic": lambda m: np.logaddexp(0, -m)}


def worst_case_loss(problem: wx.Problem, theta: Array, intercept: float) -> float:
    """Straight from the definitions. A classifier tries each λ at which a flip breaks even."""
    eps, kappa, y = problem.eps, problem.kappa, problem.targets
    scores, w = problem.X @ theta + intercept, problem.cost.metric.over_root(theta)
    largest = np.abs(w).max()
    steepness = largest and largest * np.linalg.norm(w / largest, problem.cost.q)
    if problem.loss.name == "ols":
        rmse = math.sqrt(np.mean((scores - y) ** 2))
        return (rmse + math.sqrt(eps * (steepness**2 + 1 / kappa))) ** 2
    if problem.loss.name == "lad":
        return np.abs(scores - y).mean() + eps * max(steepness, 1 / kappa)
    kept, flipped = (PLAIN[problem.loss.name](sign * y * scores) for sign in (1, -1))
    if kappa == math.inf:
        return kept.mean() + eps * steepness
    lams = np.unique(np.maximum((flipped - kept) / (kappa or math.inf), steepness))
    return min(
        eps * lam + np.maximum(kept, flipped - kappa * lam).mean() for lam in [steepness, *lams]
    )


def baseline(problem: wx.Problem) -> float:
    """V₀, the empirical loss of the best constant."""
    y, ordinary = problem.targets, problem.replace(eps=0, kappa=math.inf)
    levels = [0.0]
    if problem.fit_intercept:
        levels += [y.mean(), np.median(y)]
        if problem.loss.classifies:
            levels.append(math.log((y > 0).sum() / (y < 0).sum()))
    return min(worst_case_loss(ordinary, np.zeros(problem.d), level) for level in levels)


def rival_value(problem: wx.Problem) -> float:
    """The worst-case loss of the model that a plain cvxpy formulation finds, or ∞ if it fails."""
    eps, kappa, y, name = problem.eps, problem.kappa, problem.targets, problem.loss.name
    centre = problem.X.mean(axis=0) * problem.fit_intercept
    spread = np.sqrt(((problem.X - centre) ** 2).mean(axis=0))
    spread[spread <= 1e-12 * np.abs(centre)] = 1.0
    unit = 1.0 if problem.loss.classifies else y.std() or 1.0

    u, b, lam = cp.Variable(problem.d), cp.Variable(), cp.Variable()
    scores = (problem.X - centre) / spread @ u + b * problem.fit_intercept
    w = problem.cost.metric.over_root(np.diag(1 / spread)).T @ u
    q = problem.cost.q
    steepness = cp.norm(w, q) if q in (1, 2, math.inf) else cp.pnorm(w, q, approx=False)
    if name == "ols":
        growth = cp.norm(cp.hstack([lam, kappa**-0.5 / unit]))
        objective = cp.norm(scores - y / unit) / math.sqrt(problem.n) + math.sqrt(eps) * growth
    elif name == "lad":
        objective = cp.mean(cp.abs(scores - y / unit)) + eps * cp.maximum(lam, 1 / kappa / unit)
    else:
        margins = cp.multiply(y, scores)
        losses = CONIC[name](margins)
        if kappa < math.inf:
            losses = cp.maximum(losses, CONIC[name](-margins) - kappa * lam)
        objective = cp.mean(losses) + eps * lam
    try:
        with warnings.catch_warnings(action="ignore"):
            cp.Problem(cp.Minimize(objective), [steepness <= lam]).solve(solver="CLARABEL")
    except cp.SolverError:
        return math.inf
    if u.value is None:
        return math.inf
    theta = unit * u.value / spread
    return worst_case_loss(problem, theta, unit * b.value * problem.fit_intercept - centre @ theta)


def faults(fit: wx.Fit, rival: float) -> list[str]:
    """Every promise that `fit` breaks, given the value of a rival model."""
    problem = fit.problem
    rounding = 1e-14 * np.abs(problem.targets).max()
    tolerance = 1e-6 * max(fit.value, baseline(problem) / 100) + rounding**problem.power
    recomputed = worst_case_loss(problem, fit.theta, fit.intercept)
    promises = {
        "value is not the model's worst-case loss": abs(fit.value - recomputed) <= tolerance / 100,
        "gap is outside the tolerance": 0 <= fit.gap <= tolerance,
        "a rival is better": fit.value <= rival + tolerance,
        "a rival beats the lower bound": fit.lower_bound <= rival + tolerance / 100,
    }
    return [fault for fault, kept in promises.items() if not kept]
