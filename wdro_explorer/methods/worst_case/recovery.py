"""The entry points for worst-case distributions."""

from typing import Any

from ...problem.checks import number, whole_number
from ...problem.distribution import Distribution
from ...problem.errors import CertificationError, InputError
from ..formulation import formulation_of
from .certifier import Tolerances, certify
from .escaping import (
    default_anchor,
    escaping_atoms,
    escaping_loss,
    gamma_limit,
    has_escaping_family,
)

SMALLEST_GAMMA = 1e-100
"""Below this the escaping atom's squared distance could overflow."""


def worst_distribution(
    fit: Any,
    *,
    gamma: float | None = None,
    objective_atol: float = Tolerances.objective_atol,
    objective_rtol: float = Tolerances.objective_rtol,
    feasibility_tol: float = Tolerances.feasibility_tol,
    max_iter: int = 20,
    gamma_decay: float = 0.5,
) -> Distribution:
    """A distribution in the ball whose expected loss is the fit's worst case, certified.

    With no `gamma` it is the attained worst case, where one exists. Otherwise it is the first Q_γ
    to pass, as γ shrinks by `gamma_decay` from `gamma` (by default a tenth of its limit).

    Raises:
        CertificationError: None passed in `max_iter` attempts.
    """
    tolerances = Tolerances(objective_atol, objective_rtol, feasibility_tol)
    attempts = whole_number("max_iter", max_iter, 1)
    decay = number("gamma_decay", gamma_decay, 0, 1, "()")
    regime, attained = _formulation(fit).attained_worst_case(fit)
    start = gamma_limit(fit.problem) / 10 if gamma is None else _valid_gamma(fit, gamma)
    escapes = has_escaping_family(fit.problem)
    if attained is not None and (gamma is None or not escapes):
        candidate = certify(fit, attained, regime, tolerances)
        if candidate.certified:
            return candidate
    if escapes:
        anchor = default_anchor(fit)
        hopeless = tolerances.allowed_gap(fit.value) + 1e-9 * fit.value  # even given rounding
        for attempt in range(attempts):
            trial = max(start * decay**attempt, SMALLEST_GAMMA)
            if attempt < attempts - 1 and fit.value - escaping_loss(fit, trial, anchor) > hopeless:
                continue
            candidate = certify(fit, escaping_atoms(fit, trial, anchor), regime, tolerances, trial)
            if candidate.certified:
                return candidate
    raise CertificationError(
        f"no worst case could be certified: the last candidate had an optimality gap of "
        f"{candidate.optimality_gap:.3g} and a transport cost of {candidate.transport_cost:.9g} "
        f"for eps = {fit.problem.eps:.9g}. Raise max_iter or loosen the tolerances"
    )


def candidate_distribution(fit: Any, gamma: float, *, anchor: int | None = None) -> Distribution:
    """Q_γ at exactly this γ, audited but returned whether or not it is certified.

    `anchor` is the sample whose mass escapes: by default the one with the largest loss. Where there
    is no such family (squared cost, bounded support, ε = 0) this is the attained worst case.
    """
    regime, attained = _formulation(fit).attained_worst_case(fit)
    gamma = _valid_gamma(fit, gamma)
    if anchor is not None:
        anchor = whole_number("anchor", anchor, 0, fit.problem.n - 1)
    if not has_escaping_family(fit.problem):
        return certify(fit, attained, regime, Tolerances())
    atoms = escaping_atoms(fit, gamma, default_anchor(fit) if anchor is None else anchor)
    return certify(fit, atoms, regime, Tolerances(), gamma)


def _formulation(fit: Any) -> Any:
    if not hasattr(fit, "problem"):
        raise InputError("fit", f"must come from solve or evaluate, not be a {type(fit).__name__}")
    return formulation_of(fit.problem)


def _valid_gamma(fit: Any, gamma: float) -> float:
    limit = max(gamma_limit(fit.problem), SMALLEST_GAMMA)
    return number("gamma", number("gamma", gamma, 0, limit, "(]"), SMALLEST_GAMMA)
