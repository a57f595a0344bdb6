import math

import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.studies import decisions, radius


def test_the_true_cost_matches_a_large_sample_and_is_least_at_the_optimum():
    best, equal = decisions.true_optimum(), np.full(10, 0.1)
    fit = wx.evaluate(wx.Portfolio(decisions.classic_returns(5)), equal)
    sampled = fit.risk(decisions.classic_returns(200_000, seed=1)).objective
    assert decisions.true_cost(equal) == pytest.approx(sampled, abs=0.01)
    others = 0.9 * best + 0.1 * np.random.default_rng(0).dirichlet(np.ones(10), 500)
    assert decisions.true_cost(best) < decisions.true_cost(others).min()


def test_the_classic_findings_hold():
    run = decisions.classic_experiment(radii=[0, 0.01, 0.1, 2], repetitions=30)
    assert run.weights[:, -1] == pytest.approx(0.1, abs=1e-6)
    assert 0 < run.best_radius < 2 and run.costs.min() > run.best_possible
    assert (np.diff(run.reliability) >= 0).all() and run.reliability[0] < 0.5 < run.reliability[2]


def test_the_experiment_reports_and_can_be_cancelled():
    seen = []

    def stop_early(progress):
        seen.append(progress[:2])
        if progress.done == 2:
            raise wx.Cancelled

    with pytest.raises(wx.Cancelled):
        decisions.classic_experiment(radii=[0.1], progress=stop_early)
    assert seen == [(1, 200), (2, 200)]


def test_stocks_are_validated_forward_in_time():
    returns = decisions.stock_returns()
    assert returns.index.is_monotonic_increasing
    assert returns["Apple"].iloc[0] == pytest.approx(0.01399)
    problem = wx.Portfolio(returns)
    trace = radius.trace_radius(problem, [0.0001, 1])
    assert trace.training_rows.max() < trace.held_out_rows.min()
    assert trace.coefficients[-1] == pytest.approx(1 / 6)
    chosen = radius.cross_validate(problem, [0.0001, 1], folds=2)
    third = problem.n // 3
    last = wx.solve(problem.take(np.arange(problem.n - third)).replace(eps=1))
    assert chosen.fold_losses[0, -1, -1] == pytest.approx(last.losses(returns[-third:]).mean())


def test_an_experiment_run_in_parts_is_the_same_experiment():
    whole, head, tail = (
        decisions.classic_experiment(radii=[0.01], repetitions=count, skip=skip)
        for count, skip in ((3, 0), (1, 0), (2, 1))
    )
    assert head.joined([tail]).costs == pytest.approx(whole.costs)


def test_the_adversary_rewrites_only_the_tail_of_a_portfolio():
    fit = wx.solve(wx.Portfolio(decisions.classic_returns(50), eps=0.02))
    worst = decisions.worst_scenarios(fit)
    assert worst.masses.sum() == pytest.approx(0.2, abs=1e-4)
    assert worst.masses @ (worst.before - worst.after).sum(axis=1) == pytest.approx(0.02)
    assert worst.rows[0] == worst.data_losses.argmax()
    assert worst.worst_losses.max() == pytest.approx(-worst.after[0] @ fit.weights)


def test_the_value_rises_to_the_unbounded_one_as_the_wall_recedes():
    problem = wx.Newsvendor(decisions.demand_sample(), eps=30)
    walled = (problem.replace(support=decisions.wall_around(problem, m)) for m in (0, 1, 2, 20))
    near, *between, far = (decisions.wall_effect(wx.solve(each)) for each in walled)
    assert (np.diff([effect.value for effect in (near, *between, far)]) > 0).all()
    assert far.value == pytest.approx(wx.solve(problem).value)
    assert near.binds and near.mass_on_wall > 0
    assert not far.binds and far.mass_on_wall == 0


def test_a_wall_caps_the_worst_case_of_a_model_held_fixed():
    problem = wx.load_dataset("clouds").problem(loss="svm", sigma="standardize")
    model = wx.solve(problem)
    walled = problem.replace(eps=3, support=decisions.wall_around(problem, 0.1))
    effect = decisions.wall_effect(wx.evaluate(walled, model.theta, model.intercept))
    assert effect.binds and effect.value < 0.9 * effect.unbounded_value


@pytest.mark.parametrize(("p", "eps", "kappa"), [(2, 0.3, math.inf), (math.inf, 0.05, 0.3)])
def test_worst_images_stay_in_range_and_lean_towards_the_other_digit(p, eps, kappa):
    fit = wx.solve(decisions.digits_problem(30, p=p, eps=eps, kappa=kappa))
    images = decisions.worst_images(fit)
    assert images.after.shape == (30, 8, 8) and 0 <= images.after.min() <= images.after.max() <= 1
    changed = images.most_changed
    towards = np.where(images.label_after == 8, -1, 1) * (images.score_after - images.score_before)
    assert changed.size and (towards[changed] >= 0).all()
    assert (np.delete(images.after - images.before, changed, axis=0) == 0).all()
    assert (images.label_after != images.label_before).any() == (kappa < math.inf)
    assert decisions.wall_effect(fit).binds


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("n", lambda _: wx.classic_returns(10**10)),
        ("n", lambda _: wx.demand_sample(10**10)),
        ("repetitions", lambda _: wx.classic_experiment(repetitions=10**9)),
        ("skip", lambda _: wx.classic_experiment(skip=10**9)),
        ("problem", lambda fit: wx.wall_around(fit, 1)),
        ("fit", lambda fit: wx.wall_effect(fit.problem)),
        ("fit", lambda fit: wx.worst_images(fit.problem)),
        ("fit", wx.worst_scenarios),
    ],
)
def test_the_wrong_kind_or_size_of_argument_is_named(argument, call):
    with pytest.raises(wx.InputError, match=f"^{argument} must"):
        call(wx.evaluate(wx.load_dataset("clouds").problem(), [1, 1]))
