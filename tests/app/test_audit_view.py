import asyncio
import io
import threading
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.lessons.audit import LESSONS
from wdro_explorer.app.saving import restore, save
from wdro_explorer.app.views.audit import downloads
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.models.audit import AuditModel
from wdro_explorer.plots.numbers import short
from wdro_explorer.studies.radius.splits import fold_splits

PICTURES = ("risk", "adversary", "stress", "shift")


@pytest.fixture(autouse=True)
def in_place():
    with jobs_in_place():
        yield


def audit(query=""):
    return opened(f"view=audit&{query}").current


def field(view, name):
    return next(each.control for each in view.fields if each.setting == name)


def clicked(button):
    """What a download button gives. Playwright may own this thread's event loop."""
    made = []
    thread = threading.Thread(target=lambda: made.append(asyncio.run(button.callback())))
    thread.start()
    thread.join()
    return made[0].getvalue()


@pytest.mark.parametrize(
    "query",
    [
        "",
        "eps=0",
        "eps=1000&kappa=0.5",
        "data=separable&kappa=0&p=inf",
        "data=line&loss=lad&kappa=1",
        "data=penguin_mass&sigma=mahalanobis&fit_intercept=false",
        "audit.subject=given&audit.coefficients=[0,0]",
    ],
)
def test_every_picture_draws(query):
    view = audit(query)
    for view.model.picture in PICTURES:
        assert (view.notice.html, view.frame.picture) == ("", view.model.picture)
        assert "undefined" not in view.sentence.html + view.tables.html


def test_an_estimator_is_audited_from_python():
    data = wx.load_dataset("penguins")
    estimator = LogisticRegression(max_iter=1000).fit(data.X / 100, data.y)
    estimator.coef_ /= 100
    explorer = wx.explore(wx.RobustModel(data=data), view="audit")
    explorer.exploration.section("audit").use_estimator(estimator)
    risks = explorer.current.frame.finding
    assert risks.curves["given"].empirical_error == pytest.approx(
        1 - estimator.score(data.X, data.y)
    )
    assert risks.fit.value > risks.models["robust"].value
    assert short(risks.fit.value) in explorer.current.sentence.html


def test_typed_coefficients_are_checked_and_outlive_other_data():
    view = audit()
    field(view, "subject").value = "given"
    assert view.frame.finding.fit.theta == pytest.approx(view.robust.fit.theta, rel=1e-3)
    field(view, "coefficients").value = "[ 2.  −1.5]"
    expected = wx.evaluate(view.robust.problem, [2, -1.5], view.model.intercept).value
    for bad, cause in (("1", "must be 2"), ("1, x", "must be numbers"), ("1, nan", "finite")):
        field(view, "coefficients").value = bad
        assert cause in field(view, "coefficients").error
        assert view.frame.finding.fit.value == expected
    view.robust.data = "penguins"
    assert view.frame.finding.fit is view.robust.fit and "4 coefficients" in view.remarks.html
    view.robust.data = "clouds"
    assert view.frame.finding.fit.value == expected


@pytest.mark.parametrize(
    "change",
    [
        {"feature_names": ("x2", "x1")},
        {"target_name": "other"},
        {"positive": "A"},
        {"categories": {"town": ["Oslo"]}},
    ],
)
def test_coefficients_are_set_aside_where_they_would_mean_something_else(change):
    view = audit("audit.subject=given&audit.coefficients=[2,-1]")
    clouds = view.robust.dataset
    view.robust.data = replace(clouds, X=clouds.X + 1)
    assert view.frame.finding.fit.coef == {"x1": 2, "x2": -1}
    view.robust.data = replace(clouds, **change)
    assert view.frame.finding.fit is view.robust.fit and "until you give" in view.remarks.html
    restore(reopened := Exploration(), save(view.exploration))
    assert reopened.section("audit").case().given is None
    field(view, "coefficients").value = "2, -1"
    assert view.frame.finding.fit.theta.tolist() == [2, -1]


def test_a_link_keeps_what_its_coefficients_belong_to():
    query = "audit.subject=given&audit.coefficients=[2,-1]&audit.encoding=a1de250ae5f6"
    assert audit(query).model.coefficients_suit
    assert not audit(f"{query}&data=plane").model.coefficients_suit


def tampered(data, rows):
    """Other features and targets in these rows."""
    X, y = data.X.copy(), data.y.copy()
    X[rows], y[rows] = 30 * X[rows] + 7, -9 * y[rows]
    return replace(data, X=X, y=y)


def test_held_out_rows_have_no_say_in_the_radius_that_they_score():
    data = wx.load_dataset("plane")
    rows = fold_splits(data.problem(), 5, 0)[0].held_out
    honest, other = (
        AuditModel(wx.RobustModel(data=each), validated_eps=0.1).case().strain("label_noise").test
        for each in (data, tampered(data, rows))
    )
    training = data.problem(sigma="standardize").take(np.delete(np.arange(60), rows))
    assert honest.radii[0] == other.radii[0] == wx.cross_validate(training, 15).eps
    assert (honest.radii[1:] != other.radii[1:]).all()


