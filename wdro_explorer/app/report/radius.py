"""The report's radius study: what cross-validation says of the ε in use."""

from typing import Any

import numpy as np

from ...models.audit_case import Case
from ...plots.audit.sheets import Sheet
from ...plots.audit.words import Verdict
from ...plots.numbers import short
from ...plots.radius.path import CoefficientPlot, LossPlot
from ...problem.progress import ProgressCallback
from ...studies.audit.scoring import advantage_sign, standard_error
from ...studies.radius import CrossValidation, cross_validate, trace_radius

SAME_ROWS = (
    "The stress tests and any held-out group are scored on rows that helped choose ε, which "
    "can flatter the robust fit."
)


def radius_part(
    case: Case, chosen_by: CrossValidation | None, progress: ProgressCallback
) -> tuple[Verdict, list[Any], list[Sheet]]:
    problem = case.solution.problem
    search = chosen_by or cross_validate(problem, progress=progress)
    is_chosen = search.eps == problem.eps  # perhaps in the Radius view
    in_use = "" if is_chosen else f" This report uses ε = {short(problem.eps)}, as given."
    heading = f"Cross-validation picks ε = {short(search.eps)}."
    verdict = Verdict(heading, _gain(search) + in_use, (SAME_ROWS,) * is_chosen)
    trace = trace_radius(problem, search.radii, held_out=0, progress=progress)
    losses, coefficients = LossPlot(), CoefficientPlot()
    losses.draw(trace, search)
    coefficients.draw(trace)
    losses.chosen.move(None if is_chosen else search.eps, "cross-validated")
    for plot in (losses, coefficients):
        plot.now.move(problem.eps, "ε =")
    return verdict, [losses.figure, coefficients.figure], [_candidates(search)]


def _gain(search: CrossValidation) -> str:
    best = int(np.searchsorted(search.radii, search.eps))
    plain, least = search.held_out_loss[[0, best]]
    error = standard_error(search.fold_losses[0, :, 0] - search.fold_losses[0, :, best])
    if advantage_sign(plain, least, error) > 0:
        gain = f"Its held-out loss is {short(least)}, against {short(plain)} at the least radius."
    else:
        gain = (
            f"Its held-out loss of {short(least)} is not clearly below the {short(plain)} of the "
            "smallest radius, so on data like this robustness is only insurance."
        )
    return f"{gain} Up to ε = {short(search.cautious_eps)} costs less than one standard error."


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
