"""Squared costs, walls, decisions and satisficing: awkward problems, and laws that all obey."""

import math

import numpy as np
import pytest

import wdro_explorer as wx
from benchmarks import awkward, awkward_cases
from tests.truth import random_problem

ONCE_REFUSED = {
    awkward_cases.squared_problem: [21, 152, 183, 187, 294, 2027, 2225],
    awkward_cases.walled_problem: [2, 62, 131, 161, 236, 253, 255, 298],
    awkward_cases.portfolio_problem: [98, 187, 230, 261, 290],
    awkward_cases.newsvendor_problem: [6, 11, 29, 56, 117, 240],
}
MODELS = ["squared", "svm", "lad"]


@pytest.mark.parametrize(
    ("make", "seed"), [(make, seed) for make, seeds in ONCE_REFUSED.items() for seed in seeds]
)
def test_no_attack_beats_the_value_and_no_rival_the_bound(make, seed):
    assert awkward.faults(make(seed)) == []


@pytest.mark.parametrize("seed", range(8))
def test_a_satisficing_promise_holds_and_is_tight(seed):
    assert awkward.satisficing_faults(*awkward_cases.satisficing_problem(seed)) == []


def test_a_vast_budget_moves_all_mass_to_the_worst_corner():
    returns, floors = wx.classic_returns(20).iloc[:, :3], [-0.9, -0.4, -0.7]
    fit = wx.solve(wx.Portfolio(returns, eps=1e9, rho=2, p=2, support=(floors, math.inf)))
    assert fit.weights == pytest.approx([0, 1, 0]) and fit.value == pytest.approx(3 * 0.4)
    stall = wx.solve(wx.Newsvendor([3, 5], eps=1e12, overage=1, underage=3, support=(0, 8)))
    assert (stall.order, stall.value, stall.lam) == pytest.approx((6, 6, 0))


def test_constant_demand_is_ordered_exactly():
    fit = wx.solve(wx.Newsvendor([0.1] * 300, eps=0.02, underage=3))
    assert (fit.order, fit.value) == pytest.approx((0.1, 3 * 0.02))


def posed(kind):
    rng = np.random.default_rng(5)
    if kind == "squared":
        return random_problem(rng, "logistic", n=14, power=2, kappa=1, p=3)
    if kind == "portfolio":
        free = wx.Portfolio(rng.normal(size=(14, 3)), eps=0.3, p=2)
    elif kind == "newsvendor":
        free = wx.Newsvendor(rng.lognormal(size=14), eps=0.5)
    else:
        free = random_problem(rng, kind, n=14, eps=0.3, kappa=2, fit_intercept=False)
    return free.replace(support=wx.wall_around(free, 0))


@pytest.mark.parametrize("kind", [*MODELS, "portfolio", "newsvendor"])
def test_value_rises_with_the_radius_and_ignores_row_order(kind):
    problem = posed(kind)
    values = [wx.solve(problem.replace(eps=eps)).value for eps in (0, 0.01, 0.1, 1, 1e9)]
    assert np.diff(values).min() >= -1e-6 and values[0] < values[1] < values[2]
    shuffled = problem.take(np.random.default_rng(0).permutation(problem.n))
    assert wx.solve(shuffled).value == pytest.approx(wx.solve(problem).value, rel=2e-6)


@pytest.mark.parametrize("kind", MODELS)
def test_value_falls_with_kappa_and_ignores_label_names_and_matched_units(kind):
    problem, units = posed(kind), np.array([1e-4, 1, 1e5])
    values = [wx.solve(problem.replace(kappa=kappa)).value for kappa in (0.1, 1, 3, math.inf)]
    assert np.diff(values).max() <= 1e-6 and values[0] > values[-1]
    box, y = problem.support, problem.y
    restated = problem.replace(
        X=problem.X * units,
        y=np.where(y > 0, "ill", "well") if problem.loss.classifies else y,
        sigma=units**-2,
        support=box and (box.lower * units, box.upper * units),
    )
    assert wx.solve(restated).value == pytest.approx(wx.solve(problem).value, rel=2e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda **given: wx.satisfice(wx.load_dataset("line").problem(), **given),
        lambda **given: wx.classic_experiment(repetitions=1, **given),
        lambda **given: wx.split_error(wx.sgd(wx.race_problem(), "fixed", steps=1), **given),
        lambda **given: wx.SgdModel().advance(1, **given),
    ],
)
def test_progress_must_be_a_function(call):
    with pytest.raises(wx.InputError, match="progress must be a function"):
        call(progress=True)
