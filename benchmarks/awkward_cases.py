"""Seeded awkward problems for the squared cost, walls, portfolios, orders and satisficing."""

import math
from typing import Any

import numpy as np

import wdro_explorer as wx
from wdro_explorer.problem.checks import Array

from .hard_cases import hard_problem

NORMS = (1, 1, 1.05, 1.5, 2, 2, 3, 20, math.inf, math.inf)


def squared_problem(seed: int) -> wx.Problem:
    return _of_loss("logistic", seed).replace(power=2)


def separable_problem(seed: int) -> wx.Problem:
    """Classes with a margin between them and a small budget, so the best loss is nearly 0."""
    rng = np.random.default_rng(seed)
    n, d = [(40, 2), (200, 2), (100, 10), (12, 20), (30, 60), (1000, 5), (500, 30)][seed % 7]
    X, normal = rng.normal(size=(n, d)), rng.normal(size=d)
    y = np.sign(X @ normal)
    X += np.outer(y, normal / np.linalg.norm(normal)) * rng.choice([0, 0.1, 1, 3])
    p, kappa = [2, 2, 1, math.inf, 1.5][seed % 5], [math.inf, math.inf, 1, 10][seed % 4]
    return wx.Problem(X, y, power=2, eps=10 ** rng.uniform(-7, -1), p=p, kappa=kappa)


def walled_problem(seed: int) -> wx.Problem:
    rng, problem = np.random.default_rng([seed, 1]), _of_loss(("svm", "lad")[seed % 2], seed // 2)
    if problem.X.size > 1500:  # every sample may need multipliers of its own
        problem = problem.take(_rows_of_both_ends(problem, 1500 // problem.d))
    eps = rng.choice([problem.eps, 10 ** rng.uniform(3, 12)], p=[0.85, 0.15])
    return problem.replace(eps=eps, support=_wall(rng, problem.X), fit_intercept=rng.random() < 0.6)


def portfolio_problem(seed: int) -> wx.Portfolio:
    rng = np.random.default_rng([seed, 2])
    n, d = [(1, 3), (5, 1), (8, 20), (30, 10), (60, 3), (150, 6)][rng.integers(6)]
    returns = rng.standard_t(3, size=(n, d)) * 10 ** rng.uniform(-rng.choice([0, 4]), 0, size=d)
    returns += rng.choice([0, 1]) * rng.normal(size=(n, 1)) + rng.choice([0, 0.1, 100])
    if rng.random() < 0.2:  # cash
        returns[:, 0] = rng.choice([0, 0.01])
    if rng.random() < 0.2:  # the same asset twice
        returns[:, -1] = returns[:, 0]
    unit = 10 ** rng.uniform(-5, 4)
    return wx.Portfolio(
        returns * unit,
        eps=_radius(rng) * unit,
        alpha=rng.choice([1e-4, 0.01, 0.05, 0.2, 0.5, 1]),
        rho=rng.choice([0, 1e-3, 1, 10, 1e4]),
        p=NORMS[rng.integers(len(NORMS))],
        sigma=(None, None, "standardize", 10 ** rng.uniform(-2, 2, size=d))[rng.integers(4)],
        support=_wall(rng, returns * unit) if rng.random() < 0.6 else None,
    )


def newsvendor_problem(seed: int) -> wx.Newsvendor:
    rng = np.random.default_rng([seed, 3])
    demand = rng.lognormal(sigma=rng.choice([0, 0.3, 3]), size=rng.choice([1, 2, 10, 40, 300]))
    if rng.random() < 0.3:  # whole numbers, so many ties
        demand = np.round(demand)
    unit, costs = 10 ** rng.uniform(-4, 7), 10 ** (rng.choice([1, 3]) * rng.uniform(-1, 1, size=2))
    demand = (demand + rng.choice([0, 1e4])) * unit
    return wx.Newsvendor(
        demand,
        eps=_radius(rng) * unit,
        overage=costs[0],
        underage=costs[1],
        support=_wall(rng, demand[:, None]) if rng.random() < 0.8 else None,
    )


def satisficing_problem(seed: int) -> tuple[wx.Problem, float]:
    """A problem and a slack. Free flips are left out, since they put most targets out of reach."""
    rng, problem = np.random.default_rng([seed, 4]), hard_problem(seed)
    slack = rng.choice([10 ** rng.uniform(-4, 0), 1, 2], p=[0.9, 0.05, 0.05])
    return problem.replace(kappa=problem.kappa or 1.0), slack


def _of_loss(loss: str, seed: int) -> wx.Problem:
    """`hard_problem` takes the losses in turn."""
    return hard_problem(4 * seed + ("svm", "logistic", "lad").index(loss))


def _rows_of_both_ends(problem: wx.Problem, count: int) -> Any:
    return problem.targets.argsort()[np.linspace(0, problem.n - 1, count).astype(int)]


def _radius(rng: np.random.Generator) -> float:
    exponent = rng.choice([-math.inf, -10, -4, -2, 0, 6], p=[0.05, 0.1, 0.25, 0.3, 0.2, 0.1])
    return 10 ** (exponent + rng.uniform(0, 3))


def _wall(rng: np.random.Generator, X: Array) -> tuple[Array, Array]:
    """On the data, near it or very far, and now and then open on some sides."""
    margins = rng.choice([0, 0, 0.1, 3, 1e6]) * np.ptp(X, axis=0) * np.ones((2, 1))
    margins[rng.random(margins.shape) < rng.choice([0, 0, 0.5])] = math.inf
    return X.min(axis=0) - margins[0], X.max(axis=0) + margins[1]
