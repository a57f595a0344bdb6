"""The problems that the SGD model trains on. The paper's algorithms need data of unit scale."""

import numpy as np

from ..problem.losses import LOSSES
from ..problem.metric import spreads
from ..problem.problem import Problem
from ..studies.dataset import Dataset
from ..studies.laboratory import dimension_problem

SGD_LOSSES = ("ols", "logistic", "welsch")
MOST_ROWS, MOST_FEATURES = 600, 50
"""Every point drawn needs the exact F, which takes a pass over the data."""


def fitting_losses(data: Dataset | None) -> list[str]:
    """Synthetic targets are made to suit the loss, so there every loss fits."""
    return [name for name in SGD_LOSSES if data is None or LOSSES[name].task == data.task]


def pose(data: Dataset | None, dimension: int, loss: str, eps: float, kappa: float) -> Problem:
    if data is None:
        return dimension_problem(dimension, loss=loss, eps=eps, kappa=kappa)
    targets = data.problem().targets
    # Even ranks keep the balance of the classes, or the spread of the targets.
    ranks = np.linspace(0, len(targets) - 1, min(len(targets), MOST_ROWS)).round().astype(int)
    rows = np.sort(np.argsort(targets, kind="stable")[ranks])
    X, y = _standardised(data.X[rows, :MOST_FEATURES]), targets[rows]
    if data.task == "regression":
        y = _standardised(y[:, None])[:, 0]
    return Problem(X, y, loss=loss, eps=eps, kappa=kappa, power=2)


def describe_data(data: Dataset) -> str:
    n, d = data.X.shape
    rows = f"{MOST_ROWS} of {n:,} rows" if n > MOST_ROWS else f"{n} rows"
    features = f"the first {MOST_FEATURES} of {d:,}" if d > MOST_FEATURES else d
    return f"{rows} and {features} feature{'s' * (d > 1)}, standardised."


def _standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / spreads(columns)
