import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

import wdro_explorer as wx
from tests.truth import cost_matrix, random_problem, random_sigma
from wdro_explorer.studies.audit import transport
from wdro_explorer.studies.audit.shift import audit_group, audit_shift
from wdro_explorer.studies.audit.stress import stress_test


def shifted_pair(loss, p, kappa):
    """A problem, half as many other rows, and their distance as an assignment problem."""
    rng = np.random.default_rng(5)
    sigma = random_sigma(rng, 3)
    problem = random_problem(rng, loss, n=40, p=p, kappa=kappa, sigma=sigma)
    other = random_problem(rng, loss, n=20)
    features, targets = other.X + 0.5, other.targets
    costs = np.tile(cost_matrix(problem, features, targets), 2)
    return problem, features, targets, costs[linear_sum_assignment(costs)].mean()


CASES = [("svm", 2, 0.5), ("logistic", 1, math.inf), ("lad", 3, 2.0), ("ols", math.inf, 0.3)]


@pytest.mark.parametrize("case", CASES)
def test_the_distance_is_that_of_the_best_assignment(case):
    problem, features, targets, truth = shifted_pair(*case)
    distance = transport.wasserstein_distance(problem, features, targets)
    assert distance.exact and distance.upper == pytest.approx(truth)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("limits", [{"EXACT_PAIRS": 40, "SMALLEST_BLOCK": 30}, {"MOST_PIVOTS": 2}])
def test_blocks_and_unfinished_solves_give_true_bounds(case, limits, monkeypatch):
    problem, features, targets, truth = shifted_pair(*case)
    for name, limit in limits.items():
        monkeypatch.setattr(transport, name, limit)
    distance = transport.wasserstein_distance(problem, features, targets, np.ones(3))
    assert 0 < distance.lower < truth < distance.upper
    fit = wx.evaluate(problem.replace(eps=truth), np.ones(3))
    audit = audit_shift(fit, features, targets)
    assert audit.covered is None and "does not settle" in audit.verdict


@pytest.mark.parametrize("unit", [1e-20, 1, 1e12])
def test_a_translation_is_as_far_as_it_is_long_in_any_unit(unit):
    problem = random_problem(np.random.default_rng(0), "lad", n=30, kappa=1)
    problem = problem.replace(X=problem.X * unit, kappa=unit)
    moved = problem.X + np.array([3, 0, 4]) * unit
    distance = transport.wasserstein_distance(problem, moved, problem.targets)
    assert distance.upper / unit == pytest.approx(5)


def test_large_data_is_bounded_tightly_for_a_translation():
    problem = random_problem(np.random.default_rng(0), "svm", n=6000)
    moved = problem.X + np.array([0.3, 0, 0.4])
    distance = transport.wasserstein_distance(problem, moved, problem.targets)
    assert (distance.lower, distance.upper) == pytest.approx((0.5, 0.5))


def test_a_worst_case_is_covered_and_a_step_further_is_not():
    fit = wx.solve(random_problem(np.random.default_rng(2), "ols", kappa=2.0))
    X, y = wx.worst_distribution(fit).sample_pts
    audit = audit_shift(fit, pd.DataFrame(X), y)
    assert audit.covered and audit.model.shifted_loss == pytest.approx(audit.guarantee)
    assert "within the guaranteed" in audit.verdict
    beyond = audit_shift(fit, X + 0.1 * (X - fit.problem.X), y)
    assert beyond.covered is False and "above the guaranteed" in beyond.verdict
    assert beyond.guarantee < beyond.model.shifted_loss <= beyond.guarantee_at_distance


@pytest.mark.parametrize(
    ("name", "words"), [("penguins", "class shares"), ("penguin_mass", "targets")]
)
def test_an_island_is_infinitely_far_until_kappa_is_finite(name, words):
    data = wx.load_dataset(name)
    problem, islands = data.problem(sigma="standardize"), data.groups["island"]
    audit = audit_group(wx.solve(problem), islands, "Dream")
    assert (audit.distance.lower, audit.covered) == (math.inf, False)
    assert f"The {words} differ" in audit.verdict
    rest = data.X[islands != "Dream"]
    np.testing.assert_allclose(audit.fit.problem.cost.metric.inverse_root, rest.std(axis=0))
    finite = audit_group(wx.solve(problem.replace(kappa=audit.suggested_kappa)), islands, "Dream")
    assert finite.distance.exact and finite.model.shifted_loss <= finite.guarantee_at_distance < 1e9


def test_shifted_data_must_match():
    fit = wx.evaluate(wx.Problem(pd.DataFrame({"a": [1, 2], "b": [3, 5]}), ["n", "y"]), [1, 0])
    assert (
        audit_shift(fit, pd.DataFrame({"b": [5, 3], "a": [2, 1]}), ["y", "n"]).distance.upper == 0
    )
    with pytest.raises(wx.InputError, match="not 'maybe'"):
        audit_shift(fit, [[1, 2]], ["maybe"])
    with pytest.raises(wx.InputError, match="lacks the features"):
        audit_shift(fit, pd.DataFrame({"a": [1], "c": [3]}), ["y"])
    with pytest.raises(wx.InputError, match="only one class"):
        audit_group(fit, ["p", "q"], "p")


