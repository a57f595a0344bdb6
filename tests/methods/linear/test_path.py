"""Paths of radii, and the radius at which θ vanishes."""

import math

import numpy as np
import pytest
from sklearn.datasets import load_wine

import wdro_explorer as wx
from benchmarks.hard_cases_check import faults, rival_value
from benchmarks.solver_cases import EXACT, sample
from wdro_explorer.methods.linear import critical_radius, schedule
from wdro_explorer.methods.linear.interior import InteriorPoint
from wdro_explorer.methods.linear.newton import Newton


@pytest.mark.parametrize("loss", EXACT)
@pytest.mark.parametrize(("n", "p", "kappa"), [(80, 2, math.inf), (80, math.inf, 1), (2000, 1, 3)])
def test_path_equals_cold_solves_in_the_order_asked(loss, n, p, kappa):
    problem = wx.Problem(*sample(loss, n, 4), loss=loss, p=p, kappa=kappa)
    radii = [0.1, 0, 30, 0.1, *np.geomspace(0.02, 2, 9)]
    seen = []
    path = wx.solve_path(problem, radii, progress=seen.append)
    assert [fit.problem.eps for fit in path] == radii
    cold = [wx.solve(problem.replace(eps=eps)).value for eps in radii]
    assert path.values == pytest.approx(cold, rel=1e-6)
    assert all(
        fit.lower_bound <= value * (1 + 1e-12) for fit, value in zip(path, cold, strict=True)
    )
    assert seen[-1].done == seen[-1].total == 12


@pytest.mark.parametrize("p", [1, 2, math.inf])
@pytest.mark.parametrize(
    ("loss", "kappa"),
    [*((loss, math.inf) for loss in EXACT), ("svm", 1), ("logistic", 1), ("logistic", 20)],
)
def test_theta_is_exactly_zero_past_the_critical_radius_and_not_before(loss, kappa, p):
    X, y = sample(loss, 60, 3)
    problem = wx.Problem(X, np.round(y), loss=loss, p=p, kappa=kappa)
    radius = wx.solve_path(problem, [0.1]).critical_radius
    before, at, after = (wx.solve(problem.replace(eps=radius * k)) for k in (0.99, 1, 1.5))
    assert not at.theta.any() and not after.theta.any() and before.theta.any()
    assert rival_value(at.problem) >= at.value * (1 - 1e-6)


def test_critical_radius_of_a_median_fit_is_its_signs_slope():
    X, y = sample("lad", 50, 3)
    slope = np.linalg.norm(np.sign(y - np.median(y)) @ X / 50)
    assert critical_radius(wx.Problem(X, y, loss="lad")) == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("loss", ["lad", "ols"])
def test_regression_with_movable_targets_has_no_critical_radius(loss):
    path = wx.solve_path(wx.Problem(*sample(loss, 50, 3), loss=loss, kappa=1), [1000])
    assert path.critical_radius is None and path[0].theta.any()


@pytest.mark.parametrize("loss", ["svm", "logistic"])
def test_tall_data_with_few_flips_is_solved_on_a_band_of_its_samples(loss, monkeypatch):
    problem, sizes = wx.Problem(*sample(loss, 12_000, 3), loss=loss, kappa=2), set()
    radii = np.geomspace(1e-3, 4e-3, 6)
    steps = InteriorPoint.steps
    monkeypatch.setattr(schedule, "suits_newton", lambda program: False)
    monkeypatch.setattr(InteriorPoint, "steps", lambda s: sizes.add(s.design.n) or steps(s))
    path = wx.solve_path(problem, radii)
    assert max(sizes) < problem.n / 2
    monkeypatch.setattr(schedule, "is_tall", lambda program: False)
    assert path[-1].value == pytest.approx(wx.solve(path[-1].problem).value, rel=1e-6)
    assert max(sizes) == problem.n


@pytest.mark.parametrize("loss", EXACT)
@pytest.mark.parametrize(("p", "kappa"), [(1.5, 2), (math.inf, math.inf)])
def test_a_fine_path_takes_few_steps_and_no_bound_is_too_high(loss, p, kappa, monkeypatch):
    problem, steps = wx.Problem(*sample(loss, 400, 5), loss=loss, p=p, kappa=kappa), []
    direction = Newton._direction
    monkeypatch.setattr(Newton, "_direction", lambda self: steps.append(1) or direction(self))
    path = wx.solve_path(problem, np.geomspace(1e-3, 0.2, 40))
    assert {fit.solver for fit in path} == {"newton"} and len(steps) < 2 * len(path)
    for fit in path[::6]:
        assert not faults(fit, rival_value(fit.problem))


def test_a_cold_solve_at_the_critical_radius_gives_zero_on_raw_units():
    X = load_wine().data
    problem = wx.Problem(X[:, 1:], X[:, 0], loss="lad", p=1)
    assert not wx.solve(problem.replace(eps=critical_radius(problem))).theta.any()
