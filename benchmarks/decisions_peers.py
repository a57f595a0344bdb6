"""A portfolio's optimum and re-solve time beside RSOME and skwdro: `pip install rsome skwdro`.

Neither peer can change ε in a compiled model, so for them a re-solve is a new solve.
"""

import numpy as np
import rsome
from rsome import dro
from skwdro.operations_research import Portfolio as SkwdroPortfolio

import wdro_explorer as wx
from wdro_explorer.studies.decisions import classic_returns

from .measuring import print_table, timed


def by_rsome(problem: wx.Portfolio) -> float:
    model = dro.Model(problem.n)
    returns, distance = model.rvar(problem.d), model.rvar()
    ball = model.ambiguity()
    for i, observed in enumerate(problem.X):
        wall = [] if problem.support is None else [returns >= problem.support.lower]
        ball[i].suppset(rsome.norm(returns - observed, 1) <= distance, *wall)
    ball.exptset(rsome.E(distance) <= problem.eps)
    ball.probset(model.p == 1 / problem.n)
    weights, threshold = model.dvar(problem.d), model.dvar()
    pieces = zip(problem.slopes, problem.threshold_slopes, strict=True)
    loss = rsome.maxof(*(a * (returns @ weights) + b * threshold for a, b in pieces))
    model.minsup(rsome.E(loss), ball)
    model.st(weights >= 0, weights.sum() == 1)
    model.solve(display=False)
    return model.get()


def by_skwdro(problem: wx.Portfolio) -> float:
    wall = {} if problem.support is None else {"C": -np.eye(problem.d), "d": -problem.support.lower}
    peer = SkwdroPortfolio(
        rho=problem.eps, eta=problem.rho, alpha=problem.alpha, solver="dedicated", **wall
    )
    return peer.fit(problem.X).result_


def compare(n: int, eps: float, support: tuple[float, float] | None) -> list[str]:
    problem = wx.Portfolio(classic_returns(n), eps=eps, support=support)
    first, _ = timed(lambda: wx.solve(problem.replace(eps=2 * eps)), budget=0)
    ours, fit = timed(lambda: wx.solve(problem))
    seconds, values = zip(
        timed(lambda: by_rsome(problem)), timed(lambda: by_skwdro(problem)), strict=True
    )
    return [
        f"{n} × 10, ε={eps}" + (", returns ≥ −1" if support else ""),
        *(f"{1e3 * time:,.0f}" for time in (first, ours, *seconds)),
        f"{min(seconds) / ours:.0f}×",
        f"{max(abs(value - fit.value) for value in values):.0e}",
    ]


def main() -> None:
    wx.solve(wx.Newsvendor([1, 2]))  # loads cvxpy
    cases = [(30, 0.01, None), (300, 0.01, None), (300, 2.0, (-1, np.inf))]
    print_table(
        [
            "Portfolio",
            "First, ms",
            "Re-solve, ms",
            "RSOME, ms",
            "skwdro, ms",
            "Ratio",
            "Difference",
        ],
        (compare(*case) for case in cases),
    )


if __name__ == "__main__":
    main()
