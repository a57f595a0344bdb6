"""The report's radius study: what cross-validation says of the ε in use."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...models.audit_case import Case
from ...plots.audit.sheets import Sheet
from ...plots.audit.words import Verdict
from ...plots.numbers import short
from ...plots.radius.path import CoefficientPlot, LossPlot
from ...problem.errors import InputError
from ...problem.progress import ProgressCallback
from ...studies.audit.stress import StressTest
from ...studies.radius import CrossValidation, cross_validate, trace_radius

FLATTERED = "The curve's lowest point is flattered by having been chosen."


def search_radius(case: Case, progress: ProgressCallback) -> CrossValidation:
    """With no wall, as in the Radius view: it is built around every row, held out or not."""
    return cross_validate(case.solution.problem.replace(support=None), progress=progress)


def radius_part(
    case: Case, chosen_by: CrossValidation | None, progress: ProgressCallback
) -> tuple[Verdict, list[Any], list[Sheet]]:
    problem = case.solution.problem.replace(support=None)
    search = chosen_by or search_radius(case, progress)
    is_chosen = search.eps == problem.eps
    text = f"Up to ε = {short(search.cautious_eps)} costs less than one standard error."
    if case.validated:
        with suppress(InputError):  # too few rows to split twice, as the stress tests will say
            text = f"{_gain(case.strain('covariate_shift', progress).test)} {text}"
    if not is_chosen:
        text += f" This report uses ε = {short(problem.eps)}, as given."
    remarks = (FLATTERED, *["This study leaves out the wall."] * case.settings["walled"])
    verdict = Verdict(f"Cross-validation picks ε = {short(search.eps)}.", text, remarks)
    trace = trace_radius(problem, search.radii, held_out=0, progress=progress)
    losses, coefficients = LossPlot(), CoefficientPlot()
    losses.draw(trace, search)
    coefficients.draw(trace)
    losses.chosen.move(None if is_chosen else search.eps, "cross-validated")
    for plot in (losses, coefficients):
        plot.now.move(problem.eps, "ε =")
    return verdict, [losses.figure, coefficients.figure], [_candidates(search)]


def _gain(nested: StressTest) -> str:
    """From the undisturbed level of a stress test in which each fold chose its own ε."""
    ending = {
        "robust": "",
        "ordinary": ", which is clearly better",
        "neither": ", so on data like this robustness is only insurance",
    }[nested.winner[0]]
    return (
        f"On rows that had no part in choosing ε, the loss is {short(nested.robust.loss[0])} "
        f"against the ordinary fit's {short(nested.ordinary.loss[0])}{ending}."
    )


def _candidates(search: CrossValidation) -> Sheet:
    radii = {
        "smallest tried": search.radii[0],
        "least held-out loss": search.eps,
        "largest within one standard error": search.cautious_eps,
    }
    curves = np.array([search.radii, search.held_out_loss, search.standard_error, search.guarantee])
    lines = {
        name: [name, *map(short, curves[:, np.searchsorted(search.radii, eps)])]
        for name, eps in radii.items()
    }
    header = ["", "ε", "held-out loss", "its standard error", "guarantee"]
    return Sheet(f"{search.fold_losses.shape[1]} folds, {len(search.radii)} radii", header, lines)
