"""Reading a file into named columns of known kinds, from which the user can then choose."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ...problem.checks import Indices, whole_number
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from ...problem.losses import Task
from .cells import decimal_mark, keys_of, tidy
from .columns import Column, Kind, read_column
from .delimited import read_delimited
from .grid import Grid, trim
from .limits import MAX_BYTES, check_size
from .parquet import read_parquet
from .phrases import listed, quoted
from .workbook import read_workbook

READING_OPTIONS = ("sheet", "header_row", "decimal", "encoding")
TARGET_NAMES = ("target", "label", "class", "y", "outcome", "response", "diagnosis", "survived")


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns, in order. `row_numbers` are the rows as a spreadsheet numbers them.

    `reading` holds the keywords that `read_table` was given.
    """

    name: str
    columns: tuple[Column, ...] = field(repr=False)
    row_numbers: Indices = field(repr=False)
    notes: tuple[str, ...] = ()
    reading: dict[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def column(self, name: str, argument: str = "column") -> Column:
        """The column of this name, whatever its case and spacing."""
        found = self.find(name)
        if found is None:
            raise InputError(
                argument, f"{quoted(name)} is not among the columns: {listed(self.names, 20)}"
            )
        return found

    def find(self, name: str) -> Column | None:
        return self._by_name.get(name) or self._by_name.get(keys_of([name])[0])

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        spellings = [*keys_of(self.names), *self.names]
        return dict(zip(spellings, self.columns * 2, strict=True))

    @property
    def suggested_target(self) -> str:
        """A column named like a target, or else the last that could be one."""
        usable = [c for c in self.columns if c.kind in (Kind.NUMBER, Kind.CATEGORY, Kind.FAULTY)]
        named = (c for name in TARGET_NAMES if (c := self.find(name)) in usable)
        varied = (
            c
            for c in reversed(usable)
            if c is not self.find("year") and not c.has_at_most(1) and not c.is_mostly_gaps
        )
        return (next(named, None) or next(varied, self.columns[-1])).name

    def suggested_task(self, target: str) -> Task:
        column = self.column(target, "target")
        return "regression" if column.is_numeric and not column.has_at_most(2) else "classification"

    def suggested_features(self, target: str) -> tuple[str, ...]:
        """The other columns of numbers or categories, unless they are mostly gaps."""
        chosen = self.column(target, "target")
        others = [c for c in self.columns if c is not chosen and not c.is_mostly_gaps]
        usable = [c.name for c in others if c.kind in (Kind.NUMBER, Kind.CATEGORY)]
        # Where it is all there is, a column that counts 1, 2, 3 is the x of a trend.
        counters = [c.name for c in others if c.kind is Kind.IDENTIFIER and c.is_numeric]
        return tuple(usable or counters)

    def classes(self, target: str) -> tuple[str | float, ...]:
        """The target's values in sorted order: the choices for the positive class."""
        return tuple(self.column(target, "target").labels().categories.tolist())


def read_table(
    source: str | os.PathLike[str] | bytes,
    name: str | None = None,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read CSV, TSV, Excel or Parquet from a path, or from bytes with the file's `name`.

    The keywords settle what the file leaves unclear, and are otherwise worked out from it.

    Args:
        sheet: The workbook's sheet. By default the largest.
        header_row: The row that holds the column names, counted from 1, or 0 if there is none.
        decimal: "." or ",", for numbers such as 1,234 that could be read either way.
        encoding: The text's encoding, such as "cp1250".
    """
    require_kind("source", source, str | os.PathLike | bytes, "a path, or a file's bytes")
    if decimal not in (None, ".", ","):
        raise InputError("decimal", f"must be '.' or ',', not {decimal!r}")
    if header_row is not None:
        header_row = whole_number("header_row", header_row, 0)
    content = source if isinstance(source, bytes) else _read_path(Path(source))
    name = name or ("data" if isinstance(source, bytes) else Path(source).name)
    check_size(len(content))
    if not content:
        raise InputError("file", "is empty")
    form = file_format(name, content)
    if form == "parquet":
        grid = read_parquet(content)
    elif form == "workbook":
        grid = read_workbook(content, sheet, header_row)
    else:
        grid = read_delimited(content, encoding, header_row)
    grid = trim(grid)
    table = _interpret(name, grid, decimal or _shown_decimal(grid) or grid.decimal)
    options = zip(READING_OPTIONS, (sheet, header_row, decimal, encoding), strict=True)
    return replace(table, reading={key: value for key, value in options if value is not None})


def require_table(table: object) -> None:
    wanted = "what read_table returns (for a data frame: read_table(frame.to_parquet()))"
    require_kind("table", table, Table, wanted)


def file_format(name: str, content: bytes) -> Literal["parquet", "workbook", "text"]:
    # Many a ".xls" export is text, and an old workbook is known by its first bytes anyway.
    suffix = Path(name).suffix.lower()
    if content.startswith(b"PAR1") or suffix == ".parquet":
        return "parquet"
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or suffix == ".xlsx":
        return "workbook"
    return "text"


def _read_path(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as cause:
        raise InputError("file", f"{str(path)!r} cannot be read: {cause.strerror}") from cause


def _shown_decimal(grid: Grid) -> str | None:
    rows = max(20, 20_000 // len(grid.columns))
    texts = [column[:rows] for column in grid.columns if pa.types.is_string(column.type)]
    return decimal_mark(pa.concat_arrays(texts)) if texts else None


def _interpret(name: str, grid: Grid, decimal: str | None) -> Table:
    columns = tuple(
        read_column(title, cells, grid.row_numbers, decimal)
        for title, cells in zip(_distinct(grid.names), grid.columns, strict=True)
    )
    if not _ends_in_sums(columns):
        return Table(name, columns, grid.row_numbers, grid.notes)
    note = f"Row {grid.row_numbers[-1]} holds totals and is left out."
    above = [cells[:-1] for cells in grid.columns]
    shorter = replace(grid, columns=above, row_numbers=grid.row_numbers[:-1])
    return _interpret(name, replace(shorter, notes=(*grid.notes, note)), decimal)


def _distinct(names: list[str]) -> list[str]:
    """Tidy names, with repeats numbered: "x", "x (2)"."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in map(tidy, names):
        seen[name] += 1
        while seen[name] > 1:
            name = f"{name} ({seen[name]})"
            seen[name] += 1
        distinct.append(name)
    return distinct


def _ends_in_sums(columns: tuple[Column, ...]) -> bool:
    """Whether every number in the last row, and at least two, is the sum of many above it."""
    ends = [c.values for c in columns if c.is_numeric and np.isfinite(c.values[-1])]
    return len(ends) >= 2 and all(
        np.count_nonzero(np.nan_to_num(x[:-1])) >= 3
        and abs(np.nansum(x[:-1]) - x[-1]) < 1e-4 * abs(x[-1])
        for x in ends
    )
