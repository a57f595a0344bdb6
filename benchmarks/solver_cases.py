"""The problems that the solver's benchmarks time."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

import wdro_explorer as wx
from wdro_explorer.problem.checks import Array
from wdro_explorer.problem.losses import LOSSES

EXACT = ("svm", "logistic", "lad", "ols")
EPS = 0.05
SIZES = ((200, 2), (2000, 20), (10_000, 50))

Row = tuple[object, ...]


def sample(loss: str, n: int, d: int, correlation: float = 0.0) -> tuple[Array, Array]:
    """Gaussian features and a noisy linear score, whose coefficients fall off like 1/√j."""
    rng = np.random.default_rng(n + d)
    X = rng.normal(size=(n, d))
    for j in range(1, d if correlation else 0):
        X[:, j] = correlation * X[:, j - 1] + math.sqrt(1 - correlation**2) * X[:, j]
    theta = rng.normal(size=d) / np.sqrt(np.arange(1, d + 1))
    scores = X @ theta * (2 / np.linalg.norm(theta)) + rng.normal(size=n) + 0.2
    return X, np.sign(scores) if LOSSES[loss].classifies else scores


def balls(loss: str) -> Iterator[dict[str, Any]]:
    """Each norm with and without a finite κ, which `dro` does not offer for squared loss."""
    kappas = (math.inf,) if loss == "ols" else (1.0, math.inf)
    for p, kappa in itertools.product((1, 1.5, 2, math.inf), kappas):
        yield {"loss": loss, "eps": EPS, "p": p, "kappa": kappa}


def relative_gap(fit: wx.Fit) -> float:
    return (fit.value - fit.lower_bound) / fit.value
