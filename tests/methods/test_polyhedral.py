"""Walls and decisions against the primal linear programme on a grid, where no duality is used."""

import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linprog, minimize_scalar

import wdro_explorer as wx
from tests import truth
from wdro_explorer.methods.polyhedral import compiled, programme
from wdro_explorer.studies.decisions import classic_returns, demand_sample, wall_around

INF = math.inf


def assert_proved(fit):
    """The gap is closed, and the worst case is certified, inside the ball and free of dust."""
    worst = wx.worst_distribution(fit)
    assert -1e-12 <= fit.gap <= 1e-6 * max(abs(fit.value), fit.problem.X.std())
    assert worst.transport_cost <= fit.problem.eps * (1 + 1e-9)
    assert worst.weight.min() * fit.problem.n > 1e-6
    return worst


def grid_of(problem, steps):
    """A grid over the support that holds the data's own coordinates."""
    box = problem.support
    axes = (
        np.union1d(np.linspace(low, high, steps), column)
        for low, high, column in zip(box.lower, box.upper, problem.X.T, strict=True)
    )
    return np.array(list(itertools.product(*axes)))


def distances(problem, points):
    return np.linalg.norm(points - problem.X[:, None], ord=problem.p, axis=2)


def grid_optimum(problem, points, slopes, threshold_slopes):
    """The best portfolio against transport to the grid alone: one constraint per route."""
    n, d = problem.X.shape
    rows = [
        [*(a * point), b, -cost, *-np.eye(n)[i]]
        for i, costs in enumerate(distances(problem, points))
        for point, cost in zip(points, costs, strict=True)
        for a, b in zip(slopes, threshold_slopes, strict=True)
    ]
    return linprog(
        [0] * (d + 1) + [problem.eps] + [1 / n] * n,
        A_ub=rows,
        b_ub=np.zeros(len(rows)),
        A_eq=[[1] * d + [0] * (n + 2)],
        b_eq=[1],
        bounds=[(0, 1)] * d + [(None, None), (0, None)] + [(None, None)] * n,
    ).fun


@pytest.mark.parametrize("eps", [0.05, 0.8, 3.0])
@pytest.mark.parametrize(("loss", "kappa"), [("svm", INF), ("svm", 1.5), ("lad", INF), ("lad", 2)])
def test_a_given_model_matches_the_grid_programme(loss, kappa, eps):
    free = truth.random_problem(np.random.default_rng(1), loss, n=8, d=1, eps=eps, kappa=kappa)
    problem = free.replace(support=wall_around(free, 0.2))
    fit = wx.evaluate(problem, [1.3], -0.2)
    ys = [-1.0, 1.0] if loss == "svm" else np.union1d(problem.targets, [-500, 500])
    expected = truth.grid_worst_case(problem, [1.3], -0.2, grid_of(problem, 2)[:, 0], ys)
    worst = wx.worst_distribution(fit)
    assert fit.value == pytest.approx(expected, rel=1e-6)
    assert truth.expected_loss(fit, worst) == pytest.approx(expected, rel=1e-5)
    assert truth.wasserstein(problem, worst) <= eps * (1 + 1e-7)
    assert fit.lower_bound is None and fit.solver is None


@pytest.mark.parametrize("loss", ["svm", "lad"])
def test_the_optimum_matches_a_search_over_grid_programmes_where_the_wall_binds(loss):
    x = np.array([1.0, 1.2, 1.5, 2.0, 2.5, 3.0])
    y = np.array([1.0, 1, 1, 1, 1, -1]) if loss == "svm" else x + np.sin(5 * x) / 4
    problem = wx.Problem(x, y, loss=loss, eps=1.5, support=(1, 3), fit_intercept=False)
    search = minimize_scalar(
        lambda slope: truth.grid_worst_case(problem, [slope], 0, x, np.unique(y)),
        bounds=(-3, 3),
        options={"xatol": 1e-8},
    )
    fit = wx.solve(problem)
    assert_proved(fit)
    assert fit.value == pytest.approx(search.fun, rel=1e-6)
    assert fit.lower_bound <= search.fun + 1e-7  # the grid programme has its own tolerance
    assert fit.value < wx.solve(problem.replace(support=None)).value - 0.01


@pytest.mark.parametrize(("p", "accuracy"), [(1, 1e-6), (1.5, 3e-3), (2, 3e-3), (INF, 3e-3)])
@pytest.mark.parametrize("eps", [0.02, 0.15])
def test_a_portfolio_matches_the_grid_programme(p, accuracy, eps):
    returns = np.random.default_rng(2).uniform(-0.2, 0.4, size=(5, 2))
    problem = wx.Portfolio(returns, eps=eps, p=p, alpha=0.4, rho=2, support=([-0.25, -0.4], 0.4))
    fit, points = wx.solve(problem), grid_of(problem, 2 if p == 1 else 35)
    worst = assert_proved(fit)
    brute = truth.best_transport(fit.losses(points), distances(problem, points), eps)
    assert -1e-9 <= fit.value - brute <= accuracy
    assert fit.risk(worst.sample_pts[0], worst.weight).objective == pytest.approx(fit.value, 1e-5)
    if p == 1:
        assert fit.value == pytest.approx(grid_optimum(problem, points, [-1, -6], [2, -3]), 1e-6)


