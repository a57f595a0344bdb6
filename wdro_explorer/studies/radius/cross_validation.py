"""Choosing ε, and κ if asked, for the least loss on rows that the model has not seen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...problem.checks import Array, number
from ...problem.errors import InputError
from ...problem.progress import ProgressCallback
from ..kernels import Kernel
from .grid import frozen, read_radii
from .splits import fold_splits, most_folds
from .trials import run_trials

TIE = 1e-7
"""Losses this close, relatively, differ only by the solver's tolerance."""
QUICK_RADII = 15
ENOUGH_HELD_OUT = 1000
"""`tune_radius` runs no more folds than it takes to hold out this many rows."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossValidation:
    """The chosen `eps` and `kappa`, with curves along `radii` at that κ, averaged over the folds.

    Attributes:
        kappa: The problem's own unless `kappas` were searched. None for a decision.
        cautious_eps: The largest radius whose loss is within one standard error of the least.
        standard_error: Of `held_out_loss`, from its spread over the folds.
        fold_losses: Every held-out loss, indexed by κ, fold and radius.
    """

    eps: float
    kappa: float | None
    cautious_eps: float
    radii: Array = field(repr=False)
    kappas: tuple[float, ...] | None
    held_out_loss: Array = field(repr=False)
    standard_error: Array = field(repr=False)
    guarantee: Array = field(repr=False)
    fold_losses: Array = field(repr=False)


def cross_validate(
    problem: Any,
    radii: ArrayLike | int = 30,
    *,
    kappas: Iterable[float] | None = None,
    folds: int | Iterable[Any] = 5,
    seed: int = 0,
    kernel: Kernel | None = None,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> CrossValidation:
    """The radius with the least mean held-out loss. Ties go to the smallest radius.

    Args:
        problem: A `Problem`, `Portfolio` or `Newsvendor`.
        radii: The candidates, or how many of `default_radii` to take.
        kappas: Values of κ to search as well.
        folds: How many, or the pairs of training and held-out row numbers themselves.
        kernel: Fit in this kernel's feature space, made anew from each fold's training rows.
        n_jobs: As in joblib, whose `parallel_config` also applies.
        progress: Called as solves finish. Raise `Cancelled` in it to stop.
    """
    splits = fold_splits(problem, folds, seed)
    prices = None if kappas is None else _read_kappas(kappas, problem)
    problems = [problem.replace(kappa=price) for price in prices] if prices else [problem]
    grid = read_radii(problems[-1], radii, kernel)  # the largest κ has the largest critical radius
    trials = run_trials(problems, splits, grid, kernel, n_jobs, progress)

    means = trials.held_out_loss.mean(axis=1)
    row, column = np.argwhere(means <= means.min() + TIE * abs(means.min()))[0]
    errors = trials.held_out_loss[row].std(axis=0) / math.sqrt(max(len(splits) - 1, 1))
    return CrossValidation(
        eps=float(grid[column]),
        kappa=None if problem.targets is None else problems[row].kappa,
        cautious_eps=float(grid[means[row] <= means[row, column] + errors[column]][-1]),
        radii=grid,
        kappas=prices,
        held_out_loss=frozen(means[row]),
        standard_error=frozen(errors),
        guarantee=frozen(trials.guarantee[row].mean(axis=0)),
        fold_losses=trials.held_out_loss,
    )


def tune_radius(
    problem: Any, *, kappas: Iterable[float] | None = None, progress: ProgressCallback | None = None
) -> Any:
    """The problem at the ε of a quick cross-validation, to repeat inside each split of an audit."""
    splits = fold_splits(problem, min(5, most_folds(problem)), seed=0)
    enough = math.ceil(ENOUGH_HELD_OUT / len(splits[-1].held_out))
    search = cross_validate(
        problem, QUICK_RADII, kappas=kappas, folds=splits[-enough:], progress=progress
    )
    return problem.replace(eps=search.eps, **{} if kappas is None else {"kappa": search.kappa})


def _read_kappas(kappas: Iterable[float], problem: Any) -> tuple[float, ...]:
    if problem.targets is None:
        raise InputError("kappas", "cannot be searched for a decision, which has no targets")
    prices = list(kappas) if isinstance(kappas, Iterable) else []
    if not prices:
        raise InputError("kappas", f"must be a list of one or more numbers, not {kappas!r}")
    return tuple(sorted({number("kappas", price, 0, ends="[]") for price in prices}))
