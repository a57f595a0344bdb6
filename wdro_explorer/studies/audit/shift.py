"""A real shift: how far other data lies from the training data, and whether the guarantee held."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...methods.solving import evaluate, solve
from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.progress import ProgressCallback, progress_callback
from ...problem.samples import read_features, read_targets
from ..radius.grid import natural_kappa
from ..radius.splits import Tuner, training_part
from .curves import worst_loss
from .scoring import advantage_sign, linear_fit, mistakes, ordinary_fit, standard_error
from .transport import Distance, wasserstein_distance

ROUNDING = 1e-9


class Score(NamedTuple):
    """A model's mean loss and, for a classifier, error rate: before the shift and after it."""

    training_loss: float
    shifted_loss: float
    training_error: float | None
    shifted_error: float | None


class Comparison(NamedTuple):
    """The part of an audit that needs no transport. `inside` is whether the support holds it."""

    guarantee: float
    n_shifted: int
    inside: bool
    model: Score
    ordinary: Score
    winner: str


@dataclass(frozen=True, eq=False, kw_only=True)
class ShiftAudit:
    """What happened to `fit` on the shifted rows.

    Attributes:
        covered: Whether the shifted data lies in the ball. None if the bounds do not settle it.
        guarantee: The worst-case loss within the fit's own ε.
        guarantee_at_distance: The worst-case loss within a radius that does cover the shift.
        winner: "model", "ordinary" or, within two standard errors, "neither".
        suggested_kappa: A finite κ to try, where the shift is infinitely far.
    """

    fit: Fit = field(repr=False)
    n_shifted: int
    distance: Distance
    covered: bool | None
    guarantee: float
    guarantee_at_distance: float
    model: Score
    ordinary: Score
    winner: str
    suggested_kappa: float | None
    verdict: str = ""


def audit_shift(
    fit: Fit, X: ArrayLike, y: ArrayLike, *, progress: ProgressCallback | None = None
) -> ShiftAudit:
    """Judge the model on a second data set, beside the ordinary fit to the first."""
    problem = linear_fit(fit).problem
    features, targets = read_shifted(problem, X, y)
    distance = wasserstein_distance(
        problem, features, targets, fit.theta, progress_callback(progress)
    )
    return judge(fit, compare(fit, ordinary_fit(problem), features, targets), distance)


def compare(fit: Fit, plain: Fit, features: Array, targets: Array) -> Comparison:
    model, ordinary = (_score(each, features, targets) for each in (fit, plain))
    error = standard_error(plain.losses(features, targets) - fit.losses(features, targets))
    winner = ("neither", "model", "ordinary")[
        advantage_sign(ordinary.shifted_loss, model.shifted_loss, error)
    ]
    support = fit.problem.support
    inside = support is None or bool(support.contains(features).all())
    return Comparison(fit.value, len(features), inside, model, ordinary, winner)


def judge(fit: Fit, comparison: Comparison, distance: Distance) -> ShiftAudit:
    guarantee, n_shifted, inside, model, ordinary, winner = comparison
    is_infinite = distance.upper == math.inf
    # Mass outside the support is outside the ball, however near it is.
    bounded = inside and not is_infinite
    audit = ShiftAudit(
        fit=fit,
        n_shifted=n_shifted,
        distance=distance,
        covered=_is_covered(fit, distance, model.shifted_loss) if inside else False,
        guarantee=guarantee,
        guarantee_at_distance=worst_loss(fit, distance.upper) if bounded else math.inf,
        model=model,
        ordinary=ordinary,
        winner=winner,
        suggested_kappa=natural_kappa(fit.problem) if is_infinite else None,
    )
    place = _coverage(audit) if inside else "Some shifted rows lie outside the support."
    return replace(audit, verdict=f"{place} {_outcome(audit)} {_comparison(audit)}")


def audit_group(
    fit: Fit,
    groups: ArrayLike,
    held_out: Any,
    *,
    tune: Tuner | None = None,
    progress: ProgressCallback | None = None,
) -> ShiftAudit:
    """Train without the rows whose group is `held_out`, then judge on those rows.

    A solved fit is solved again, with Σ from the remaining rows. A model from `evaluate` is kept.
    `tune` is as in `stress_test`.
    """
    problem = linear_fit(fit).problem
    labels = np.asarray(groups)
    if labels.shape != (problem.n,):
        raise InputError("groups", f"must have {problem.n} entries, not shape {labels.shape}")
    shifted = labels.astype(str) == str(held_out)
    if isinstance(held_out, Real):  # 3 and 3.0 are one group
        shifted |= labels == held_out
    if not shifted.any() or shifted.all():
        found = ", ".join(np.unique(labels.astype(str))[:12])
        raise InputError("held_out", f"must be one of several groups ({found}), not {held_out!r}")
    if problem.loss.classifies and np.ptp(problem.targets[~shifted]) == 0:
        raise InputError("held_out", f"{held_out!r} leaves only one class to train on")
    trained = retrain(fit, training_part(problem, np.flatnonzero(~shifted), tune))
    return audit_shift(trained, problem.X[shifted], problem.y[shifted], progress=progress)


