"""Solving a linear model through cvxpy."""

import math
from dataclasses import replace

import numpy as np

from ...problem.checks import Array
from ...problem.fit import Fit
from ...problem.losses import LipschitzLoss
from ...problem.path import RadiusPath
from ...problem.problem import Problem
from ...problem.progress import ProgressCallback
from ...problem.risk import worst_case_risk


def evaluate(problem: Problem, theta: Array, intercept: float) -> Fit:
    t = problem.loss.argument(problem.X @ theta + intercept, problem.targets)
    value, lam = worst_case_risk(problem, t, problem.cost.steepness(theta))
    return Fit(problem=problem, theta=theta, intercept=intercept, lam=lam, value=value)


def solve(problem: Problem, solver: str, progress: ProgressCallback | None) -> Fit:
    import cvxpy as cp

    loss, y, kappa = problem.loss, problem.targets, problem.kappa
    w, b, lam = cp.Variable(problem.d), cp.Variable(), cp.Variable()
    scores = problem.cost.metric.times_root(problem.X) @ w + b * problem.fit_intercept
    t = cp.multiply(y, scores) if loss.classifies else scores - y
    constraints = [cp.norm(w, problem.cost.q) <= lam]
    if isinstance(loss, LipschitzLoss):
        losses = loss.conic(cp, t)
        if not loss.classifies:
            constraints.append(lam >= 1 / kappa)
        elif kappa < math.inf:
            losses = cp.maximum(losses, loss.conic(cp, -t) - kappa * lam)
        objective = cp.mean(losses) + problem.eps * lam
    else:
        growth = cp.norm(cp.hstack([lam, kappa**-0.5]))
        objective = cp.norm(t) / math.sqrt(problem.n) + math.sqrt(problem.eps) * growth
    cp.Problem(cp.Minimize(objective), constraints).solve(solver="CLARABEL")
    theta = problem.cost.metric.times_root(np.where(np.abs(w.value) < 1e-8, 0.0, w.value))
    return replace(evaluate(problem, theta, float(b.value) * problem.fit_intercept), solver="cvxpy")


def solve_path(
    problem: Problem, radii: Array, solver: str, progress: ProgressCallback | None
) -> RadiusPath[Fit]:
    return RadiusPath(radii, tuple(solve(problem.replace(eps=e), solver, None) for e in radii))
