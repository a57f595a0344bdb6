"""The solver's answers against independent truth, and the properties that they must have."""

import math
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import fsolve
from sklearn.datasets import load_iris
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, QuantileRegressor
from threadpoolctl import threadpool_info, threadpool_limits

import wdro_explorer as wx
from benchmarks.hard_cases import hard_problem
from benchmarks.hard_cases_check import faults, rival_value
from benchmarks.solver_cases import EXACT, sample
from wdro_explorer.methods.linear import interior, newton, schedule, solver

every_loss = pytest.mark.parametrize("loss", EXACT)


def make(loss, n=120, d=6, **settings):
    return wx.Problem(*sample(loss, n, d), loss=loss, **{"eps": 0.05} | settings)


@pytest.mark.parametrize("first", range(0, 160, 40))
def test_hard_cases_are_right_without_cvxpy(first):
    for seed in set(range(first, first + 40)) - {100}:  # that one is large
        fit = wx.solve(hard_problem(seed))
        assert fit.solver != "cvxpy", seed
        assert not faults(fit, rival_value(fit.problem)), seed


@pytest.mark.parametrize("seed", [6425, 9046, 42260, 66148, 70390, 54366, 71102, 81430, 417390])
def test_nearly_dependent_columns_and_exact_fits_at_tiny_radii(seed):
    fit = wx.solve(hard_problem(seed))
    assert fit.solver != "cvxpy" and not faults(fit, rival_value(fit.problem))


@every_loss
@pytest.mark.parametrize(
    ("eps", "p", "kappa"), [(0, 2, 1), (0.05, 1.5, 1), (0.05, 1, math.inf), (9, 3, 2)]
)
def test_cvxpy_route_carries_its_own_proof(loss, eps, p, kappa):
    problem = make(loss, 40, 3, eps=eps, p=p, kappa=kappa, sigma="mahalanobis")
    fast, reference = wx.solve(problem), wx.solve(problem, solver="cvxpy")
    assert reference.solver == "cvxpy" != fast.solver
    assert not faults(reference, fast.value) and not faults(fast, reference.value)


@pytest.mark.parametrize(
    ("loss", "eps", "peer"),
    [
        ("ols", 0, LinearRegression()),
        ("lad", 0, QuantileRegressor(alpha=0)),
        ("lad", 0.1, QuantileRegressor(alpha=0.05)),
        ("logistic", 0, LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)),
        (
            "logistic",
            0.05,
            LogisticRegression(
                C=1 / (121 * 0.05), l1_ratio=1, solver="saga", tol=1e-9, max_iter=9999
            ),
        ),
    ],
)
def test_matches_scikit_learn(loss, eps, peer):
    fit = wx.solve(make(loss, 121, eps=eps, p=math.inf))
    theta = np.ravel(peer.fit(fit.problem.X, fit.problem.y).coef_)
    assert fit.theta == pytest.approx(theta, abs=1e-4)
    assert (fit.theta == 0).tolist() == (np.abs(theta) < 1e-12).tolist()
    assert (fit.theta == 0).any() == (eps > 0)


def test_squared_loss_at_infinite_p_is_a_lasso():
    fit = wx.solve(make("ols", p=math.inf))
    lasso = Lasso(alpha=math.sqrt(0.05 * fit.empirical_loss), tol=1e-12)
    theta = lasso.fit(fit.problem.X, fit.problem.y).coef_
    assert fit.theta == pytest.approx(theta, abs=1e-6)
    assert (fit.theta == 0).tolist() == (theta == 0).tolist() and (theta == 0).any()


@every_loss
@pytest.mark.parametrize("kappa", [3, math.inf])
def test_unused_coefficients_are_exactly_zero(loss, kappa):
    path = wx.solve_path(make(loss, 300, 15, p=math.inf, kappa=kappa), np.geomspace(0.02, 0.1, 6))
    sizes = np.abs([fit.theta for fit in path])
    assert (sizes[-1] == 0).sum() >= 2 and sizes[sizes > 0].min() > 1e-6


def test_a_degenerate_corner_leaves_no_tiny_coefficient():
    X, y = load_iris(return_X_y=True)
    theta = wx.solve(wx.Problem(X, y == 2, loss="svm", p=math.inf, eps=0.03)).theta
    assert theta[0] == 0 and np.abs(theta[theta != 0]).min() > 1e-3


