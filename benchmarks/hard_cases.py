"""Solve seeded awkward problems, and check each answer against an independent cvxpy model.

python -m benchmarks.hard_cases [--count 2000] [--first-seed 0] [--solver auto]
"""

import argparse
import math
from collections import Counter

import numpy as np

import wdro_explorer as wx
from wdro_explorer.problem.checks import Array

from .hard_cases_check import faults, rival_value
from .measuring import print_table

LOSSES = ("svm", "logistic", "lad", "ols")
NORMS = (1, 1.001, 1.05, 1.5, 2, 2, 3, 20, 1000, math.inf, math.inf)
SHAPES = (
    (3, 1),
    (8, 2),
    (30, 3),
    (60, 2),
    (100, 10),
    (200, 5),
    (300, 25),
    (10, 25),
    (20, 60),
    (12, 200),
)


def hard_problem(seed: int) -> wx.Problem:
    """Each kind of trouble is drawn on its own, so most problems combine several."""
    rng = np.random.default_rng(seed)
    loss = LOSSES[seed % len(LOSSES)]
    classifies = loss in ("svm", "logistic")
    n, d = SHAPES[rng.integers(len(SHAPES))]
    if seed % 101 == 100:  # now and then, enough rows to be screened
        n, d = 5000, min(d, 5)
    X = _features(rng, n, d)
    scores = X @ (rng.normal(size=d) * (rng.random(d) < 0.7))
    scores += rng.choice([0, 0.1, 1, 5]) * rng.standard_t(3, size=n)  # no noise: separable or exact
    y = _labels(rng, scores) if classifies else _targets(rng, scores)
    if rng.random() < 0.4:  # raw units
        X = (X + rng.choice([0, 3, 1000]) * rng.normal(size=d)) * 10 ** rng.uniform(-3, 5, size=d)
    if rng.random() < 0.2:  # repeated rows
        rows = np.append(np.arange(n), rng.integers(n, size=n))
        X, y = X[rows], y[rows]
    return wx.Problem(
        X,
        y,
        loss=loss,
        eps=rng.choice(
            [0, 10 ** rng.uniform(-10, -4), 10 ** rng.uniform(-4, 0.5), 10 ** rng.uniform(0.5, 6)],
            p=[0.1, 0.1, 0.7, 0.1],
        ),
        p=NORMS[rng.integers(len(NORMS))],
        kappa=rng.choice(
            [0 if classifies else 1e-6, 10 ** rng.uniform(-2, 2), 1e6, math.inf],
            p=[0.03, 0.5, 0.05, 0.42],
        ),
        sigma=_sigma(rng, d),
        fit_intercept=rng.random() < 0.85,
    )


def _features(rng: np.random.Generator, n: int, d: int) -> Array:
    X = rng.normal(size=(n, d))
    if rng.random() < 0.3:  # strongly correlated
        X = X * 10 ** rng.uniform(-3, 0) + rng.normal(size=(n, 1))
    if rng.random() < 0.15:  # whole numbers, so many ties
        X = np.round(X)
    if rng.random() < 0.2:  # a duplicate column
        X[:, -1] = X[:, 0]
    if rng.random() < 0.2:  # a constant column
        X[:, rng.integers(d)] = rng.choice([0, 1, 0.1])
    return X


def _labels(rng: np.random.Generator, scores: Array) -> Array:
    positives = max(1, int(len(scores) * rng.choice([0.5, 0.3, 0.02])))
    return (scores.argsort().argsort() < positives).astype(float)


def _targets(rng: np.random.Generator, scores: Array) -> Array:
    if rng.random() < 0.15:
        scores = np.round(scores)
    if rng.random() < 0.5:
        scores = (scores + rng.choice([0, 100])) * 10 ** rng.uniform(-4, 6)
    return scores


def _sigma(rng: np.random.Generator, d: int) -> Array | str | None:
    axes = np.linalg.qr(rng.normal(size=(d, d)))[0]
    spectrum = 10 ** (rng.choice([1, 4]) * rng.uniform(-1, 1, size=d))  # condition up to 10⁸
    return (None, None, "standardize", spectrum, (axes * spectrum) @ axes.T)[rng.integers(5)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--solver", default="auto")
    options = parser.parse_args()
    tally = Counter(dict.fromkeys(["wrong", "not certified"], 0))
    for seed in range(options.first_seed, options.first_seed + options.count):
        problem = hard_problem(seed)
        try:
            fit = wx.solve(problem, solver=options.solver)
        except wx.CertificationError as error:
            tally["not certified"] += 1
            print(seed, problem, error, flush=True)
            continue
        rival = rival_value(problem)
        tally[f"certified by {fit.solver}"] += 1
        tally["matched to 1e-5 by the independent model"] += rival <= fit.value * (1 + 1e-5) + 1e-9
        if found := faults(fit, rival):
            tally["wrong"] += 1
            print(seed, problem, found, fit.value, fit.lower_bound, rival, flush=True)
    print_table(["Outcome", f"Problems, of {options.count}"], sorted(tally.items()))
    raise SystemExit(bool(tally["wrong"] or tally["not certified"]))


if __name__ == "__main__":
    main()
