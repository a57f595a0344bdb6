"""Independent truth for the tests: the primal problem by brute force, with no duality involved."""

import math

import numpy as np
import ot
import scipy.linalg
import scipy.sparse
from scipy.optimize import linprog

import wdro_explorer as wx

LOSS_OF = {
    "svm": lambda score, y: np.maximum(0, 1 - y * score),
    "logistic": lambda score, y: np.logaddexp(0, -y * score),
    "lad": lambda score, y: np.abs(score - y),
    "ols": lambda score, y: (score - y) ** 2,
}
CLASSIFIERS = ("svm", "logistic")


def random_problem(rng, loss, n=25, d=3, **settings):
    X = rng.normal(size=(n, d))
    y = X @ rng.normal(size=d) + 0.7 * rng.normal(size=n) + 0.3
    if loss in CLASSIFIERS:
        y = np.where(y > np.median(y), 1.0, -1.0)
    return wx.Problem(X, y, loss=loss, **settings)


def random_sigma(rng, d):
    factor = rng.normal(size=(d, d))
    return factor @ factor.T + 0.3 * np.eye(d)


def cost_matrix(problem, features, targets):
    """The ground cost from every sample to every point. A forbidden move costs infinity."""
    sigma = np.eye(problem.d) if problem.sigma is None else np.asarray(problem.sigma)
    root = scipy.linalg.sqrtm(np.diag(sigma) if sigma.ndim == 1 else sigma)
    moves = (features[None] - problem.X[:, None]) @ root
    costs = np.linalg.norm(moves, ord=problem.p, axis=2) ** problem.power
    changes = np.abs(targets[None] - problem.targets[:, None])
    changes = np.sign(changes) if problem.loss.name in CLASSIFIERS else changes**problem.power
    return costs + np.where(changes > 0, problem.kappa, 0) * changes


def best_transport(gains, costs, eps):
    """The largest mean gain of any plan that moves each sample's mass at mean cost ≤ eps."""
    n = len(costs)
    rows, columns = np.nonzero(np.isfinite(costs))
    marginals = scipy.sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))
    result = linprog(
        -gains[columns],
        A_ub=costs[rows, columns][None],
        b_ub=[eps],
        A_eq=marginals,
        b_eq=np.full(n, 1 / n),
    )
    assert result.success, result.message
    return -result.fun


def grid_worst_case(problem, theta, intercept, xs, ys):
    """The worst-case loss of a one-feature model, over distributions on the grid xs × ys."""
    x, y = (axis.ravel() for axis in np.meshgrid(xs, ys))
    gains = LOSS_OF[problem.loss.name](theta[0] * x + intercept, y)
    return best_transport(gains, cost_matrix(problem, x[:, None], y), problem.eps)


def wasserstein(problem, distribution):
    """The optimal transport cost from the data to the distribution, by POT."""
    costs = cost_matrix(problem, distribution.atoms.features, distribution.atoms.targets)
    forbidden = 1e3 * (1 + costs[costs < math.inf].max())
    masses = np.full(problem.n, 1 / problem.n)
    return ot.emd2(masses, distribution.weight, np.minimum(costs, forbidden))


def expected_loss(fit, distribution):
    scores = distribution.atoms.features @ fit.theta + fit.intercept
    return distribution.weight @ LOSS_OF[fit.problem.loss.name](scores, distribution.atoms.targets)
