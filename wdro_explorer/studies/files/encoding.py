"""Turning a table's columns into a data set's numbers, and a second table into the same ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from ...problem.losses import Task
from ..dataset import Dataset
from .columns import Column, Kind
from .labels import binary_labels, find_labels, known_labels
from .limits import MAX_COLUMNS, check_shape
from .phrases import listed, quoted
from .table import Table, read_table, require_table

Rows = NDArray[np.bool_]

MOST_GROUPS = 12
MOST_GROUP_COLUMNS = 20
_LEFT_OUT_AS = {
    Kind.IDENTIFIER: "identifiers",
    Kind.DATE: "dates",
    Kind.TEXT: "free text",
    Kind.EMPTY: "empty",
    Kind.FAULTY: "faulty numbers",
}


def make_dataset(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    *,
    positive: str | float | None = None,
    task: Task | None = None,
) -> Dataset:
    """Encode the table. Whatever is not given is as the table suggests.

    Rows with a gap in the target or a feature are left out. Each category but a column's
    baseline becomes a 0/1 feature. Among several classes, `positive` stands against the rest.
    """
    require_table(table)
    outcome = table.column(table.suggested_target if target is None else target, "target")
    if task not in (None, "classification", "regression"):
        raise InputError("task", f"must be 'classification' or 'regression', not {task!r}")
    task = task or (table.suggested_task(outcome.name) if positive is None else "classification")
    if task == "regression" and positive is not None:
        raise InputError("positive", "is for classification, but this is regression")
    _check_usable(outcome, "target", numeric=task == "regression")
    chosen = _choose_features(table, outcome, features)
    rows, gap_notes = _complete_rows(table, [outcome, *chosen])
    categories = {c.name: _levels(c, rows) for c in chosen if not c.is_numeric}
    names = tuple(name for c in chosen for name in _feature_names(c.name, categories))
    if not names:
        raise InputError("features", "must include a column of numbers, or of several categories")
    check_shape(int(rows.sum()), len(names), "features", "would be encoded as")
    if len(set(names)) < len(names):
        raise InputError("features", "would share a name once encoded; rename those with ' = '")
    notes = [*table.notes, *gap_notes, *_column_notes(table, outcome, chosen, categories)]
    X = _encode(chosen, rows, table, categories)
    if task == "regression":
        y = outcome.values[rows]
    else:
        y, positive, merged = binary_labels(outcome, rows, positive)
        categories |= {outcome.name: merged} if merged else {}
    return Dataset(
        name=table.name,
        X=X,
        y=y,
        feature_names=names,
        target_name=outcome.name,
        task=task,
        groups=_groups(table, outcome, rows),
        notes=tuple(notes),
        positive=positive,
        row_numbers=table.row_numbers[rows],
        categories=categories,
        reading=table.reading,
    )


def encode_like(table: Table, first: Dataset) -> Dataset:
    """A second table in exactly the first data set's features, categories and labels."""
    require_table(table)
    require_kind("first", first, Dataset)
    needed = source_columns(first)
    if missing := [name for name in (*needed, first.target_name) if table.find(name) is None]:
        raise InputError("file", f"lacks columns that the first data set has: {listed(missing)}")
    outcome = table.column(first.target_name)
    chosen = [replace(table.column(name), name=name) for name in needed]
    _check_usable(outcome, "target", numeric=first.task == "regression")
    for column in chosen:
        _check_usable(column, "column", numeric=column.name not in first.categories)
    rows, gap_notes = _complete_rows(table, [outcome, *chosen])
    names = [name for column in needed for name in _feature_names(column, first.categories)]
    check_shape(int(rows.sum()), len(names), "features", "would be encoded as")
    X = _encode(chosen, rows, table, first.categories)
    regression = first.task == "regression"
    return replace(
        first,
        name=table.name,
        description="",
        X=X[:, pd.Index(names).get_indexer(first.feature_names)],
        y=outcome.values[rows] if regression else known_labels(outcome, rows, table, first),
        groups=_groups(table, outcome, rows),
        notes=(*table.notes, *gap_notes),
        row_numbers=table.row_numbers[rows],
        reading=table.reading,
    )


def read_like(first: Dataset, source: str | bytes, name: str | None = None) -> Dataset:
    """A second file, with any decimal mark and encoding that were given for the first."""
    shared = {key: first.reading.get(key) for key in ("decimal", "encoding")}
    return encode_like(read_table(source, name, **shared), first)


def source_columns(data: Dataset) -> list[str]:
    """The file's columns behind the features."""
    encoded = [column for column in data.categories if column != data.target_name]
    origins = {name: c for c in encoded for name in _feature_names(c, data.categories)}
    return list(dict.fromkeys(origins.get(name, name) for name in data.feature_names))


