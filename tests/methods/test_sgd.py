import math

import numpy as np
import pytest

import wdro_explorer as wx
from benchmarks.awkward_cases import separable_problem
from tests.truth import random_problem, random_sigma
from wdro_explorer.methods.sgd import METHODS, State
from wdro_explorer.methods.smoothing import Objective
from wdro_explorer.studies.laboratory import dimension_problem, race_problem

LOG_COSH = wx.Loss(value=lambda t: np.logaddexp(t, -t) - math.log(2), slope=np.tanh, convex=True)


@pytest.mark.parametrize("name", ["diabetes", "breast_cancer", "penguins"])
@pytest.mark.parametrize(
    "settings", [{}, {"kappa": 1.0, "eps": 1e-3}, {"sigma": "mahalanobis"}, {"p": 1}]
)
def test_default_converges_on_raw_data(name, settings):
    problem = wx.load_dataset(name).problem(power=2, **settings)
    run = wx.sgd(problem, seed=0)
    assert run.status.ok
    assert -1e-6 <= run.fit.value / wx.solve(problem).value - 1 <= run.gap + 1e-9 <= 1e-3


@pytest.mark.parametrize(
    ("loss", "p", "kappa", "eps"),
    [
        ("ols", math.inf, 2.0, 0.1),
        ("ols", 2, math.inf, 50.0),
        ("logistic", 3, 0.0, 0.1),
        ("logistic", 1.5, math.inf, 0.02),
        (LOG_COSH, 2, 1.0, 0.1),
        ("welsch", 2, math.inf, 0.01),
    ],
)
def test_default_converges_for_any_loss_norm_and_metric(loss, p, kappa, eps):
    rng = np.random.default_rng(0)
    task = "logistic" if loss == "logistic" else "ols"
    problem = random_problem(rng, task, n=400, d=5, power=2, sigma=random_sigma(rng, 5))
    assert wx.sgd(problem.replace(loss=loss, p=p, kappa=kappa, eps=eps)).gap <= 1e-3


@pytest.mark.parametrize("loss", ["ols", "logistic"])
def test_default_is_within_target_early_on_large_data(loss):
    assert wx.sgd(dimension_problem(50, n=10_000, loss=loss), steps=60).gap <= 1e-3


@pytest.mark.parametrize(
    ("seed", "shape", "offset", "settings"),
    [
        (0, (6, 14), 0, {"loss": "logistic", "eps": 0.04}),
        (0, (11, 13), 1e3, {"loss": "ols", "sigma": "standardize", "fit_intercept": False}),
    ],
)
def test_default_converges_on_wide_data_in_wildly_different_units(seed, shape, offset, settings):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=shape) * np.geomspace(1e-3, 1e3, shape[1]) + offset
    y = np.arange(len(X)) % 2
    assert wx.sgd(wx.Problem(X, y, power=2, **{"eps": 1e-3} | settings)).gap <= 1e-3


def test_default_runs_longer_where_the_optimum_sits_on_kinks():
    hard = random_problem(np.random.default_rng(0), "logistic", n=12, d=20, power=2, eps=1e-4)
    run, reports = wx.sgd(hard), []
    assert run.gap <= 1e-3
    assert wx.sgd(race_problem(), progress=reports.append).steps == reports[-1].done < run.steps / 3


@pytest.mark.parametrize("seed", [3, 11, 15, 30, 38])
def test_default_converges_where_the_best_loss_is_nearly_zero(seed):
    run = wx.sgd(problem := separable_problem(seed))
    assert run.status.ok and run.fit.value <= wx.solve(problem).value * 1.001 < 2e-4


def test_default_is_healthy_only_once_it_has_converged():
    run = wx.sgd(separable_problem(15), steps=0)
    states = {(run.advance(15).status.state, run.gap <= 1e-3) for _ in range(20)}
    assert states == {(State.NOT_CONVERGED, False), (State.HEALTHY, True)}


@pytest.mark.parametrize("method", METHODS)
def test_no_method_uses_the_exact_optimum(method, monkeypatch):
    monkeypatch.setattr("wdro_explorer.methods.smoothing.objective.solve", None)
    monkeypatch.setattr("wdro_explorer.methods.squared_cost.routes.descend", None)
    assert (
        wx.sgd(
            dimension_problem(1, loss="logistic", eps=0.1),
            method,
            steps=None if method == "auto" else 50,
        ).theta
        > 0
    )


@pytest.mark.parametrize("method", METHODS)
def test_chunks_and_companions_never_change_a_run(method):
    objective = Objective(dimension_problem(2, n=300, kappa=1.0, fit_intercept=True))
    whole = wx.sgd(objective, method, seed=[3, 4], steps=90)
    chunked = wx.sgd(objective, method, seed=[3, 4], steps=0)
    for steps in (1, 37, 0, 52):
        assert chunked.advance(steps).history.step[-1] == chunked.steps and chunked.status.cause
    np.testing.assert_array_equal(chunked.history.answers, whole.history.answers)
    np.testing.assert_allclose(chunked.history.gap, whole.history.gap, atol=1e-14)
    assert chunked.random_iterates[0].lam == whole.random_iterates[0].lam
    alone = wx.sgd(objective, method, seed=4, steps=90)
    np.testing.assert_allclose(alone.theta, whole.points[1].theta, rtol=1e-7)
    assert (whole.theta != alone.theta).all()


