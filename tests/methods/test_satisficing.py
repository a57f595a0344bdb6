import math
import re

import cvxpy as cp
import numpy as np
import pytest
import scipy.linalg

import wdro_explorer as wx
from tests.truth import CLASSIFIERS, LOSS_OF, random_problem, random_sigma

LOSSES = list(LOSS_OF)
INF = math.inf


def direct_fragility(problem, target):
    """Minimise k in one conic programme."""
    sigma = np.eye(problem.d) if problem.sigma is None else problem.sigma
    theta, b, k = cp.Variable(problem.d), cp.Variable(), cp.Variable()
    scores, y, kappa = problem.X @ theta + b * problem.fit_intercept, problem.targets, problem.kappa
    steepness = cp.norm(np.linalg.inv(scipy.linalg.sqrtm(sigma)) @ theta, problem.cost.q)
    if problem.loss.name == "ols":
        growth, share = cp.Variable(), cp.Variable()
        constraints = [
            cp.norm(cp.hstack([cp.pos(steepness), kappa**-0.5])) <= growth,
            share <= 1 - cp.sum_squares(scores - y) / (problem.n * target),
            cp.quad_over_lin(growth, share) <= k,
        ]
    elif problem.loss.name == "lad":
        constraints = [steepness <= k, k >= 1 / kappa, cp.mean(cp.abs(scores - y)) <= target]
    else:
        loss = {"svm": lambda m: cp.pos(1 - m), "logistic": lambda m: cp.logistic(-m)}
        margins = cp.multiply(y, scores)
        losses = loss[problem.loss.name](margins)
        if kappa < INF:
            losses = cp.maximum(losses, loss[problem.loss.name](-margins) - kappa * k)
        constraints = [steepness <= k, cp.mean(losses) <= target]
    return cp.Problem(cp.Minimize(k), constraints).solve(solver="CLARABEL")


def assert_promise_holds(problem, result):
    for eps in [0, *np.geomspace(1e-6, 1e4, 21)]:
        worst = wx.evaluate(problem.replace(eps=eps), result.theta, result.intercept).value
        assert worst <= (result.target + result.fragility * eps) * (1 + 1e-12)


def separable(loss):
    X = np.array([[-2.0, 0], [-1, 1], [-1, -1], [1, 0], [3, 1]])
    return wx.Problem(X, np.sign(X[:, 0]) if loss in CLASSIFIERS else 2 * X[:, 0], loss=loss)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kappa", [INF, 0.3, 3])
@pytest.mark.parametrize(("p", "tau"), [(1, 1.02), (2, 1.2), (3, 1.1), (INF, 1.6)])
def test_matches_the_direct_formulation(loss, kappa, p, tau):
    rng = np.random.default_rng([LOSSES.index(loss), int(tau * 100)])
    settings = {"p": p, "kappa": kappa, "sigma": random_sigma(rng, 3), "fit_intercept": p != 3}
    problem = random_problem(rng, loss, n=60, **settings)
    result = wx.satisfice(problem, tau=tau)
    truth = direct_fragility(problem, result.target)
    assert result.target == pytest.approx(tau * wx.solve(problem.replace(eps=0)).value)
    assert result.fragility == pytest.approx(truth, rel=2e-5, abs=1e-7)
    assert result.fragility * (1 - 2e-5) <= result.lower_bound <= truth * (1 + 1e-6) + 1e-7
    assert_promise_holds(problem, result)
    if result.radius < INF:
        touched = wx.solve(problem.replace(eps=result.radius)).value
        assert touched == pytest.approx(result.target + result.fragility * result.radius, rel=1e-5)


@pytest.mark.parametrize("loss", ["svm", "logistic", "lad"])
def test_tau_of_one_gives_the_ordinary_fit(loss):
    problem = random_problem(np.random.default_rng(1), loss, n=61, eps=0)
    result, ordinary = wx.satisfice(problem, tau=1), wx.solve(problem)
    assert result.target == pytest.approx(ordinary.value, rel=2e-7)
    assert result.fragility == pytest.approx(ordinary.steepness, rel=2e-3)
    assert_promise_holds(problem, result)


