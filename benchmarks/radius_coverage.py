"""How often the radius rules keep their promises, on data drawn from a known linear model.

The profile rule promises a distribution within ε for which the true θ is optimal. A trial counts as
covered only if such a distribution is constructed, so the rates are lower bounds.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

import wdro_explorer as wx
from wdro_explorer.studies.radius import calibrate_radius, profile_radius

from .measuring import print_table

INTERCEPT = 0.5


def true_theta(d: int) -> np.ndarray:
    return np.resize([1.0, -0.5, 0.0], d) / math.sqrt(d) / np.linspace(1, 3, d)


def draw(
    rng: np.random.Generator, loss: str, n: int, d: int, signal: float = 1, **settings: Any
) -> wx.Problem:
    """Correlated normal features, off centre and of unequal spread."""
    X = (rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))) * np.linspace(1, 3, d) + 1
    scores = signal * X @ true_theta(d) + INTERCEPT
    responses = {"logistic": rng.random(n) < expit(scores), "ols": scores + rng.normal(size=n)}
    return wx.Problem(X, responses[loss], loss=loss, **settings)


def cost_to_make_optimal(problem: wx.Problem, theta: np.ndarray) -> float:
    """The mean cost of moves after which θ, with some intercept, minimises the empirical loss.

    Gauss-Newton steps of least weighted norm drive the loss's gradient to zero. Under a linear cost
    the weights favour rows that already move far, which is iteratively reweighted least squares.
    """
    loss, metric, n, d = problem.loss, problem.cost.metric, problem.n, problem.d
    assert loss.curvature is not None
    X, w = metric.times_root(problem.X), metric.over_root(theta)
    signs = problem.targets if loss.classifies else np.ones(n)
    moves, intercept, ease, cheapest = np.zeros((n, d)), INTERCEPT, np.ones(n), math.inf
    for step in range(60):
        t = loss.argument((X + moves) @ w + intercept, problem.targets)
        rows = np.column_stack([X + moves, np.ones(n)])
        slopes, bends = signs * loss.slope(t), loss.curvature(t)[:, None] * rows
        gradient = slopes @ rows
        if np.abs(gradient).max() < 1e-7 * n:
            cheapest = min(cheapest, problem.cost.of_moves(metric.over_root(moves)).mean())
        jacobians = slopes[:, None, None] * np.eye(d + 1, d) + bends[:, :, None] * w
        flat, by_intercept = jacobians.transpose(1, 0, 2).reshape(d + 1, -1), bends.sum(axis=0)
        system = np.zeros((d + 2, d + 2))
        system[:-1, :-1] = (flat * ease.repeat(d)) @ flat.T
        system[-1, :-1] = system[:-1, -1] = by_intercept
        solution = np.linalg.solve(system, np.append(flat @ moves.ravel() - gradient, 0))
        moves += 0.5 * (ease[:, None] * (solution[:-1] @ flat).reshape(n, d) - moves)
        intercept += 0.5 * solution[-1]
        if problem.power == 1 and step < 2:
            ease = np.linalg.norm(moves, axis=1)
    return float(cheapest)


def profile_shares(loss: str, n: int, d: int, trials: int, **settings: Any) -> np.ndarray:
    """In each trial, the share of the 90% profile radius that making the true θ optimal takes."""
    rng = np.random.default_rng(0)
    problems = (draw(rng, loss, n, d, **settings) for _ in range(trials))
    return np.array(
        [
            cost_to_make_optimal(problem, true_theta(d))
            / profile_radius(problem, confidence=0.9).eps
            for problem in problems
        ]
    )


def profile_rows() -> Iterator[list[object]]:
    cases = [(100, 2, 2, None), (400, 5, 1, None), (400, 5, math.inf, "standardize")]
    for loss in ("ols", "logistic"):
        for n, d, p, sigma in [*cases, (1000, 10, 2, "mahalanobis")]:
            shares = profile_shares(loss, n, d, 200, p=p, sigma=sigma)
            needed = np.quantile(shares, 0.9, method="higher")
            yield [loss, f"{n} × {d}", p, sigma, f"{np.mean(shares <= 1):.1%}", f"{needed:.2f}"]


def calibration_rows(trials: int = 50) -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for loss, signal in product(("ols", "logistic"), (3, 1)):
        population = draw(rng, loss, 200_000, 5, signal)
        kept = []
        for seed in range(trials):
            problem = draw(rng, loss, 400, 5, signal)
            eps = calibrate_radius(problem, 20, resamples=20, seed=seed).eps
            if eps is not None:
                fit = wx.solve(problem.replace(eps=eps))
                kept.append(fit.losses(population.X, population.targets).mean() <= fit.value)
        yield [loss, signal, f"{len(kept)} of {trials}", f"{sum(kept)} of {len(kept)}"]


if __name__ == "__main__":
    print_table(["loss", "n × d", "p", "Σ", "covered", "share of ε that 90% need"], profile_rows())
    print_table(["loss", "signal", "radius found", "guarantee held"], calibration_rows())
