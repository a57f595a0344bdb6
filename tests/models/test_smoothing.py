import math

import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.models.smoothing import SmoothingModel
from wdro_explorer.studies.laboratory import EXAMPLES


def scene_of(progress=lambda _: None, **values):
    return SmoothingModel(wx.RobustModel(), **values).scene()(progress)


def test_an_example_brings_its_own_theta_and_sample():
    model = SmoothingModel(wx.RobustModel(), example="two_lines", sample=7)
    assert (model.theta, model.sample) == (EXAMPLES["two_lines"].theta, 7)
    model.example = "kink"
    assert (model.theta, model.sample) == (1, 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [("beta", 0), ("beta", math.nan), ("theta", 9), ("sample", 3), ("draws", 10**9)],
)
def test_a_bad_value_is_refused_and_changes_nothing(name, value):
    model = SmoothingModel(wx.RobustModel())
    with pytest.raises(ValueError, match=name):
        setattr(model, name, value)
    assert getattr(model, name) == model.param[name].default


@pytest.mark.parametrize("prior", ["gaussian", "box"])
@pytest.mark.parametrize(
    ("example", "theta", "sample"), [("kink", 1.02, 0), ("two_lines", -2, 5), ("two_lines", 1.8, 2)]
)
def test_the_maximiser_is_drawn_where_brute_force_puts_it(example, theta, sample, prior):
    scene = scene_of(example=example, theta=theta, sample=sample, prior=prior, beta=1e-12)
    recipe, z = EXAMPLES[example], np.linspace(-5, 5, 100_001)
    loss = 1 - np.exp(-0.5 * (theta * z - recipe.y[sample]) ** 2)
    best = z[np.argmax(loss - recipe.lam * (z - recipe.x[sample]) ** 2)]
    assert scene.features(scene.gibbs.maximisers) == pytest.approx([best], abs=1e-3)


def test_a_box_draws_from_the_prior_and_remembers_the_choice():
    model = SmoothingModel(wx.RobustModel(), sampler="guided", prior="box")
    assert len(model.scene()(None).gibbs.draw_weights) == model.draws
    model.prior = "gaussian"
    assert model.sampler_used == "guided"


@pytest.mark.parametrize("example", EXAMPLES)
def test_measured_distances_fall_and_stay_under_their_rates(example):
    scene = scene_of(picture="rates", example=example, beta=0.004)
    for found in (scene.sweep, scene.now):
        measured = found.betas >= 1e-6
        assert (found.value_error <= found.value_rate * (1 + 1e-12)).all()
        assert (found.value_error > 0.25 * found.value_rate).all()
        assert (found.graph_distance < found.graph_rate)[measured].all()
        assert (np.diff(found.graph_distance[measured]) < 0).all()
        assert np.isnan(found.graph_distance[~measured]).all()


def test_kinks_that_share_a_cell_are_all_found():
    recipe = EXAMPLES["two_lines"]
    fitted_exactly = np.divide(recipe.y, recipe.x)
    expected = np.sort(fitted_exactly[fitted_exactly**2 > 2 * recipe.lam])
    kinks = scene_of(picture="slice", example="two_lines").cut.kinks
    assert [kink.position for kink in kinks] == pytest.approx(expected)


@pytest.mark.parametrize("beta", [0.3, 0.004, 2e-5, 1e-12])
def test_followed_critical_points_are_those_that_a_search_finds(beta):
    example, scene = wx.load_example("two_lines"), scene_of(picture="critical", beta=beta)
    searched = wx.critical_points(example.objective, example.line.span, [beta])
    assert [point.kind for point in scene.now] == [point.kind for point in searched]
    np.testing.assert_allclose([p[1:4] for p in scene.now], [p[1:4] for p in searched], rtol=2e-3)
    assert max(scene.distances) < 10 * beta + 1e-8


@pytest.mark.parametrize("picture", ["rates", "critical"])
def test_slow_pictures_can_be_cancelled(picture):
    def cancel(_):
        raise wx.Cancelled

    with pytest.raises(wx.Cancelled):
        scene_of(cancel, picture=picture)
