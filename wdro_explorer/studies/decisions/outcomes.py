"""A decision's outcomes under the data and under its worst case, side by side."""

from dataclasses import dataclass, field

import numpy as np

from ...methods.worst_case.recovery import worst_distribution
from ...problem.checks import Array, Indices
from ...problem.decisions import DecisionFit
from ...problem.distribution import Distribution
from ...problem.kinds import require_kind


@dataclass(frozen=True, eq=False, kw_only=True)
class WorstScenarios:
    """The two loss distributions, and the scenarios that the adversary rewrote.

    Attributes:
        data_losses: What the decision pays in each row of the data: −return, or the order's cost.
        worst_losses: The same at each atom of `distribution`, whose `weight` gives their masses.
        rows: The row behind each rewritten scenario, the costliest outcome first.
        before, after: Those scenarios as observed and as rewritten.
        masses: Their probabilities in the worst case.
    """

    distribution: Distribution
    data_losses: Array = field(repr=False)
    worst_losses: Array = field(repr=False)
    rows: Indices = field(repr=False)
    before: Array = field(repr=False)
    after: Array = field(repr=False)
    masses: Array = field(repr=False)


def worst_scenarios(fit: DecisionFit) -> WorstScenarios:
    """The certified worst case of a portfolio or an order, arranged for drawing."""
    require_kind("fit", fit, DecisionFit, "the fit of a Portfolio or a Newsvendor")
    distribution, X = worst_distribution(fit), fit.problem.X
    features, _, weight, sources = distribution.atoms
    losses = fit.payments(features)
    moved = np.flatnonzero((features != X[sources]).any(axis=1))
    moved = moved[np.argsort(-losses[moved], kind="stable")]
    return WorstScenarios(
        distribution=distribution,
        data_losses=fit.payments(X),
        worst_losses=losses,
        rows=sources[moved],
        before=X[sources[moved]],
        after=features[moved],
        masses=weight[moved],
    )
