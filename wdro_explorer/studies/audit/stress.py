"""The robust fit against the ordinary one, as the data is disturbed more and more.

Each fold fits both on its training rows, which alone give Σ and the features' spreads, and scores
them on the rest. Every row is held out once, so the rows' paired differences give a standard error.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ...methods.solving import solve
from ...problem.checks import Array, finite_array
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.metric import spreads
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from ..radius.grid import frozen, typical_spread
from ..radius.parallel import run_jobs
from ..radius.splits import Split, Tuner, fold_splits, generator, training_part
from .scoring import OrdinaryFits, advantage_sign, linear_fit, mistakes, standard_error


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One model's mean held-out loss at each level, and a classifier's error rate."""

    loss: Array
    error_rate: Array | None


@dataclass(frozen=True, eq=False, kw_only=True)
class StressTest:
    """Arrays along `levels`, whose meaning is `axis_label`.

    Attributes:
        radii: The robust fit's ε in each fold.
        given: A model from `evaluate`, which cannot be refitted and may have seen these rows.
        advantage: The ordinary fit's loss less the robust one's. Positive favours robustness.
        winner: At each level "robust", "ordinary" or, within two standard errors, "neither".
    """

    stress: str
    axis_label: str
    levels: Array
    radii: Array
    robust: HeldOut
    ordinary: HeldOut
    given: HeldOut | None
    advantage: Array
    standard_error: Array
    winner: tuple[str, ...]
    verdict: str


Disturbance = Callable[[Problem, Array, Array, Generator], Callable[[Fit, float], Array]]
"""From the training part and held-out rows, the rows' features for a model and a level."""


def _random_moves(
    training: Problem, X: Array, _: Array, rng: Generator
) -> Callable[[Fit, float], Array]:
    noise = rng.normal(size=X.shape) * spreads(training.X) * (np.ptp(training.X, axis=0) > 0)
    return lambda _, level: X + level * noise


def _worst_moves(
    training: Problem, X: Array, targets: Array, _: Generator
) -> Callable[[Fit, float], Array]:
    def moved(fit: Fit, level: float) -> Array:
        too_low = X @ fit.theta + fit.intercept < targets
        uphill = -targets if training.loss.classifies else np.where(too_low, -1.0, 1.0)
        return X + np.outer(level * uphill, training.cost.steepest_direction(fit.theta))

    return moved


def _no_moves(_: Problem, X: Array, __: Array, ___: Generator) -> Callable[[Fit, float], Array]:
    return lambda _, __: X


class Stress(NamedTuple):
    title: str
    axis_label: str
    top_level: Callable[[Problem], float]
    disturb: Disturbance
    corrupts_training: bool = False
    level_count: int = 9


STRESSES = {
    "covariate_shift": Stress(
        "random shifts of the features",
        "noise on held-out features (standard deviations)",
        lambda _: 1.5,
        _random_moves,
    ),
    "adversarial_shift": Stress(
        "each model's worst shift",
        "distance that every held-out row is moved",
        lambda problem: typical_spread(problem) / 2,
        _worst_moves,
    ),
    "label_noise": Stress(
        "label noise in training",
        "share of training targets that are corrupted",
        lambda _: 0.4,
        _no_moves,
        corrupts_training=True,
        level_count=5,  # each level is fitted anew
    ),
}


def stress_test(
    fit: Fit,
    stress: str = "covariate_shift",
    levels: ArrayLike | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    tune: Tuner | None = None,
    n_jobs: int | None = None,
    memory: OrdinaryFits | None = None,
    progress: ProgressCallback | None = None,
) -> StressTest:
    """Compare fits at `fit.problem`'s ε and at ε = 0 on held-out rows, at each level of a stress.

    Args:
        stress: "covariate_shift" adds Gaussian noise to the held-out features.
            "adversarial_shift" moves each held-out row the way that hurts each model most.
            "label_noise" flips training labels, or swaps training targets for others drawn at
            random, and scores on the true ones.
        tune: Applied to each fold's training problem. If cross-validation chose ε from these
            rows, pass `tune_radius`, so that no row helps choose the ε that it scores.
        n_jobs: How many folds joblib runs at once. The result does not depend on it.
        memory: Shared by tests with the same data, loss, intercept, folds and seed.
    """
    problem = linear_fit(fit).problem
    if not isinstance(stress, str) or stress not in STRESSES:
        raise InputError("stress", f"must be one of {', '.join(STRESSES)}, not {stress!r}")
    kind = STRESSES[stress]
    usual = np.linspace(0, kind.top_level(problem), kind.level_count)
    grid = _read_levels(usual if levels is None else levels)
    if kind.corrupts_training and grid[-1] > 0.5:
        raise InputError("levels", f"must be shares of at most 0.5, not {grid[-1]:g}")
    splits = fold_splits(problem, folds, seed)
    run_fold = partial(_run_fold, fit, kind, grid, tune, memory or OrdinaryFits())
    jobs = list(zip(splits, generator(seed).spawn(len(splits)), strict=True))
    radii, scores = zip(*run_jobs(run_fold, jobs, len(grid), n_jobs, progress), strict=True)
    return _summarise(problem, stress, grid, frozen(radii), *np.concatenate(scores, axis=-1))