def test_a_small_theta_near_the_critical_radius_has_its_digits():
    """The optimum's gradient points against θ, and is as long as the radius."""
    problem = make("logistic", 400, 8)
    radii = np.array([0.9, 0.95, 0.98]) * wx.solve_path(problem, [1]).critical_radius
    for fit in (*wx.solve_path(problem, radii), wx.solve(problem.replace(eps=radii[-1]))):
        eps, X, y = fit.problem.eps, problem.X, problem.targets

        def stationarity(model, eps=eps, X=X, y=y):
            slopes = -y / (1 + np.exp(y * (X @ model[:-1] + model[-1])))
            pull = eps * model[:-1] / np.linalg.norm(model[:-1])
            return np.append(slopes @ X / len(y) + pull, slopes.mean())

        exact = fsolve(stationarity, np.append(fit.theta, fit.intercept), xtol=1e-12)[:-1]
        assert np.linalg.norm(fit.theta - exact) < 2e-4 * np.linalg.norm(exact)


@every_loss
def test_value_rises_with_eps_and_falls_with_kappa(loss):
    values = np.array(
        [
            [wx.solve(make(loss, eps=eps, kappa=kappa, p=3)).value for eps in (0, 0.01, 0.1, 1)]
            for kappa in (0.1, 1, 10, math.inf)
        ]
    )
    assert np.diff(values, axis=1).min() > -1e-6 and np.diff(values, axis=0).max() < 1e-6
    assert values[0, 2] > values[3, 2] > values[3, 0]


@every_loss
@pytest.mark.parametrize("p", [1, 1.5, math.inf])
def test_row_order_label_names_and_units_do_not_matter(loss, p):
    problem = make(loss, p=p, kappa=2)
    rng = np.random.default_rng(0)
    rows, units = rng.permutation(problem.n), 10 ** rng.uniform(-5, 5, problem.d)
    y = np.where(problem.y > 0, "a", "b") if problem.loss.classifies else problem.y + 1e4
    other = problem.replace(X=(problem.X[rows] + 50) * units, y=y[rows], sigma=units**-2)
    assert wx.solve(other).value == pytest.approx(wx.solve(problem).value, rel=1e-6)


@every_loss
@pytest.mark.parametrize(("n", "d"), [(6000, 3), (15, 400)])
def test_tall_and_wide_data(loss, n, d):
    fit = wx.solve(make(loss, n, d, kappa=1, p=1.5))
    assert fit.solver != "cvxpy" and not faults(fit, math.inf)


@every_loss
@pytest.mark.parametrize("seed", range(10))
def test_newton_and_interior_point_agree(loss, seed, monkeypatch):
    """On data with a rare category and a duplicate column, over every kind of norm and Σ."""
    rng = np.random.default_rng(seed)
    X, y = sample(loss, int(10 ** rng.uniform(2, 3.8)), 6, correlation=rng.choice([0, 0.9]))
    X[:, 4], X[:, 5] = X[:, 4] > 1.8, X[:, 0]
    problem = wx.Problem(
        X,
        y,
        loss=loss,
        eps=10 ** rng.uniform(-3, -1.3),
        p=(1, 1.3, 2, 6, math.inf)[seed % 5],
        kappa=rng.choice([1, math.inf]),
        sigma=(None, "standardize", np.eye(6) + 0.5)[seed % 3],
    )
    quick = wx.solve(problem)
    monkeypatch.setattr(schedule, "suits_newton", lambda program: False)
    sure = wx.solve(problem)
    assert (quick.solver, sure.solver) == ("newton", "interior-point")
    assert not faults(quick, sure.value) and not faults(sure, quick.value)


@every_loss
def test_wide_data_at_p_2_matches_an_independent_model(loss):
    fit = wx.solve(make(loss, 12, 80, kappa=2, sigma="standardize"))
    rival = rival_value(fit.problem)
    assert not faults(fit, rival) and fit.value == pytest.approx(rival, rel=1e-5)


def test_a_pilot_fit_does_not_change_the_answer():
    fit = wx.solve(make("logistic", 60_000, 3, eps=0))
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    assert fit.theta == pytest.approx(peer.fit(fit.problem.X, fit.problem.y).coef_[0], abs=1e-5)


