"""The long-only portfolio with the least worst-case mean loss plus ρ times its CVaR.

CVaR at level α is the mean of the worst share α of losses. It equals the minimum over t of
t + E[(loss − t)⁺]/α, so with t as part of the decision the objective is an expected loss.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Array, finite_array, number
from ..errors import InputError
from .base import DecisionFit, DecisionProblem


class Portfolio(DecisionProblem):
    """Weights ≥ 0 that sum to 1, chosen against every return distribution within ε of the data.

    Args:
        returns: One row per period and one column per asset, as fractions: 0.01 is 1%.
        eps: The mean distance by which the adversary may move a period's returns.
        alpha: The share of worst outcomes that CVaR averages.
        rho: The weight of CVaR beside the mean loss.
        p: The ground norm ‖Σ^½ Δξ‖_p, from 1 to infinity.
        sigma: None, a vector, a matrix, "standardize" or "mahalanobis".
        support: Bounds (lower, upper) on returns. (-1, inf) lets no asset lose more than it cost.
        ordered: Whether the rows are a time series, oldest first, which studies must not shuffle.
    """

    data_arguments = ("returns", "X")
    alpha: float
    rho: float

    def __init__(
        self,
        returns: ArrayLike,
        *,
        eps: float = 0.01,
        alpha: float = 0.2,
        rho: float = 10,
        p: float = 1,
        sigma: Any = None,
        support: Any = None,
        ordered: bool = True,
    ) -> None:
        ball = {"p": p, "sigma": sigma, "support": support, "ordered": ordered}
        self._apply({"returns": returns, "eps": eps, "alpha": alpha, "rho": rho, **ball})

    def read_decision(self, theta: Array) -> tuple[Array, None]:
        if theta.min() < 0 or abs(theta.sum() - 1) > 1e-6:
            raise InputError("theta", "must be weights that sum to 1, none of them negative")
        return theta, None

    def make_fit(self, weights: Array, threshold: float, **results: Any) -> "PortfolioFit":
        return PortfolioFit(problem=self, theta=weights, threshold=threshold, **results)

    def _read_loss(self, given: dict[str, Any]) -> dict[str, Any]:
        alpha, rho = number("alpha", given["alpha"], 0, 1, "(]"), number("rho", given["rho"], 0)
        return {
            "alpha": alpha,
            "rho": rho,
            "slopes": np.array([-1, -1 - rho / alpha]),
            "threshold_slopes": np.array([rho, rho * (1 - 1 / alpha)]),
            "typical_slope": 1 + rho,
        }


@dataclass(frozen=True)
class TailRisk:
    """A portfolio's losses under one distribution. `objective` is `mean` + ρ × `cvar`."""

    mean: float
    value_at_risk: float
    cvar: float
    objective: float


@dataclass(frozen=True, eq=False, kw_only=True)
class PortfolioFit(DecisionFit):
    """Weights, with the `threshold` t that is their value at risk in the worst case.

    `losses` and `empirical_loss` keep that t. `risk` finds each distribution's own.
    """

    threshold: float

    @property
    def weights(self) -> Array:
        return self.theta

    @property
    def coef(self) -> dict[str, float]:
        """The weights by asset name."""
        return dict(zip(self.problem.feature_names, self.theta.tolist(), strict=True))

    def payments(self, scenarios: ArrayLike) -> Array:
        """Minus the portfolio's return in each scenario."""
        return -self.problem.read_scenarios(scenarios) @ self.theta

    def risk(self, scenarios: ArrayLike, masses: ArrayLike | None = None) -> TailRisk:
        """The mean and tail of the loss −return, over scenarios with these or equal masses."""
        losses, alpha = self.payments(scenarios), self.problem.alpha
        shares = np.ones(len(losses)) if masses is None else finite_array("masses", masses)
        if shares.shape != losses.shape or shares.min() < 0 or not shares.any():
            raise InputError("masses", f"must be {len(losses)} numbers ≥ 0, not all of them 0")
        shares = shares / shares.sum()
        at_risk = float(np.quantile(losses, 1 - alpha, weights=shares, method="inverted_cdf"))
        mean = float(shares @ losses)
        cvar = at_risk + float(shares @ np.maximum(losses - at_risk, 0)) / alpha
        return TailRisk(mean, at_risk, cvar, mean + self.problem.rho * cvar)

    def _parts(self) -> tuple[Array, float]:
        return self.theta, self.threshold
