"""Judging a fitted scikit-learn linear model on a `Problem`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...methods.solving import evaluate
from ...problem.checks import Array, Indices
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.kinds import require_kind
from ...problem.problem import Problem


def evaluate_estimator(problem: Problem, estimator: Any) -> Fit:
    """`evaluate` for a fitted linear model, a pipeline of scalers ending in one, or a search.

    Features are matched by name where both sides have names, and classes by label. The
    coefficients come back in the units of the problem's own features.
    """
    require_kind("problem", problem, Problem)
    *scalers, model = _steps(getattr(estimator, "best_estimator_", estimator))
    theta, intercept = _coefficients(model)
    if len(theta) != problem.d:
        raise InputError("estimator", f"has {len(theta)} features, but the data has {problem.d}")
    for scaler in reversed(scalers):
        scale, shift = _affine_map(scaler)
        theta, intercept = theta * scale, intercept + float(np.sum(theta * shift))
    names = getattr([*scalers, model][0], "feature_names_in_", None)
    sign = _class_sign(problem, getattr(model, "classes_", None))
    return evaluate(problem, sign * theta[_feature_order(problem, names)], sign * intercept)


def _steps(estimator: Any) -> list[Any]:
    if not hasattr(estimator, "steps"):
        return [estimator]
    used = [step for _, step in estimator.steps if step not in (None, "passthrough")]
    return [inner for step in used for inner in _steps(step)]


def _coefficients(model: Any) -> tuple[Array, float]:
    from scipy.sparse import issparse
    from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor

    name = type(model).__name__
    if not hasattr(model, "coef_") or not hasattr(model, "intercept_"):
        raise InputError("estimator", f"must be a fitted linear model, but {name} has no coef_")
    if isinstance(model, GammaRegressor | PoissonRegressor | TweedieRegressor):
        raise InputError("estimator", f"must predict θ·x + b, but {name} has a link function")
    if getattr(model, "feature_map_", None) is not None:
        raise InputError("estimator", f"must predict θ·x + b, but {name} has a kernel")
    coef = np.atleast_2d(model.coef_.toarray() if issparse(model.coef_) else model.coef_)
    if len(coef) != 1:
        raise InputError("estimator", f"must have two classes or one target, not {len(coef)}")
    theta, intercept = coef[0].astype(float), float(np.ravel(model.intercept_)[0])
    if hasattr(model, "predict") and not hasattr(model, "classes_"):
        intercept = _prediction_at_origin(model, len(theta))
    return theta, intercept


def _prediction_at_origin(model: Any, d: int) -> float:
    """Some regressors, such as PLS, centre their input, so `intercept_` is not the constant."""
    import pandas as pd

    origin, names = np.zeros((1, d)), getattr(model, "feature_names_in_", None)
    named = origin if names is None else pd.DataFrame(origin, columns=names)
    return float(np.ravel(model.predict(named))[0])


def _affine_map(scaler: Any) -> tuple[Any, Any]:
    """The scale and shift with which the scaler maps x to scale·x + shift."""
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

    if isinstance(scaler, MinMaxScaler) and not scaler.clip:
        return scaler.scale_, scaler.min_
    if isinstance(scaler, StandardScaler):
        centre = scaler.mean_ if scaler.with_mean else 0.0
    elif isinstance(scaler, RobustScaler):
        centre = scaler.center_ if scaler.with_centering else 0.0
    elif isinstance(scaler, MaxAbsScaler) and not getattr(scaler, "clip", False):
        centre = 0.0
    else:
        raise InputError(
            "estimator",
            f"may only rescale its features, but has a {type(scaler).__name__} step: "
            "pose the problem on the transformed features, and pass the last step alone",
        )
    scale = 1.0 if scaler.scale_ is None else 1 / scaler.scale_
    return scale, -centre * scale


def _feature_order(problem: Problem, names: Sequence[str] | None) -> Indices:
    ours = problem.feature_names
    if names is not None and sorted(names) == sorted(ours):
        position = {name: j for j, name in enumerate(names)}
        return np.array([position[name] for name in ours])
    if names is None or ours == tuple(f"x{j + 1}" for j in range(problem.d)):
        return np.arange(problem.d)
    unknown = sorted(set(names) - set(ours))
    raise InputError("estimator", f"was fitted on features that the data lacks: {unknown[:5]}")


def _class_sign(problem: Problem, classes: Any) -> float:
    """−1 if the estimator's positive class is the problem's negative one."""
    if (classes is None) != (problem.classes is None):
        kind = "regressor" if classes is None else "classifier"
        raise InputError("estimator", f"is a {kind}, but {problem.loss.name} is not a loss for one")
    if problem.classes is None:
        return 1.0
    ours, theirs = problem.classes.tolist(), np.asarray(classes).tolist()
    if theirs not in (ours, ours[::-1]):
        raise InputError("estimator", f"has the classes {theirs}, but the data has {ours}")
    return 1.0 if theirs == ours else -1.0
