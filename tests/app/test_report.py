import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import wdro_explorer as wx
from wdro_explorer.app.cli import main
from wdro_explorer.app.report.page import report_page
from wdro_explorer.app.report.script import reproducing_code
from wdro_explorer.models.audit import AuditModel
from wdro_explorer.plots.numbers import short

HOSTILE = "</script><img src=x onerror=alert(1)>$$x$$"
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"id": [f"P{i}" for i in range(60)], HOSTILE: RNG.normal(size=60)})
FRAME["site"] = ["north", "south", "<b>east"] * 20
FRAME["y"] = np.where(FRAME[HOSTILE] + RNG.normal(size=60) > 0, "<i>yes", "no")
FRAME.loc[7, HOSTILE] = np.nan


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("data.csv", index=False)


def read(html):
    """The page's text, its code, and what that code leaves behind."""
    page, ran = BeautifulSoup(html, "html.parser").body, {}
    exec(page.code.get_text(), ran)
    return page.get_text(), ran


def test_the_report_is_offline_inert_and_reproducible(browser):
    assert main(["report", "data.csv", "--target", "y", "--positive", "<i>yes"]) == 0
    html = Path("report.html").read_text(encoding="utf-8")
    text, ran = read(html)
    data = wx.make_dataset(wx.read_table("data.csv"), "y", positive="<i>yes")
    problem = data.problem(sigma="standardize")
    fit = wx.solve(problem.replace(eps=wx.cross_validate(problem).eps))
    assert ran["fit"].coef == pytest.approx(fit.coef) and ran["search"].eps == fit.problem.eps
    noise = wx.stress_test(fit, "label_noise", tune=wx.tune_radius)
    nested = f"no part in choosing ε, the loss is {short(noise.robust.loss[0])}"
    assert nested in text and ran["audit"].fit.problem.eps != fit.problem.eps
    for said in (short(fit.value, 7), noise.verdict, ran["audit"].verdict, HOSTILE, *data.notes):
        assert said in text
    assert "could not be done" not in text and repr(FRAME[HOSTILE][0].item()) not in html

    page, events = browser.new_page(offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("dialog", events.append)
    page.goto(Path("report.html").resolve().as_uri())
    figures = page.locator(".plots > div").count()
    page.wait_for_function(f"Bokeh.documents.filter((d) => d.is_idle).length == {figures}")
    assert figures >= 14 and events == [page.url] and page.locator("img, i").count() == 0
    page.close()


def test_a_given_radius_and_a_second_file():
    FRAME.assign(**{HOSTILE: FRAME[HOSTILE] + 0.5}).to_csv("later.csv", index=False)
    Path("old.html").write_text("replaced")
    words = ["--target", HOSTILE, "--eps", "0.02", "--kappa", "1", "--shifted", "later.csv"]
    assert main(["report", "data.csv", *words, "-o", "old.html"]) == 0
    text, ran = read(Path("old.html").read_text(encoding="utf-8"))
    assert ran["audit"].distance.upper == pytest.approx(0.25) and ran["audit"].verdict in text
    assert "This report uses ε = 0.02" in text


def test_a_study_that_cannot_be_done_says_why_and_own_rows_stay_out():
    model = wx.RobustModel(data=([[0.123456789], [1.0], [3.0]], [0, 1, 0]))
    steps = []
    html = report_page(AuditModel(model).case(), with_shift=False, progress=steps.append)
    assert "This could not be done" in html and short(model.fit.value, 7) in html
    assert "0.123456789" not in html
    assert [step.done for step in steps] == sorted(step.done for step in steps)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o ./data.csv", "is the data itself"),
        ("-o link.html", "is the data itself"),
        ("--shifted report.html -o report.html", "is the data itself"),
        ("", "exists already"),
        ("-o notes.txt", "not an .html file"),
        ("-o nowhere/report.html", "folder that exists"),
        ("-o new.html --group town", "--group must be one of"),
        ("-o new.html --shifted missing.csv", "cannot be read"),
    ],
)
def test_nothing_is_lost(words, cause, capsys):
    Path("link.html").symlink_to("data.csv")
    for name in ("report.html", "notes.txt"):
        Path(name).write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["report", "data.csv", *words.split()]) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_fit_can_cross_validate(capsys):
    assert main(["fit", "decoys", "--eps", "cv", "--json"]) == 0
    search = wx.cross_validate(wx.load_dataset("decoys").problem(sigma="standardize"))
    assert json.loads(capsys.readouterr().out)["eps"] == search.eps


def test_the_code_reads_both_files_as_the_user_did():
    frame = FRAME.rename(columns={HOSTILE: "délka řádku"})
    Path("second").mkdir()
    for path, rows in (("data.csv", frame), ("second/data.csv", frame[:30])):
        rows.to_csv(path, index=False, encoding="cp1250")
    words = ["--encoding", "cp1250", "--eps", "0.1", "--shifted", "second/data.csv"]
    assert main(["report", "data.csv", *words]) == 0
    text, ran = read(Path("report.html").read_text(encoding="utf-8"))
    assert ran["data"].feature_names[0] == "délka řádku" and ran["audit"].n_shifted == 29
    assert "Second file: 1 of 30 rows have gaps" in text


def test_a_saved_files_reading_options_cannot_become_code():
    data = wx.make_dataset(wx.read_table("data.csv"))
    case = AuditModel(wx.RobustModel(data=replace(data, reading={"x=1/0, sheet": None}))).case()
    exec(reproducing_code(case, case.fit()), ran := {})
    assert ran["fit"].value == pytest.approx(case.fit().value)


def test_a_radius_adopted_from_cross_validation_is_chosen_again_in_each_split():
    model = wx.RobustModel(data="line", loss="ols")
    model.eps = wx.cross_validate(model.problem).eps
    html = report_page(AuditModel(model).case(), with_shift=False)
    assert "Each fold chose ε" in html and "tune=tune" in html and "as given" not in html