def test_squared_loss_is_infinitely_fragile_at_tau_of_one():
    problem = random_problem(np.random.default_rng(1), "ols", eps=0)
    result = wx.satisfice(problem, tau=1)
    assert (result.fragility, result.lower_bound, result.radius) == (INF, INF, 0)
    assert result.theta == pytest.approx(wx.solve(problem).theta)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loose_target_gives_a_constant_model(loss):
    problem = random_problem(np.random.default_rng(2), loss)
    for result in (wx.satisfice(problem, tau=1000), wx.satisfice(problem, slack=1)):
        assert not result.theta.any()
        assert (result.fragility, result.radius) == (0, INF)


def test_moving_targets_leave_a_floor_that_is_touched_only_at_infinity():
    problem = random_problem(np.random.default_rng(2), "lad", kappa=0.01)
    result = wx.satisfice(problem)
    assert (result.fragility, result.lower_bound, result.radius) == (100, 100, INF)


@pytest.mark.parametrize("loss", LOSSES)
def test_zero_loss_needs_another_kind_of_target(loss):
    problem = separable(loss)
    with pytest.raises(ValueError, match=r"tau means nothing.*target"):
        wx.satisfice(problem)
    result = wx.satisfice(problem, target=0.05)
    assert result.fragility == pytest.approx(direct_fragility(problem, 0.05), rel=1e-5)
    halfway = wx.satisfice(problem, slack=0.5)
    assert halfway.target == pytest.approx(halfway.constant_loss / 2, rel=1e-5)


def test_a_target_of_zero_gives_the_widest_margin():
    result = wx.satisfice(separable("svm"), target=0)
    assert result.theta == pytest.approx([1, 0], abs=1e-3)
    assert result.fragility == pytest.approx(1, rel=1e-5)
    with pytest.raises(ValueError, match="reachable"):
        wx.satisfice(separable("logistic"), target=0)


@pytest.mark.parametrize(("loss", "kappa"), [*((loss, INF) for loss in LOSSES), ("svm", 0)])
def test_an_unreachable_target_names_a_reachable_one(loss, kappa):
    problem = random_problem(np.random.default_rng(3), loss, n=60, kappa=kappa)
    with pytest.raises(wx.InputError, match="no model") as refusal:
        wx.satisfice(problem, target=0.01)
    target, tau = map(float, re.search(r"from (\S+) \(tau = (\S+)\)", str(refusal.value)).groups())
    assert wx.satisfice(problem, target=target).fragility < INF
    assert wx.satisfice(problem, tau=tau).fragility < INF
    with pytest.raises(wx.InputError, match="no model"):
        wx.satisfice(problem, target=target * 0.999)


@pytest.mark.parametrize("loss", LOSSES)
def test_fragility_follows_the_features_unit(loss):
    problem = random_problem(np.random.default_rng(4), loss, n=60)
    usual = wx.satisfice(problem).fragility
    for unit in (1e-6, 1e6):
        scaled = wx.satisfice(problem.replace(X=problem.X * unit)).fragility
        assert scaled * unit**problem.power == pytest.approx(usual, rel=1e-5)


@pytest.mark.parametrize(
    ("settings", "goal", "message"),
    [
        ({}, {"tau": 0.9}, "1 or more is reachable"),
        ({}, {"slack": -1}, "0 or more is reachable"),
        ({}, {"tau": math.nan}, "tau must be a number"),
        ({}, {"tau": 2, "target": 1}, "cannot be given with target"),
        ({"power": 2}, {}, "default power"),
    ],
)
def test_bad_input_is_named(settings, goal, message):
    with pytest.raises(wx.InputError, match=message):
        wx.satisfice(random_problem(np.random.default_rng(0), "logistic", **settings), **goal)
