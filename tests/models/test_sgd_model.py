import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.models.sgd import SgdModel
from wdro_explorer.problem.errors import Cancelled


def lesson(name):
    exploration = Exploration()
    exploration.open_lesson(name)
    return exploration.section("sgd")


def test_the_defaults_are_the_librarys_race_however_the_steps_are_split():
    model = SgdModel().advance(30).advance(70)
    for name, run in wx.race(wx.race_problem()).items():
        np.testing.assert_array_equal(model.runs[name].history.gap, run.advance(100).history.gap)


def test_only_a_change_to_the_race_restarts_it():
    model = SgdModel(last_step=20).advance()
    objective = model.runs["fixed"].objective
    model.update(picture="gap", last_step=50)
    model.robust.data = "diabetes"
    assert model.steps == 20
    model.beta = 0.1
    assert model.steps == 0 and model.runs["fixed"].objective is objective
    assert model.advance(5).reset().steps == 0


def test_turns_end_on_the_goal_with_every_split_up_to_date():
    model = SgdModel()
    race = model.race()()
    assert race.turn(60, most_steps=1).steps == 1
    while not (standings := race.turn(60)).settled:
        assert standings.steps <= 60
    for name, lane in standings.lanes.items():
        assert (lane.split.steps, lane.split.gap) == (60, pytest.approx(lane.history.gap[-1, 0]))
        assert lane.split.smoothing == model.splits[name].smoothing


def test_a_cancelled_split_is_taken_up_again():
    def cancel(_):
        raise Cancelled

    race = SgdModel().race()()
    with pytest.raises(Cancelled):
        race.turn(0, progress=cancel)
    assert [race.turn(0).settled for _ in range(3)] == [False, False, True]


def test_the_start_is_a_place_on_the_landscape_in_any_dimension():
    model = SgdModel(start=[-0.5, 3.0])
    for model.dimension in (1, 4):
        assert model.landscape.place(model.runs["guided"].points[0]) == pytest.approx((-0.5, 3))


@pytest.mark.parametrize("start", ["here", [1], [0, -1], [np.nan, 1], [[0], 1], ["a", 1]])
def test_a_bad_start_is_refused_and_undone(start):
    model = SgdModel()
    with pytest.raises(ValueError, match="start"):
        model.start = start
    assert model.start is None


def test_a_price_that_would_overflow_is_refused_by_name():
    model = SgdModel(kappa=1e100)
    assert model.advance(40).runs["fixed"].status.state == "sampling floor"
    with pytest.raises(ValueError, match=r"kappa must be at most 1e\+160, or inf"):
        model.kappa = 1e308
    assert model.kappa == 1e100


def test_a_box_has_no_guided_run_and_gives_way_in_more_dimensions():
    model = SgdModel(prior="box")
    assert list(model.runs) == ["fixed", "vanishing"]
    model.dimension = 2
    assert model.prior_used == "gaussian" and "guided" in model.runs


def test_shared_data_is_cut_down_and_standardised_and_keeps_a_rare_class():
    X = 1e3 * np.random.default_rng(0).normal(size=(3000, 60)) + 5e4
    model = SgdModel(wx.RobustModel(data=(X, np.arange(3000) < 2)), source="shared")
    problem = model.problem
    assert (problem.X.shape, problem.loss.name) == ((600, 50), "logistic")
    assert problem.X.std(axis=0) == pytest.approx(1) and set(problem.targets) == {-1, 1}
    model.robust.data = "diabetes"
    assert (model.problem.loss.name, model.problem.targets.std()) == ("ols", pytest.approx(1))


def test_smoothing_is_called_permanent_only_when_beta_is_fixed():
    splits = SgdModel(beta=30).advance(150).splits
    assert splits["fixed"].dominant == "smoothing" and "cannot undo" in splits["fixed"].advice
    falling = wx.split_error(wx.sgd(wx.race_problem(), "guided", beta=1, beta_decay=0.1, steps=300))
    assert falling.dominant == "smoothing" and "cannot undo" not in falling.advice


def test_lesson_fixed_beta():
    model = lesson("fixed_beta")
    early = {name: run.history.gap[-1] for name, run in model.advance(2000).runs.items()}
    late = {name: run.history.gap[-1] for name, run in model.advance().runs.items()}
    assert late["fixed"] == pytest.approx(0.04, abs=0.012)
    assert np.median(late["fixed"]) > np.median(early["fixed"])
    assert np.median(late["vanishing"]) < np.median(early["vanishing"]) / np.sqrt(5)  # 1/√N
    split, best = model.splits["fixed"], model.landscape.optimum.point
    assert split.dominant == "smoothing" and split.destination.lam > 1.3 * best.lam
    model.beta = 0.1
    assert 1e-3 < model.splits["fixed"].smoothing < split.smoothing / 4


def test_lesson_sampling_floor():
    model = lesson("sampling_floor")
    for model.draws in (256, 1024):
        runs = model.advance(500).runs
        assert [run.status.state for run in runs.values()] == ["sampling floor"] * 2 + ["healthy"]
        assert runs["guided"].gap < 1e-3 < 0.05 < runs["vanishing"].gap
        heading = model.splits["vanishing"].destination.lam
        assert heading == pytest.approx(model.landscape.feasible.lam_max)
    model.dimension = 1
    assert all(run.status.ok for run in model.advance(500).runs.values())
