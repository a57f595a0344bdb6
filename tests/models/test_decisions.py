import math
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.saving import restore, save
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.models import decisions_experiment
from wdro_explorer.models.decisions import DecisionsModel
from wdro_explorer.plots.numbers import short

PRICES = b"Date;<b>A</b>;$$B$$\n2024-01-22;99;52\n2024-01-15;110;50\n2024-01-08;100;40\n"


@pytest.fixture(autouse=True)
def in_place():
    with jobs_in_place():
        yield


def view_of(*settings):
    return opened("&decisions.".join(["view=decisions", *settings])).current


def scene_of(model):
    return model.scene()(lambda _: None)


def lesson(name):
    exploration = Exploration()
    exploration.open_lesson(name)
    return exploration.section("decisions")


def test_moving_the_radius_solves_once_and_gives_the_librarys_portfolio():
    model = DecisionsModel(None, market="stocks", alpha=0.1, rho=3, eps=0.002)
    first = scene_of(model)
    model.eps = float(first.radii[20])
    with mock.patch("wdro_explorer.models.decisions_portfolio.solve", wraps=wx.solve) as solve:
        scene = scene_of(model)
    fit = wx.solve(wx.Portfolio(wx.stock_returns(), alpha=0.1, rho=3, eps=model.eps))
    assert solve.call_count == 1
    assert scene.path[20] == pytest.approx(fit.weights, abs=1e-6)
    assert [scene.fit.value, scene.worst_risk.objective] == pytest.approx([fit.value] * 2)


def test_a_large_market_shows_its_portfolio_first_and_then_its_path(monkeypatch):
    monkeypatch.setattr("wdro_explorer.models.decisions_markets.is_slow", lambda _: True)
    model = DecisionsModel(None, periods=20, validate=True)
    scenes = [scene_of(model) for _ in range(15)]
    problem, last = wx.Portfolio(wx.classic_returns(20), eps=model.eps), scenes[-1]
    assert scenes[0].fit.value == pytest.approx(wx.solve(problem).value)
    assert [len(scene.path) for scene in scenes] == [*range(14), 13]
    assert [scene.partial for scene in scenes] == [True] * 14 + [False] and last.validation
    assert last.path[5] == pytest.approx(wx.solve_path(problem, last.radii)[5].weights, abs=1e-6)


def test_an_interrupted_path_goes_on_to_the_same_weights():
    def stop(progress):
        if progress.done == 5:
            raise wx.Cancelled

    model = DecisionsModel(None, periods=20)
    with pytest.raises(wx.Cancelled):
        model.scene()(stop)
    assert scene_of(model).path == pytest.approx(scene_of(DecisionsModel(None, periods=20)).path)


def test_the_floor_holds_the_worst_case_and_gives_way_to_the_data():
    view = view_of("floored=true", "floor=-0.1", "eps=0.5", "periods=20")
    lowest = np.minimum(-0.1, view.model.returns.X.min(axis=0))
    assert lowest.min() < -0.1 and (view.scene.worst.after >= lowest).all()
    assert "The floor lowers" in view.sentence.html
    view.model.eps = 0.001
    assert "does not bind" in view.sentence.html


def test_validation_only_looks_forward_and_sets_the_radius():
    view = view_of("periods=30")
    view.choose._msg__callbacks[0](None)
    folds = [(np.arange(end), np.arange(end, end + 6)) for end in (6, 12, 18, 24)]
    problem, shown = wx.Portfolio(wx.classic_returns(30)), view.scene.validation
    search = wx.cross_validate(problem, shown.radii, folds=folds)
    assert shown.held_out_loss == pytest.approx(search.held_out_loss)
    assert view.model.eps == view.scene.fit.problem.eps == search.eps


def test_a_dropped_file_is_read_either_way_saved_and_kept_through_a_lesson():
    view = view_of("periods=10")
    view.upload.receive("<i>mine.csv", PRICES)
    assert pytest.approx(np.array([[0.1, 0.25], [-0.1, 0.04]])) == view.scene.returns.X
    assert view.scene.returns.y.tolist() == ["2024-01-15", "2024-01-22"]
    assert "&lt;b&gt;A" in view.tables.html and "<b>A<" not in view.tables.html + view.sentence.html

    copy = Exploration()
    restore(copy, save(view.exploration))
    assert scene_of(copy.section("decisions")).fit.value == view.scene.fit.value

    fields = {field.setting: field.control for field in view.fields}
    fields["prices"].value = "false"
    assert view.scene.returns.X[0].tolist() == [100, 40]
    view.exploration.open_lesson("equal_weights")
    fields["market"].value = "own"
    assert view.scene.returns.name == "<i>mine.csv"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"A,B\n0.1,0.2\n0.3,0.1\n0.2,0.2\n", "may be prices or returns"),
        (pd.DataFrame(np.eye(3, 1001) - 0.5).add_prefix("a").to_csv().encode(), "the limit"),
    ],
    ids=["empty", "ambiguous", "wide"],
)
def test_a_bad_file_is_explained_and_blocks_nothing(content, cause):
    view = view_of("periods=10")
    view.upload.receive("bad.csv", content)
    assert cause in view.notice.html and view.model.market == "classic"
    view.model.eps = 0.5
    assert view.scene.fit.problem.eps == 0.5 and view.notice.html == ""


