"""`wdro-explorer fit`: solve one problem and print the model, for people or as JSON."""

from __future__ import annotations

import json
import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .arguments import (
    add_data_arguments,
    add_problem_arguments,
    load_data,
    pose,
    progress_bar,
)

if TYPE_CHECKING:
    from ..problem.fit import Fit
    from ..studies.dataset import Dataset

SUMMARY = "fit a robust linear model and print it"
EXAMPLE = "wdro-explorer fit patients.csv --target outcome --loss logistic --eps 0.1 --json"


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser)
    add_problem_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    from ..methods.solving import solve

    data = load_data(args)
    problem, search = pose(data, args)
    if search is not None:
        chosen = (
            f"eps has the least held-out loss of {len(search.radii)} radii, by cross-validation."
        )
        data = replace(data, notes=(*data.notes, chosen))
    with progress_bar("Solving") as progress:
        fit = solve(problem, progress=progress)
    print(_as_json(fit, data, args.sigma) if args.json else _as_text(fit, data, args.sigma))


def _as_json(fit: Fit, data: Dataset, sigma: str) -> str:
    problem = fit.problem
    record: dict[str, Any] = {
        "value": fit.value,
        "lower_bound": fit.lower_bound,
        "empirical_loss": fit.empirical_loss,
        "coef": fit.coef,
        "intercept": fit.intercept,
        "lam": fit.lam,
        "n_samples": problem.n,
        "n_features": problem.d,
        "target": data.target_name,
        "classes": None if problem.classes is None else problem.classes.tolist(),
        "loss": problem.loss.name,
        "eps": problem.eps,
        "p": problem.p,
        "kappa": problem.kappa,
        "sigma": sigma,
        "solver": fit.solver,
        "no_minimiser": bool(fit.no_minimiser),
        "notes": data.notes,
    }
    spelled = {key: "inf" if value == math.inf else value for key, value in record.items()}
    return json.dumps(spelled, indent=2, allow_nan=False)  # JSON has no infinity


def _as_text(fit: Fit, data: Dataset, sigma: str) -> str:
    problem = fit.problem
    target = data.target_name
    if problem.classes is not None:
        target += f" ({problem.classes[1]} is +1, {problem.classes[0]} is -1)"
    figures = {
        f"worst-case {problem.loss.title}": fit.value,
        "no model is below": fit.lower_bound,
        "on the data itself": fit.empirical_loss,
    }
    model = [*fit.coef.items(), ("(intercept)", fit.intercept)]
    width = min(50, max(len(name) for name, _ in (*figures.items(), *model)))
    lines = [
        f"{data.name}: {problem.n:,} rows, {problem.d:,} features, target {target}",
        f"loss {problem.loss.name}, eps {problem.eps:g}, p {problem.p:g}, "
        f"kappa {problem.kappa:g}, sigma {sigma}",
        *data.notes,
        "",
        *(f"{name:<{width}}  {x: .6g}" for name, x in figures.items() if x is not None),
        "",
        *(f"{name:<{width}}  {x: .6g}" for name, x in model),
    ]
    if fit.no_minimiser:
        lines += ["", "The classes are separable, so no finite model is best. Try eps above 0."]
    elif not fit.theta.any():
        lines += ["", "At this radius the best model ignores every feature. Try a smaller eps."]
    return "\n".join(lines)
