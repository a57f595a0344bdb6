import pickle
import subprocess
import sys
from math import inf, nan

import numpy as np
import pandas as pd
import pytest

import wdro_explorer as wx

X = [[0.0, 1.0], [1.0, 0.5], [2.0, 3.0], [3.0, 1.0]]
Y = [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[0, 1], [nan, 0], [2, 3], [3, 1]]}, r"X .* NaN at index \[1, 0\]"),
        ({"X": [[0, 1], [1, inf], [2, 3], [3, 1]]}, "X must be finite"),
        ({"X": [["a", 1]] * 4}, "X must be a dense array of real numbers"),
        ({"X": np.empty((4, 0))}, "at least one row and column"),
        ({"y": [0, 1, 0]}, "each of X's 4 rows"),
        ({"y": [1, 1, 1, 1]}, "exactly two classes, not 1"),
        ({"y": [0, 1, 2, 1]}, "exactly two classes, not 3"),
        ({"y": ["a", nan, "a", nan]}, "missing"),
        ({"y": ["a", None, "b", "a"]}, "missing"),
        ({"y": pd.array([True, None, False, True])}, "missing"),
        ({"sigma": [[1, 2], [2, 1]]}, "sigma must be positive definite"),
        ({"sigma": [[2, 2], [2, 2]]}, "sigma must be positive definite"),
        ({"sigma": [[1, 0.5], [0, 1]]}, "symmetric"),
        ({"sigma": [1, 0]}, "sigma must be positive definite"),
        ({"sigma": [1, 1, 1]}, r"shape \(2,\)"),
        ({"sigma": "euclid"}, "standardize"),
        ({"sigma": "mahalanobis", "X": [[0, 0], [1, 2], [2, 4], [3, 6]]}, "linear combinations"),
        ({"sigma": "mahalanobis", "X": [[0, 5], [1, 5], [2, 5], [3, 5]]}, "column 1 is constant"),
        ({"p": 0.5}, r"p must be a number in \[1, ∞\]"),
        ({"p": "inf"}, "p must be a number"),
        ({"eps": -0.1}, "eps must be"),
        ({"eps": nan}, "eps must be"),
        ({"kappa": -1}, "kappa must be"),
        ({"kappa": 0, "loss": "lad"}, "positive for regression"),
        ({"loss": "huber"}, "loss must be one of svm, logistic, lad, ols"),
        ({"power": 3}, "power must be 1 or 2"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        wx.Problem(**{"X": X, "y": Y, **change})
    with pytest.raises(ValueError, match=message):
        wx.Problem(X, Y).replace(**change)


@pytest.mark.parametrize(("loss", "power"), [("ols", 1), ("svm", 2), ("lad", 2)])
def test_a_combination_with_no_exact_method_names_those_that_have_one(loss, power):
    with pytest.raises(ValueError, match="ols with power=2"):
        wx.solve(wx.Problem(X, Y, loss=loss, power=power))


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), ("no", "yes"), (2.5, 7.0)])
def test_the_later_label_is_positive(labels):
    y = [labels[1], labels[0], labels[0], labels[1]]
    problem = wx.Problem(X, y)
    assert problem.targets.tolist() == [1, -1, -1, 1]
    assert problem.y.tolist() == y


def test_names_carry_through_and_frames_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["age", "dose"])
    fit = wx.evaluate(wx.Problem(frame, Y).take(np.arange(3)), [2.0, -1.0])
    assert fit.coef == {"age": 2.0, "dose": -1.0}
    np.testing.assert_array_equal(fit.scores(frame[["dose", "age"]]), fit.scores(X))


def test_editing_the_callers_array_does_not_change_the_problem():
    features = np.array(X)
    problem = wx.Problem(features, Y)
    features[:] = 0
    assert problem.X.tolist() == X
    with pytest.raises(AttributeError, match="replace"):
        problem.eps = 1


def test_a_part_estimates_sigma_from_its_own_rows():
    part = wx.Problem(X, Y, sigma="standardize").take(np.array([0, 1]))
    np.testing.assert_allclose(part.cost.metric.inverse_root, [0.5, 0.25])


def test_changing_the_loss_changes_the_default_power_and_the_reading_of_y():
    regression = wx.Problem(X, Y, loss="svm").replace(loss="ols")
    assert (regression.power, regression.targets.tolist()) == (2, Y)


def test_posing_a_problem_loads_no_heavy_library():
    script = (
        "import sys, wdro_explorer as wx;"
        f"wx.worst_distribution(wx.solve(wx.Problem({X}, {Y})));"
        "print(sorted({'panel', 'sklearn', 'cvxpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_chosen_positive_class_stays_positive_in_every_copy():
    problem = wx.Problem(X, ["no", "yes", "no", "yes"], positive="no").replace(eps=1)
    assert problem.take(np.arange(3)).targets.tolist() == [1, -1, 1]
    assert problem.y.tolist() == ["no", "yes", "no", "yes"]
    with pytest.raises(ValueError, match="positive must be one of"):
        problem.replace(positive="maybe")


def test_a_function_for_sigma_sees_only_the_rows_taken():
    part = wx.Problem(X, Y, sigma=lambda rows: 1 / rows.var(axis=0)).take(np.array([0, 1]))
    np.testing.assert_allclose(part.cost.metric.inverse_root, [0.5, 0.25])


def test_fits_can_be_sent_to_other_processes():
    fit = wx.solve(wx.Problem(X, Y))
    assert wx.solve(pickle.loads(pickle.dumps(fit)).problem).value == fit.value


@pytest.mark.parametrize("huge", [{"eps": 10**400}, {"sigma": [10**400]}])
def test_an_integer_that_no_float_can_hold_is_refused(huge):
    with pytest.raises(wx.InputError, match=next(iter(huge))):
        wx.Problem([1, 2], [0, 1], **huge)


def test_pandas_labels_are_matched_to_the_features_by_name():
    X = pd.DataFrame({"a": [0.0, 1, 2, 3], "b": [5.0, 3, 4, 1]})
    y, theta, weights = [0, 0, 1, 1], pd.Series({"b": 2, "a": 1}), pd.Series({"b": 9, "a": 4})
    assert wx.evaluate(wx.Problem(X, y), theta).theta.tolist() == [1, 2]
    matrix = pd.DataFrame(np.diag(weights), weights.index, weights.index)
    for sigma in (weights, matrix):
        problem = wx.Problem(X, y, sigma=sigma, support=(-weights, weights))
        for each in (problem, problem.take(np.arange(1, 4))):
            assert each.cost.metric.root.tolist() == [2, 3]
            assert each.support.upper.tolist() == [4, 9]


@pytest.mark.parametrize(
    ("argument", "changes"),
    [
        ("y", {"y": np.ma.array([0, 1, 1], mask=[0, 0, 1])}),
        ("y", {"y": [np.zeros(2), np.ones(3), np.ones(1)]}),
        ("power", {"power": np.array([1, 2])}),
        ("positive", {"positive": np.array([0, 1])}),
        ("kappa", {"kappa": 1e-320, "loss": "lad"}),
        ("X", {"X": [1e-170, 2e-170, 4e-170], "eps": 0}),
    ],
)
def test_odd_arguments_are_refused_by_name(argument, changes):
    with pytest.raises(wx.InputError, match=f"^{argument} "):
        wx.solve(wx.Problem(**{"X": [1, 2, 4], "y": [0, 1, 1]} | changes))