@pytest.mark.parametrize("method", ["fixed", "vanishing"])
def test_the_papers_algorithms_step_as_written(method):
    """With one sample, its index needs no drawing, and the steps can be followed by hand."""
    objective = Objective(wx.Problem([1.0], [2.0], loss="welsch", fit_intercept=False), spread=1)
    run = wx.sgd(objective, method, steps=5, start=(1, 0, 2), step_size=0.1, beta=0.3, draws=7)
    rng, theta, lam = np.random.default_rng(0), 1.0, 2.0
    for k in range(5):
        if k == 0 or method == "vanishing":
            x = 1 + rng.normal(size=7)
        beta, alpha = (0.3, 0.1 / (k + 1) ** 0.55)
        if method == "vanishing":
            beta, alpha = 0.3 / (k + 1), 0.1 / math.sqrt(k + 1)
        r = theta * x - 2
        weights = np.exp((1 - np.exp(-(r**2) / 2) - lam * (x - 1) ** 2) / beta)
        weights /= weights.sum()
        theta -= alpha * weights @ (r * np.exp(-(r**2) / 2) * x)
        lam -= alpha * (0.1 - weights @ (x - 1) ** 2)
    np.testing.assert_allclose(run.history.iterates[-1, 0], [theta, 0, lam])


def test_random_iterate_is_drawn_in_proportion_to_the_steps():
    objective, picks = Objective(race_problem()), []
    for seed in range(400):
        run = wx.sgd(objective, "vanishing", seed=seed, steps=4, draws=2, step_size=0.01)
        picks.append(np.abs(run.history.iterates[:, 0, 2] - run.random_iterates[0].lam).argmin())
    chances = np.append(np.arange(1, 5) ** -0.5, 0)
    np.testing.assert_allclose(
        np.bincount(picks, minlength=5) / 400, chances / chances.sum(), atol=0.06
    )


def test_expected_gap_keeps_to_the_rate_of_proposition_2_5():
    objective = Objective(race_problem(), prior="box")
    run = wx.sgd(objective, "vanishing", seed=range(2), steps=3000)
    history = run.history
    ratio = history.expected_gap.mean(axis=1) / history.rate
    assert history.gap.min() > -1e-7 and history.iterate_gap[-1].max() < 0.02
    assert ratio[-1] <= ratio[history.step >= 100][0]


def test_draws_follow_the_sampling_error():
    def settled(tolerance):
        run = wx.sgd(race_problem(), "vanishing", steps=400, draws=16, tolerance=tolerance)
        return run.history.draws[-1]

    assert settled(100.0) == 4 < settled(0.02) < settled(1e-4)


def test_a_cancelled_run_resumes():
    def stop(progress):
        raise wx.Cancelled

    run = wx.sgd(race_problem(), "guided", steps=0)
    with pytest.raises(wx.Cancelled):
        run.advance(200, stop)
    assert run.advance(200 - run.steps).lam == wx.sgd(race_problem(), "guided", steps=200).lam


@pytest.mark.parametrize(
    ("problem", "method", "settings", "state", "cause"),
    [
        (dimension_problem(20), "vanishing", {}, State.SAMPLING_FLOOR, "nearest of 256 draws"),
        (dimension_problem(20), "guided", {"beta_decay": 0}, State.LAM_AT_UPPER_LIMIT, "Lower β"),
        (
            Objective(dimension_problem(1, eps=9.0), spread=0.5),
            "vanishing",
            {},
            State.LAM_AT_LOWER_LIMIT,
            "cannot spend",
        ),
        (dimension_problem(1, eps=9.0), "guided", {"step_size": 0.1}, State.DIVERGED, "thrown"),
        (
            dimension_problem(1, loss="logistic"),
            "vanishing",
            {"step_size": 1e4},
            State.DIVERGED,
            "Lower the step size",
        ),
    ],
)
def test_faults_are_named_with_their_cause(problem, method, settings, state, cause):
    status = wx.sgd(problem, method, steps=600, **settings).status
    assert status.state == state and cause in status.cause and not status.ok


def test_a_loss_that_returns_nan_is_reported():
    broken = wx.Loss(value=lambda t: np.where(abs(t) > 5, np.nan, t * t), slope=lambda t: 2 * t)
    run = wx.sgd(race_problem().replace(loss=broken), "vanishing", steps=50)
    assert run.status.state == State.DIVERGED and np.isfinite(run.theta).all()
    with pytest.raises(wx.InputError, match="finite number"):
        wx.sgd(race_problem().replace(loss=wx.Loss(value=np.exp, slope=np.exp)))


@pytest.mark.parametrize(
    ("arguments", "argument"),
    [
        ({"method": "adam"}, "method"),
        ({"seed": []}, "seed"),
        ({"seed": -1}, "seed"),
        ({"seed": range(10**10)}, "seed"),
        ({"precondition": None}, "precondition"),
        ({"steps": -1}, "steps"),
        ({"progress": True}, "progress"),
        ({"beta": 0}, "beta"),
        ({"rate": 1}, "rate"),
        ({"start": ([1, 2], 0, 1)}, "start"),
        ({"method": "fixed", "draws": 2**20, "batch": 100}, "draws"),
    ],
)
def test_bad_arguments_are_named(arguments, argument):
    with pytest.raises(wx.InputError) as error:
        wx.sgd(race_problem(), **arguments)
    assert error.value.argument == argument