def test_a_held_out_group_has_no_say_in_its_radius_metric_wall_or_model():
    sites = np.array(["a", "b"] * 20)
    data = replace(wx.load_dataset("line"), groups={"site": sites})
    honest, other = (
        AuditModel(
            wx.RobustModel(data=each, loss="lad", walled=True), held_out="b", validated_eps=0.1
        )
        .case()
        .real_shift()
        .audit
        for each in (data, tampered(data, sites == "b"))
    )
    assert honest.fit.problem.eps == other.fit.problem.eps != 0.1
    assert (honest.fit.coef, honest.guarantee) == (other.fit.coef, other.guarantee)
    assert "outside the support" in other.verdict


def test_choosing_in_each_split_ends_when_another_radius_is_set():
    view = audit("data=line&audit.picture=stress")
    field(view, "validated_eps").value = "true"
    assert "Each fold chose ε" in view.remarks.html
    view.robust.eps = 0.2
    assert field(view, "validated_eps").value == "false"
    assert set(view.frame.finding.test.radii) == {0.2}


@pytest.mark.parametrize("query", ["coefficients=x", "coefficients=[[1,2]]", "second=x"])
def test_a_bad_link_is_refused(query):
    assert len(Exploration().apply(dict(parse_qsl(f"audit.{query}")))) == 1


def test_error_rates_are_only_bounds_behind_a_wall():
    view = audit("loss=svm&walled=true")
    assert "cannot pass" in view.sentence.html and "ignore the wall" in view.remarks.html
    assert "no more than" in view.tables.html and "at worst" not in view.tables.html
    view.model.picture = "adversary"
    assert view.frame.finding.fragile is None and view.notice.html == ""


def test_an_infinite_shift_offers_a_finite_kappa():
    view = audit("data=penguins&audit.picture=shift")
    assert view.finite_kappa.visible and "infinitely far" in view.sentence.html
    view._use_kappa()
    assert view.robust.kappa == 1 and not view.finite_kappa.visible
    for name, value in (("eps", 0.2), ("p", 1), ("sigma", None), ("loss", "svm")):
        setattr(view.robust, name, value)
        truth = wx.audit_group(
            view.robust.fit, view.robust.dataset.groups["island"], view.frame.finding.chosen
        )
        assert view.frame.finding.audit.verdict == truth.verdict


def test_stress_tests_that_share_ordinary_fits_equal_fresh_ones():
    view = audit("audit.picture=stress&audit.stress=label_noise")
    for model, change in (
        (view.robust, {"eps": 0.3, "p": 1}),
        (view.model, {"stress": "adversarial_shift"}),
        (view.robust, {"loss": "svm"}),
    ):
        model.update(**change)
        fresh, shown = wx.stress_test(view.robust.fit, view.model.stress), view.frame.finding.test
        assert shown.ordinary.loss == pytest.approx(fresh.ordinary.loss, rel=1e-5)


def test_the_islands_lesson():
    view = opened(LESSONS["islands"].settings).current
    shift = view.frame.finding
    assert shift.audit.distance.lower > 10 * view.robust.eps
    assert shift.audit.model.shifted_loss < shift.audit.ordinary.shifted_loss / 2
    winners = {name: each.winner for name, each in shift.comparisons.items()}
    assert winners == {"Biscoe": "ordinary", "Dream": "model", "Torgersen": "ordinary"}
    view.model.held_out = "Biscoe"
    assert "does not help" in view.sentence.html


def test_a_second_file_is_kept_saved_and_set_aside():
    view, rows = audit("kappa=1"), b"X2,x1,label\n1,2,B\n0,-1,A\n3,1,B\n"
    view.receive("later.csv", rows)
    truth = wx.audit_shift(view.robust.fit, [[2, 1], [-1, 0], [1, 3]], list("BAB"))
    assert view.frame.finding.audit.verdict == truth.verdict
    view.receive("wrong.csv", b"a,b\n1,2\n3,4\n")
    assert "lacks columns" in view.notice.html and view.model.second.name == "later.csv"
    reopened = Exploration()
    restore(reopened, save(view.exploration))
    assert reopened.section("audit").case().real_shift().audit.verdict == truth.verdict
    view.robust.data = "penguins"
    assert view.frame.finding.group == "island" and "Drop a file" in view.remarks.html


def test_large_data_is_thinned_and_says_so():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    view = wx.explore(wx.RobustModel(data=(X, X[:, 0] > X[::-1, 1])), view="audit").current
    view.model.picture = "adversary"
    drawn = view._picture("adversary")[0].rows.data["row"]
    assert len(drawn) < 1100 and f"{len(drawn):,} of 3,000 rows are drawn" in view.sentence.html
    assert {key for sheet in view.frame.sheets for key in sheet.lines} <= set(drawn)