def _choose_features(table: Table, target: Column, names: Sequence[str] | None) -> list[Column]:
    if names is None:
        for column in table.columns:
            if column.kind is Kind.FAULTY:
                _check_usable(column, "column", numeric=True)
        names = table.suggested_features(target.name)
    names = [names] if isinstance(names, str) else names
    chosen = list(dict.fromkeys(table.column(name, "features") for name in names))
    if target in chosen:
        raise InputError("features", f"must not include the target, {quoted(target.name)}")
    for column in chosen:
        _check_usable(column, "column", numeric=False)
    return chosen


def _check_usable(column: Column, argument: str, numeric: bool) -> None:
    if column.kind is Kind.FAULTY:
        complaint = f"{column.remark}. Correct that, or choose other columns"
    elif column.kind is Kind.EMPTY:
        complaint = "is empty"
    elif numeric and not column.is_numeric:
        example = column.values[column.gaps.argmin()]
        complaint = column.remark or f"must hold numbers, not text such as {quoted(example)}"
    else:
        return
    raise InputError(argument, f"{quoted(column.name)} {complaint}")


def _complete_rows(table: Table, columns: list[Column]) -> tuple[Rows, list[str]]:
    incomplete = np.zeros(len(table.row_numbers), dtype=bool)
    for column in columns:
        incomplete |= column.gaps
    if not incomplete.any():
        return ~incomplete, []
    culprits = listed(column.name for column in columns if column.gaps.any())
    if incomplete.all():
        raise InputError("features", f"leave no row without a gap; the gaps are in {culprits}")
    note = (
        f"{incomplete.sum():,} of {len(incomplete):,} rows have gaps and are left out "
        f"(row {listed(table.row_numbers[incomplete])}; in {culprits})."
    )
    return ~incomplete, [note]


def _levels(column: Column, rows: Rows) -> list[str]:
    if not column.has_at_most(MAX_COLUMNS):
        raise InputError(
            "column", f"{quoted(column.name)} has over {MAX_COLUMNS:,} values, too many to encode"
        )
    labels = column.labels(rows)
    levels = labels.categories.tolist()
    # Among more than two, a robust fit depends on the baseline, so spelling must not choose it.
    baseline = int(np.bincount(labels.codes).argmax()) if len(levels) > 2 else 0
    return [levels.pop(baseline), *levels]


def _feature_names(column: str, categories: dict[str, list[str]]) -> list[str]:
    if column not in categories:
        return [column]
    return [f"{column} = {level}" for level in categories[column][1:]]


def _encode(
    columns: list[Column], rows: Rows, table: Table, categories: dict[str, list[str]]
) -> Array:
    width = sum(len(_feature_names(column.name, categories)) for column in columns)
    X = np.empty((int(rows.sum()), width), order="F")
    j = 0
    for column in columns:
        if column.name in categories:
            levels = categories[column.name]
            codes = find_labels(column, rows, table, levels)
            block = codes[:, None] == np.arange(1, len(levels))
        else:
            block = column.values[rows, None]
        X[:, j : j + block.shape[1]] = block
        j += block.shape[1]
    return X


def _column_notes(
    table: Table, target: Column, chosen: list[Column], categories: dict[str, list[str]]
) -> Iterator[str]:
    used = {target, *chosen}
    reasons: dict[str, list[str]] = {}
    for column in table.columns:
        if column not in used:
            unusual = "mostly gaps" if column.is_mostly_gaps else "not chosen"
            reasons.setdefault(_LEFT_OUT_AS.get(column.kind, unusual), []).append(column.name)
        elif len(categories.get(column.name, ())) == 1:
            reasons.setdefault("constant", []).append(column.name)
    for reason, names in reasons.items():
        count = "1 column is" if len(names) == 1 else f"{len(names):,} columns are"
        yield f"{count} left out ({reason}): {listed(names)}."
    for column in [column for column in table.columns if column.remark][:10]:
        fate = "read as categories" if column in used else "left out"
        yield f"{quoted(column.name)} {column.remark}. It is {fate}."
    for column in [column for column in (target, *chosen) if column.respelled][:10]:
        spellings = listed(column.respelled)
        yield f"In {quoted(column.name)}, these count as other spellings of a label: {spellings}."
    if encoded := [name for name, levels in categories.items() if len(levels) > 1]:
        baselines = listed(categories[name][0] for name in encoded)
        yield f"Categories in {listed(encoded)} become 0/1 features, against {baselines}."


def _groups(table: Table, target: Column, rows: Rows) -> dict[str, NDArray[Any]]:
    """Columns with a few values, categories first. A gap is a group of its own."""
    groups: dict[str, NDArray[Any]] = {}
    for column in sorted(table.columns, key=lambda column: column.is_numeric):
        if column is target or column.kind is Kind.FAULTY or len(groups) == MOST_GROUP_COLUMNS:
            continue
        if column.has_at_most(min(MOST_GROUPS, len(rows) // 2)):
            labels = column.labels(rows)
            if len(labels.categories) > 1:
                names = np.array([*map(str, labels.categories), "(blank)"], dtype=object)
                groups[column.name] = names[labels.codes]
    return groups
