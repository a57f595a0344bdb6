import dataclasses
import math

import joblib
import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

import wdro_explorer as wx
from benchmarks.radius_coverage import cost_to_make_optimal, draw, profile_shares, true_theta
from tests.truth import LOSS_OF, random_problem
from wdro_explorer.studies.kernels import Kernel
from wdro_explorer.studies.radius import (
    calibrate_radius,
    cross_validate,
    default_radii,
    profile_radius,
    trace_radius,
)
from wdro_explorer.studies.radius.splits import fold_splits, holdout_split, resampled_splits

RADII = [0.001, 0.03, 0.3]


def sample(loss="logistic", n=60, d=3, **settings):
    return random_problem(np.random.default_rng(0), loss, n=n, d=d, **settings)


@pytest.mark.parametrize("loss", LOSS_OF)
def test_default_radii_run_from_the_ordinary_fit_to_the_constant_one(loss):
    problem = sample(loss)
    trace = trace_radius(problem, 6, held_out=0)
    assert trace.held_out_loss is None
    assert trace.training_loss[0] == pytest.approx(wx.solve(problem.replace(eps=0)).value, rel=1e-3)
    assert trace.radii[-2] < trace.critical_radius < trace.radii[-1]
    assert trace.coefficients[-2].any() and not trace.coefficients[-1].any()
    rescaled = default_radii(problem.replace(X=problem.X * 1000), 6)
    assert rescaled == pytest.approx(trace.radii * 1000**problem.power, rel=1e-3)


@pytest.mark.parametrize("loss", LOSS_OF)
def test_trace_matches_separate_solves_on_the_training_rows(loss):
    problem = sample(loss, sigma="standardize", kappa=2)
    trace = trace_radius(problem, RADII[::-1])
    train, test = trace.training_rows, trace.held_out_rows
    assert sorted([*train, *test]) == list(range(60))
    X, y = problem.X, problem.targets
    for index, eps in enumerate(RADII):
        sigma = 1 / X[train].var(axis=0)
        fit = wx.solve(wx.Problem(X[train], y[train], loss=loss, eps=eps, kappa=2, sigma=sigma))
        held_out = LOSS_OF[loss](X[test] @ fit.theta + fit.intercept, y[test]).mean()
        assert trace.guarantee[index] == pytest.approx(fit.value, rel=1e-6)
        assert trace.held_out_loss[index] == pytest.approx(held_out, rel=1e-3)


@pytest.mark.parametrize("kernel", [None, Kernel(n_components=8)])
def test_held_out_rows_influence_nothing_that_is_trained(kernel):
    problem = sample(sigma="mahalanobis")
    trace = trace_radius(problem, 4, kernel=kernel)
    X = problem.X.copy()
    X[trace.held_out_rows] *= 50
    altered = trace_radius(problem.replace(X=X), 4, kernel=kernel)
    assert np.array_equal(altered.radii, trace.radii)
    assert np.array_equal(altered.coefficients, trace.coefficients)
    assert not np.array_equal(altered.held_out_loss, trace.held_out_loss)


def test_cross_validation_at_radius_zero_matches_scikit_learn():
    problem = sample("ols")
    folds = KFold(4, shuffle=True, random_state=3)
    scores = cross_val_score(
        LinearRegression(), problem.X, problem.y, cv=folds, scoring="neg_mean_squared_error"
    )
    for given in (4, folds.split(problem.X)):
        result = cross_validate(problem, [0], folds=given, seed=3)
        assert result.fold_losses.ravel() == pytest.approx(-scores)
        assert result.standard_error == pytest.approx(stats.sem(scores))


def test_cross_validation_picks_the_least_loss_over_radius_and_kappa():
    problem = sample(n=40, d=12)
    result = cross_validate(problem, RADII, kappas=[math.inf, 0.2], folds=3)
    curves = {
        kappa: cross_validate(problem.replace(kappa=kappa), RADII, folds=3).held_out_loss
        for kappa in result.kappas
    }
    assert result.kappa == min(curves, key=lambda kappa: curves[kappa].min())
    assert result.held_out_loss == pytest.approx(curves[result.kappa])
    assert result.cautious_eps >= result.eps == RADII[result.held_out_loss.argmin()] > RADII[0]
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.eps = 1
    assert not result.held_out_loss.flags.writeable


def test_every_training_part_keeps_a_rare_class():
    problem = wx.Problem(np.arange(100.0), np.arange(100) < 5)
    for split in fold_splits(problem, 5, 0):
        assert problem.y[split.held_out].sum() == 1
    for split in [holdout_split(problem, 0.9, 0), *resampled_splits(problem, 30, 0)]:
        assert problem.y[split.training].any()
        assert not set(split.training) & set(split.held_out)


def test_a_time_series_is_judged_only_on_its_future():
    returns = np.random.default_rng(0).normal(0.01, 0.05, size=(40, 3))
    problem = wx.Portfolio(returns, ordered=True)
    splits = [holdout_split(problem, 0.25, 0), *fold_splits(problem, 4, 0)]
    for training, held_out in [*splits, *resampled_splits(problem, 10, 0)]:
        assert [*training, *held_out] == list(range(held_out[-1] + 1))


