import math

import numpy as np
import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.plots.numbers import short
from wdro_explorer.studies.radius.grid import candidate_kappas


@pytest.fixture
def radius():
    with jobs_in_place():
        yield lambda query="": opened(f"view=radius&{query}").current


def test_the_path_is_of_the_shared_model_and_moving_eps_reuses_it(radius):
    view = radius("data=plane&p=1")
    trace, findings, curves = view.scene.trace, view.findings, view.losses.curves.data
    view.robust.eps = float(curves["eps"][20])
    assert view.scene.trace is trace and view.findings is findings
    assert curves["guarantee"][20] == pytest.approx(view.robust.fit.value)
    assert curves["training"][20] == pytest.approx(view.robust.fit.empirical_loss, rel=1e-4)
    assert view.losses.now.source.data["x"] == [view.robust.eps]
    view.robust.p = 2
    assert view.scene.trace is not trace and view.findings is not findings


def test_each_rule_adopts_the_librarys_choice(radius):
    view = radius("data=line&radius.confidence=0.7")
    problem = view.robust.problem
    for view.model.rule, choice in {
        "cv": wx.cross_validate(problem),
        "coverage": wx.calibrate_radius(problem, confidence=0.7),
        "profile": wx.profile_radius(problem, confidence=0.7),
    }.items():
        view._adopt()
        assert view.robust.eps == pytest.approx(choice.eps)
    view.robust.loss = "lad"
    assert view.adopt.reason and "profile rule covers" in view.choice.html


def test_adopting_a_searched_kappa_does_not_change_the_choice(radius):
    view = radius("data=noisy_labels&radius.search_kappa=true&radius.folds=2")
    problem, choice = view.robust.problem, view.findings.choice
    search = wx.cross_validate(problem, kappas=candidate_kappas(problem), folds=2)
    view._adopt()
    assert (view.robust.eps, view.robust.kappa) == pytest.approx((search.eps, search.kappa))
    assert view.findings.choice is choice


@pytest.mark.parametrize("searches_kappa", [False, True])
def test_an_audit_chooses_again_whatever_was_adopted(radius, searches_kappa):
    view = radius("data=noisy_labels&radius.folds=2")
    view.model.search_kappa = searches_kappa
    view._adopt()
    reopened = Exploration()
    assert not reopened.apply(view.exploration.texts())
    training = reopened.robust.problem.take(np.arange(0, reopened.robust.problem.n, 2))
    kappas = candidate_kappas(training) if searches_kappa else None
    search = wx.cross_validate(training, 15, kappas=kappas)
    tuned = reopened.section("audit").case().tuning(training)
    assert (tuned.eps, tuned.kappa) == (search.eps, search.kappa)
    assert tuned.eps != view.robust.eps


def test_too_few_rows_to_hold_out_still_leave_the_path(radius):
    view = radius("loss=svm&walled=true")
    view.robust.data = ([[0.0], [1.0], [3.0]], [0, 1, 0])
    assert "none can be held out" in view.choice.html and not view.notice.html
    assert view.scene.problem.n == 3 and "wall is left out" in view.sentence.html


@pytest.mark.parametrize(
    "query", ["loss=svm&kappa=1", "data=plane", "data=plane&kappa=2", "data=line&loss=lad"]
)
def test_the_line_clears_the_curve_and_touches_it(radius, query):
    view = radius(f"radius.picture=satisficing&radius.tau=1.5&{query}")
    curve, line = view.tangent.curve.data, view.tangent.line.data
    assert line["y"][0] == pytest.approx(1.5 * view.robust.ordinary_fit.empirical_loss)
    clearance = np.interp(curve["x"], line["x"], line["y"]) - curve["y"]
    assert clearance.min() == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("radius.goal=target&radius.target=0.001", "up is reachable"),
        ("radius.tau=0.5", "1 or more is reachable"),
        ("data=separable", "τ means nothing"),
        ("data=line&radius.tau=1", "Fragility ∞"),
        ("radius.tau=50", "Fragility 0"),
        ("data=line&loss=lad&kappa=0.1", "only as ε → ∞"),
    ],
)
def test_awkward_targets_are_drawn_and_explained(radius, query, words):
    view = radius(f"radius.picture=satisficing&{query}")
    assert words in view.sentence.html and not view.notice.html


def test_lesson_critical(radius):
    view = radius()
    view.exploration.open_lesson("critical")
    held_out, critical = view.findings.validation.held_out_loss, view.scene.trace.critical_radius
    assert held_out.min() < 0.97 * held_out[0]
    view.robust.eps = 0.99 * critical
    assert view.scene.fit.theta.any()
    view.robust.eps = 1.01 * critical
    assert not view.scene.fit.theta.any()
    assert view.scene.fit.value == pytest.approx(math.log(2))


def test_lesson_tangent(radius):
    view = radius()
    view.exploration.open_lesson("tangent")
    tight = view.scene.tangency.result
    view.model.tau = 2
    loose = view.scene.tangency.result
    assert 0 < loose.fragility < tight.fragility and tight.radius < loose.radius < math.inf


def test_clicking_adopting_and_satisficing_in_the_browser(visit):
    visitor, model = visit("view=radius"), wx.RobustModel()
    model.eps = wx.cross_validate(model.problem).eps
    expect(visitor.number("chosen_eps")).to_have_text(short(model.eps, 6))
    visitor.click("Use this ε")
    expect(visitor.number("value")).to_have_text(short(model.fit.value, 6))
    beyond = 1.2 * visitor.column("radius-losses-critical", "x")[0]
    visitor.page.mouse.click(*visitor.pixel("radius-losses", beyond, 0.4))
    expect(visitor.sentence()).to_contain_text("every coefficient is 0")
    visitor.click("Satisficing")
    visitor.type("Ratio τ", 1.5)
    fragility = wx.satisfice(model.problem, 1.5).fragility
    expect(visitor.number("fragility")).to_have_text(short(fragility, 6))


def test_the_profile_rule_is_barred_where_it_does_not_apply(visit):
    visitor = visit("view=radius&kappa=2")
    profile = visitor.control("Choose ε by").locator("[value=profile]")
    expect(profile).to_have_text("profile: needs κ = ∞")
    expect(profile).to_have_js_property("disabled", True)
    visitor.type("Price κ", "inf")
    expect(profile).to_have_js_property("disabled", False)


def test_a_guarantee_that_grows_without_limit_does_not_flatten_the_losses(radius):
    view = radius("data=line&loss=ols&kappa=0.01&radius.folds=2")
    trace, top = view.scene.trace, view.losses.figure.y_range.end
    assert trace.training_loss.max() < top < 3 * trace.training_loss.max() < trace.guarantee.max()
