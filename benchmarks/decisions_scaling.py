"""Each call and dashboard model of smoothing, SGD and decisions, as its data grows tenfold."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import wdro_explorer as wx
from wdro_explorer.models.decisions import DecisionsModel
from wdro_explorer.models.decisions_markets import from_file

from .measuring import print_table, timed

Work = Callable[[], Any]


def table(n: int, d: int, **settings: Any) -> wx.Problem:
    """Correlated, heavy-tailed columns in unlike units, and noisy labels."""
    rng = np.random.default_rng([n, d])
    X = rng.standard_t(5, size=(n, d)) + rng.normal(size=(n, 1))
    y = X @ rng.normal(size=d) / np.sqrt(d) + rng.logistic(size=n) / 2 > 0
    X *= 10 ** rng.uniform(-1, 2, size=d)
    return wx.Problem(X, y, eps=0.03, sigma="standardize", **settings)


def returns(n: int, d: int) -> Any:
    rng = np.random.default_rng([n, d])
    return 0.01 * (rng.standard_t(4, size=(n, d)) + rng.normal(size=(n, 1))) + 5e-4


def call(function: Callable[[Any], Any], make: Callable[..., Any], **settings: Any) -> Any:
    """Every repeat has data of its own, so none finds its programme compiled."""

    def prepare(n: int, d: int) -> Work:
        problem = make(n, d, **settings)
        return lambda: function(problem.take(np.arange(n)))

    return prepare


def walled(n: int, d: int) -> wx.Problem:
    problem = table(n, d, loss="svm")
    return problem.replace(support=wx.wall_around(problem, 0))


def portfolio(n: int, d: int) -> wx.Portfolio:
    return wx.Portfolio(returns(n, d), eps=0.0056)


def newsvendor(n: int, _: int) -> wx.Newsvendor:
    return wx.Newsvendor(np.exp(30 * returns(n, 1)), eps=0.1, support=(0, 1e3))


def first_portfolio(n: int, d: int) -> Work:
    content = pd.DataFrame(returns(n, d)).add_prefix("asset ").to_csv(index=False).encode()
    market = from_file("returns.csv", content, prices=False)
    return lambda: DecisionsModel(None, market=market, eps=0.0056).scene()(lambda _: None)


def images(n: int, _: int) -> Work:
    return lambda: DecisionsModel(None, topic="images", image_count=n).scene()(lambda _: None)


def race(_: int, d: int) -> Work:
    return lambda: wx.SgdModel(dimension=d).advance(2000)


def smoothed(problem: wx.Problem) -> Any:
    return wx.Objective(problem).smoothed((np.full(problem.d, 0.01), 0, 1), 0.01)


TABLES = [(2000, 20), (20_000, 20), (2000, 200)]
MARKETS = [(1000, 30), (10_000, 30), (1000, 300)]
ROWS = {
    "`solve`, `power=2`": (call(wx.solve, table, power=2, kappa=3), TABLES),
    "`sgd`": (call(wx.sgd, table, power=2, kappa=3), TABLES),
    "`Objective.smoothed`": (call(smoothed, table, power=2), TABLES),
    "`satisfice`": (call(wx.satisfice, table), TABLES),
    "`solve`, `svm` with a wall": (call(wx.solve, walled), [(300, 10), (3000, 10), (300, 100)]),
    "`solve`, `Portfolio`": (call(wx.solve, portfolio), MARKETS),
    "`solve`, `Newsvendor`": (call(wx.solve, newsvendor), [(1000, 1), (10_000, 1), None]),
    "Portfolio view, first picture": (first_portfolio, MARKETS),
    "Images view": (images, [(35, 64), (350, 64), None]),
    "SGD view, 2,000 steps": (race, [(100, 5), None, (100, 50)]),
}


def measure(name: str) -> list[str]:
    prepare, sizes = ROWS[name]
    prepare(*sizes[0])()  # loads what it needs
    times = [f"{timed(prepare(*size))[0]:.2g} s" if size else "" for size in sizes]
    return [name, "{:,} × {}".format(*sizes[0]), *times]


if __name__ == "__main__":
    print_table(["Work", "Usual n × d", "Time", "10 × n", "10 × d"], map(measure, ROWS))
