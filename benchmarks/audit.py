"""CPU time of the Audit view's jobs and of the report, beside one solve of the same problem."""

import time
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

import wdro_explorer as wx
from wdro_explorer.app.report.page import report_page
from wdro_explorer.models.audit import AuditModel
from wdro_explorer.models.audit_case import Case

from .measuring import print_table

SIZES = (2_000, 20_000)
FEATURES = 20
JOBS: dict[str, Callable[[Case], object]] = {
    "One solve": Case.fit,
    "Risk": Case.risks,
    "Rows and features": Case.usage,
    "Covariate shift": lambda case: case.strain("covariate_shift"),
    "Label noise": lambda case: case.strain("label_noise"),
    "… again, at another ε": lambda case: case.strain("label_noise"),
    "Real shift, 4 groups": Case.real_shift,
    "… after a change of ε": Case.real_shift,
    "Report": lambda case: report_page(case, with_shift=True),
}


def make_data(n: int) -> wx.Dataset:
    rng = np.random.default_rng(0)
    sites = rng.integers(4, size=n)
    X = rng.normal(size=(n, FEATURES)) + 0.3 * rng.normal(size=(4, FEATURES))[sites]
    return wx.Dataset(
        name="sites",
        X=X,
        y=X @ rng.normal(size=FEATURES) / 2 + rng.logistic(size=n) > 0,
        feature_names=tuple(f"x{j + 1}" for j in range(FEATURES)),
        target_name="y",
        task="classification",
        groups={"site": sites.astype(str)},
    )


def seconds(n: int) -> list[float]:
    """Each job starts from nothing, unless it follows a change of ε."""
    data, times = make_data(n), []
    for name, job in JOBS.items():
        if not name.startswith("…"):
            model = AuditModel(wx.RobustModel(data=data, eps=0.02, kappa=2))
        else:
            model.robust.eps = 0.03
        start = time.process_time()
        job(model.case())
        times.append(time.process_time() - start)
    fit = model.robust.fit
    assert fit.gap <= 1e-6 * fit.value and model.case().worst().certified
    return times


def main() -> None:
    threadpool_limits(1)
    seconds(200)  # loads the libraries
    columns = [seconds(n) for n in SIZES]
    rows = (
        [name, *(f"{times[k]:.2g} s ({times[k] / times[0]:,.0f}×)" for times in columns)]
        for k, name in enumerate(JOBS)
    )
    print_table(["Job", *(f"{n:,} × {FEATURES}" for n in SIZES)], rows)


if __name__ == "__main__":
    main()
