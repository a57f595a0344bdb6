"""A table of assets' returns or prices, as returns in time order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...problem.checks import Array, Indices
from ...problem.errors import InputError
from .cells import tidy
from .columns import Column, Kind
from .phrases import listed, quoted
from .table import Table, require_table

_DATE_FORMATS = (
    *("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y %m %d"),
    *("%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y", "%b %y"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Returns:
    """One row per period, oldest first, and one column per asset. A gain of 1% is 0.01."""

    values: Array = field(repr=False)
    names: tuple[str, ...]
    dates: NDArray[np.datetime64] | None = field(repr=False)
    row_numbers: Indices = field(repr=False)
    from_prices: bool
    notes: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.dates, list(self.names))


def make_returns(
    table: Table, assets: Sequence[str] | None = None, *, prices: bool | None = None
) -> Returns:
    """The table's numeric columns, or those named in `assets`, sorted by its first date column.

    Unless `prices` says which they are, they count as prices if all of them are positive.
    """
    require_table(table)
    columns = _asset_columns(table, assets)
    notes = list(table.notes)
    dated = next((column for column in table.columns if column.kind is Kind.DATE), None)
    dates = None if dated is None else _read_dates(dated, table.row_numbers)
    order = np.arange(len(table.row_numbers))
    if dates is None:
        notes.append("There is no date column, so the first row is taken as the oldest.")
    else:
        order = np.argsort(dates)[: np.count_nonzero(~np.isnat(dates))]
    if others := [c.name for c in table.columns if c is not dated and c not in columns]:
        notes.append(f"Columns left out: {listed(others)}.")
    values = np.column_stack([column.values[order] for column in columns])
    prices = _look_like_prices(values) if prices is None else prices
    if prices:
        if (values <= 0).any():
            row, j = np.argwhere(values <= 0)[0]
            place = f"{values[row, j]:g} in row {table.row_numbers[order[row]]}"
            raise InputError("prices", f"must be positive, but {columns[j].name!r} has {place}")
        values, order = values[1:] / values[:-1] - 1, order[1:]
        notes.append("The numbers are read as prices, and turned into returns.")
    elif (values < -1).any():
        notes.append("Some returns are below −1, a loss of more than all: are they percentages?")
    complete = ~np.isnan(values).any(axis=1)
    periods = len(table.row_numbers) - prices
    if complete.sum() < 2:
        raise InputError("file", f"needs two periods without gaps, but has {complete.sum()}")
    if complete.sum() < periods:
        notes.append(
            f"{periods - complete.sum():,} of {periods:,} periods have gaps and are left out."
        )
    return Returns(
        values=values[complete],
        names=tuple(column.name for column in columns),
        dates=None if dates is None else dates[order[complete]],
        row_numbers=table.row_numbers[order[complete]],
        from_prices=prices,
        notes=tuple(notes),
    )


def _asset_columns(table: Table, assets: Sequence[str] | None) -> list[Column]:
    if assets is None:
        columns = [c for c in table.columns if c.kind in (Kind.NUMBER, Kind.FAULTY)]
    else:
        columns = [table.column(name, "assets") for name in assets]
    if not columns:
        raise InputError("file", "has no column of returns or prices")
    for column in columns:
        if column.kind is Kind.FAULTY or not column.is_numeric:
            raise InputError("column", f"{quoted(column.name)} {column.remark or 'is not numbers'}")
    return columns


def _look_like_prices(values: Array) -> bool:
    present = values[~np.isnan(values)]
    if not present.size or (present < 0).any():
        return False
    if present.max() < 1.5:
        raise InputError("prices", "must be set: small positive numbers may be prices or returns")
    return True


def _read_dates(column: Column, row_numbers: Indices) -> NDArray[np.datetime64]:
    """The dates, with NaT for gaps. Day and month may be unclear only if the order is not."""
    readings = _readings(column)
    unread = [np.isnat(dates) & ~column.gaps for dates in readings]
    whole = [dates for dates, bad in zip(readings, unread, strict=True) if not bad.any()]
    name = quoted(column.name)
    if not whole:
        row = int(min(unread, key=np.sum).argmax())
        place = f"{quoted(column.values[row])} in row {row_numbers[row]}"
        raise InputError("column", f"{name} has {place}; write dates like 2024-01-31")
    if any((np.argsort(x, stable=True) != np.argsort(whole[0], stable=True)).any() for x in whole):
        raise InputError(
            "column", f"{name} may put the day or the month first; write dates like 2024-01-31"
        )
    # 01/02, 01/03, … are firsts of months, not the first days of each January.
    dates = min(whole, key=_unevenness)
    repeats = pd.Index(dates).duplicated() & ~np.isnat(dates)
    if repeats.any():
        raise InputError(
            "column",
            f"{name} repeats a date in row {row_numbers[repeats.argmax()]}; "
            "give one row for each date and one column for each asset",
        )
    return dates


def _unevenness(dates: NDArray[Any]) -> float:
    steps = np.diff(np.unique(dates[~np.isnat(dates)])).astype(float)
    return float(steps.max() / steps.min()) if steps.size else 1.0


def _readings(column: Column) -> list[NDArray[Any]]:
    """The column as dates, under each way of writing them."""
    if column.is_numeric:
        numbers = pd.Series(column.values)
        serials = pd.to_datetime(numbers.where(numbers < 1e5), unit="D", origin="1899-12-30")
        digits = numbers.map("{:.0f}".format)
        eight, six = digits.where(numbers > 1e7), digits.where(numbers.between(1e5, 1e6))
        seconds = numbers.where(numbers.between(1e8, 1e10))
        ways = [serials, _parse(eight, "%Y%m%d"), _parse(six, "%Y%m")]
        ways.append(pd.to_datetime(seconds, unit="s"))
        return [np.asarray(way.dt.tz_localize(None), "datetime64[us]") for way in ways]
    text = pd.Series(column.values, dtype=object).map(tidy, na_action="ignore")
    spaced = text.str.replace(r"[-/., ]+", " ", regex=True)
    times = [" %H:%M", " %H:%M:%S"] if spaced.str.contains(":", na=False).any() else [""]
    ways = [_parse(text, "ISO8601")]
    if ways[0].count() < text.count():
        ways += [_parse(spaced, day + time) for day in _DATE_FORMATS for time in times]
    return [np.asarray(way.dt.tz_localize(None), "datetime64[us]") for way in ways]


def _parse(text: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(text, format=form, errors="coerce", utc=True)
