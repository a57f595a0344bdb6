"""Finding the table in a sheet of cells: under any title, and above any totals."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...problem.checks import Indices
from ...problem.errors import InputError
from .cells import NUMBER_GAPS, is_in, keys, spelled_numbers

TOP_ROWS = 60
"""The header is looked for among this many rows that hold anything."""

_TOTAL = re.compile(r"((grand |sub)?tota(l|le|ls|al)|sum|summe|suma|gesamt|average|mean):?", re.I)


@dataclass(frozen=True)
class Grid:
    """What every format's reader gives: named columns of raw cells.

    `decimal` is the mark to assume where the cells themselves do not show it, if one is safe.
    """

    names: list[str]
    columns: list[pa.Array]
    row_numbers: Indices
    decimal: str | None = "."
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    """Indices of the row of names, if there is one, and of the first row of data."""

    header: int | None
    start: int
    notes: tuple[str, ...] = ()

    def names(self, top: list[list[str]], width: int) -> list[str]:
        given = [] if self.header is None else top[self.header]
        return given + [""] * (width - len(given))


def find_layout(top: list[list[str]], header_row: int | None) -> Layout:
    """Where the table starts, given the sheet's first rows. A `header_row` of 0 means none."""
    rows = [i for i, row in enumerate(top) if any(map(str.strip, row))][:TOP_ROWS]
    if not rows:
        raise InputError("file", "is empty")
    if header_row is not None:
        if header_row > len(top):
            raise InputError("header_row", f"must be at most {len(top)}, not {header_row}")
        return Layout(header_row - 1 if header_row else None, header_row)
    numbers, words, written = _classify([top[i] for i in rows])
    body = slice(len(rows) // 2, None)
    numeric = (np.isfinite(numbers[body]).sum(axis=0) > words[body].sum(axis=0)) & (len(rows) > 1)
    wide = 2 * written.sum(axis=1) > np.median(written[body].sum(axis=1))
    has_number = np.isfinite(numbers[:, numeric]).any(axis=1)
    is_data = wide & has_number & ~words[:, numeric].any(axis=1)
    is_data &= written.sum(axis=1) >= written[body].sum(axis=1).min()
    first = int(is_data.argmax() if is_data.any() else wide.argmax() + 1)

    def merit(k: int) -> tuple[int, bool]:
        """Names are distinct words, and a title is set off by an empty row."""
        names = {cell for cell, word in zip(top[rows[k]], words[k], strict=False) if word}
        return len(names), rows[k] + 1 in rows

    header = max((k for k in range(first) if wide[k]), key=merit, default=first)
    if header == first:
        _check_numbered_header(numbers[first:], rows[first])
    notes = [f"The column names are taken from row {rows[header] + 1}."] if header else []
    start = header + 1
    if start < first and written[start, numeric].any() and not has_number[start]:
        notes.append(f"Row {rows[start] + 1} holds units or notes and is left out.")
        start += 1
    return Layout(rows[header], rows[start - 1] + 1, tuple(notes))


def _classify(rows: list[list[str]]) -> tuple[NDArray, NDArray, NDArray]:
    """Each cell's number, whether it holds a word, and whether it holds anything."""
    width = max(map(len, rows))
    cells = keys(pa.array([cell for row in rows for cell in row + [""] * (width - len(row))]))
    numbers = np.fmin(*spelled_numbers(cells).values())
    words = np.isnan(numbers) & ~is_in(cells, NUMBER_GAPS)
    written = ~is_in(cells, [""])
    return numbers.reshape(-1, width), words.reshape(-1, width), written.reshape(-1, width)


def _check_numbered_header(numbers: NDArray, index: int) -> None:
    """Years or column numbers rise in even steps. Other numbers may be names or may be data."""
    steps = [np.diff(row[np.isfinite(row)]) for row in numbers[:2]]
    even = [len(s) > 1 and s[0] > 0 and (s == s[0]).all() for s in steps]
    if even != [True, False]:
        raise InputError(
            "file",
            f"has numbers in row {index + 1}, where the column names should be. Add a row of "
            f"names, or set the header row to {index + 1} (or to 0 if there is none)",
        )


def trim(grid: Grid) -> Grid:
    """The grid without its empty rows, its empty unnamed columns and a labelled row of totals."""
    kept = np.zeros(len(grid.row_numbers), dtype=bool)
    named = []
    for position, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True)):
        if name.strip() or _written(column).any():
            named.append((name.strip() or f"column {position + 1}", column))
            if not kept.all():
                kept |= _written(column)
    notes = grid.notes
    last = len(kept) - 1 - int(kept[::-1].argmax()) if kept.any() else None
    if last is not None and any(_labels_total(column, last) for _, column in named):
        kept[last] = False
        notes += (f"Row {grid.row_numbers[last]} holds totals and is left out.",)
    if not kept.any():
        raise InputError("file", "has no rows of data")
    rows = np.flatnonzero(kept)
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    columns = [c[rows[0] : rows[-1] + 1] if unbroken else c.take(rows) for _, c in named]
    return Grid([name for name, _ in named], columns, grid.row_numbers[rows], grid.decimal, notes)


def _written(column: pa.Array) -> NDArray[np.bool_]:
    if pa.types.is_string(column.type):
        return ~is_in(pc.utf8_trim_whitespace(column), [""])
    return np.asarray(column.is_valid())


def _labels_total(column: pa.Array, row: int) -> bool:
    if not pa.types.is_string(column.type) or not _TOTAL.fullmatch(str(column[row]).strip()):
        return False
    return bool(pc.sum(pc.equal(column, column[row])).as_py() == 1)
