"""Re-solve times with a wall, for portfolios and for images, each beside its proven gap."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import wdro_explorer as wx
from wdro_explorer.studies.decisions import (
    classic_experiment,
    classic_returns,
    demand_sample,
    digits_problem,
    wall_around,
)

from .measuring import print_table, timed


def cases() -> Iterator[tuple[str, Any]]:
    clouds = wx.load_dataset("clouds").problem(loss="svm", sigma="standardize", eps=0.7)
    for p in (1, 1.5, 2, math.inf):
        yield f"clouds 60 × 2, wall, p={p}", clouds.replace(p=p, support=wall_around(clouds, 0.05))
    yield "newsvendor 40, wall", wx.Newsvendor(demand_sample(), eps=20, support=(0, 200))
    market = wx.Portfolio(classic_returns(300))
    yield "portfolio 300 × 10, p=1", market
    yield "portfolio 5,000 × 10, p=1", market.replace(returns=classic_returns(5000))
    for p in (1, 2):
        yield (
            f"portfolio 300 × 10, binding wall, p={p}",
            market.replace(eps=0.7, p=p, support=(-1, 2)),
        )
    for n in (100, 357):
        for (p, eps), kappa in itertools.product(
            [(1, 1.0), (1.5, 0.2), (2, 0.1), (math.inf, 0.05)], (math.inf, 2)
        ):
            yield f"digits {n} × 64, p={p}, κ={kappa}", digits_problem(n, p=p, eps=eps, kappa=kappa)


def measure(name: str, problem: Any) -> list[str]:
    first, _ = timed(lambda: wx.solve(problem), budget=0) if problem.d < 64 else (0.0, None)
    again, fit = timed(lambda: wx.solve(problem.replace(eps=problem.eps * 1.01)))
    wx.worst_distribution(fit)
    return [
        name,
        f"{1e3 * (first or again):.0f}",
        f"{1e3 * again:.0f}",
        f"{fit.gap / abs(fit.value):.0e}",
    ]


def main() -> None:
    wx.solve(wx.Newsvendor([1, 2]))  # loads cvxpy
    header = ["Problem", "First solve, ms", "Re-solve, ms", "Relative gap"]
    print_table(header, itertools.starmap(measure, cases()))
    seconds, run = timed(classic_experiment)
    columns = zip(run.radii, run.mean_cost, run.reliability, run.mean_weights.max(1), strict=True)
    print_table(
        ["ε", "Mean true cost", "Reliability", "Largest mean weight"],
        ([f"{number:.3g}" for number in row] for row in columns),
    )
    print(f"\nThe classic experiment took {seconds:.1f} s.")


if __name__ == "__main__":
    main()