@pytest.mark.parametrize("eps", [0, 5, 40, 500])
def test_an_order_matches_a_search_over_grid_programmes(eps):
    problem = wx.Newsvendor(demand_sample(9), eps=eps, overage=2, underage=3, support=(0, 150))
    points = grid_of(problem, 2)

    def worst_cost(order):
        costs = np.maximum(2 * (order - points[:, 0]), 3 * (points[:, 0] - order))
        return truth.best_transport(costs, distances(problem, points), eps)

    fit = wx.solve(problem)
    features = assert_proved(fit).atoms.features
    assert fit.value == pytest.approx(worst_cost(fit.order), rel=1e-6)
    assert fit.value == pytest.approx(minimize_scalar(worst_cost, bounds=(0, 150)).fun, rel=1e-6)
    assert eps < 500 or set(features[:, 0]) == {0, 150}


def test_with_no_wall_the_order_is_a_quantile_at_every_radius():
    demand = demand_sample(41) + 1e6
    path = wx.solve_path(wx.Newsvendor(demand, overage=1, underage=3), [0, 1, 50])
    assert [fit.order for fit in path] == pytest.approx([np.sort(demand)[30]] * 3, abs=1e-4)
    assert path.values - path.values[0] == pytest.approx(3 * path.radii)


@pytest.mark.parametrize("seed", range(40))
def test_random_problems_are_proved_and_agree_with_the_textbook_programme(seed):
    rng = np.random.default_rng(seed)
    d, unit = int(rng.integers(1, 6)), 10.0 ** rng.choice([-3, 0, 4])
    ball = {
        "eps": unit * rng.choice([1e-4, 0.05, 0.4, 2]),
        "p": rng.choice([1, 1.37, 1.5, 2, 3, INF]),
        "sigma": truth.random_sigma(rng, d) if seed % 2 else None,
    }
    features = np.round(rng.uniform(size=(20, d)) * 2) * unit  # many samples lie on the wall
    support = np.where(rng.random((2, d)) < 0.2, [[-INF], [INF]], [[0], [2 * unit]])
    y = features @ rng.normal(size=d) / unit + 0.3 * rng.normal(size=20)
    if seed % 3 == 0:
        problem = wx.Portfolio(features, support=support, **ball)
    else:
        loss, y = ("lad", y) if seed % 3 == 1 else ("svm", y > np.median(y))
        kappa = unit * rng.choice([0.5, 3, INF])
        problem = wx.Problem(features, y, loss=loss, kappa=kappa, support=support, **ball)
    fit = wx.solve(problem)
    assert_proved(fit)
    assert fit.value == pytest.approx(wx.solve(problem, solver="cvxpy").value, rel=3e-6, abs=1e-9)
    assert fit.lower_bound <= wx.solve(problem.replace(support=None)).value + 1e-9


@pytest.mark.parametrize("loss", ["svm", "lad"])
@pytest.mark.parametrize("margin", [50, 1e9, INF])
def test_a_distant_wall_gives_the_closed_form(loss, margin):
    free = truth.random_problem(np.random.default_rng(3), loss, p=1.5, kappa=2, sigma=[1, 4, 9])
    fit = wx.solve(free.replace(support=wall_around(free, margin)))
    assert_proved(fit)
    assert fit.value == pytest.approx(wx.evaluate(free, fit.theta, fit.intercept).value, 1e-6)
    assert fit.value == pytest.approx(wx.solve(free).value, 2e-6)


def test_mass_escapes_through_an_open_side_and_stops_at_a_wall():
    problem = wx.Problem([-3, -2, 2, 3], [0, 0, 1, 1], loss="svm", eps=0.1, support=(-3, INF))
    escaping = wx.worst_distribution(wx.evaluate(problem, [1.0]))
    assert escaping.regime == wx.Regime.NOT_ATTAINED
    assert escaping.expected_loss == pytest.approx(0.1, rel=1e-5)
    stopped = wx.worst_distribution(wx.evaluate(problem.replace(support=(-3, 8)), [1.0]))
    assert stopped.regime == wx.Regime.ATTAINED and stopped.atoms.features.max() == 8
    assert stopped.expected_loss == pytest.approx(0.1 * 9 / 10)


def test_a_path_finds_the_radius_at_which_the_model_vanishes():
    free = wx.load_dataset("line").problem(loss="lad")
    path = wx.solve_path(free.replace(support=wall_around(free, 0.1)), [0, 0.1, 2])
    assert path[1].theta.any() and not path[2].theta.any()
    assert path.critical_radius == pytest.approx(wx.solve_path(free, [1]).critical_radius, 2e-3)


