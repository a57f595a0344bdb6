"""CSV and TSV. Arrow splits the cells, all as text, so that this package decides their kinds."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from ...problem.errors import InputError
from .grid import Grid, find_layout
from .limits import check_shape
from .phrases import quoted

ENCODINGS = ["utf-8", "windows-1252"]
"""Tried in this order where there is no byte-order mark."""

SEPARATORS = "\t;|,"
"""Ties go to the earlier, since commas also stand inside numbers."""

_TOP_CHARACTERS = 2_000_000
_TOP_RECORDS = 200
_MOST_LOOSE_ROWS = 100_000


def read_delimited(content: bytes, encoding: str | None, header_row: int | None) -> Grid:
    text, notes = _decode(content, encoding)
    text = re.sub(r'\A"?sep=.{1,2}(\r\n?|\n)', "", text)  # Excel hides this hint
    separator, top = _split_top(text[:_TOP_CHARACTERS])
    check_shape(0, max(map(len, top), default=0))
    layout = find_layout(top, header_row)
    first = next((row for row in top[layout.start :] if len(row) > 1), [])
    width = len(first if layout.header is None else top[layout.header])
    if width < 2:
        raise InputError(
            "file", "has only one column: separate columns by commas, semicolons, tabs or bars"
        )
    if not any(first[width:]):
        width = max(width, len(first))  # some programs end each row of data with a separator
    check_shape(max(text.count("\n"), text.count("\r")), width)
    # The empty rows appended here are swallowed, and so missed, if a quote is never closed.
    data = (text + "\n\n").encode(errors="replace")
    del text
    columns, row_numbers, loose = _split_all(data, separator, width, layout.start)
    unsafe = separator in ";\t"  # such files come from places with either decimal mark
    notes += layout.notes + loose
    return Grid(layout.names(top, width), columns, row_numbers, None if unsafe else ".", notes)


def _decode(content: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), ()
        except (LookupError, UnicodeError) as cause:
            raise InputError("encoding", f"{quoted(encoding)} does not fit: {cause}") from cause
    head = b"" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else content[:2000]
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head)) > 2 + len(head) / 25:
        raise InputError(
            "file",
            "is not CSV, TSV, Excel or Parquet, or its text is in an unusual encoding: "
            "save it as UTF-8, or name the encoding",
        )
    decoded = UnicodeDammit(content, user_encodings=ENCODINGS)
    text, found = decoded.unicode_markup or "", str(decoded.original_encoding)
    note = f"The text is read as {found}. If letters look wrong, save it as UTF-8."
    return text, () if found.startswith("utf") else (note,)


def _split_top(text: str) -> tuple[str, list[list[str]]]:
    """The separator that gives the most rows the same number of cells, and those first rows."""
    tops = {}
    for separator in SEPARATORS:
        try:
            records = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
            tops[separator] = list(islice(records, _TOP_RECORDS))
        except csv.Error:
            continue  # a cell of over 128 kB, which another separator may split
    if not tops:
        raise InputError("file", "is not a table: it has a huge cell, or a quote that never closes")

    def regularity(separator: str) -> int:
        widths = Counter(len(row) for row in tops[separator] if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(tops, key=regularity)
    return best, tops[best]


def _split_all(
    data: bytes, separator: str, width: int, start: int
) -> tuple[list[pa.Array], np.ndarray, tuple[str, ...]]:
    """The columns from record `start` on, their row numbers, and notes on rows left out."""
    skipped: list[int] = []
    remarks: list[str] = []
    faults: list[str] = []

    def judge(row: pyarrow.csv.InvalidRow) -> str:
        """Rows of another width may be titles, blank, or a line of comment. Others are damage."""
        skipped.append(row.number)
        matters = row.number > start and row.text.strip(f" \t\x1a{separator}")
        if matters and (row.actual_columns > 1 or len(remarks) == 5 or "\n" in row.text):
            faults.append(
                f"has {row.actual_columns} cells in row {row.number}, not {width}: it may be cut "
                f"short, or have a stray quote or {separator!r} there"
            )
        elif matters:
            remarks.append(f"Row {row.number} holds only {quoted(row.text)} and is left out.")
        elif len(skipped) > _MOST_LOOSE_ROWS:
            faults.append(f"has more than {_MOST_LOOSE_ROWS:,} rows of nothing but spaces")
        return "error" if faults else "skip"

    names = [str(j) for j in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=judge,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as cause:
        complaint = faults[0] if faults else "has a huge row, or a quote that never closes"
        raise InputError("file", complaint) from cause
    numbers = np.delete(np.arange(1, len(table) + len(skipped) + 1), np.array(skipped, int) - 1)
    if len(table) == 0 or table.column(width - 1)[-1].as_py():
        last = len(table) + len(skipped)
        raise InputError("file", f"has a quote in row {last} that never closes")
    above = int(np.searchsorted(numbers, start + 1))
    columns = [column[above:].combine_chunks() for column in table.columns]
    return columns, numbers[above:], tuple(remarks)
