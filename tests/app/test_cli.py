import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import wdro_explorer as wx
from wdro_explorer.app.arguments import progress_bar
from wdro_explorer.app.cli import main

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": RNG.normal(size=30), "b, c": RNG.normal(size=30) * 50})
FRAME["y"] = np.where(FRAME.a + RNG.normal(size=30) > 0, "yes", "no")


@pytest.fixture
def path(tmp_path):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    return str(tmp_path / "data.csv")


def fitted(capsys, *words):
    assert main(["fit", *words, "--json"]) == 0
    printed = capsys.readouterr()
    assert printed.err == ""
    return json.loads(printed.out, parse_constant=pytest.fail)


def test_fit_equals_the_library(path, capsys):
    result = fitted(capsys, path, "--target", "y", "--loss", "svm", "--eps", "0.05", "--p", "inf")
    settings = {"loss": "svm", "eps": 0.05, "p": np.inf, "sigma": "standardize"}
    fit = wx.solve(wx.Problem(FRAME[["a", "b, c"]], FRAME.y, **settings))
    assert result["value"] == pytest.approx(fit.value)
    assert result["coef"] == pytest.approx(fit.coef, abs=1e-5)
    assert (result["n_samples"], result["kappa"], result["classes"]) == (30, "inf", ["no", "yes"])


def test_choices_reach_the_problem(path, capsys):
    words = ["--features", "a", "--positive", "NO", "--no-intercept", "--sigma", "identity"]
    result = fitted(capsys, path, *words, "--kappa", "2")
    fit = wx.solve(wx.Problem(FRAME[["a"]], FRAME.y == "no", kappa=2, fit_intercept=False))
    assert result["coef"] == pytest.approx(fit.coef, abs=1e-5) and result["intercept"] == 0
    for features in (["a,y"], ["a", "y"]):
        result = fitted(capsys, path, "--target", "b, c", "--features", *features)
        assert (list(result["coef"]), result["loss"]) == (["a", "y = yes"], "ols")


def test_bundled_data(capsys):
    assert main(["fit", "clouds"]) == 0
    assert "60 rows, 2 features, target label (B is +1, A is -1)" in capsys.readouterr().out
    result = fitted(capsys, "penguins", "--target", "species", "--positive", "Gentoo")
    assert (result["classes"], result["n_features"]) == (["not Gentoo", "Gentoo"], 4)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit nowhere.csv", "'nowhere.csv' does not exist"),
        ("fit .", "cannot be read"),
        ("fit", "required: FILE"),
        ("fit clouds --eps much", "--eps: must be a number or cv"),
        ("fit clouds --eps -1", "eps must be a number in [0, ∞)"),
        ("fit clouds --loss hinge", "loss must be one of"),
        ("fit clouds --loss ols", "'label' must hold numbers"),
        ("fit line --loss svm", "choose the positive class"),
        ("fit clouds --target z", "'z' is not among the columns"),
        ("--port 70000", "--port must be"),
        ("--target y", "FILE is needed"),
    ],
)
def test_bad_input_gets_one_line(words, cause, capsys):
    assert main(words.split()) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.count("\n") == 1 and cause in printed.err


def test_the_bare_command_serves(path, monkeypatch):
    calls = []
    server = SimpleNamespace(serve=lambda *given: calls.append(given))
    monkeypatch.setitem(sys.modules, "wdro_explorer.app.server", server)
    assert main([]) == main([path, "--port", "8123", "--num-procs", "2", "--no-browser"]) == 0
    assert calls[0] == (None, "127.0.0.1", 5006, 1, True)
    assert (calls[1][0].target_name, *calls[1][1:]) == ("y", "127.0.0.1", 8123, 2, False)
    FRAME.assign(y=list("abc") * 10).to_csv(path, index=False)
    assert main([path]) == 0 and set(calls[2][0].y) == {"c", "not c"}


def test_help_names_the_other_commands(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"])
    assert "wdro-explorer fit" in capsys.readouterr().out


def test_progress_is_for_terminals_only(monkeypatch):
    with progress_bar("Work") as progress:
        assert progress is None
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bar("Work") as progress:
        assert progress(wx.Progress(1, 3, 0.1)) is None


def test_fit_loads_no_heavy_library(path):
    script = (
        "import sys; from wdro_explorer.app.cli import main; assert 'numpy' not in sys.modules;"
        "assert main(['fit', sys.argv[1]]) == 0;"
        "assert not {'panel', 'bokeh', 'sklearn', 'cvxpy', 'ot'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True, capture_output=True)


def test_importing_the_studies_loads_no_scikit_learn():
    modules = "wdro_explorer.models.radius, wdro_explorer.models.audit"
    script = f"import sys, {modules}; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
