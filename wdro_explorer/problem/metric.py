"""The matrix Σ that prices each direction of feature space, kept as its symmetric roots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Array, finite_array
from .errors import InputError


@dataclass(frozen=True, eq=False)
class Metric:
    """Σ^½ and Σ^-½. Both are vectors when Σ is diagonal."""

    root: Array
    inverse_root: Array

    @property
    def is_diagonal(self) -> bool:
        return self.root.ndim == 1

    @property
    def matrix(self) -> Array:
        return np.diag(self.root**2) if self.is_diagonal else self.root @ self.root

    def times_root(self, rows: Array) -> Array:
        """Σ^½ applied to a vector, or to each row."""
        return rows * self.root if self.is_diagonal else rows @ self.root

    def over_root(self, rows: Array) -> Array:
        """Σ^-½ applied to a vector, or to each row."""
        return rows * self.inverse_root if self.is_diagonal else rows @ self.inverse_root


def make_metric(sigma: Any, X: Array) -> Metric:
    """Read `sigma`: None, a vector, a matrix, or a rule (named, or a function) that reads X."""
    d = X.shape[1]
    sigma = sigma(X) if callable(sigma) else sigma
    if sigma is None:
        return _diagonal(np.ones(d))
    if isinstance(sigma, str):
        if sigma not in PRESETS:
            raise InputError(
                "sigma", f"must be None, a vector, a matrix or one of {[*PRESETS]}, not {sigma!r}"
            )
        return PRESETS[sigma](X)
    values = finite_array("sigma", sigma)
    if values.shape not in ((d,), (d, d)):
        raise InputError(
            "sigma", f"must have shape ({d},) or ({d}, {d}) to match X, not {values.shape}"
        )
    weights = values if values.ndim == 1 else np.diagonal(values)
    if weights.min() <= 0:
        raise InputError(
            "sigma", f"must be positive definite, but its diagonal holds {weights.min():g}"
        )
    if np.count_nonzero(values) == d:
        return _diagonal(np.sqrt(weights))
    return _full(values)


def spreads(X: Array) -> Array:
    """Each column's standard deviation, or 1 where the column is constant."""
    shifted = X - X[0]  # exactly 0 in a constant column, where subtracting the mean leaves rounding
    shifted -= shifted.mean(axis=0)
    deviations = np.sqrt(np.einsum("ij,ij->j", shifted, shifted) / len(X))
    return np.where(deviations > 0, deviations, 1.0)


def _diagonal(root: Array) -> Metric:
    return Metric(root, 1.0 / root)


def _full(sigma: Array) -> Metric:
    scale = np.sqrt(np.diagonal(sigma))
    if (np.abs(sigma - sigma.T) > 1e-6 * np.outer(scale, scale)).any():
        raise InputError("sigma", "must be a symmetric matrix")
    try:
        factor = np.linalg.cholesky((sigma + sigma.T) / 2)
    except np.linalg.LinAlgError:
        lowest = np.linalg.eigvalsh(sigma)[0]
        raise InputError(
            "sigma", f"must be positive definite, but its lowest eigenvalue is {lowest:.3g}"
        ) from None
    if np.linalg.matrix_rank(sigma / np.outer(scale, scale), hermitian=True) < len(sigma):
        raise InputError("sigma", "must be positive definite, but it is singular")
    return Metric(*_roots_of_gram(factor.T))


def _roots_of_gram(factor: NDArray[Any]) -> tuple[Array, Array]:
    """(AᵀA)^½ and its inverse, from A itself, which keeps twice the digits that AᵀA would."""
    _, singular, axes = np.linalg.svd(factor, full_matrices=False)
    return (axes.T * singular) @ axes, (axes.T / singular) @ axes


def _standardize(X: Array) -> Metric:
    return _diagonal(1.0 / spreads(X))


def _mahalanobis(X: Array) -> Metric:
    n, d = X.shape
    centred = X - X[0]
    factor = np.linalg.qr(centred - centred.mean(axis=0), mode="r") / np.sqrt(n)
    constant = np.flatnonzero(~centred.any(axis=0))
    if n <= d:
        cause = f"there are only {n} rows for {d} features"
    elif constant.size:
        cause = f"column {constant[0]} is constant"
    elif np.linalg.matrix_rank(factor / spreads(X), tol=1e-7) < d:
        cause = "some columns are linear combinations of others"
    else:
        covariance_root, precision_root = _roots_of_gram(factor)
        return Metric(precision_root, covariance_root)
    raise InputError(
        "sigma", f"'mahalanobis' needs a non-singular covariance, but {cause}; try 'standardize'"
    )


PRESETS = {"standardize": _standardize, "mahalanobis": _mahalanobis}
