import math

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, RobustScaler, StandardScaler
from sklearn.svm import LinearSVC

import wdro_explorer as wx
from tests.truth import best_transport, cost_matrix, grid_worst_case, random_problem, random_sigma
from wdro_explorer.studies.audit.adapter import evaluate_estimator
from wdro_explorer.studies.audit.adversary import adversary_features, adversary_rows, fragile_rows
from wdro_explorer.studies.audit.curves import risk_curve


@pytest.mark.parametrize("kappa", [0, 0.4, math.inf])
@pytest.mark.parametrize(("theta", "intercept"), [(1.3, 0.2), (-0.6, 0.1), (0, 0.5), (0, 0)])
def test_error_rates_match_the_grid_programme(kappa, theta, intercept):
    problem = random_problem(np.random.default_rng(3), "svm", n=12, d=1, kappa=kappa, sigma=[2.0])
    curve = risk_curve(wx.evaluate(problem, [theta], intercept), [0, 0.02, 0.15, 3])
    edge = -intercept / (theta or 1)
    grid = np.meshgrid([*problem.X[:, 0], edge - 1e-9, edge + 1e-9], [-1.0, 1.0])
    x, y = (axis.ravel() for axis in grid)
    wrong = ((theta * x + intercept > 0) != (y > 0)).astype(float)
    costs = cost_matrix(problem, x[:, None], y)
    for eps, worst, best in zip(curve.radii, curve.worst_error, curve.best_error, strict=True):
        assert worst == pytest.approx(best_transport(wrong, costs, eps), abs=1e-6)
        assert best == pytest.approx(-best_transport(-wrong, costs, eps), abs=1e-6)


@pytest.mark.parametrize("loss", ["svm", "logistic"])
def test_the_loss_curve_matches_the_grid_programme(loss):
    problem = random_problem(np.random.default_rng(0), loss, n=8, d=1, kappa=0.7)
    curve = risk_curve(wx.evaluate(problem, [1.2], 0.1))
    assert {0, problem.eps} <= set(curve.radii) and curve.worst_error[-1] == pytest.approx(1)
    xs = [*problem.X[:, 0], -1e6, 1e6]
    for eps, value in zip(curve.radii[::15], curve.worst_loss[::15], strict=True):
        truth = grid_worst_case(problem.replace(eps=eps), [1.2], 0.1, xs, [-1.0, 1.0])
        assert value == pytest.approx(truth, abs=1e-4)


@pytest.mark.parametrize("loss", ["svm", "logistic", "lad", "ols"])
@pytest.mark.parametrize("kappa", [0.5, math.inf])
def test_the_tables_account_for_all_the_harm(loss, kappa):
    rng = np.random.default_rng(1)
    problem = random_problem(rng, loss, kappa=kappa, sigma=random_sigma(rng, 3))
    fit = wx.evaluate(problem, [2.0, -1.0, 0.5], 0.1)
    rows = adversary_rows(fit, row_numbers=np.arange(problem.n) + 5)
    harm = (rows.worst_loss - rows.loss).sum() / problem.n
    assert harm == pytest.approx(fit.value - fit.empirical_loss, abs=1e-4)
    assert rows.budget_share.sum() == pytest.approx(1) and rows.harm_share.is_monotonic_decreasing
    assert (rows.row == rows.index + 5).all()


def test_features_share_the_harm_by_the_ground_norm():
    problem = random_problem(np.random.default_rng(1), "lad", eps=0.2)
    euclidean = adversary_features(wx.evaluate(problem, [3.0, -4.0, 0.0]))
    assert euclidean.feature.tolist() == ["x2", "x1", "x3"]
    assert euclidean.harm_share.tolist() == pytest.approx([0.64, 0.36, 0])
    assert euclidean.mean_move.tolist() == pytest.approx([0.16, 0.12, 0])
    sparse = adversary_features(wx.evaluate(problem.replace(p=1), [3.0, -4.0, 0.0]))
    assert sparse.harm_share.tolist() == [1, 0, 0]
    assert adversary_rows(wx.evaluate(problem.replace(eps=0), [3.0, -4.0, 0.0])).empty


