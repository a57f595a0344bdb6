from math import inf

import numpy as np
import pytest
import scipy.linalg

import wdro_explorer as wx
from tests.truth import random_problem, random_sigma


@pytest.mark.parametrize("p", [1, 1.0001, 1.5, 2, 7, 1e6, inf])
def test_no_unit_move_is_steeper_than_the_steepest_direction(p):
    rng = np.random.default_rng(0)
    cost = random_problem(rng, "lad", d=4, p=p, sigma=random_sigma(rng, 4)).cost
    theta, moves = rng.normal(size=4), rng.normal(size=(2000, 4))
    direction = cost.steepest_direction(theta)
    assert cost.distance(direction) == pytest.approx(1)
    assert theta @ direction == pytest.approx(cost.steepness(theta))
    assert (moves @ theta / cost.distance(moves)).max() <= cost.steepness(theta)


def test_the_root_of_sigma_is_the_symmetric_one():
    rng = np.random.default_rng(1)
    sigma = random_sigma(rng, 3)
    metric = random_problem(rng, "lad", sigma=sigma).cost.metric
    np.testing.assert_allclose(metric.root, scipy.linalg.sqrtm(sigma), atol=1e-12)


def test_standardize_gives_a_constant_column_weight_one():
    X = np.column_stack([np.full(7, 0.1), np.arange(7.0)])
    metric = wx.Problem(X, np.arange(7), loss="ols", sigma="standardize").cost.metric
    np.testing.assert_allclose(np.diag(metric.matrix), [1, 1 / 4])


def test_mahalanobis_whitens_badly_scaled_real_data():
    problem = wx.load_dataset("breast_cancer").problem(sigma="mahalanobis")
    whitened = problem.cost.metric.times_root(problem.X)
    np.testing.assert_allclose(np.cov(whitened.T, bias=True), np.eye(30), atol=1e-8)
