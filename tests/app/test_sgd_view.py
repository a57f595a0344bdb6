import re

import numpy as np
import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.models.sgd import SgdModel
from wdro_explorer.plots.numbers import short


@pytest.fixture
def view_at(monkeypatch):
    monkeypatch.setattr("wdro_explorer.app.views.sgd.view.FRAME_SECONDS", 0)
    monkeypatch.setattr("wdro_explorer.app.views.sgd.view.OPENING_STEPS", 100)
    with jobs_in_place():
        yield lambda query="": opened(f"view=sgd&{query}").current


def test_the_buttons(view_at):
    view = view_at("sgd.last_step=200")
    steps = [view.standings.steps]
    for press in (view.step, view.toggle, view.reset, view.step, view.step):
        press()
        steps.append(view.standings.steps)
    assert steps == [100, 115, 200, 0, 1, 2]


def test_a_changed_setting_catches_up_with_the_same_step(view_at):
    view = view_at()
    view.model.eps = 0.5
    run = wx.sgd(wx.dimension_problem(1, eps=0.5), "vanishing", seed=range(5), steps=100)
    curve = view.gaps.curves["vanishing"].data
    np.testing.assert_allclose(curve["gap"], run.history.gap[1:, 0])
    np.testing.assert_allclose(curve["high"], run.history.gap[1:].max(axis=1))


def test_leaving_ends_the_run(view_at):
    view = view_at()
    view.worker.request, request = lambda *_: None, view.worker.request
    view.toggle()
    assert view.running
    view.leave()
    view.worker.request = request
    view.enter()
    assert (view.running, view.standings.steps) == (False, 100)


@pytest.mark.parametrize(
    ("query", "state", "cause"),
    [
        ("sgd.step_size=30", "diverged", "Lower the step size"),
        ("sgd.dimension=10", "sampling floor", "more than the budget"),
    ],
)
def test_a_fault_is_named_with_its_cause_and_not_drawn_as_convergence(view_at, query, state, cause):
    view = view_at(query)
    assert state in view.sentence.html and cause in view.sentence.html
    assert "will help" not in view.sentence.html
    curve = view.gaps.curves["vanishing"].data
    assert np.isnan(curve["gap"]).all() and np.isfinite(curve["faulty"]).all()


def test_a_nonconvex_optimum_is_called_the_best_found(view_at):
    assert "best point found" in view_at("sgd.loss=welsch").sentence.html


def test_alpha_shows_the_automatic_choice_and_can_return_to_it(view_at):
    view = view_at()
    control = next(field.control for field in view.fields if field.setting == "step_size")
    assert (control.value, view.model.step_size) == ("0.24", None)
    control.value = "0.1"
    assert view.standings.lanes["guided"].settings.step_size == 0.1
    control.value = "auto"
    assert (control.value, view.model.step_size) == ("0.24", None)


def expect_numbers_of(visitor, model):
    for name, split in model.splits.items():
        cells = visitor.page.locator(f"[data-number={name}] td")
        expect(cells.nth(1)).to_have_text(f"{model.steps:,}")
        expect(cells.nth(2)).to_have_text(short(split.gap, 2))
        drawn = visitor.column(f"gap-{name}", "high")[-1]
        assert drawn == pytest.approx(model.runs[name].gap)


def test_a_run_streams_pauses_and_follows_sliders_and_clicks(visit):
    visitor = visit("view=sgd&sgd.last_step=300")
    expect_numbers_of(visitor, SgdModel().advance(300))
    visitor.page.mouse.click(*visitor.pixel("landscape", -0.5, 3.0))
    expect(visitor.page).to_have_url(re.compile(r"sgd.start=%5B-0\.[45]"))
    start = [visitor.column("start", axis)[0] for axis in "xy"]
    assert start == pytest.approx([-0.5, 3.0], abs=0.03)

    visitor.type("Last step", 100_000)
    visitor.click("Reset")
    expect(visitor.sentence()).to_contain_text("Press Run")
    visitor.click("Run")
    expect(visitor.sentence()).to_contain_text("After")
    visitor.type("Dimension d", 5)
    expect(visitor.sentence()).to_contain_text("sampling floor")
    visitor.click("Pause")
    expect(visitor.control("Run")).to_be_visible()
    counter = visitor.page.get_by_text(re.compile(r"^step [\d,]+ of"))
    steps = counter.inner_text().split()[1]
    model = SgdModel(dimension=5, start=start).advance(int(steps.replace(",", "")))
    expect_numbers_of(visitor, model)
