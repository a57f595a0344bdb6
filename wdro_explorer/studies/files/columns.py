"""Deciding what each column is: numbers, categories, or something that a model should not use."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...problem.checks import Array, Indices
from .cells import (
    NUMBER_GAPS,
    is_in,
    keys,
    merge_spellings,
    plain_numbers,
    spelled_numbers,
    tidy,
    without_unit,
)
from .phrases import quoted

MOST_CATEGORIES = 100

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|identifier)$|^(index|row|rowid|unnamed: \d+|__index_level_\d+__)$"
    r"|^(row|sample|record|serial)[\W_]?(number|no|nr)\.?$)|[a-z]I[dD]$"
)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|fecha|timestamp)($|[\W_])", re.I)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|(\d\d?[ -])?{_MONTH}[ -](\d\d?,? )?\d\d(\d\d)?|\d\d?:\d\d(:[\d.]+)?)([ t]\d\d?:\d\d.*)?$"
)


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    IDENTIFIER = "identifier"
    TEXT = "text"
    EMPTY = "empty"
    FAULTY = "faulty"
    """Numbers that cannot be used as they stand. The column's `remark` says why."""


@dataclass(frozen=True, eq=False)
class Column:
    """One column. `values` are floats with NaN for gaps, or else labels.

    `remark` continues a sentence that starts with the column's name. `respelled` are the
    spellings, such as "aa" beside "AA", that were taken for one of a category's labels.
    """

    name: str
    kind: Kind
    values: Array | pd.Categorical = field(repr=False)
    remark: str = ""
    respelled: tuple[str, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)

    @property
    def gaps(self) -> NDArray[np.bool_]:
        return pd.isna(self.values)

    @property
    def is_mostly_gaps(self) -> bool:
        return bool(self.gaps.mean() > 0.5)

    def has_at_most(self, count: int) -> bool:
        """Whether there are no more distinct values than this."""
        parts = self.values[:1000], self.values  # the first rows usually settle it
        return all(pd.notna(pd.unique(part)).sum() <= count for part in parts)

    def labels(self, rows: NDArray[np.bool_] | slice = slice(None)) -> pd.Categorical:
        """The values in these rows as labels, in sorted order. Whole numbers become integers."""
        labels = pd.Categorical(self.values[rows]).remove_unused_categories()
        if not self.is_numeric:
            return labels.rename_categories(tidy)
        whole = all(x.is_integer() and abs(x) < 2**53 for x in labels.categories)
        return labels.rename_categories(int) if whole else labels


def read_column(name: str, cells: pa.Array, row_numbers: Indices, decimal: str | None) -> Column:
    """`decimal` is the file's decimal mark, where that is known."""
    kind = cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return _of_numbers(name, numbers, row_numbers)
    if pa.types.is_string(kind) and (decimal or not pc.any(pc.match_substring(cells, ".")).as_py()):
        numbers = plain_numbers(cells, decimal or ".")
        if numbers is not None:
            return _of_numbers(name, numbers, row_numbers)
    encoded = cells.dictionary_encode()
    spellings = pa.concat_arrays(
        [encoded.dictionary.cast(pa.string()).fill_null(""), pa.array([""])]
    )
    codes = np.asarray(encoded.indices.cast(pa.int32()).fill_null(len(spellings) - 1))
    column = _of_text(name, spellings, codes, row_numbers, decimal)
    return replace(column, kind=Kind.DATE) if pa.types.is_temporal(kind) else column


def _of_numbers(name: str, numbers: Array, row_numbers: Indices) -> Column:
    present = numbers[~np.isnan(numbers)]
    if not present.size:
        return Column(name, Kind.EMPTY, numbers)
    low, high = present.min(), present.max()
    if max(-low, high) > 1e150:
        row = int(np.nanargmax(np.abs(numbers)))
        remark = f"has {numbers[row]:g} in row {row_numbers[row]}, which is too large"
        return Column(name, Kind.FAULTY, numbers, remark)
    counts_rows = len(present) >= 10 and high - low == len(present) - 1
    if (counts_rows and (np.diff(present) == 1).all()) or (
        _IDENTIFIER_NAME.search(name) and (present % 1 == 0).all()
    ):
        return Column(name, Kind.IDENTIFIER, numbers)
    is_date = _DATE_NAME.search(name) and low > 10_000  # days since 1900, or 20240131
    return Column(name, Kind.DATE if is_date else Kind.NUMBER, numbers)


def _of_text(
    name: str, spellings: pa.Array, codes: Indices, row_numbers: Indices, decimal: str | None
) -> Column:
    """Each distinct spelling is read once. `codes` says which one each cell holds."""
    their_keys = keys(spellings)
    filled = ~is_in(their_keys, NUMBER_GAPS)[codes]

    def first(cells: NDArray[np.bool_]) -> str:
        row = int(cells.argmax())
        return f"{quoted(spellings[codes[row]].as_py())} in row {row_numbers[row]}"

    readings = {mark: x[codes] for mark, x in spelled_numbers(without_unit(their_keys)).items()}
    read = {mark: int((~np.isnan(x)).sum()) for mark, x in readings.items()}
    mark = max(read, key=lambda mark: (read[mark], mark == decimal))
    numbers = readings[mark]
    strays = filled & np.isnan(numbers)
    if read[mark] and not strays.any():
        unclear = filled & (readings["."] != readings[","])
        if decimal is None and read["."] == read[","] and unclear.any():
            remark = (
                f"has {first(unclear)}, which may be decimals or thousands: set the decimal mark"
            )
            return Column(name, Kind.FAULTY, numbers, remark)
        return _of_numbers(name, numbers, row_numbers)
    remark = ""
    if read[mark] > strays.sum():
        others = f" and {strays.sum() - 1:,} more like it" if strays.sum() > 1 else ""
        remark = f"holds numbers, but also {first(strays)}{others}"
        if strays.sum() <= max(2, filled.sum() / 10):
            return Column(name, Kind.FAULTY, numbers, remark)
    labels = merge_spellings(spellings, their_keys, codes)
    dates = np.asarray(pc.match_substring_regex(their_keys, _DATE))[codes]
    if 2 * dates.sum() > filled.sum():
        return Column(name, Kind.DATE, labels)
    kind = _kind_of_labels(name, labels)
    if kind is not Kind.CATEGORY:
        return Column(name, kind, labels, remark)
    written = spellings.take(pd.unique(codes[labels.codes >= 0])).to_pylist()
    respelled = set(map(tidy, written)) - set(map(tidy, labels.categories))
    return Column(name, kind, labels, remark, tuple(sorted(respelled)))


def _kind_of_labels(name: str, labels: pd.Categorical) -> Kind:
    present = labels.codes[labels.codes >= 0]
    distinct = np.count_nonzero(np.bincount(present))
    if not distinct:
        return Kind.EMPTY
    if distinct <= min(MOST_CATEGORIES, max(2, len(present) / 2)):
        return Kind.CATEGORY
    one_word = not labels.categories[:100].str.strip().str.contains(" ").any()
    unique = distinct == len(present) and one_word
    return Kind.IDENTIFIER if unique or _IDENTIFIER_NAME.search(name) else Kind.TEXT