def test_decisions_use_the_same_studies():
    problem = wx.Portfolio(np.random.default_rng(0).normal(0.1, [0.02, 0.1, 0.2], size=(40, 3)))
    trace = trace_radius(problem, 4)
    assert trace.coefficients[0, 0] > 0.5
    assert trace.coefficients[-1] == pytest.approx(np.full(3, 1 / 3), abs=1e-4)
    assert cross_validate(problem, RADII, folds=2).kappa is None
    assert calibrate_radius(problem, [0, 1], confidence=0.8, resamples=5).eps == 1


def test_calibration_takes_the_first_radius_that_covers_often_enough():
    result = calibrate_radius(sample("ols", n=100), 12, confidence=0.8, resamples=10)
    covered = (result.held_out_losses <= result.guarantees).sum(axis=0)
    first = list(result.radii).index(result.eps)
    assert first > 0 and covered[first] >= 8 > covered[:first].max()
    assert result.coverage == pytest.approx(covered / 10)


def test_calibration_says_when_no_radius_covers():
    assert calibrate_radius(sample("ols", n=30, d=10), [0], resamples=10).eps is None


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.filterwarnings("ignore:.*tasks.*(cancelled|not used)")
def test_progress_rises_to_its_total_and_can_cancel(n_jobs):
    def cancel(progress):
        if progress.done:
            raise wx.Cancelled

    seen = []
    with joblib.parallel_config(backend="threading"):
        cross_validate(sample(), RADII, n_jobs=n_jobs, progress=seen.append)
        with pytest.raises(wx.Cancelled):
            calibrate_radius(sample(), RADII, n_jobs=n_jobs, progress=cancel)
    done = [progress.done for progress in seen]
    assert done == sorted(done) and (done[0], done[-1]) == (0, 15)
    assert {progress.total for progress in seen} == {15}


def test_a_dask_cluster_gives_identical_results():
    distributed = pytest.importorskip("distributed")
    problem = sample(sigma="standardize", kappa=1)

    def studies():
        calibration = calibrate_radius(problem, RADII, resamples=10)
        return cross_validate(problem, RADII).fold_losses, calibration.guarantees

    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, scheduler_kwargs=scheduler, **options
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        remote = studies()
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) >= 2
    for theirs, ours in zip(remote, studies(), strict=True):
        assert np.array_equal(theirs, ours)


def test_profile_radius_matches_its_closed_forms():
    whitened = sample("ols", n=200, d=4, sigma="mahalanobis")
    chi_squared = stats.chi2.ppf(0.95, 4) / 200
    factor = math.pi / (math.pi - 2)
    assert profile_radius(whitened).eps == pytest.approx(factor * chi_squared, rel=0.03)
    labelled = whitened.replace(loss="logistic", X=whitened.X + 100, y=whitened.y > 0)
    assert profile_radius(labelled).eps == pytest.approx(math.sqrt(chi_squared), rel=0.02)
    largest_of_four = stats.norm.ppf((1 + 0.95**0.25) / 2) / math.sqrt(200)
    assert profile_radius(labelled.replace(p=math.inf)).eps == pytest.approx(largest_of_four, 0.02)
    assert profile_radius(labelled.replace(fit_intercept=False)).eps > 10


@pytest.mark.parametrize("loss", ["ols", "logistic"])
def test_profile_radius_covers_the_true_model_without_waste(loss):
    shares = profile_shares(loss, n=150, d=3, trials=30, sigma="standardize")
    assert np.mean(shares <= 1) >= 0.9
    assert shares.max() > 0.2


def test_a_wrong_model_lies_outside_the_profile_radius():
    problem = draw(np.random.default_rng(0), "ols", 4000, 3)
    cost = cost_to_make_optimal(problem, 2 * true_theta(3))
    assert profile_radius(problem).eps < cost < math.inf


@pytest.mark.parametrize("settings", [{"loss": "svm"}, {"loss": "lad"}, {"kappa": 1}, {"power": 2}])
def test_profile_rule_names_what_it_covers(settings):
    with pytest.raises(wx.InputError, match="covers logistic and ols") as refusal:
        profile_radius(sample(**settings))
    assert refusal.value.argument in settings


@pytest.mark.parametrize(
    ("study", "argument", "value"),
    [
        (trace_radius, "held_out", 1),
        (trace_radius, "radii", [-1]),
        (trace_radius, "radii", 0.1),
        (cross_validate, "folds", 1),
        (cross_validate, "folds", 31),
        (cross_validate, "folds", [([0, 1], [99])]),
        (cross_validate, "kappas", []),
        (cross_validate, "seed", None),
        (calibrate_radius, "confidence", 95),
        (calibrate_radius, "resamples", 9),
    ],
)
def test_bad_input_is_named(study, argument, value):
    with pytest.raises(wx.InputError) as refusal:
        study(sample(), **{argument: value})
    assert refusal.value.argument == argument


def test_a_split_that_cannot_be_posed_says_why():
    with pytest.raises(wx.InputError, match="only 1 sample of class 'b'"):
        cross_validate(wx.Problem(np.arange(6.0), list("aaaaab")))
    with pytest.raises(wx.InputError, match=r"only 4 rows.*training rows of one split"):
        cross_validate(sample("ols", n=8, d=5, sigma="mahalanobis"), RADII, folds=2)
