from math import inf

import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.models.worst_case import WorstCaseModel
from wdro_explorer.plots.numbers import round_ticks, short
from wdro_explorer.plots.worst_case.layers import MOST_DRAWN, lay_out
from wdro_explorer.plots.worst_case.lens import Lens, outline
from wdro_explorer.plots.worst_case.plane import choose_plane


def scene_of(**settings):
    return WorstCaseModel(wx.RobustModel(**settings)).scene()(None)


@pytest.mark.parametrize("data", ["clouds", "breast_cancer", "wine", "line", "diabetes"])
@pytest.mark.parametrize("p", [1, 2, inf])
def test_the_drawn_boundary_is_the_true_one(data, p):
    fit = wx.RobustModel(data=data, p=p, eps=0.05).fit
    problem, plane = fit.problem, choose_plane(fit.problem, fit, fit, "y")
    slopes, constant = plane.zero_line(fit)
    truth = fit.scores(problem.X) - (0 if problem.loss.classifies else problem.targets)
    drawn = plane.project(problem.X, problem.targets) @ slopes + constant
    np.testing.assert_allclose(drawn, truth, atol=1e-6)


@pytest.mark.parametrize("p", [1, 1.5, 2, inf])
def test_the_drawn_ball_has_cost_one(p):
    scene = scene_of(p=p, stretch=1.5, rotation=20, sigma=[2, 3])
    layers = lay_out(scene)
    curves = layers.sources["curves"]
    moves = np.column_stack([curves["ball_x"], curves["ball_y"]]) * layers.lens.units
    assert scene.verdict.fit.problem.cost.distance(moves) == pytest.approx(1, abs=0.03)


def test_the_lens_is_undone_near_the_data_and_sends_infinity_to_the_rim():
    lens = Lens(np.array([5.0, -2.0]), np.array([2.0, 0.1]))
    for point in ([5.5, -2.0], [9.0, -1.8]):
        np.testing.assert_allclose(lens.locate(*lens.show(np.array([point]))[0]), point)
    ray = lens.show(lens.centre + np.outer(np.logspace(0, 60, 61), [1, 0]))[:, 0]
    assert (np.diff(ray) > 0).all()
    assert ray[-1] == pytest.approx(outline(inf)[:, 0].max())


def test_the_escaping_atom_shrinks_and_travels_while_the_samples_hold_still():
    near, far = (lay_out(scene_of(gamma=gamma)).sources for gamma in (0.5, 1e-5))
    assert far["atoms"]["size"][-1] < near["atoms"]["size"][-1] / 2
    assert abs(far["atoms"]["x"][-1]) > abs(near["atoms"]["x"][-1]) + 0.1
    np.testing.assert_array_equal(far["samples"]["x"], near["samples"]["x"])


def test_large_data_is_thinned_but_keeps_its_escaping_atom():
    X = np.random.default_rng(0).normal(size=(4000, 2))
    layers = lay_out(scene_of(data=(X, X[:, 0] > np.sin(40 * X[:, 1]))))
    assert len(layers.rows) <= MOST_DRAWN
    assert len(layers.sources["escaping"]["x"]) == 1


def test_numbers_read_naturally():
    values = [0, 0.04123, -1250.4, 3.14e-7, 1e-6, 0.99996, inf]
    assert list(map(short, values)) == ["0", "0.0412", "−1,250", "3.14×10⁻⁷", "10⁻⁶", "1", "∞"]
    assert [text for _, text in round_ticks(1000.01, 1000.11)][:2] == ["1,000.02", "1,000.04"]


def test_an_arrow_keeps_its_true_direction_inside_the_box():
    atoms = lay_out(scene_of(p=1, gamma=1e-4)).sources["atoms"]
    assert atoms["bend_y"] == pytest.approx(atoms["from_y"])
    assert 1.2 < atoms["bend_x"][0] < 1.35 < atoms["x"][0]