@pytest.mark.parametrize("settings", [{"loss": "logistic"}, {"loss": "ols"}, {"power": 2}])
def test_a_loss_with_no_exact_programme_is_refused(settings):
    problem = wx.Problem([0, 1], [0, 1], **{"loss": "svm", "support": (0, 1), **settings})
    with pytest.raises(wx.InputError, match="svm and lad"):
        wx.solve(problem)


@pytest.mark.parametrize("iterations", [2, 4, 6, 8])
def test_a_solver_cut_short_gives_a_refusal_or_true_bounds(monkeypatch, iterations):
    free = truth.random_problem(np.random.default_rng(4), "svm", kappa=1)
    problem = free.replace(support=wall_around(free, 0))
    best = wx.solve(problem).value
    monkeypatch.setitem(programme.OPTIONS, "max_iter", iterations)
    with pytest.raises(wx.CertificationError) as refusal:
        wx.solve(problem)
    low, high = map(float, str(refusal.value).split("between ")[1].split(" and "))
    assert low <= best + 1e-8 and best <= high + 1e-8


def test_sliders_reuse_one_programme_which_goes_with_its_data(monkeypatch):
    monkeypatch.setattr(compiled, "_shelf", {})
    problem = wx.Portfolio(classic_returns(20), support=(-1, 2))
    for change in ({}, {"eps": 0.3}, {"alpha": 0.5}, {"rho": 1}, {"support": (-0.9, 3)}):
        again = wx.solve(problem.replace(**change)).value
        assert again == pytest.approx(wx.solve(problem.replace(X=problem.X, **change)).value, 1e-9)
    assert len(compiled._shelf) == 1
    del problem
    assert not compiled._shelf


@pytest.mark.parametrize("seed", range(8))
def test_a_budget_as_small_as_the_solvers_error_is_proved_without_an_intercept(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 2e4, size=(20, 3))
    y = (X - 1e4) @ rng.normal(size=3) + 3e3 * rng.normal(size=20) > 0
    free = wx.Problem(X, y, loss="svm", eps=1e-3, kappa=0.5, fit_intercept=False)
    fit = wx.solve(free.replace(support=(0, 2e4)))
    assert_proved(fit)
    assert fit.value == pytest.approx(wx.solve(free).value, rel=1e-5)


@pytest.mark.parametrize("seed", [7, 9, 13, 14, 26, 38, 59, 62, 72, 89, 108])
def test_a_budget_too_large_to_spend_inside_the_wall_is_proved_without_an_intercept(seed):
    rng = np.random.default_rng(seed)
    n, d, loss = rng.integers(3, 12), rng.integers(1, 4), ("svm", "lad")[seed % 2]
    X = rng.normal(size=(n, d)) + rng.choice([3, 30])
    y = [1, -1, *rng.choice([-1, 1, -1, -1], n - 2)] if loss == "svm" else rng.normal(5, size=n)
    ball = {"eps": rng.choice([3, 30]), "p": rng.choice([1, 2, INF])}
    wall = X.min(axis=0) - rng.choice([0, 0.1, 2], d), X.max(axis=0) + rng.choice([0, 0.1, 2], d)
    fit = wx.solve(wx.Problem(X, y, loss=loss, fit_intercept=False, support=wall, **ball))
    assert_proved(fit)
    assert wx.worst_distribution(fit).expected_loss == pytest.approx(fit.value, rel=1e-5)


def test_too_much_data_is_refused_before_any_programme_is_built():
    with pytest.raises(wx.InputError, match="3,001,000 numbers; the limit"):
        wx.solve(wx.Portfolio(np.zeros((3001, 1000))))


def test_the_shelf_is_bounded(monkeypatch):
    monkeypatch.setattr(compiled, "CAPACITY", 2)
    fits = [wx.solve(wx.Newsvendor(range(days))) for days in (2, 3, 4)]
    assert len(compiled._shelf) == 2 < len(fits)


def test_threads_that_share_a_problem_solve_side_by_side(monkeypatch):
    problem, radii = wx.Portfolio(classic_returns(30)), [0.001, 0.01, 0.1]
    expected, solve = wx.solve_path(problem, radii).values, programme.Programme.solve
    everyone = threading.Barrier(len(radii), timeout=60)

    def solve_together(*arguments, **options):
        everyone.wait()
        return solve(*arguments, **options)

    monkeypatch.setattr(programme.Programme, "solve", solve_together)
    with ThreadPoolExecutor(len(radii)) as pool:
        values = list(pool.map(lambda eps: wx.solve(problem.replace(eps=eps)).value, radii))
    assert values == pytest.approx(expected)


def test_a_sliver_can_stop_at_one_very_distant_wall_while_another_side_is_open():
    support = ([-1e7, -INF], [1e7, INF])
    problem = wx.Problem([[-2, -2], [2, 2]], [0, 1], loss="svm", eps=0.3, support=support)
    worst = wx.worst_distribution(wx.evaluate(problem, [1.0, 1.0]))
    assert worst.expected_loss == pytest.approx(0.3 * math.sqrt(2), rel=1e-5)
