import math

import numpy as np
import pandas as pd
import pytest

import wdro_explorer as wx
from wdro_explorer.problem.support import make_support

X = np.array([[0.0, 1.0], [2.0, 3.0], [1.0, 5.0]])
RETURNS = pd.DataFrame({"gold": [0.1, -0.2, 0.0, 0.3], "oil": [0.0, 0.1, -0.4, 0.2]})


def test_a_support_is_a_box_that_forgives_only_rounding():
    assert make_support(None, X, ("a", "b")) is None
    box = make_support((0, [2, math.inf]), X, ("a", "b"))
    points = [[2, 1e300], [np.nextafter(2, 3), 0], [2 + 1e-12, 0], [-1e-12, 0], [math.nan, 0]]
    assert box.contains(points).tolist() == [True, True, False, False, False]
    assert make_support(box, X, ("a", "b")).upper.tolist() == [2, math.inf]


@pytest.mark.parametrize(
    ("support", "complaint"),
    [
        ((0, 4), "row 2 has 5 in feature 'x2'"),
        ((3, [9, 2]), "lower ≤ upper"),
        ((0, [9, 9, 9]), "a number or 2 numbers"),
        (5, "a pair"),
        ("09", "a pair"),
        ((math.nan, 9), "must hold numbers"),
    ],
)
def test_bad_supports_are_refused(support, complaint):
    with pytest.raises(wx.InputError, match=complaint):
        wx.Problem(X, [0, 1, 0], loss="svm", support=support)


@pytest.mark.parametrize(
    "bad",
    [{"alpha": 0}, {"rho": -1}, {"eps": -1}, {"p": 0.5}, {"ordered": "no"}, {"kappa": 1}],
)
def test_bad_portfolio_arguments_are_named(bad):
    with pytest.raises(wx.InputError, match=f"^{next(iter(bad))} "):
        wx.Portfolio(RETURNS).replace(**bad)


def test_bad_scenarios_are_named():
    with pytest.raises(wx.InputError, match=r"row 2 has -0\.4 in feature 'oil'"):
        wx.Portfolio(RETURNS, support=(-0.3, 1))
    with pytest.raises(wx.InputError, match="demand must be one column"):
        wx.Newsvendor(X)
    with pytest.raises(wx.InputError, match="overage"):
        wx.Newsvendor([1, 2], overage=0)


def test_a_portfolio_never_changes_and_its_parts_keep_names_and_learn_their_own_sigma():
    problem = wx.Portfolio(RETURNS, sigma="standardize")
    part = problem.take([0, 1, 2])
    assert part.feature_names == ("gold", "oil") and part.ordered and part.targets is None
    assert part.cost.metric.inverse_root == pytest.approx(RETURNS[:3].std(ddof=0))
    assert problem.replace(eps=1).X is problem.X and problem.eps == 0.01
    with pytest.raises(AttributeError, match="replace"):
        problem.eps = 1


def test_risk_averages_the_worst_share_and_matches_columns_by_name():
    fit = wx.evaluate(wx.Portfolio(RETURNS, alpha=0.375, rho=2), [1, 0])
    risk = fit.risk(RETURNS[["oil", "gold"]])
    assert fit.coef == {"gold": 1, "oil": 0}
    assert (risk.mean, risk.cvar) == pytest.approx((-0.05, 0.2 * 0.25 / 0.375))
    assert fit.value == pytest.approx(risk.objective + 0.01 * (1 + 2 / 0.375))
    with pytest.raises(wx.InputError, match="sum to 1"):
        wx.evaluate(fit.problem, [1, 1])
