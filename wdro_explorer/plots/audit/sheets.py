"""Findings as small tables of plain text."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...models.audit_case import LISTED_ROWS, RealShift, Risks, Strain, Usage
from ...problem.fit import Fit
from ...problem.metric import spreads
from ..numbers import short
from .parts import clipped, subject
from .usage import MOST_FEATURES
from .words import error_rates, percent

MOST_DRIFTS = 5


class Sheet(NamedTuple):
    """Each line's key is the position of a row or feature, or the name of a number."""

    title: str
    header: list[str]
    lines: dict[int, list[str]] | dict[str, list[str]]


def risk_sheet(risks: Risks) -> Sheet:
    problem, models = risks.fit.problem, risks.models.values()
    lines = {
        "empirical_loss": ["loss on the data", *(short(m.empirical_loss, 4) for m in models)],
        "value": ["worst-case loss", *(short(m.value, 4) for m in models)],
    }
    if problem.loss.classifies:
        labels = {"error": "error rate", "best_error": "… at best", "worst_error": "… at worst"}
        if problem.support is not None:
            labels |= {"best_error": "… no less than", "worst_error": "… no more than"}
        rates = zip(*(error_rates(c, problem.eps) for c in risks.curves.values()), strict=True)
        for (key, label), shares in zip(labels.items(), rates, strict=True):
            lines[key] = [label, *map(percent, shares)]
    return Sheet(f"Within ε = {short(problem.eps)}", ["", *map(_column, risks.models)], lines)


def coefficient_sheet(models: dict[str, Fit], most: int, digits: int = 3) -> Sheet:
    """The first model's `most` strongest over one standard deviation, in the data's order."""
    first = next(iter(models.values()))
    problem = first.problem
    listed = np.sort(np.argsort(-np.abs(first.theta) * spreads(problem.X), kind="stable")[:most])
    lines = {
        int(j): [problem.feature_names[j], *(short(m.theta[j], digits) for m in models.values())]
        for j in listed
    }
    lines[-1] = ["intercept", *(short(m.intercept, digits) for m in models.values())]
    title = "Coefficients" + f": the {most:,} strongest of {problem.d:,}" * (problem.d > most)
    return Sheet(title, ["", *map(_column, models)], lines)


def row_sheets(usage: Usage, focus: int = -1) -> list[Sheet]:
    """`focus` takes the last line of each table that holds it further down."""
    sheets = []
    if len(usage.rows):
        lines = {
            r.Index: [str(r.row), short(r.loss), short(r.worst_loss), percent(r.harm_share)]
            for r in _head(usage.rows, focus, LISTED_ROWS).itertuples()
        }
        title = f"Rows used for loss: {len(usage.rows):,}"
        sheets.append(Sheet(title, ["row", "loss", "worst loss", "of the harm"], lines))
    if usage.fragile is not None and len(usage.fragile):
        lines = {
            r.Index: [str(r.row), clipped(r.target), short(r.margin), short(r.cost)]
            for r in _head(usage.fragile, focus, LISTED_ROWS).itertuples()
        }
        title = f"Rows that can be made wrong: {len(usage.fragile):,}"
        sheets.append(Sheet(title, ["row", "class", "margin", "cost"], lines))
    return sheets


def feature_sheet(usage: Usage) -> Sheet:
    moved = usage.features[usage.features.mean_move > 0]
    lines = {
        f.Index: [f.feature, short(f.mean_move, 2), percent(f.harm_share)]
        for f in moved.head(MOST_FEATURES).itertuples()
    }
    title = f"Features moved: {len(moved):,} of {len(usage.features):,}"
    return Sheet(title, ["", "mean move", "of the harm"], lines)


def strain_sheet(strain: Strain) -> Sheet:
    test = strain.test
    columns = zip(test.levels, test.robust.loss, test.ordinary.loss, test.winner, strict=True)
    lines = {
        f"level-{k}": [*map(short, numbers), winner] for k, (*numbers, winner) in enumerate(columns)
    }
    return Sheet("Held-out loss", ["level", "robust", "ordinary", "better"], lines)


def shift_sheets(shift: RealShift) -> list[Sheet]:
    audit, distance, problem = shift.audit, shift.audit.distance, shift.audit.fit.problem
    size = short(distance.upper, 4)
    facts = {
        "rows": ["rows trained on, and shifted", f"{problem.n:,} and {audit.n_shifted:,}"],
        "distance": ["distance", size if distance.exact else f"{short(distance.lower)} to {size}"],
        "covered": [
            f"within ε = {short(problem.eps)}",
            {True: "yes", False: "no", None: "unsettled"}[audit.covered],
        ],
        "guarantee": ["guaranteed loss at ε", short(audit.guarantee, 4)],
        "guarantee_at_distance": ["… at that distance", short(audit.guarantee_at_distance, 4)],
    }
    both: list[Any] = list(zip(audit.model, audit.ordinary, strict=True))
    scores = {
        "training_loss": ["loss in training", *(short(x, 4) for x in both[0])],
        "shifted_loss": ["… after the shift", *(short(x, 4) for x in both[1])],
    }
    if problem.loss.classifies:
        scores["training_error"] = ["error rate in training", *map(percent, both[2])]
        scores["shifted_error"] = ["… after the shift", *map(percent, both[3])]
    drifts = {
        f"drift-{j}": [problem.feature_names[j], short(shift.drift[j], 2)]
        for j in np.argsort(-np.abs(shift.drift), kind="stable")[:MOST_DRIFTS]
    }
    return [
        Sheet("The shift", [], facts),
        Sheet("What it does", ["", _column(subject(shift.fit)), "ordinary"], scores),
        Sheet("Means move by (standard deviations)", [], drifts),
    ]


def _column(model: str) -> str:
    return "yours" if model == "given" else model


def _head(table: pd.DataFrame, focus: int, count: int) -> pd.DataFrame:
    top = table.index[:count].tolist()
    if focus in table.index and focus not in top:
        top[-1] = focus
    return table.loc[top]