@pytest.mark.parametrize("stress", ["covariate_shift", "adversarial_shift", "label_noise"])
def test_level_zero_is_plain_cross_validation(stress):
    problem = random_problem(np.random.default_rng(0), "ols", n=60, sigma="standardize")
    result = stress_test(wx.evaluate(problem, [1, 0, 0]), stress, [0, 0.4], folds=3, seed=4)
    folds = KFold(3, shuffle=True, random_state=4)
    predicted = cross_val_predict(LinearRegression(), problem.X, problem.y, cv=folds)
    assert result.ordinary.loss[0] == pytest.approx(np.mean((predicted - problem.y) ** 2), rel=1e-3)
    assert result.given.loss[0] == pytest.approx(np.mean((problem.X[:, 0] - problem.y) ** 2))
    assert result.ordinary.loss[1] > result.ordinary.loss[0]


def test_the_worst_shift_adds_its_length_times_the_steepness():
    fit = wx.evaluate(random_problem(np.random.default_rng(0), "lad", p=1), [1, -3, 0])
    given = stress_test(fit, "adversarial_shift", [0, 0.5], folds=2).given
    assert given.loss[1] - given.loss[0] == pytest.approx(1.5)


def test_the_verdict_follows_the_evidence():
    problem = random_problem(np.random.default_rng(0), "logistic", n=300, eps=0.1)
    result = stress_test(wx.solve(problem), "adversarial_shift", [0, 1], folds=2)
    assert result.winner == ("ordinary", "robust") and result.given is None
    assert "lower held-out loss at level 1. The ordinary fit is better at level 0" in result.verdict
    useless = stress_test(wx.solve(problem.replace(eps=5)), "label_noise", [0, 0.1], folds=2)
    assert useless.verdict.startswith("Robustness does not help")


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        *(("n_jobs", value) for value in (0, 1.5, "2", True)),
        ("progress", True),
        ("tune", "cv"),
        ("tune", lambda problem: problem.eps),
    ],
)
def test_bad_options_are_refused_by_name(argument, value):
    problem = random_problem(np.random.default_rng(0), "ols")
    fit, halves = wx.solve(problem), np.arange(problem.n) % 2
    calls = {
        wx.stress_test: (fit,),
        wx.risk_curve: (fit,),
        wx.audit_shift: (fit, problem.X, problem.y),
        wx.audit_group: (fit, halves, 0),
        wx.cross_validate: (problem,),
        wx.calibrate_radius: (problem,),
        wx.trace_radius: (problem,),
        wx.tune_radius: (problem,),
    }
    for function, given in calls.items():
        if argument in function.__kwdefaults__:
            with pytest.raises(wx.InputError, match=f"^{argument} must be"):
                function(*given, **{argument: value})


@pytest.mark.parametrize(("kappa", "outlier"), [(1e15, 0), (1e300, 0), (1, 1e8)])
def test_a_few_huge_costs_do_not_drown_the_others(kappa, outlier):
    X, Z = np.random.default_rng(0).normal(size=(2, 60, 3))
    X[-1, 0] = Z[-1, 0] = outlier
    y = np.arange(60) % 2
    squares = ((X[:, None] - Z) ** 2).sum(axis=2) + min(kappa, 1e3) * (y[:, None] != y)
    distance = transport.wasserstein_distance(wx.Problem(X, y, loss="ols", kappa=kappa), Z, y)
    assert distance.exact
    assert distance.upper == pytest.approx(squares[linear_sum_assignment(squares)].mean())


def test_a_whole_number_names_a_group_of_floats():
    fit = wx.solve(random_problem(np.random.default_rng(0), "ols", n=30))
    assert audit_group(fit, np.arange(30) % 3.0, 2).n_shifted == 10


def test_arguments_that_would_give_a_wrong_answer_or_a_traceback_are_refused():
    data = wx.load_dataset("plane")
    problem, frame = data.problem(), pd.DataFrame(data.X)
    fit, smaller = wx.solve(problem), wx.solve(problem.take(np.arange(9)))
    curved = wx.WassersteinRegressor(kernel="rbf", n_components=2).fit(data.X, data.y)
    for cause, call in [
        ("has a kernel", lambda: wx.evaluate_estimator(problem, curved)),
        ("own rows", lambda: wx.adversary_rows(fit, wx.worst_distribution(smaller))),
        ("hold out", lambda: wx.cross_validate(problem, folds=[([0, 1, 2], [2, 3])])),
        ("wx.Kernel", lambda: wx.cross_validate(problem, kernel="rbf")),
        ("wx.Kernel", lambda: wx.trace_radius(problem, kernel="rbf")),
        ("not Fit", lambda: wx.calibrate_radius(fit)),
        ("not Fit", lambda: wx.cross_validate(fit, kappas=[1])),
        ("not Dataset", lambda: wx.trace_radius(data)),
        ("not Dataset", lambda: wx.default_radii(data)),
        ("not DataFrame", lambda: wx.read_table(frame)),
        ("to_parquet", lambda: wx.make_dataset(frame)),
        ("to_parquet", lambda: wx.make_returns(frame)),
    ]:
        with pytest.raises(wx.InputError, match=cause):
            call()
