"""Every analyst's job through every interface, at a usual size and at ten times that.

`python -m benchmarks.analyst [WORD ...]` times the jobs whose names hold one of the words, or all.
Each starts from nothing but the data, and the interfaces to one job must agree on its answer.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup, SoupStrainer

import wdro_explorer as wx
from wdro_explorer.app.report.page import report_page
from wdro_explorer.models.audit import AuditModel
from wdro_explorer.models.files import FilesModel
from wdro_explorer.models.radius import RadiusModel

from .measuring import print_table, timed

USUAL = {"rows": 2_000, "columns": 20, "categories": 10}
BALL = {"eps": 0.02, "kappa": 2.0, "sigma": "standardize"}
STRESSES = ("covariate_shift", "adversarial_shift", "label_noise")
SITES = "ABCD"


def survey(rows: int, columns: int, categories: int) -> pd.DataFrame:
    """Correlated, heavy-tailed numbers in mixed units, with gaps, towns, sites and a label."""
    rng = np.random.default_rng(8)
    site, town = rng.integers(len(SITES), size=rows), rng.integers(categories, size=rows)
    X = rng.standard_t(5, (rows, columns)) + rng.normal(size=(rows, 1)) + 0.2 * site[:, None]
    score = 2 * X @ rng.normal(size=columns) / math.sqrt(columns) + np.cos(town)
    X[rng.random(rows) < 0.02, 0] = np.nan
    numbers = pd.DataFrame((X * 10 ** rng.uniform(-1, 3, columns)).round(4)).add_prefix("x")
    return numbers.assign(
        site=np.array(list(SITES))[site],
        town=[f"Town {k}" for k in town],
        outcome=np.where(score + rng.logistic(size=rows) > 1, "ill", "well"),
    )


class Study:
    """One table, and the way into each interface."""

    def __init__(self, folder: Path, **size: int) -> None:
        self.frame, self.path = survey(**size), folder / "-".join(map(str, size.values()))
        self.frame.to_csv(self.path, index=False)
        self.data = self.read()
        self.second = replace(self.data, X=1.1 * self.data.X[::4], y=self.data.y[::4])

    def read(self) -> wx.Dataset:
        return wx.make_dataset(wx.read_table(self.path))

    def upload(self) -> wx.Dataset:
        files = FilesModel(wx.RobustModel())
        files.receive("survey.csv", self.path.read_bytes())
        files.adopt(files.reading()().data)
        return files.robust.dataset

    def problem(self, **changes: Any) -> wx.Problem:
        return self.data.problem(**BALL | changes)

    def fit(self, **changes: Any) -> wx.Fit:
        return wx.solve(self.problem(**changes))

    def estimator(self, kind: Any, **options: Any) -> Any:
        return kind(kappa=BALL["kappa"], sigma=BALL["sigma"], **options).fit(*self.frames)

    @cached_property
    def frames(self) -> tuple[pd.DataFrame, pd.Series]:
        return pd.DataFrame(self.data.X, columns=self.data.feature_names), pd.Series(self.data.y)

    def robust(self, **changes: Any) -> wx.RobustModel:
        return wx.RobustModel(data=self.data, **BALL | changes)

    def case(self, **settings: Any) -> Any:
        return AuditModel(self.robust(), **settings).case()

    def command(self, name: str, *words: object) -> str:
        line = ["-m", "wdro_explorer", name, self.path, "--kappa", BALL["kappa"], *words]
        threads = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        return subprocess.check_output([sys.executable, *map(str, line)], env=threads, text=True)


def worst_case_file(fit: wx.Fit, worst: wx.Distribution) -> float:
    return len(wx.to_csv(wx.worst_case_table(fit.problem, worst)))


def kernel_fit(s: Study) -> float:
    problem = s.problem()
    return wx.solve(wx.kernel_features(problem, wx.Kernel()).lift(problem)).value


def validated_fit(s: Study) -> float:
    return s.fit(eps=wx.cross_validate(s.problem()).eps).value


def validated_in_dashboard(s: Study) -> float:
    radius = RadiusModel(s.robust())
    radius.robust.eps = radius.findings()(None).choice.eps
    return radius.robust.fit.value


def risks(s: Study) -> float:
    fit, plain = s.fit(), s.fit(eps=0)
    curve = wx.risk_curve(fit)
    wx.risk_curve(wx.evaluate(fit.problem, plain.theta, plain.intercept), curve.radii)
    return curve.worst_loss[-1]


def usage(s: Study) -> float:
    fit = s.fit()
    worst = wx.worst_distribution(fit)
    wx.adversary_rows(fit, worst), wx.adversary_features(fit, worst)
    return len(wx.fragile_rows(fit))


def stresses(s: Study) -> float:
    fit = s.fit()
    return sum(wx.stress_test(fit, name).robust.loss[-1] for name in STRESSES)


def stresses_in_dashboard(s: Study) -> float:
    case = s.case()
    return sum(case.strain(name).test.robust.loss[-1] for name in STRESSES)


def groups(s: Study) -> float:
    fit = s.fit()
    audits = [wx.audit_group(fit, s.data.groups["site"], site) for site in SITES]
    return audits[0].distance.upper


def second_file(s: Study) -> float:
    return wx.audit_shift(s.fit(), s.second.X, s.second.y).distance.upper


def report_in_dashboard(s: Study) -> float:
    return first_guarantee(report_page(s.case(), with_shift=True))


def report_by_command(s: Study, eps: object) -> float:
    page = s.path.with_suffix(".html")
    s.command("report", "--eps", eps, "-o", page)
    return first_guarantee(page.read_text(encoding="utf-8"))


def first_guarantee(page: str) -> float:
    assert "could not be done" not in page
    tables = BeautifulSoup(
        page[page.index("<body>") :], "html.parser", parse_only=SoupStrainer("tr")
    )
    return float(tables.find(string="worst-case loss of this model").find_next("td").text)


def fit_by_command(s: Study, eps: object) -> float:
    return json.loads(s.command("fit", "--eps", eps, "--json"))["value"]


JOBS: dict[str, dict[str, Callable[[Study], float]]] = {
    "Read and encode": {
        "function": lambda s: s.read().X.sum(),
        "dashboard": lambda s: s.upload().X.sum(),
    },
    "Fit": {
        "function": lambda s: s.fit().value,
        "estimator": lambda s: s.estimator(wx.WassersteinClassifier, eps=BALL["eps"]).robust_obj,
        "dashboard": lambda s: s.robust().fit.value,
        "command": partial(fit_by_command, eps=BALL["eps"]),
    },
    "Kernel fit": {
        "function": kernel_fit,
        "estimator": lambda s: (
            s.estimator(wx.WassersteinClassifier, eps=BALL["eps"], kernel="rbf").robust_obj
        ),
    },
    "Worst case as CSV": {
        "function": lambda s: worst_case_file(fit := s.fit(), wx.worst_distribution(fit)),
        "dashboard": lambda s: worst_case_file((case := s.case()).fit(), case.worst()),
    },
    "Path": {
        "function": lambda s: wx.trace_radius(s.problem(), held_out=0).critical_radius,
        "dashboard": lambda s: RadiusModel(s.robust()).scene()(None).trace.critical_radius,
    },
    "Cross-validated fit": {
        "function": validated_fit,
        "estimator": lambda s: s.estimator(wx.WassersteinClassifierCV).robust_obj,
        "dashboard": validated_in_dashboard,
        "command": partial(fit_by_command, eps="cv"),
    },
    "Calibration, 10 resamples": {
        "function": lambda s: wx.calibrate_radius(s.problem(), resamples=10).coverage.sum()
    },
    "Profile rule": {"function": lambda s: wx.profile_radius(s.problem(kappa=math.inf)).eps},
    "Satisficing": {
        "function": lambda s: wx.satisfice(s.problem()).fragility,
        "estimator": lambda s: s.estimator(wx.SatisficingClassifier, tau=1.2).fragility_,
    },
    "Risk": {
        "function": risks,
        "dashboard": lambda s: s.case().risks().curves["robust"].worst_loss[-1],
    },
    "Rows and features": {"function": usage, "dashboard": lambda s: len(s.case().usage().fragile)},
    "Three stress tests": {"function": stresses, "dashboard": stresses_in_dashboard},
    "Four held-out groups": {
        "function": groups,
        "dashboard": lambda s: s.case(held_out=SITES[0]).real_shift().audit.distance.upper,
    },
    "Second file": {
        "function": second_file,
        "dashboard": lambda s: (
            s.case(source="file", second=s.second).real_shift().audit.distance.upper
        ),
    },
    "Report at a given ε": {
        "dashboard": report_in_dashboard,
        "command": partial(report_by_command, eps=BALL["eps"]),
    },
    "Report, choosing ε": {"command": partial(report_by_command, eps="cv")},
}


def measure(interface: str, work: Callable[[Study], float], study: Study) -> tuple[float, float]:
    """CPU seconds, with those of any command that it runs, and the answer."""
    runs, before = [], sum(os.times()[2:4])
    own, _ = timed(lambda: runs.append(work(study)), budget=0.05 * (interface != "command"))
    return own + (sum(os.times()[2:4]) - before) / len(runs), runs[0]


def lines(name: str, studies: list[Study], warm_up: Study) -> Iterator[list[str]]:
    first = None
    for interface, work in JOBS[name].items():
        work(warm_up)  # loads the libraries
        seconds, answers = np.transpose([measure(interface, work, study) for study in studies])
        first = first or (seconds, answers)
        np.testing.assert_allclose(answers, first[1], rtol=1e-4)
        added = "" if seconds is first[0] else f"{1e3 * (seconds - first[0])[0]:+,.0f}"
        growth = (f"{ratio:.1f}×" for ratio in seconds[1:] / seconds[0])
        yield [name * (not added), interface, f"{1e3 * seconds[0]:,.0f}", added, *growth]


def main(words: list[str]) -> None:
    names = [name for name in JOBS if not words or any(word in name for word in words)]
    with tempfile.TemporaryDirectory() as folder:
        sizes = [USUAL, *(USUAL | {axis: 10 * count} for axis, count in USUAL.items())]
        studies = [Study(Path(folder), **size) for size in sizes]
        warm_up = Study(Path(folder), rows=200, columns=2, categories=2)
        header = ["Job", "Interface", "ms", "Added ms", *(f"10× {axis}" for axis in USUAL)]
        print_table(header, (line for name in names for line in lines(name, studies, warm_up)))


if __name__ == "__main__":
    main(sys.argv[1:])
