"""The report's account of the data, the problem and the certificate."""

import math

import numpy as np

from ...models.audit_case import Case
from ...plots.audit.sheets import Sheet
from ...plots.audit.words import percent
from ...plots.numbers import short
from ...problem.errors import CertificationError
from ...problem.metric import spreads

MOST_FEATURES = 100
MOVES = {
    "standardize": "in each feature's standard deviations",
    "mahalanobis": "by Mahalanobis distance",
    None: "in the features' own units",
}


def headline(case: Case) -> str:
    fit, problem = case.fit(), case.solution.problem
    whose = "A given linear model" if case.given else "A robust linear model"
    within = " and stays within the wall" * (problem.support is not None)
    return (
        f"{whose} of “{case.data.target_name}” has a mean {problem.loss.title} of "
        f"{short(fit.empirical_loss)} on these {problem.n:,} rows. If the data changes at a mean "
        f"transport cost of up to ε = {short(problem.eps)}{within}, that loss cannot pass "
        f"{short(fit.value)}."
    )


def data_sheets(case: Case) -> list[Sheet]:
    problem = case.solution.problem
    lines = [["rows used", f"{problem.n:,}"], ["features, once encoded", f"{problem.d:,}"]]
    lines.append(["target", case.data.target_name])
    if problem.classes is None:
        lines.append(["its mean", short(problem.targets.mean(), 4)])
        lines.append(["its standard deviation", short(problem.targets.std(), 4)])
    else:
        for sign, name, label in zip(
            (-1, 1), ("negative", "positive"), problem.classes, strict=True
        ):
            count = np.count_nonzero(problem.targets == sign)
            lines.append([f"{name} class: {label}", f"{count:,} ({percent(count / problem.n)})"])
    X = problem.X[:, :MOST_FEATURES]
    summary = zip(
        X.mean(axis=0), spreads(X) * (np.ptp(X, axis=0) > 0), X.min(0), X.max(0), strict=True
    )
    features = [
        [name, *(short(number, 4) for number in numbers)]
        for name, numbers in zip(problem.feature_names, summary, strict=False)
    ]
    title = "Features" + f": the first {MOST_FEATURES}" * (problem.d > MOST_FEATURES)
    header = ["", "mean", "st. dev.", "least", "most"]
    return [_sheet("Rows", lines), _sheet(title, features, header)]


def model_sheets(case: Case, chosen_by_search: bool) -> list[Sheet]:
    fit, problem, settings = case.fit(), case.solution.problem, case.settings
    moves = "by a given Σ" if np.ndim(settings["sigma"]) else MOVES[settings["sigma"]]
    reshaped = settings["stretch"] != 1 or settings["weights"] is not None
    changed = "label" if problem.loss.classifies else "target"
    posed = [
        ["loss", problem.loss.title],
        ["radius ε", short(problem.eps, 4) + ", by cross-validation" * chosen_by_search],
        ["moves are measured", moves + ", reshaped" * reshaped],
        ["norm p", short(problem.p) + ", squared" * (problem.power == 2)],
        [
            f"price κ of changing a {changed}",
            short(problem.kappa) + " (never)" * (problem.kappa == math.inf),
        ],
    ]
    if problem.support is not None:
        posed.append(["wall", f"{short(settings['wall'])} standard deviations beyond the data"])
    proof = [["worst-case loss of this model", short(fit.value, 7)]]
    if fit.lower_bound is not None:
        proof.append(["proven: no linear model is below", short(fit.lower_bound, 7)])
    try:
        worst = case.worst()
        proof.append(["loss of a distribution that was built", short(worst.expected_loss, 7)])
        proof.append(["… its transport cost, recomputed", short(worst.transport_cost, 7)])
    except CertificationError:
        proof.append(["a distribution that reaches it", "none could be certified"])
    proof.append(["loss on the data itself", short(fit.empirical_loss, 7)])
    return [_sheet("The problem", posed), _sheet("Certificate", proof)]


def model_remarks(case: Case) -> list[str]:
    fit, remarks = case.fit(), []
    if fit.no_minimiser:
        remarks.append("The classes are separable, so no best model exists; this one is near it.")
    elif case.ordinary.fit().no_minimiser:
        remarks.append("The classes are separable, so the ordinary fit has no finite optimum.")
    if not fit.theta.any():
        remarks.append("This model ignores every feature.")
    return remarks


def _sheet(title: str, lines: list[list[str]], header: list[str] | None = None) -> Sheet:
    return Sheet(title, header or [], dict(enumerate(lines)))
