import re

import numpy as np
import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.lessons.smoothing import LESSONS
from wdro_explorer.app.views.smoothing.controls import BETA_STOPS, EXAMPLE_TITLES
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.plots.numbers import short
from wdro_explorer.studies.laboratory import EXAMPLES


@pytest.fixture
def view():
    with jobs_in_place():
        yield opened("view=smoothing").current


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_draws_at_the_ends_of_its_sliders(view, example):
    model, (low, high) = view.model, EXAMPLES[example].span
    model.example = example
    for theta, beta, draws in [(low, BETA_STOPS[0], 1), (high, BETA_STOPS[-1], 4)]:
        for prior, sampler in [("gaussian", "prior"), ("gaussian", "guided"), ("box", "guided")]:
            for picture in ("gibbs", "slice"):
                values = {"theta": theta, "beta": beta, "draws": draws, "picture": picture}
                model.update(prior=prior, sampler=sampler, **values)
                assert view.notice.html == ""
                assert "undefined" not in view.sentence.html + view.tables.html
                assert "Only F is a guarantee" in view.tables.html
    assert example in EXAMPLE_TITLES


def test_only_the_showing_picture_is_built_and_idle_controls_say_why(view):
    assert list(view.pictures) == ["gibbs"]
    assert not any(field.control.reason for field in view.fields)
    view.model.picture = "critical"
    controls = {field.setting: field.control for field in view.fields}
    assert list(view.pictures) == ["gibbs", "critical"]
    assert {name for name in controls if not controls[name].reason} == {"beta", "picture"}
    assert controls["example"].value == "two_lines"
    view.model.picture = "slice"
    assert controls["example"].value == "kink"


def test_the_kink_lesson():
    with jobs_in_place():
        model = opened(LESSONS["kink"].settings).current.model
        scene = model.scene()(None)
        kink = scene.readings.kink
        assert len(scene.gibbs.maximisers) == 2
        assert kink.left < scene.readings.smoothed.gradient.theta[0] < kink.right
        for model.theta, side in [(0.98, -1), (1.02, 1)]:
            scene = model.scene()(None)
            assert scene.gibbs.draw_weights @ (side * scene.gibbs.draw_offsets > 0) > 0.99
            assert side * scene.readings.exact.gradient.theta[0] > 0


def test_each_picture_shows_the_librarys_numbers(visit):
    visitor, example = visit("view=smoothing"), wx.load_example("kink")
    objective, point = example.objective, example.point
    expect(visitor.number("exact")).to_have_text(short(objective.exact(point).value, 6))
    visitor.type("Smoothing β", 0.01)
    expect(visitor.number("sampled")).to_have_text(
        short(objective.sampled(point, 0.01, 64).value, 6)
    )
    weights = wx.gibbs_measure(objective, point, 0, 0.01).draw_weights
    np.testing.assert_allclose(visitor.column("draws", "weight"), weights)

    visitor.click("Objective and slope")
    expect(visitor.sentence()).to_contain_text("F has a kink")
    cut = wx.objective_slice(example.line, 0.01)
    np.testing.assert_allclose(visitor.column("slice", "smoothed"), cut.smoothed.values)

    visitor.click("Rates")
    error = wx.convergence_in_beta(example.line, [0.01]).value_error[0]
    expect(visitor.number("value_error")).to_have_text(short(error))
    visitor.control("Smoothing β").press("Home")
    expect(visitor.number("graph_distance")).to_have_text("too small")

    visitor.click("Critical points")
    expect(visitor.sentence()).to_contain_text("within 10⁻⁸ of its limit")
    expect(visitor.page).to_have_url(re.compile(r"smoothing.picture=critical.*beta=1e-12"))