def _read_levels(levels: ArrayLike) -> Array:
    grid = finite_array("levels", levels)
    if grid.ndim != 1 or grid.size == 0 or grid.min() < 0:
        raise InputError("levels", "must be a flat list of one or more numbers, none negative")
    return frozen(np.unique(grid))


def _run_fold(
    fit: Fit,
    kind: Stress,
    levels: Array,
    tune: Tuner | None,
    known: OrdinaryFits,
    split: Split,
    rng: Generator,
    progress: ProgressCallback | None,
) -> tuple[float, Array]:
    """The fold's ε, then its losses and mistakes, each indexed by model, level and held-out row."""
    problem, given = fit.problem, [fit] * (fit.solver is None)
    training = training_part(problem, split.training, tune)
    targets = problem.targets[split.held_out]
    features_for = kind.disturb(training, problem.X[split.held_out], targets, rng)
    # The same draws serve every level, so that each level's damage includes the last one's.
    ranks, donors = rng.permutation(training.n), rng.permutation(training.n)
    scores = np.empty((2, 2 + len(given), len(levels), len(targets)))
    models: list[Fit] = []
    for k, level in enumerate(levels):
        if progress:
            progress(Progress(k, len(levels)))
        if kind.corrupts_training or not models:
            count = round(level * training.n) if kind.corrupts_training else 0
            seen = _corrupt(training, ranks < count, donors)
            plain = known.fit((int(split.held_out[0]), count), seen)
            models = [solve(seen), plain, *given]
        for j, model in enumerate(models):
            features = features_for(model, level)
            scores[:, j, k] = model.losses(features, targets), mistakes(model, features, targets)
    return training.eps, scores


def _corrupt(problem: Problem, hit: np.ndarray, donors: np.ndarray) -> Problem:
    if not hit.any():
        return problem
    targets = problem.targets
    if not problem.loss.classifies:
        return problem.replace(y=np.where(hit, targets[donors], targets))
    for sign in (-1, 1):
        if hit[targets == sign].all():
            hit[np.argmax(targets == sign)] = False  # a class must not vanish
    return problem.replace(y=problem.decode(np.where(hit, -targets, targets)))


def _summarise(
    problem: Problem, stress: str, levels: Array, radii: Array, losses: Array, wrong: Array
) -> StressTest:
    robust, ordinary, *given = (
        HeldOut(frozen(x.mean(axis=1)), frozen(w.mean(axis=1)) if problem.loss.classifies else None)
        for x, w in zip(losses, wrong, strict=True)
    )
    errors = [standard_error(differences) for differences in losses[1] - losses[0]]
    signs = list(map(advantage_sign, ordinary.loss, robust.loss, errors))
    return StressTest(
        stress=stress,
        axis_label=STRESSES[stress].axis_label,
        levels=levels,
        radii=radii,
        robust=robust,
        ordinary=ordinary,
        given=given[0] if given else None,
        advantage=frozen(ordinary.loss - robust.loss),
        standard_error=frozen(errors),
        winner=tuple(("neither", "robust", "ordinary")[sign] for sign in signs),
        verdict=_verdict(STRESSES[stress].title, levels, np.array(signs), robust, ordinary),
    )


def _verdict(title: str, levels: Array, signs: np.ndarray, robust: HeldOut, plain: HeldOut) -> str:
    def where(chosen: np.ndarray) -> str:
        hits = np.flatnonzero(chosen)
        if chosen.all():
            return "at every level"
        if len(hits) > 1 and hits[-1] - hits[0] == len(hits) - 1:
            return f"from level {levels[hits[0]]:.3g} to {levels[hits[-1]]:.3g}"
        return "at level " + ", ".join(f"{level:.3g}" for level in levels[hits])

    wins, losses = signs > 0, signs < 0
    if not wins.any():
        found = f"the ordinary fit is better {where(losses)}" if losses.any() else None
        return (
            f"Robustness does not help against {title}: "
            f"{found or 'the two held-out losses do not clearly differ at any level'}."
        )
    verdict = f"Against {title}, the robust fit has the lower held-out loss {where(wins)}."
    if losses.any():
        verdict += f" The ordinary fit is better {where(losses)}."
    if robust.error_rate is not None and plain.error_rate is not None:
        no_better = (robust.error_rate >= plain.error_rate)[wins].all()
        verdict += " The robust fit's error rate is no lower, though." if no_better else ""
    return verdict