def test_the_worst_case_downloads_as_a_table():
    view = audit("loss=svm")
    atoms = pd.read_csv(io.BytesIO(clicked(view.downloads[1])))
    margins = np.where(atoms.label == "B", 1, -1) * view.robust.fit.scores(atoms[["x1", "x2"]])
    assert atoms.weight @ np.maximum(1 - margins, 0) == pytest.approx(view.robust.fit.value)


def test_a_download_is_made_on_a_thread_from_the_settings_at_the_click(monkeypatch):
    model = AuditModel(wx.RobustModel())
    changed = threading.Event()

    def slow_report(case, with_shift, progress):
        assert changed.wait(60)
        return str(case.solution.problem.eps).encode()

    async def click_then_drag():
        making = asyncio.ensure_future(button.callback())
        await asyncio.sleep(0)
        model.robust.eps = 0.7
        changed.set()
        return await making

    monkeypatch.setattr(downloads, "_report", slow_report)
    button = downloads.download_buttons(model, pytest.fail)[0]
    assert clicked(type("Clicker", (), {"callback": click_then_drag})) == b"0.1"
    assert not button.disabled


HOSTILE = '"""\'\\\n#{x}\rraise SystemExit # </script>'
UPLOAD = wx.make_dataset(
    wx.read_table(
        pd.DataFrame(
            {
                "dose": np.random.default_rng(1).normal(size=40),
                "town": ["Oslo", "Rome", "Bern", "Rome"] * 10,
                "outcome": ["ill", "well", "well", "gone", "ill"] * 8,
            }
        ).to_parquet(),
        "survey.parquet",
    ),
    "outcome",
    positive="ill",
)


@pytest.mark.parametrize(
    ("shared", "own"),
    [
        ({"seed": 3, "stretch": 3.0, "rotation": 20.0, "p": np.inf}, {"picture": "shift"}),
        ({"loss": "svm", "walled": True, "wall": 0.01, "eps": 0.3, "kappa": 2.0}, {}),
        ({"loss": "svm", "walled": True}, {"picture": "shift", "validated_eps": 0.1}),
        (
            {"data": "noisy_labels", "kappa": 50.0},
            {"picture": "shift", "validated_eps": 0.1, "validated_kappa": 50.0},
        ),
        ({"data": "penguin_mass", "weights": [1, 9, 2], "fit_intercept": False}, {}),
        ({"data": "plane", "sigma": np.array([[2, 1], [1, 3]])}, {"picture": "stress"}),
        ({"data": UPLOAD, "eps": 0.01, "kappa": 1.0}, {"picture": "shift"}),
        (
            {"data": UPLOAD},
            {"subject": "given", "coefficients": [1, 2, 3], "intercept": 0.5, "picture": "shift"}
            | {"source": "file", "second": replace(UPLOAD, X=UPLOAD.X + 1)},
        ),
        (
            {
                "data": replace(
                    UPLOAD,
                    name=HOSTILE,
                    target_name=HOSTILE,
                    feature_names=(HOSTILE, "b", "c"),
                    y=np.where(UPLOAD.y == "ill", HOSTILE, "z"),
                    positive=HOSTILE,
                    groups={HOSTILE: np.array([HOSTILE, "a"] * 20)},
                )
            },
            {"picture": "shift", "held_out": HOSTILE},
        ),
    ],
)
def test_the_downloaded_code_gives_the_same_result(shared, own):
    model, ran = AuditModel(wx.RobustModel(**shared), **own), {}
    exec(clicked(downloads.download_buttons(model, pytest.fail)[2]), ran)
    fit = model.case().fit()
    assert ran["fit"].value == pytest.approx(fit.value, rel=1e-9)
    assert ran["fit"].coef == pytest.approx(fit.coef, abs=1e-6)
    if model.picture == "shift":
        assert ran["audit"].verdict == model.case().real_shift().audit.verdict


def test_the_downloaded_code_holds_edits():
    view, ran = audit(), {}
    editor = view.exploration.section("worst_case").editor
    editor.move(0, np.array([9.0, 1 / 3]))
    editor.add(np.array([0.1, 0.2]), "B")
    exec(clicked(view.downloads[2]), ran)
    assert np.array_equal(ran["problem"].X, view.robust.problem.X)
    assert ran["fit"].value == pytest.approx(view.robust.fit.value, rel=1e-9)


def test_a_feature_that_was_constant_in_training_moves_infinitely_many_deviations():
    X = np.column_stack([np.repeat([0.1, 0.1, 0.4], 4), np.full(12, 0.1), np.arange(12)])
    data = replace(wx.RobustModel(data=(X, [0, 1] * 6)).dataset, groups={"site": X[:, 0]})
    drift = AuditModel(wx.RobustModel(data=data), held_out="0.4").case().real_shift().drift
    assert drift == pytest.approx([np.inf, 0, 6 / np.arange(8).std()])
