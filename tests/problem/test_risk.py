from math import inf

import numpy as np
import pytest

import wdro_explorer as wx
from tests.truth import grid_worst_case, random_problem

FAR = np.array([-1e5, 1e5])


@pytest.mark.parametrize("loss", ["svm", "logistic"])
@pytest.mark.parametrize("kappa", [0, 0.3, 2, inf])
@pytest.mark.parametrize("eps", [0, 0.04, 0.7])
def test_classifier_risk_matches_the_grid_programme(loss, kappa, eps):
    rng = np.random.default_rng(1)
    problem = random_problem(rng, loss, n=9, d=1, eps=eps, kappa=kappa, sigma=[2.5])
    xs = np.concatenate([problem.X[:, 0], np.linspace(-6, 6, 25), FAR])
    truth = grid_worst_case(problem, [-1.3], 0.2, xs, [-1.0, 1.0])
    assert wx.evaluate(problem, [-1.3], 0.2).value == pytest.approx(truth, abs=2e-5)


@pytest.mark.parametrize(("loss", "tolerance"), [("lad", 1e-6), ("ols", 2e-3)])
@pytest.mark.parametrize("kappa", [0.5, 3, inf])
def test_regression_risk_matches_the_grid_programme(loss, tolerance, kappa):
    problem = random_problem(np.random.default_rng(2), loss, n=4, d=1, eps=0.3, kappa=kappa)
    xs = np.concatenate([problem.X[:, 0], np.linspace(-4, 4, 121)])
    ys = np.concatenate([problem.targets, np.linspace(-5, 5, 121)])
    truth = grid_worst_case(problem, [0.8], -0.1, xs, ys)
    value = wx.evaluate(problem, [0.8], -0.1).value
    assert truth <= value + 1e-9
    assert value == pytest.approx(truth, rel=tolerance)


@pytest.mark.parametrize("loss", ["svm", "logistic", "lad", "ols"])
@pytest.mark.parametrize("kappa", [0.4, inf])
def test_lambda_is_the_slope_of_the_risk_in_eps(loss, kappa):
    problem = random_problem(np.random.default_rng(3), loss, eps=0.0537, kappa=kappa, p=3)
    theta = [0.5, -1.0, 0.2]
    here = wx.evaluate(problem, theta)
    further = wx.evaluate(problem.replace(eps=problem.eps + 1e-7), theta)
    assert here.lam == pytest.approx((further.value - here.value) / 1e-7, rel=1e-4)
    assert here.lower_bound is None and here.solver is None
