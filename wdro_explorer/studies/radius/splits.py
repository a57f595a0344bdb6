"""Dividing the rows into a part to train on and a part to hold out.

A classifier's training parts always hold both classes. An ordered problem is a time series: it is
never shuffled, and it is always judged on rows that come after those it was trained on.
"""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ...problem.ball import Ball
from ...problem.checks import Indices, number, whole_number
from ...problem.errors import InputError
from ...problem.kinds import require_kind


class Split(NamedTuple):
    training: Indices
    held_out: Indices


Tuner = Callable[[Any], Any]
"""Sets whatever is learned from data, such as ε, from a split's training problem alone."""


def require_problem(problem: Any) -> Any:
    require_kind("problem", problem, Ball, "a Problem, Portfolio or Newsvendor")
    return problem


def training_part(problem: Any, rows: Indices, tune: Tuner | None = None) -> Any:
    try:
        part = problem.take(rows)
        tuned = tune(part) if callable(tune) else part
    except InputError as error:
        where = f"(among the {len(rows)} training rows of one split)"
        raise InputError(error.argument, f"{error.complaint} {where}") from error
    if not (tune is None or callable(tune)) or not isinstance(tuned, Ball):
        raise InputError("tune", "must be a function from a Problem to one, such as tune_radius")
    return tuned


def holdout_split(problem: Any, share: float, seed: int) -> Split:
    """Hold out this share of the rows: none at 0, else at least one of each class."""
    share, rng = number("held_out", share, 0, 1), generator(seed)
    rows = np.arange(require_problem(problem).n)
    if share == 0:
        return Split(rows, rows[:0])
    held_out = []
    for stratum in _strata(problem):
        size = min(max(round(share * len(stratum)), 1), len(stratum) - 1)
        held_out.append((stratum if _is_ordered(problem) else rng.permutation(stratum))[-size:])
    chosen = np.sort(np.concatenate(held_out))
    return Split(np.delete(rows, chosen), chosen)


def fold_splits(problem: Any, folds: int | Iterable[Any], seed: int) -> list[Split]:
    """This many folds, or the given pairs of training and held-out rows."""
    from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit

    if isinstance(folds, Iterable):
        return _read_splits(folds, require_problem(problem).n)
    count = whole_number("folds", folds, 2, most_folds(problem))
    if _is_ordered(problem):
        splitter = TimeSeriesSplit(count)
    else:
        shuffled = StratifiedKFold if len(_strata(problem)) > 1 else KFold
        splitter = shuffled(count, shuffle=True, random_state=_read_seed(seed))
    # A class may have fewer rows than there are folds. Every training part still has both.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [Split(*pair) for pair in splitter.split(problem.X, problem.targets)]


def most_folds(problem: Any) -> int:
    return max(map(len, _strata(problem))) - _is_ordered(problem)


def resampled_splits(problem: Any, count: int, seed: int) -> list[Split]:
    """Bootstrap samples, each held against the rows it missed. In time, a moving origin.

    They are not stratified, because chance in the class shares is part of what must be covered.
    """
    strata, rng, rows = _strata(problem), generator(seed), np.arange(problem.n)
    if _is_ordered(problem):
        horizon = max(problem.n // 5, 1)
        origins = np.unique(np.linspace(problem.n // 2, problem.n - horizon, count).astype(int))
        return [Split(rows[:origin], rows[origin : origin + horizon]) for origin in origins]
    splits: list[Split] = []
    while len(splits) < count:
        drawn = rng.choice(rows, problem.n)
        missed = np.delete(rows, drawn)
        if missed.size and all(np.isin(stratum, drawn).any() for stratum in strata):
            splits.append(Split(drawn, missed))
    return splits


def _is_ordered(problem: Any) -> bool:
    return bool(getattr(problem, "ordered", False))


def _strata(problem: Any) -> list[Indices]:
    """The rows of each class, or all the rows as one group."""
    require_problem(problem)
    if problem.n < 2:
        raise InputError("X", "has only 1 sample, so none can be held out")
    if getattr(problem, "classes", None) is None:
        return [np.arange(problem.n)]
    strata = [np.flatnonzero(problem.targets == sign) for sign in (-1, 1)]
    for label, stratum in zip(problem.classes.tolist(), strata, strict=True):
        if len(stratum) < 2:
            raise InputError("y", f"has only 1 sample of class {label!r}, so none can be held out")
    return strata


def _read_splits(pairs: Iterable[Any], n: int) -> list[Split]:
    complaint = "must be a count, or pairs of training and held-out row numbers"
    rows = np.arange(n)
    try:
        splits = [Split(rows[training], rows[held_out]) for training, held_out in pairs]
    except (TypeError, ValueError, IndexError) as cause:
        raise InputError("folds", f"{complaint} ({cause})") from cause
    if not splits or not all(part.ndim == 1 and part.size for split in splits for part in split):
        raise InputError("folds", complaint)
    if any(np.isin(held_out, training).any() for training, held_out in splits):
        raise InputError("folds", "must not train on a row that they hold out")
    return splits


def _read_seed(seed: int) -> int:
    return whole_number("seed", seed, 0, 2**32 - 1)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(_read_seed(seed))