@pytest.mark.parametrize(
    "bad",
    [
        "market=own",
        "market=[1]",
        "eps=nan",
        "p=nan",
        "image_kappa=nan",
        "repetitions=100000",
    ],
)
def test_a_bad_setting_is_refused(bad):
    name, text = bad.split("=")
    assert len(Exploration().apply({f"decisions.{name}": text})) == 1


def test_the_experiment_streams_to_the_librarys_result(monkeypatch):
    monkeypatch.setattr(decisions_experiment, "FRAME_SECONDS", -1)
    model = DecisionsModel(None, topic="experiment", repetitions=3, seed=2, rho=5)
    assert [scene_of(model).done for _ in range(4)] == [1, 2, 3, 3]
    view = view_of("topic=experiment", "repetitions=3", "seed=2", "rho=5")
    assert "3 of 3 repetitions" in view.sentence.html
    run = wx.classic_experiment(repetitions=3, seed=2, rho=5)
    assert view.topics["experiment"].plots.curves.data["mean"] == pytest.approx(run.mean_cost[1:])


def test_a_tie_among_the_radii_marks_none_but_zero():
    view = view_of("topic=experiment", "repetitions=3", "p=inf")  # there ε moves no weight
    assert "No radius beats ε = 0" in view.sentence.html
    assert len(view.topics["experiment"].plots.best.data["x"]) == 0
    assert 'class="focus"><td>0</td>' in view.tables.html


def test_images_never_call_a_sliver_nothing_or_advise_what_cannot_help():
    view = view_of("topic=images", "image_count=20", "image_eps=0.001")
    captions = " ".join(view.topics["images"].gallery.captions.data["text"])
    assert "(<1% of its mass)" in captions and "(0%" not in captions
    assert "<td>The worst case</td><td>&lt;1%</td>" in view.tables.html
    view.model.image_eps = 5
    assert view.sentence.html.endswith("Lower ε.")
    view.model.image_kappa = 0
    assert view.sentence.html.endswith("Raise κ.")


def test_images_mark_flips_and_keep_their_strength_in_another_norm():
    view = view_of("topic=images", "image_count=20", "image_eps=0.3", "image_kappa=2")
    gallery, scene = view.topics["images"].gallery, view.scene
    fit = wx.solve(wx.digits_problem(20, eps=0.3, kappa=2))
    assert short(fit.value, 5)[:-1] in view.tables.html and "first 20" in view.sentence.html
    captions = gallery.captions.data["text"]
    assert len(gallery.flips.data["x"]) == sum("flipped" in text for text in captions) > 0
    ink = 255 - gallery.tiles.data["image"][0].view(np.uint8)[::-1, ::4]
    assert ink / ink.max() == pytest.approx(scene.images.before[scene.shown[0]], abs=0.01)
    for p in (1.0, 3.0, math.inf):
        view.model.change_image_norm(p)
        assert view.scene.fit.value == pytest.approx(fit.value, rel=0.5)
    view.model.image_eps = 5
    assert "given up" in view.sentence.html


def test_lesson_on_equal_weights():
    model = lesson("equal_weights")
    scene = scene_of(model)
    assert np.ptp(scene.fit.weights) > 0.25
    assert (np.diff(scene.path.max(axis=1)) < 1e-5).all()
    assert scene.fit.lam == pytest.approx((1 + model.rho / model.alpha) * scene.fit.weights.max())
    model.eps = 1
    assert scene_of(model).fit.weights == pytest.approx(0.1, abs=1e-6)


def test_lesson_on_the_newsvendor():
    model = lesson("newsvendor")
    start = scene_of(model)
    model.demand_eps = 40
    bounded, unbounded, *_ = scene_of(model)
    quantile = np.quantile(start.shown.problem.X, 0.75, method="inverted_cdf")
    assert [fit.order for fit in (start.shown, *unbounded.path)] == pytest.approx([quantile] * 32)
    assert bounded.fit.order > 1.5 * quantile and bounded.fit.lam < unbounded.fit.lam / 2


def test_a_price_too_large_for_the_images_solver_is_named():
    model = DecisionsModel(wx.RobustModel(), topic="images", image_kappa=1e20, image_count=10)
    with pytest.raises(wx.InputError, match="image_kappa is too large"):
        model.scene()(lambda _: None)
