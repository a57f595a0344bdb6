import numpy as np
import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.lessons import LESSONS


def lesson(name):
    exploration = Exploration(wx.RobustModel(data="diabetes", eps=3, p=1))
    exploration.open_lesson(name)
    return exploration.robust, lambda: exploration.section("worst_case").scene()(None)


@pytest.mark.parametrize("name", LESSONS)
def test_every_setting_of_a_lesson_applies(name):
    assert Exploration().apply(LESSONS[name].texts) == []


def test_a_lesson_keeps_the_users_own_data_on_the_menu():
    exploration = Exploration(wx.RobustModel(data=([[0.0], [1.0], [3.0]], [0, 1, 0])))
    exploration.open_lesson("escape")
    assert exploration.own_data.X.ravel().tolist() == [0, 1, 3]


def test_escape():
    model, scene = lesson("escape")
    curve = scene().verdict.curve
    assert scene().verdict.regime == "not attained"
    for constant in (
        curve.mass / curve.gamma,
        curve.gap / curve.gamma,
        curve.distance * curve.gamma,
    ):
        assert constant == pytest.approx(constant[0], rel=0.01)
    assert curve.mass * curve.distance == pytest.approx(model.eps)


def test_hinge():
    model, scene = lesson("hinge")
    assert (scene().verdict.regime, scene().escape) == ("attained", None)
    for model.gamma in (1, 0.01, 1e-5):
        assert model.worst_case.expected_loss == pytest.approx(scene().shown.expected_loss)


def test_flips():
    model, scene = lesson("flips")
    atoms, margins = scene().shown.atoms, model.fit.arguments
    flipped = atoms.source_index[atoms.targets != model.problem.targets[atoms.source_index]]
    assert scene().verdict.regime == "flips only"
    assert margins[flipped].min() >= np.delete(margins, flipped).max()
    assert margins[flipped].min() >= model.kappa * model.fit.steepness
    model.kappa = 3
    assert scene().verdict.regime == "not attained" and scene().escape.mass > 0
    assert model.fit.arguments.max() < model.kappa * model.fit.steepness


def test_sparsity():
    model, _ = lesson("sparsity")
    assert model.fit.theta[:3].all() and not model.fit.theta[3:].any()
    model.p = 2
    assert model.fit.theta.all()


def test_protection():
    model, _ = lesson("protection")
    before = model.fit
    model.weights = [1, 1, 100] + [1] * 9
    assert before.theta[:3].argmin() == model.fit.theta.argmax() == 2
    assert model.fit.value < before.value


def test_wall():
    exploration = Exploration()
    exploration.open_lesson("wall")
    view, effects = exploration.section("worst_case"), []
    for exploration.robust.wall in (0.1, 1, 30):
        effects.append(view.scene()(None).verdict.wall)
    assert [effect.binds for effect in effects] == [True, True, False]
    assert effects[0].value < 0.9 * effects[0].unbounded_value
    assert effects[0].value < effects[1].value < effects[2].value
    exploration.robust.wall, view.hold = 0.1, False
    refitted = view.scene()(None).verdict
    assert not refitted.wall.binds and not refitted.fit.theta.any()


def test_the_menu_and_the_card_follow_a_lesson_into_another_view(visit):
    visitor = visit()
    visitor.choose("Lesson", "tangent")
    expect(visitor.page.locator(".card")).to_contain_text(LESSONS["tangent"].title)
    expect(visitor.sentence()).to_contain_text("fragility", ignore_case=True)
    expect(visitor.control("Lesson")).to_have_value("tangent")
    visitor.click("Worst case")
    expect(visitor.page.locator(".card")).to_be_empty()
