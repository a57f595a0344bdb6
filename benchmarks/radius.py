"""A whole cross-validation at 10,000 × 50 beside one `dro` fit."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

import wdro_explorer as wx
from wdro_explorer.studies.radius import cross_validate

from . import peers
from .measuring import print_table, timed


def labelled_rows(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    scores = 2 * X @ rng.normal(size=d) / math.sqrt(d) + rng.logistic(size=n)
    return X, np.sign(scores)


def cross_validation_rows() -> Iterator[list[object]]:
    """`dro` fits once, at the chosen radius, and its model is judged beside ours."""
    X, y = labelled_rows(10_000, 50)
    for p, kappa in [(2, math.inf), (2, 1.0), (math.inf, math.inf)]:
        problem = wx.Problem(X, y, loss="logistic", p=p, kappa=kappa)
        ours, search = timed(partial(cross_validate, problem, 30, folds=5))
        ball = {"eps": search.eps, "p": p, "kappa": kappa}
        spelled = {name: "inf" if value == math.inf else value for name, value in ball.items()}
        theirs, model = timed(partial(peers.dro, X, y, loss="logistic", **spelled))
        chosen = problem.replace(**ball)
        excess = wx.solve(chosen).value / wx.evaluate(chosen, *model).value - 1
        yield [
            p,
            kappa,
            f"{ours:.1f} s",
            f"{theirs:.1f} s",
            f"{ours / theirs:.2f}",
            f"{excess:.0e}",
        ]


if __name__ == "__main__":
    header = ["p", "κ", "5 folds × 30 radii", "one dro fit", "ratio", "our loss over dro's, less 1"]
    print_table(header, cross_validation_rows())