def retrain(fit: Fit, problem: Problem) -> Fit:
    return evaluate(problem, fit.theta, fit.intercept) if fit.solver is None else solve(problem)


def read_shifted(problem: Problem, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Other rows as the problem's own are held: its columns, and numeric targets."""
    features = _read_like(problem, X)
    return features, _read_targets_like(problem, y, len(features))


def _read_like(problem: Problem, X: ArrayLike) -> Array:
    features, names = read_features(X)
    ours = problem.feature_names
    if hasattr(X, "columns") and ours != tuple(f"x{j + 1}" for j in range(problem.d)):
        place = {name: j for j, name in enumerate(names)}
        if missing := [name for name in ours if name not in place]:
            raise InputError("X", f"lacks the features {missing[:5]}")
        return features if names == ours else features[:, [place[name] for name in ours]]
    if features.shape[1] != problem.d:
        raise InputError("X", f"must have {problem.d} columns, not {features.shape[1]}")
    return features


def _read_targets_like(problem: Problem, y: ArrayLike, n: int) -> Array:
    if problem.classes is None:
        return read_targets(y, n)
    labels = np.asarray(y, dtype=object).ravel()
    signs = (labels == problem.classes[1]).astype(float) - (labels == problem.classes[0])
    if not signs.all():
        stranger = labels[np.argmin(signs != 0)]
        raise InputError("y", f"must hold the labels {problem.classes.tolist()}, not {stranger!r}")
    return read_targets(signs, n)


def _score(fit: Fit, features: Array, targets: Array) -> Score:
    problem = fit.problem
    before, after = (
        float(mistakes(fit, *rows).mean()) if problem.loss.classifies else None
        for rows in ((problem.X, problem.targets), (features, targets))
    )
    return Score(fit.empirical_loss, float(fit.losses(features, targets).mean()), before, after)


def _is_covered(fit: Fit, distance: Distance, shifted_loss: float) -> bool | None:
    radius = fit.problem.eps * (1 + ROUNDING)
    if distance.upper <= radius:
        return True
    # A loss above the worst case within the ball proves that the data is outside it.
    return False if distance.lower > radius or not _holds(fit.value, shifted_loss) else None


def _holds(guarantee: float, loss: float) -> bool:
    return loss <= guarantee * (1 + ROUNDING)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 999.5 <= value < 1e9 else f"{value:.3g}"


def _coverage(audit: ShiftAudit) -> str:
    problem, distance = audit.fit.problem, audit.distance
    if audit.suggested_kappa is not None:
        changed = "class shares" if problem.loss.classifies else "targets"
        return (
            f"The {changed} differ, and at κ = ∞ that is infinitely far: no radius covers this "
            f"shift. Try a finite κ, such as {audit.suggested_kappa:g}."
        )
    size = _figure(distance.upper)
    if not distance.exact:
        size = f"between {_figure(distance.lower)} and {size}"
    ending = {
        True: "so the guarantee for ε = {:.3g} covers it",
        False: "and the guarantee for ε = {:.3g} does not cover it",
        None: "which does not settle whether the guarantee for ε = {:.3g} covers it",
    }[audit.covered]
    return f"The shift measures {size}, {ending.format(problem.eps)}."


def _outcome(audit: ShiftAudit) -> str:
    loss, limit = audit.model.shifted_loss, audit.guarantee
    relation = "within" if _holds(limit, loss) else "above"
    luck = " all the same" if relation == "within" and not audit.covered else ""
    return f"The loss there is {_figure(loss)}, {relation} the guaranteed {_figure(limit)}{luck}."


def _comparison(audit: ShiftAudit) -> str:
    rival = _figure(audit.ordinary.shifted_loss)
    found = {
        "model": f"the ordinary fit does worse, at {rival}",
        "ordinary": f"the ordinary fit does better, at {rival}",
        "neither": f"the ordinary fit's {rival} is not clearly different",
    }[audit.winner]
    if audit.fit.solver is None:
        return f"By comparison, {found}."
    return f"Robustness {'helps' if audit.winner == 'model' else 'does not help'} here: {found}."