def test_cheap_flips_hit_the_surest_rows():
    problem = wx.Problem([1, 5, -2, -3], [1, 1, 0, 0], eps=0.0375, kappa=0.1)
    rows = adversary_rows(wx.evaluate(problem, [1.0]))
    assert rows.row.tolist() == [2, 4]
    assert rows.target_change.tolist() == pytest.approx([1, 0.5])


RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(40, 3)) * [1, 10, 0.1] + 3, columns=["a", "b", "c"])
NUMBERS = FRAME.a - 0.1 * FRAME.b + RNG.normal(size=40)
LABELS = np.where(NUMBERS > 3, "up", "down")


@pytest.mark.parametrize(
    "scaler",
    [
        "passthrough",
        StandardScaler(),
        StandardScaler(with_mean=False),
        MinMaxScaler(),
        RobustScaler(),
    ],
)
@pytest.mark.parametrize("positive", ["up", "down"])
def test_a_pipeline_keeps_its_scores(scaler, positive):
    shuffled = FRAME[["c", "a", "b"]]
    model = make_pipeline(scaler, LogisticRegression()).fit(shuffled, LABELS)
    data = wx.Dataset(
        name="",
        X=FRAME.to_numpy(),
        y=LABELS,
        feature_names=("a", "b", "c"),
        target_name="y",
        task="classification",
        positive=positive,
    )
    fit = evaluate_estimator(data.problem(), model)
    sign = 1 if positive == "up" else -1
    np.testing.assert_allclose(fit.scores(FRAME), sign * model.decision_function(shuffled))
    assert fit.predict(FRAME).tolist() == model.predict(shuffled).tolist()


@pytest.mark.parametrize("model", [Ridge(), Ridge(fit_intercept=False), PLSRegression(2)])
def test_a_regressor_keeps_its_predictions(model):
    fit = evaluate_estimator(wx.Problem(FRAME, NUMBERS, loss="ols"), model.fit(FRAME, NUMBERS))
    np.testing.assert_allclose(fit.predict(FRAME), model.predict(FRAME))


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (LinearSVC(), "fitted linear model"),
        (Ridge().fit(FRAME, NUMBERS), "is a regressor"),
        (PoissonRegressor().fit(FRAME, NUMBERS.abs()), "link function"),
        (LinearSVC().fit(FRAME, NUMBERS > 3), "has the classes"),
        (LinearSVC().fit(FRAME, np.arange(40) % 3), "two classes"),
        (LinearSVC().fit(FRAME.rename(columns={"a": "z"}), LABELS), r"lacks: \['z'\]"),
        (make_pipeline(Normalizer(), LinearSVC()).fit(FRAME, LABELS), "Normalizer"),
    ],
)
def test_a_model_that_does_not_fit_the_data_is_refused(model, cause):
    with pytest.raises(wx.InputError, match=cause):
        evaluate_estimator(wx.Problem(FRAME, LABELS), model)


@pytest.mark.parametrize("kappa", [0.4, np.inf])
def test_fragile_rows_are_those_that_the_worst_error_rate_counts(kappa):
    fit = wx.solve(wx.load_dataset("clouds").problem(eps=0.1, kappa=kappa))
    rows, curve = fragile_rows(fit), wx.risk_curve(fit, [0.1])
    assert len(rows) == int(60 * (curve.worst_error[0] - curve.empirical_error))
    distances = fit.arguments[rows.index] / np.linalg.norm(fit.theta)
    assert rows.cost.to_numpy() == pytest.approx(np.minimum(distances, kappa))
    assert rows.cost.sum() <= 0.1 * 60 and (rows.margin > 0).all()
