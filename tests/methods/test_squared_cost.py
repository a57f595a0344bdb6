import math

import numpy as np
import pytest
from scipy.optimize import minimize

import wdro_explorer as wx
from tests.truth import expected_loss, grid_worst_case, random_problem, random_sigma, wasserstein
from wdro_explorer.methods.squared_cost.certificate import lower_bound
from wdro_explorer.methods.squared_cost.frame import Frame
from wdro_explorer.methods.squared_cost.maxima import find_maxima

OWN_SQUARE = wx.Loss(value=np.square, slope=lambda t: 2 * t, convex=True, tail=1.0)


@pytest.mark.parametrize("loss", ["logistic", "welsch"])
@pytest.mark.parametrize("reach", [0.1, 2.05, 8.05, 30.0, 1e3])
def test_inner_maximum_is_global(loss, reach):
    frame = Frame(wx.Problem([0, 1], [0, 1], loss=loss, power=2))
    t = np.append(np.linspace(-3, 5, 17), reach / 4 + np.array([-0.01, 0.01]))
    found = find_maxima(frame, t[None], np.array([reach]), np.ones(1)).gain.max(axis=0).ravel()
    moves = np.linspace(-1, 1, 40_001)[:, None] * (reach / 2 + 3 if loss == "logistic" else 8)
    brute = (frame.loss.value(t + moves) - moves**2 / reach).max(axis=0)
    assert (found >= brute - 1e-12).all()
    np.testing.assert_allclose(found, brute, atol=1e-6)


@pytest.mark.parametrize(
    ("theta", "eps", "kappa"), [(1.0, 0.1, math.inf), (9.0, 0.05, math.inf), (2.0, 0.3, 0.8)]
)
def test_value_matches_the_primal_programme(theta, eps, kappa):
    x, y = [-1.5, -0.5, 0.25, 1.0, 2.0], [-1, -1, 1, 1, 1]
    problem = wx.Problem(x, y, eps=eps, kappa=kappa, power=2)
    truth = grid_worst_case(problem, [theta], 0.2, np.linspace(-4, 4, 801), [-1, 1])
    assert truth <= wx.evaluate(problem, [theta], 0.2).value <= truth * (1 + 3e-4)


@pytest.mark.parametrize("seed", range(20))
def test_optimum_and_worst_case_are_certified(seed):
    rng = np.random.default_rng(seed)
    problem = random_problem(
        rng,
        "logistic",
        power=2,
        eps=10 ** rng.uniform(-5, 0),
        p=[1, 1.5, 2, 3, math.inf][seed % 5],
        kappa=[0, 0.5, 5, math.inf][seed % 4],
        sigma=random_sigma(rng, 3),
        fit_intercept=seed % 3 > 0,
    )
    fit = wx.solve(problem)
    assert 0 <= fit.gap <= 1e-6 * max(fit.value, 0.006)
    worst = wx.worst_distribution(fit)
    assert wasserstein(problem, worst) <= problem.eps * (1 + 1e-7)
    assert expected_loss(fit, worst) == pytest.approx(fit.value, rel=1e-8)


def test_no_search_gets_below_the_lower_bound():
    problem = random_problem(np.random.default_rng(1), "logistic", d=1, eps=0.05, kappa=1, power=2)
    fit = wx.solve(problem)
    search = minimize(lambda v: wx.evaluate(problem, *v).value, [1, 0], method="Nelder-Mead")
    assert fit.lower_bound <= search.fun <= fit.value * (1 + 1e-4)


def test_lower_bound_holds_for_any_shares():
    rng = np.random.default_rng(0)
    problem = random_problem(rng, "logistic", eps=0.05, kappa=1, p=3, power=2)
    frame, fit = Frame(problem), wx.solve(problem)
    for noise in np.geomspace(1e-4, 1, 30):
        vector = frame.pack(fit.theta, fit.intercept, fit.lam) * np.exp(noise * rng.normal(size=5))
        lam = vector[-1:]
        maxima = find_maxima(frame, frame.arguments(vector[None]), frame.growth(vector) / lam, lam)
        shares = np.exp((maxima.gain - maxima.gain.max(axis=(0, 1))) / noise)
        assert lower_bound(frame, maxima, shares / shares.sum(axis=(0, 1))) <= fit.value


@pytest.mark.parametrize(("p", "kappa"), [(2, math.inf), (1, 2.0), (math.inf, 0.5)])
def test_a_users_squared_loss_matches_ols(p, kappa):
    problem = random_problem(np.random.default_rng(2), "ols", eps=0.1, p=p, kappa=kappa)
    fit, truth = wx.solve(problem.replace(loss=OWN_SQUARE)), wx.solve(problem)
    assert fit.lower_bound <= truth.value
    assert fit.value == pytest.approx(truth.value, rel=2e-6)
    assert wx.worst_distribution(fit).regime == wx.Regime.ATTAINED


@pytest.mark.parametrize("name", ["breast_cancer", "separable"])
@pytest.mark.parametrize("eps", [0, 1e-6])
def test_raw_and_separable_data_at_tiny_radii(name, eps):
    fit = wx.solve(wx.load_dataset(name).problem(eps=eps, power=2))
    assert fit.gap <= 1e-6 * max(fit.value, 0.007)
    assert wx.worst_distribution(fit).certified


@pytest.mark.parametrize("kappa", [math.inf, 2.0])
def test_theta_is_exactly_zero_past_the_critical_radius(kappa):
    problem = random_problem(np.random.default_rng(3), "logistic", kappa=kappa, power=2)
    critical = wx.solve_path(problem, [0.1, 5.0]).critical_radius
    assert wx.solve(problem.replace(eps=0.97 * critical)).theta.any()
    assert not wx.solve(problem.replace(eps=1.03 * critical)).theta.any()


def test_a_nonconvex_loss_gets_the_best_found():
    x, y = [1.0, 1.5, -1.2, 2.0, -1.7, 1.1, -1.6], [4.1, 5.9, -4.8, 8.1, -4.3, -6.6, 9.5]
    problem = wx.Problem(x, y, loss="welsch", eps=0.002, fit_intercept=False)
    fit = wx.solve(problem)
    assert (fit.solver, fit.lower_bound) == ("best found", None)
    assert fit.value <= min(wx.evaluate(problem, [t]).value for t in np.linspace(-7, 7, 57))


def test_combinations_without_a_method_are_refused():
    problem = random_problem(np.random.default_rng(0), "logistic", power=2)
    with pytest.raises(wx.InputError, match="no conic form"):
        wx.solve(problem, solver="cvxpy")
    with pytest.raises(wx.InputError, match="logistic with power=2"):
        wx.solve(problem.replace(loss="svm"))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("settings", [{"kappa": 2.0, "sigma": "standardize"}, {}])
def test_wide_data_in_wildly_different_units_is_certified(seed, settings):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(20, 25)) * 10 ** rng.uniform(-3, 4, 25), rng.random(20) < 0.5
    fit = wx.solve(wx.Problem(X, y, eps=0.1, p=1, power=2, fit_intercept=False, **settings))
    assert fit.gap <= 1e-6 * max(fit.value, 0.01)
    others = fit.theta * (1 + 1e-3 * rng.normal(size=(3, 25)))
    assert all(wx.evaluate(fit.problem, theta).value >= fit.lower_bound for theta in others)
