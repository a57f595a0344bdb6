"""Python code that reproduces an audit.

Users' text enters it only through `_literal`, never in a comment or a name, so it stays inert.
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from ...models.audit_case import Case, RealShift
from ...models.robust import RobustModel
from ...problem.fit import Fit
from ...studies.audit.groups import THIRDS, third_marks
from ...studies.audit.tuning import Tuning
from ...studies.dataset import Dataset
from ...studies.datasets import DATASETS
from ...studies.files.encoding import source_columns
from ...studies.files.table import READING_OPTIONS

MOST_EMBEDDED_CELLS = 1_000_000
ALWAYS_STATED = ("loss", "eps", "kappa", "p", "sigma")
NOT_OF_THE_PROBLEM = ("data", "seed", "gamma", "anchor")


def reproducing_code(
    case: Case,
    fit: Fit,
    stresses: Sequence[str] = (),
    shift: RealShift | None = None,
    *,
    radius_study: bool = False,
    with_data: bool = False,
) -> str:
    """A script whose `fit` is this one.

    The user's own rows are written into it only `with_data`. Otherwise it reads their file.
    """
    group = shift and shift.group
    tuner = _tuner(case.tuning) if stresses or group else ""
    tune, unwalled = ", tune=tune" * bool(tuner), ".replace(support=None)" * case.settings["walled"]
    steps = [
        _data(case, group, with_data),
        _problem(case),
        _fit(case, fit),
        f"search = wx.cross_validate(problem{unwalled})\nprint(search.eps, search.cautious_eps)"
        * radius_study,
        "curve = wx.risk_curve(fit)\n"
        "worst = wx.worst_distribution(fit)\n"
        "print(wx.adversary_rows(fit, worst, data.row_numbers).head())\n"
        "print(wx.adversary_features(fit, worst).head())",
        tuner,
        "\n".join(
            f"print(wx.stress_test(fit, {_literal(name)}{tune}).verdict)" for name in stresses
        ),
        "" if shift is None else _shift(case, shift, with_data, tune),
    ]
    body = "\n\n".join(filter(None, steps))
    numpy = "import numpy as np\n\n" * ("np." in body)
    return f"{numpy}import wdro_explorer as wx\n\n{body}\n"


def _data(case: Case, group: str | None, with_data: bool) -> str:
    data, name, seed = case.data, case.settings["data"], case.settings["seed"]
    if isinstance(name, str):
        seeded = {"seed": seed} if DATASETS[name].seeded else {}
        return _call("data = wx.load_dataset", _literal(name), **seeded)
    is_public = bool(data.description) and data.name.removesuffix(" (edited)") in DATASETS
    if (with_data or is_public) and data.X.size <= MOST_EMBEDDED_CELLS:
        return _embedded("data", data, group)
    if not _is_a_file(data):
        return "data = ...  # your wx.Dataset, whose rows are not repeated here"
    # A column of one category has no feature, but its gaps still leave rows out.
    constant = [column for column, levels in data.categories.items() if len(levels) == 1]
    choices = {
        "features": source_columns(data) + constant,
        "positive": data.positive,
        "task": data.task,
    }
    table = _read_file("table", data, data.name)
    encoding = _call("data = wx.make_dataset", "table", target=data.target_name, **choices)
    return f"{table}\n{encoding}"


def _is_a_file(data: Dataset) -> bool:
    edited = data.name.endswith(" (edited)")
    return data.row_numbers is not None and not edited and bool(PurePath(data.name).suffix)


def _read_file(variable: str, data: Dataset, path: str) -> str:
    # A saved exploration may hold any keys, and these become names in the code.
    options = {key: data.reading[key] for key in READING_OPTIONS if key in data.reading}
    return _call(f"{variable} = wx.read_table", _literal(path), **options)


def _embedded(variable: str, data: Dataset, group: str | None = None) -> str:
    """Numbers go in one string, which Python compiles far faster than a list."""
    rows = "\n".join(" ".join(map(repr, row)) for row in data.X.astype(float).tolist())
    fields = {
        "name": data.name,
        "feature_names": data.feature_names,
        "target_name": data.target_name,
        "task": data.task,
        "positive": data.positive,
        "categories": data.categories,
    }
    arrays = {"X": "np.loadtxt(rows.splitlines(), ndmin=2)", "y": f"np.array({_literal(data.y)})"}
    if data.row_numbers is not None:
        arrays["row_numbers"] = f"np.array({_literal(data.row_numbers)})"
    if group in data.groups:
        labels = _literal(data.groups[group].astype(str))
        arrays["groups"] = f"{{{_literal(group)}: np.array({labels})}}"
    given = (f"{name}={code}" for name, code in arrays.items())
    return f'rows = """\n{rows}\n"""\n' + _call(f"{variable} = wx.Dataset", *given, **fields)


def _problem(case: Case) -> str:
    stated = {
        name: value
        for name, value in case.settings.items()
        if name not in NOT_OF_THE_PROBLEM
        and (name in ALWAYS_STATED or _literal(value) != _literal(RobustModel.param[name].default))
    }
    return _call("problem = wx.RobustModel", "data=data", **stated) + ".problem"


def _fit(case: Case, fit: Fit) -> str:
    if case.given is None:
        line = "fit = wx.solve(problem)"
    else:
        line = _call("fit = wx.evaluate", "problem", *map(_literal, case.given))
    return f"{line}\nprint(fit.value)  # {fit.value:.6g}\nprint(fit.coef, fit.intercept)"


def _tuner(tuning: Tuning) -> str:
    kappas = ", kappas=wx.candidate_kappas(training)" * tuning.kappa
    search = f"wx.tune_radius(training.replace(support=None){kappas})"
    tuned = search if tuning.radius else "training"
    if tuning.wall is not None:
        tuned += f".replace(support=wx.wall_around(training, {_literal(tuning.wall)}))"
    elif not (tuning.radius and tuning.kappa):
        return "tune = wx.tune_radius  # each split chooses its own radius" * tuning.radius
    return f"def tune(training):\n    return {tuned}"


def _shift(case: Case, shift: RealShift, with_data: bool, tune: str) -> str:
    if case.second is None:
        steps = _hold_out(case, shift, tune)
    else:
        steps = _second_file(case.data, case.second, with_data)
    return "\n".join([*steps, "print(audit.verdict)"])


def _second_file(first: Dataset, second: Dataset, with_data: bool) -> Iterator[str]:
    if with_data and second.X.size <= MOST_EMBEDDED_CELLS:
        yield _embedded("second", second)
    else:
        folder = "second/" * (second.name == first.name)  # or the first would be read again
        yield _read_file("later", second, folder + second.name)
        yield "second = wx.encode_like(later, data)"
    yield "audit = wx.audit_shift(fit, second.X, second.y)"


def _hold_out(case: Case, shift: RealShift, tune: str) -> Iterator[str]:
    data = case.data
    if case.group in data.groups:
        yield f"groups = data.groups[{_literal(case.group)}]"
    else:
        j = data.feature_names.index(case.group)
        yield f"thirds = np.searchsorted({_literal(third_marks(data.X[:, j]))}, data.X[:, {j}])"
        yield f"groups = np.array({_literal(THIRDS)})[thirds]"
    yield f"audit = wx.audit_group(fit, groups, {_literal(shift.chosen)}{tune})"


def _call(start: str, *code: str, **values: Any) -> str:
    arguments = [*code, *(f"{name}={_literal(value)}" for name, value in values.items())]
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= 88:
        return line
    return f"{start}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _literal(value: Any) -> str:
    """Source code for text, numbers, None and nested lists and dictionaries of them."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_literal(key)}: {_literal(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return repr(value if isinstance(value, int | float | None) else str(value))
