import numpy as np
import pytest

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.worker import jobs_in_place


@pytest.fixture
def view_at():
    with jobs_in_place():
        yield lambda query="": opened(query).current


def control(view, setting):
    return next(field.control for field in view.fields if field.setting == setting)


def test_editing_other_data_leaves_an_upload_on_the_menu(view_at):
    view = view_at()
    menu = control(view, "data")
    view.robust.data = ([[0.0], [1.0], [3.0]], [0, 1, 0])
    menu.value = "clouds"
    view.model.editor.move(0, [9.0, 9.0])
    for title, first in [("your data", 0), ("clouds (edited)", 9), ("your data", 0)]:
        menu.value = next(value for value, label, _ in menu.options if label.endswith(title))
        assert (view.scene.problem.X[0, 0], menu.value) == (first, "own")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("data=decoys&worst_case.pinned=[1,1,0]", "other features"),
        (f"worst_case.kernel=true&worst_case.pinned={[1] * 31}", "Only a linear fit"),
    ],
)
def test_a_pin_is_not_judged_on_features_that_it_was_not_fitted_to(view_at, query, reason):
    view = view_at(f"{query}&worst_case.hold=true")
    assert reason in control(view, "hold").reason
    assert view.scene.verdict.fit.solver and view.scene.verdict.pinned is None


def test_a_new_pin_is_not_under_attack(view_at):
    view = view_at("worst_case.pinned=[1,1,0]&worst_case.hold=true")
    view._toggle_pin()
    view._toggle_pin()
    view.robust.eps = 0.2
    assert view.scene.verdict.fit.value == view.robust.fit.value < view.scene.verdict.pinned.value


def test_the_weight_slider_acts_on_the_feature_that_the_menu_shows(view_at):
    view = view_at("data=decoys&worst_case.feature=11")
    view.robust.data = "plane"
    control(view, "weights").value = "5"
    assert np.argmax(view.robust.weights) == int(control(view, "feature").value)
    control(view, "weights").value = "heavy"
    assert control(view, "weights").error.startswith("weights must be a number")


def test_the_formula_has_an_intercept_only_if_the_model_has(view_at):
    assert "<mi>b</mi>" in view_at().formula.html
    assert "<mi>b</mi>" not in view_at("fit_intercept=false").formula.html


def test_a_hovered_sample_is_listed_with_its_loss(view_at):
    view = view_at()
    view.picture.sources["focus"].tags = [7]
    fit = wx.RobustModel().fit
    loss = f"{np.logaddexp(0, -fit.arguments[7]):.3g}"
    assert f'class="focus"><td>8</td><td>0</td><td>{loss}</td><td>{loss}<' in view.tables.html


def test_a_tool_that_regression_lacks_gives_way_to_one_that_it_has(view_at):
    assert control(view_at("data=line&worst_case.tool=relabel"), "tool").value == "anchor"


def test_a_forced_escape_that_falls_short_is_not_called_the_worst_case(view_at):
    sentence = view_at("kappa=1&gamma=1&worst_case.force_escape=true").sentence.html
    fit = wx.RobustModel(kappa=1).fit  # at this γ the whole budget is held back
    assert f"falls {fit.value - fit.empirical_loss:.2g} short" in sentence
