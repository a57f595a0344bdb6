"""Matching a column's values to known labels, and making two classes of a target."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...problem.checks import Indices
from ...problem.errors import InputError
from ..dataset import Dataset
from .cells import keys_of
from .columns import Column
from .phrases import listed, quoted
from .table import Table

MOST_CLASSES = 1_000


def binary_labels(
    column: Column, rows: NDArray[np.bool_], positive: str | float | None
) -> tuple[NDArray[Any], Any, list[str]]:
    """The labels, the positive one, and all the classes if several were merged into the other."""
    name = quoted(column.name)
    if not column.has_at_most(MOST_CLASSES):
        raise InputError("target", f"{name} has over {MOST_CLASSES:,} values, too many for classes")
    labels = column.labels(rows)
    classes = labels.categories.tolist()
    if len(classes) < 2:
        raise InputError("target", f"{name} needs two classes, but has only {listed(classes)}")
    if positive is None and len(classes) > 2:
        raise InputError(
            "target",
            f"{name} has {len(classes)} classes ({listed(classes)}): "
            "choose the positive class, to set it against the rest",
        )
    index = 1 if positive is None else _positions([positive], classes)[0]
    if index < 0:
        raise InputError("positive", f"must be one of {listed(classes)}, not {quoted(positive)}")
    if len(classes) == 2:
        pair, merged = [classes[1 - index], classes[index]], []
    else:
        pair, merged = [f"not {classes[index]}", str(classes[index])], list(map(str, classes))
    # As objects, long labels are shared between the rows and not copied into each.
    both = np.array(pair, dtype=object if len(str(pair)) > 100 else None)
    return both[(labels.codes == index).astype(int)], pair[1], merged


def known_labels(
    column: Column, rows: NDArray[np.bool_], table: Table, first: Dataset
) -> NDArray[Any]:
    """The column in the first data set's two labels."""
    pair = np.unique(first.y)
    merged = first.categories.get(first.target_name)
    if merged is None:
        return pair[find_labels(column, rows, table, pair.tolist())]
    is_positive = find_labels(column, rows, table, merged) == merged.index(str(first.positive))
    return pair[(is_positive == (pair[1] == first.positive)).astype(int)]


def find_labels(
    column: Column, rows: NDArray[np.bool_], table: Table, known: Sequence[Any]
) -> Indices:
    """Where each of these rows' values stands among the `known` ones."""
    labels = column.labels(rows)
    positions = _positions(labels.categories.tolist(), known)[labels.codes]
    if (positions < 0).any():
        row = int(positions.argmin())
        raise InputError(
            "column",
            f"{quoted(column.name)} has {quoted(labels[row])} in row "
            f"{table.row_numbers[rows][row]}, but the first data set has only {listed(known)}",
        )
    return positions


def _positions(labels: Sequence[Any], known: Sequence[Any]) -> Indices:
    """−1 where a label is unknown. Case and spacing do not matter, and 1, 1.0 and "1" agree."""
    exact = {label: i for i, label in enumerate(known)}
    if all(label in exact for label in labels):
        return np.array([exact[label] for label in labels], dtype=np.intp)
    by_key = {key: i for i, key in enumerate(keys_of(known))}
    by_number = {x: i for i, x in enumerate(_as_numbers(known)) if not np.isnan(x)}
    pairs = zip(keys_of(labels), _as_numbers(labels), strict=True)
    return np.array([by_key.get(key, by_number.get(x, -1)) for key, x in pairs], dtype=np.intp)


def _as_numbers(labels: Sequence[Any]) -> list[float]:
    return pd.to_numeric(pd.Series(map(str, labels)), errors="coerce").tolist()
