"""Which rows and which features the adversary uses, read off a worst case's atoms."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...methods.worst_case.recovery import worst_distribution
from ...problem.distribution import Atoms, Distribution
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.kinds import require_kind
from ...problem.metric import spreads
from .curves import prediction_prices
from .scoring import linear_fit, mistakes


def adversary_rows(
    fit: Fit, worst: Distribution | None = None, row_numbers: ArrayLike | None = None
) -> pd.DataFrame:
    """The samples that the adversary changes, most harmful first, indexed by their position.

    Columns: `row` (from `row_numbers`, or counted from 1), `target`, `loss` before and
    `worst_loss` after, `harm_share` and `budget_share` (each sums to 1), `moved_share` of the
    sample's mass and the mean `distance` that part goes, and the mean `target_change`, which for
    a classifier is the share of the mass that is flipped.

    Where the worst case is not attained, the one row that escapes is a choice: any would serve.
    """
    problem = linear_fit(fit).problem
    rows = _read_row_numbers(row_numbers, problem.n)
    features, targets, weight, sources = _atoms(fit, worst)

    def per_sample(values: np.ndarray) -> np.ndarray:
        return np.bincount(sources, weight * values, minlength=problem.n) * problem.n

    distances = problem.cost.distance(features - problem.X[sources])
    changes = targets - problem.targets[sources]
    loss = problem.loss.value(fit.arguments)
    harm = per_sample(fit.losses(features, targets) - loss[sources])
    moved = per_sample(distances > 0)
    table = pd.DataFrame(
        {
            "row": rows,
            "target": problem.y,
            "loss": loss,
            "worst_loss": loss + harm,
            "harm_share": _shares(harm).round(13),  # so that equal shares tie, and loss decides
            "budget_share": _shares(
                per_sample(problem.transport_costs(features, targets, sources))
            ),
            "moved_share": moved,
            "distance": per_sample(distances) / np.where(moved > 0, moved, 1.0),
            "target_change": per_sample(changes != 0 if problem.loss.classifies else changes),
        }
    )
    used = per_sample((distances > 0) | (changes != 0)) > 0
    return table[used].sort_values(["harm_share", "loss"], ascending=False, kind="stable")


def adversary_features(fit: Fit, worst: Distribution | None = None) -> pd.DataFrame:
    """Every feature, most used first, indexed by its position.

    Columns: `feature`, `coefficient`, `mean_move` (the mean of |Δx| over all mass, in the
    feature's unit), `move_in_spreads` (in its standard deviations), and `harm_share`, its part in
    the change of the score. Shares sum to 1, or are all 0 if no feature moves. With a full Σ one
    can be negative: moving that feature the wrong way makes the others cheaper to move.
    """
    problem = linear_fit(fit).problem
    features, _, weight, sources = _atoms(fit, worst)
    moves = features - problem.X[sources]
    mean_move = weight @ np.abs(moves)
    table = pd.DataFrame(
        {
            "feature": problem.feature_names,
            "coefficient": fit.theta,
            "mean_move": mean_move,
            "move_in_spreads": mean_move / spreads(problem.X),
            "harm_share": _shares((weight * np.sign(moves @ fit.theta)) @ moves * fit.theta),
        }
    )
    return table.sort_values("harm_share", ascending=False, kind="stable")


def fragile_rows(fit: Fit, row_numbers: ArrayLike | None = None) -> pd.DataFrame:
    """The rows that a classifier gets right but the budget can make wrong, cheapest first.

    This adversary is after mistakes, not loss. It can afford all of these rows together. Columns:
    `row`, `target`, `margin`, and the `cost` of moving the row to the boundary or flipping it.
    """
    problem = linear_fit(fit).problem
    if not problem.loss.classifies or problem.support is not None:
        raise InputError("fit", "must be a classifier's, with no support")
    rows, prices = _read_row_numbers(row_numbers, problem.n), prediction_prices(fit)
    right = np.flatnonzero(~mistakes(fit, problem.X, problem.targets))
    offers = right[np.argsort(fit.arguments[right], kind="stable")]
    bought = offers[np.cumsum(prices[offers]) <= problem.eps * problem.n]
    columns = {"row": rows, "target": problem.y, "margin": fit.arguments, "cost": prices}
    return pd.DataFrame({name: values[bought] for name, values in columns.items()}, index=bought)


def _atoms(fit: Fit, worst: Distribution | None) -> Atoms:
    if worst is None:
        return worst_distribution(fit).atoms
    require_kind("worst", worst, Distribution)
    if (worst.source_index.max() + 1, worst.atoms.features.shape[1]) != fit.problem.X.shape:
        raise InputError("worst", "must be a distribution around this fit's own rows")
    return worst.atoms


def _read_row_numbers(row_numbers: ArrayLike | None, n: int) -> np.ndarray:
    rows = np.arange(1, n + 1) if row_numbers is None else np.asarray(row_numbers)
    if rows.shape != (n,):
        raise InputError("row_numbers", f"must have {n} entries, not shape {rows.shape}")
    return rows


def _shares(amounts: np.ndarray) -> np.ndarray:
    total = amounts.sum()
    return amounts / total if total > 0 else np.zeros_like(amounts)
