"""Reading features, targets and labels from lists, arrays and data frames."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Array, finite_array
from .errors import InputError


def read_features(X: Any, argument: str = "X") -> tuple[Array, tuple[str, ...]]:
    """The features as an n × d array, with their names. A flat list is one feature."""
    features = finite_array(argument, X)
    if features.ndim == 1:
        features = features[:, None]
    if features.ndim != 2 or features.size == 0:
        raise InputError(
            argument, f"must be a table with at least one row and column, not {features.shape}"
        )
    default_names = (f"x{j + 1}" for j in range(features.shape[1]))
    return features, tuple(map(str, getattr(X, "columns", default_names)))


def in_order_of(names: tuple[str, ...], values: Any) -> Any:
    """Reorder a pandas object that is labelled with the features. Leave anything else alone."""
    for axis, labels in enumerate(getattr(values, "axes", ())):
        place = {str(label): j for j, label in enumerate(labels)}
        if len(labels) == len(place) == len(names) and place.keys() == set(names):
            values = values.take([place[name] for name in names], axis=axis)
    return values


def read_targets(y: Any, n: int) -> Array:
    return _one_per_row(finite_array("y", y), n)


def read_labels(y: Any, n: int, positive: Any = None) -> tuple[Array, NDArray[Any]]:
    """The labels as ±1, and the two classes. By default the later in sorted order is +1."""
    labels = _one_per_row(np.asarray(y, dtype=object if isinstance(y, list | tuple) else None), n)
    if np.ma.is_masked(y):
        raise InputError("y", "must have no missing labels, but has masked entries")
    try:
        missing = np.flatnonzero(labels != labels)
        if missing.size:
            raise InputError("y", f"must have no missing labels, but has NaN at index {missing[0]}")
        classes = np.unique(labels)
    except InputError:
        raise
    except (TypeError, ValueError) as cause:
        raise InputError(
            "y", f"must hold labels of one type, with none missing ({cause})"
        ) from cause
    if len(classes) != 2:
        shown = ", ".join(map(repr, classes[:5].tolist())) + (", …" if len(classes) > 5 else "")
        raise InputError("y", f"must hold exactly two classes, not {len(classes)} ({shown})")
    if positive is not None and (np.ndim(positive) or positive not in classes.tolist()):
        raise InputError("positive", f"must be one of {classes.tolist()}, not {positive!r}")
    if positive == classes.tolist()[0]:
        classes = classes[::-1]
    signs = np.where(labels == classes[1], 1.0, -1.0)
    signs.flags.writeable = False
    return signs, np.array(classes.tolist()) if classes.dtype == object else classes


def _one_per_row(y: NDArray[Any], n: int) -> NDArray[Any]:
    if y.shape not in ((n,), (n, 1)):
        raise InputError("y", f"must have one entry for each of X's {n} rows, not shape {y.shape}")
    return y.reshape(n)
