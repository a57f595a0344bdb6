"""Auditing a claimed worst case from its atoms alone, trusting no solver or construction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...problem.checks import number
from ...problem.distribution import Atoms, Distribution, Regime


@dataclass(frozen=True)
class Tolerances:
    objective_atol: float = 1e-5
    objective_rtol: float = 1e-5
    feasibility_tol: float = 1e-7

    def __post_init__(self) -> None:
        for name, tolerance in vars(self).items():
            number(name, tolerance, 0)

    def allowed_gap(self, value: float) -> float:
        return self.objective_atol + self.objective_rtol * abs(value)


def certify(
    fit: Any, atoms: Atoms, regime: Regime, tolerances: Tolerances, gamma: float | None = None
) -> Distribution:
    """Recompute the marginals, transport cost and expected loss of `atoms`, and judge them."""
    problem = fit.problem
    if not atoms.weight.all():
        atoms = atoms.take(atoms.weight != 0)
    features, targets, weight, sources = atoms
    transport_cost = float(weight @ problem.transport_costs(features, targets, sources))
    expected_loss = float(weight @ fit.losses(features, targets))
    gap = fit.value - expected_loss

    marginals = np.bincount(sources, weight, minlength=problem.n)
    is_coupling = weight.min() > 0 and np.abs(marginals * problem.n - 1).max() <= 1e-9
    # Above 1 the tolerance is relative, because a large budget cannot be summed more exactly.
    in_ball = transport_cost <= problem.eps + tolerances.feasibility_tol * max(1.0, problem.eps)
    in_support = problem.support is None or problem.support.contains(features).all()
    is_worst = abs(gap) <= tolerances.allowed_gap(fit.value)
    return Distribution(
        sample_pts=(features, None if targets is None else problem.decode(targets)),
        weight=weight,
        source_index=sources,
        regime=regime,
        gamma_used=gamma,
        kappa_used=problem.cost.kappa,
        expected_loss=expected_loss,
        target_objective=fit.value,
        optimality_gap=gap,
        transport_cost=transport_cost,
        certified=bool(is_coupling and in_ball and in_support and is_worst),
        asymptotic=gamma is not None,
        atoms=atoms,
    )
