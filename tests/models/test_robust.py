from math import inf, nan

import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.models.editing import Editor
from wdro_explorer.models.text import from_text, to_text


def test_fit_and_worst_case_follow_the_settings():
    model = wx.RobustModel(data="breast_cancer", loss="logistic", eps=0.1)
    model.eps = 0.2
    expected = wx.solve(wx.load_dataset("breast_cancer").problem(eps=0.2, sigma="standardize"))
    assert model.fit.value == pytest.approx(expected.value)
    assert model.worst_case.target_objective == model.fit.value
    assert model.worst_case.transport_cost == pytest.approx(0.2)


def test_only_what_a_change_affects_is_recomputed():
    model = wx.RobustModel()
    fit, ordinary, metric = model.fit, model.ordinary_fit, model.problem.cost.metric
    model.update(gamma=0.01, anchor=3)
    assert model.fit is fit
    assert (model.worst_case.gamma_used, model.worst_case.source_index[-1]) == (0.01, 3)
    model.update(eps=0.2, p=1, kappa=2)
    assert model.fit is not fit
    assert model.ordinary_fit is ordinary and model.problem.cost.metric is metric


def test_gamma_is_capped_by_a_limit_that_moves_with_eps_and_kappa():
    model = wx.RobustModel(gamma=0.5, eps=0.05)
    assert model.gamma_used == 0.5
    model.kappa = 3
    assert (model.gamma, model.gamma_used, model.worst_case.gamma_used) == (0.5, 0.05, 0.05)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"eps": -1}, "eps"),
        ({"eps": nan}, "eps"),
        ({"p": 0.5}, "at least 1"),
        ({"gamma": 0}, "gamma"),
        ({"gamma": 2}, "gamma"),
        ({"kappa": 0}, "positive for regression"),
        ({"sigma": [[1, 2], [2, 1]]}, "positive definite"),
        ({"weights": [1, -1]}, "positive numbers"),
        ({"loss": "svm"}, "lad or ols for regression"),
        ({"data": "iris"}, "must be one of"),
        ({"data": ([[1.0], [nan]], [0, 1])}, "NaN"),
        ({"anchor": 60}, "from 0 to 59"),
        ({"walled": True}, "svm or lad"),
        ({"eps": 0.3, "p": 0}, "at least 1"),
    ],
)
def test_a_refused_change_names_its_cause_and_leaves_the_model_as_it_was(change, cause):
    model = wx.RobustModel(data="plane")
    before, value = model.param.values(), model.fit.value
    with pytest.raises(ValueError, match=cause):
        model.update(**change)
    assert model.param.values() == before
    assert model.fit.value == value


def test_new_data_resets_only_what_no_longer_applies():
    model = wx.RobustModel(loss="svm", kappa=0, stretch=3, anchor=55, eps=0.3, sigma=[1, 2])
    model.data = "line"
    assert (model.loss, model.kappa, model.stretch, model.anchor) == ("ols", inf, 1, None)
    assert (model.sigma, model.eps) == ("standardize", 0.3)


def test_stretch_makes_the_rotated_direction_cheaper_and_keeps_the_area():
    cost = wx.RobustModel(sigma=None, stretch=4, rotation=30).problem.cost
    along = np.array([np.cos(np.pi / 6), np.sin(np.pi / 6)])
    assert cost.distance(np.array([along, [-along[1], along[0]]])) == pytest.approx([0.5, 2])


@pytest.mark.parametrize(
    "setting",
    [
        ("eps", 0.1 + 0.2),
        ("kappa", inf),
        ("anchor", None),
        ("anchor", 7),
        ("walled", True),
        ("sigma", None),
        ("sigma", "mahalanobis"),
        ("sigma", [[2.0, 1 / 3], [1 / 3, 1.0]]),
        ("loss", "svm"),
    ],
)
def test_settings_survive_being_written_as_text(setting):
    name, value = setting
    assert from_text(wx.RobustModel(), name, to_text(value)) == value


def test_edits_change_the_problem_and_undo_in_order():
    model = wx.RobustModel(anchor=5)
    editor, original = Editor(model), model.problem
    editor.move(0, [9.0, 9.0])
    editor.move(0, [4.0, 4.0], continued=True)
    editor.relabel(1)
    editor.add([0.0, 1.0], "B")
    editor.delete(2)
    problem = model.problem
    assert problem.X[[0, -1]].tolist() == [[4, 4], [0, 1]]
    assert (problem.n, problem.targets[1], model.anchor) == (60, -original.targets[1], 4)
    for _ in range(4):
        editor.undo()
    assert (model.data, model.anchor, editor.can_undo) == ("clouds", 5, False)
    np.testing.assert_array_equal(model.problem.X, original.X)


def test_an_edit_that_would_leave_one_class_is_refused_without_a_trace():
    model = wx.RobustModel(data=([[0.0], [1.0], [2.0]], ["a", "a", "b"]))
    editor = Editor(model)
    with pytest.raises(ValueError, match="two classes"):
        editor.delete(2)
    assert (model.problem.n, editor.can_undo) == (3, False)


def test_prepared_data_is_set_without_being_read_again(monkeypatch):
    model, data = wx.RobustModel(sigma="mahalanobis"), wx.load_dataset("diabetes")
    model.prepare(data)
    assert model.problem.d == 2
    monkeypatch.delattr(wx.Dataset, "problem")
    model.data = data
    assert (model.problem.d, model.loss, model.problem.sigma) == (10, "ols", "mahalanobis")
