"""Other libraries, set to solve the same problems. Each returns θ and the intercept."""

import importlib.util
import math
import sys
import types
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from skglm import SparseLogisticRegression
from skglm.experimental import SqrtLasso
from sklearn.linear_model import Lasso, LogisticRegression, QuantileRegressor

from wdro_explorer.problem.checks import Array

Model = tuple[Array, float]


@cache
def dro_module() -> Any:
    """Load only `dro`'s Wasserstein model: its package imports PyTorch and much else."""
    spec = importlib.util.find_spec("dro")
    if spec is None or spec.origin is None:
        raise SystemExit("This benchmark needs dro: pip install --no-deps dro==0.4.3")
    package = types.ModuleType("dro_linear")
    package.__path__ = [str(Path(spec.origin).parent / "linear_model")]
    sys.modules[package.__name__] = package
    return importlib.import_module("dro_linear.wasserstein_dro")


def dro(X: Array, y: Array, **settings: Any) -> Model:
    model = _dro_model(X.shape[1], **settings)
    model.fit(X, y)
    return model.theta, float(model.b)


def dro_with_worst_case(X: Array, y: Array, **settings: Any) -> Model:
    """Its `worst_distribution` fits the model too."""
    model = _dro_model(X.shape[1], **settings)
    model.worst_distribution(X, y)
    return model.theta, float(model.b)


def _dro_model(d: int, loss: str, **ball: float) -> Any:
    model = dro_module().WassersteinDRO(input_dim=d, model_type=loss, solver="CLARABEL")
    model.update(ball)
    return model


def liblinear(X: Array, y: Array, eps: float, tol: float) -> Model:
    """It penalises the intercept too, which a large `intercept_scaling` all but undoes."""
    model = LogisticRegression(
        C=1 / (len(y) * eps), l1_ratio=1, solver="liblinear", intercept_scaling=100, tol=tol
    )
    return _fitted(model, X, y)


def saga(X: Array, y: Array, eps: float, tol: float) -> Model:
    model = LogisticRegression(C=1 / (len(y) * eps), l1_ratio=1, solver="saga", tol=tol)
    return _fitted(model, X, y)


def skglm_logistic(X: Array, y: Array, eps: float, tol: float) -> Model:
    return _fitted(SparseLogisticRegression(alpha=eps, tol=tol), X, y)


def quantile_regressor(X: Array, y: Array, eps: float, tol: float) -> Model:
    return _fitted(QuantileRegressor(alpha=eps / 2, solver="highs-ipm"), X, y)


def skglm_sqrt_lasso(X: Array, y: Array, eps: float, tol: float) -> Model:
    return _fitted(SqrtLasso(alpha=math.sqrt(eps * len(y)), tol=tol, fit_intercept=True), X, y)


def iterated_lasso(X: Array, y: Array, eps: float, tol: float) -> Model:
    """The square-root lasso is the lasso whose penalty is √ε times its own residual."""
    model, rmse, previous = Lasso(tol=tol, warm_start=True), y.std(), math.inf
    while abs(previous - rmse) > math.sqrt(tol) * rmse:
        theta, intercept = _fitted(model.set_params(alpha=math.sqrt(eps) * rmse), X, y)
        previous, rmse = rmse, (X @ theta + intercept - y).std()
    return theta, intercept


def _fitted(model: Any, X: Array, y: Array) -> Model:
    model.fit(X, y)
    return np.ravel(model.coef_), float(np.ravel(model.intercept_)[0])


L1_PEERS = {
    "logistic": {"liblinear": liblinear, "scikit-learn saga": saga, "skglm": skglm_logistic},
    "lad": {"scikit-learn HiGHS": quantile_regressor},
    "ols": {"skglm": skglm_sqrt_lasso, "scikit-learn Lasso, iterated": iterated_lasso},
}