def test_far_more_features_than_samples_cost_no_square_matrix():
    problem = make("svm", 20, 5000)
    tracemalloc.start()
    wx.solve(problem), wx.solve(problem.replace(eps=0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * problem.X.nbytes


@pytest.mark.parametrize(
    ("X", "y", "eps", "expected"),
    [
        ([-2, -1, 1, 2], [0, 0, 1, 1], 0, True),
        ([-2, -1, 0, 0, 0, 1, 2], [0, 0, 0, 1, 1, 1, 1], 0, True),  # apart from ties
        ([-2, -1, 1, 2], [0, 0, 1, 1], 1e-6, False),
        ([-200, -1, 1e-3, 0, 1, 200], [0, 0, 0, 1, 1, 1], 0, False),
    ],
)
def test_separable_classes_have_no_minimiser(X, y, eps, expected):
    fit = wx.solve(wx.Problem(X, y, eps=eps))
    assert fit.no_minimiser is expected and not faults(fit, math.inf)
    assert not wx.solve(fit.problem.replace(loss="svm")).no_minimiser


@pytest.mark.parametrize("loss", ["lad", "ols"])
@pytest.mark.parametrize("kappa", [1, math.inf])
@pytest.mark.parametrize("eps", [0, 0.1])
def test_constant_target(loss, kappa, eps):
    fit = wx.solve(make(loss, eps=eps, kappa=kappa).replace(y=np.full(120, 0.1)))
    assert not fit.theta.any() and fit.intercept == pytest.approx(0.1)
    assert fit.value == pytest.approx(eps / kappa)


def test_cvxpy_takes_over_and_failure_is_never_hidden(monkeypatch):
    assert wx.solve(make("svm")).solver == "newton"
    monkeypatch.setattr(newton.route, "MAX_STEPS", 1)
    assert wx.solve(make("svm")).solver == "interior-point"
    monkeypatch.setattr(interior.route, "MAX_STEPS", 2)
    assert wx.solve(make("svm")).solver == "cvxpy"
    monkeypatch.setattr("wdro_explorer.methods.linear.reference.ATTEMPTS", ({"max_iter": 3},))
    with pytest.raises(wx.CertificationError, match="gap of"):
        wx.solve(make("svm"))


@every_loss
def test_progress_rises_and_can_cancel(loss):
    seen = []
    wx.solve(make(loss, 5000, 3), progress=seen.append)
    done = [report.done for report in seen]
    assert len(done) > 2 and done == sorted(done) and done[-1] == seen[-1].total

    def cancel(report):
        raise wx.Cancelled

    with pytest.raises(wx.Cancelled):
        wx.solve(make(loss), progress=cancel)


def test_cvxpy_route_can_be_cancelled_between_iterations(capfd):
    seen = []

    def cancel_later(report):
        seen.append(report.done)
        if len(seen) == 4:
            raise wx.Cancelled

    with pytest.raises(wx.Cancelled):
        wx.solve(make("svm"), solver="cvxpy", progress=cancel_later)
    assert seen == [0] * 4 and not capfd.readouterr().err


def test_a_callbacks_own_error_is_not_mistaken_for_a_routes():
    with pytest.raises(ZeroDivisionError):
        wx.solve(make("svm"), progress=lambda report: 1 / (report.done == 0))
    with pytest.raises(wx.InputError, match="progress"):
        wx.solve(make("svm"), progress=True)


def test_a_route_that_breaks_down_hands_over():
    fit = wx.solve(hard_problem(10_000))  # Newton's method lands exactly on the norm's tip
    assert not faults(fit, rival_value(fit.problem))


def test_too_many_features_are_refused():
    with pytest.raises(wx.InputError, match="at most 10,000 columns"):
        wx.solve(wx.Problem(np.eye(2, solver.MAX_FEATURES + 1), [0, 1]))


def test_threads_do_not_disturb_each_other():
    problems = [make(loss, kappa=kappa) for loss in EXACT for kappa in (1, math.inf)] * 2
    with threadpool_limits(2), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        together = [fit.value for fit in pool.map(wx.solve, problems)]
        assert threadpool_info() == before
    assert together == [wx.solve(problem).value for problem in problems]


def test_a_plain_solve_loads_nothing_heavy():
    script = (
        "import sys, wdro_explorer as wx; wx.solve(wx.Problem([1, 2, 3], [0, 1, 0], kappa=1));"
        "assert not {'cvxpy', 'sklearn', 'scipy.optimize', 'scipy.stats'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
