"""The table of columns and the preview of rows. Both stay small, however large the file."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from ....models.files import UNUSABLE, Reading
from ....plots.numbers import short
from ....studies.files.columns import Column, Kind
from ...widgets.readout import table, tag

MOST_LISTED = 150
PREVIEW_ROWS = 20
PREVIEW_COLUMNS = 25
WHY_LEFT_OUT = {
    Kind.IDENTIFIER: "it only names the rows",
    Kind.DATE: "a date",
    Kind.TEXT: "free text",
    Kind.EMPTY: "it is empty",
}


class Entry(NamedTuple):
    """`role` is "target", "feature" or "unused"."""

    column: Column
    role: str
    fate: str


def entries(reading: Reading, search: str = "") -> list[Entry]:
    """The columns whose name, kind or fate contains `search`."""
    assert reading.table is not None
    target, features = reading.table.find(reading.target), set(reading.features)
    found = []
    for column in reading.table.columns:
        role = "target" if column is target else "feature" if column.name in features else "unused"
        fate = _fate(column, role, reading)
        if search.strip().casefold() in f"{column.name}\n{column.kind}\n{fate}".casefold():
            found.append(Entry(column, role, fate))
    return found


def column_table(found: Sequence[Entry], tickable: bool) -> Markup:
    rows = (_column_row(entry, tickable) for entry in found[:MOST_LISTED])
    listing = table("", rows, ("column", "kind", "values", "gaps", "what becomes of it"))
    if len(found) > MOST_LISTED:
        more = f"… and {len(found) - MOST_LISTED:,} more columns. Use Find to reach them."
        return listing + tag("p", more, kind="muted")
    return listing if found else listing + tag("p", "No column matches.", kind="muted")


def preview(reading: Reading, found: Sequence[Entry]) -> Markup:
    """The first rows as they were understood. Those left out for a gap are struck through."""
    assert reading.table is not None
    shown, numbers = found[:PREVIEW_COLUMNS], reading.table.row_numbers[:PREVIEW_ROWS]
    kept = None if reading.data is None else reading.data.row_numbers
    rows = (
        tag(
            "tr",
            tag("td", number, kind="unused"),
            *(_cell(entry, row) for entry in shown),
            kind="" if kept is None or number in kept[:PREVIEW_ROWS] else "dropped",
        )
        for row, number in enumerate(numbers)
    )
    return table("", rows, ("row", *(clipped(entry.column.name) for entry in shown)))


def clipped(text: object, most: int = 28) -> str:
    words = str(text)
    return words if len(words) <= most else words[: most - 1] + "…"


def _fate(column: Column, role: str, reading: Reading) -> str:
    if role == "target":
        return f"target, for {reading.task}"
    if role == "unused":
        usual = "mostly gaps" if column.is_mostly_gaps else "not ticked"
        remark = column.remark and f"it {column.remark}"
        return f"left out: {remark or WHY_LEFT_OUT.get(column.kind, usual)}"
    if column.is_numeric:
        return "used as it is"
    levels = reading.data.categories[column.name] if reading.data else None
    if not levels:
        return "encoded as 0/1 features"
    if len(levels) == 1:
        return "left out: it has only one value"
    count = "one 0/1 feature" if len(levels) == 2 else f"{len(levels) - 1:,} features of 0/1"
    return f"encoded as {count}, against “{clipped(levels[0])}”"


def _column_row(entry: Entry, tickable: bool) -> Markup:
    column, role, fate = entry
    state = {"checked": ""} if role != "unused" else {}
    if role == "target" or column.kind in UNUSABLE:
        state["disabled"] = ""
    box = tag("input", type="checkbox", value=column.name, **state) if tickable else ""
    faulty = column.kind is Kind.FAULTY  # its stray words would be counted as gaps
    gaps = 0 if faulty else int(column.gaps.sum())
    return tag(
        "tr",
        tag("td", tag("label", box, clipped(column.name)), title=clipped(column.name, 300)),
        tag("td", column.kind),
        tag("td", _values(column)),
        tag("td", f"{gaps:,}" if gaps else ""),
        tag("td", fate, kind="fate bad" if column.remark else "fate"),
        kind=role,
    )


def _values(column: Column) -> str:
    if column.kind is Kind.EMPTY:
        return ""
    if column.is_numeric:
        return f"{short(np.nanmin(column.values))} to {short(np.nanmax(column.values))}"
    return clipped(", ".join(map(str, pd.Series(column.values[:200]).dropna().unique()[:8])), 24)


def _cell(entry: Entry, row: int) -> Markup:
    value = entry.column.values[row]
    if pd.isna(value):
        word = "?" if entry.column.kind is Kind.FAULTY else "gap"
        return tag("td", word, kind="unused" if entry.role == "unused" else "bad")
    return tag(
        "td", f"{value:.10g}" if entry.column.is_numeric else clipped(value), kind=entry.role
    )
