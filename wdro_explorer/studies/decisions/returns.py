"""From a user's table of prices or returns to returns in order of time."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from ...problem.errors import InputError


def read_returns(table: Any, *, prices: bool = False) -> pd.DataFrame:
    """One column of returns per asset, oldest row first.

    Args:
        table: A column per asset. The first column, or the index, may hold dates.
        prices: Whether the numbers are prices, to be turned into each period's relative change.
    """
    frame = pd.DataFrame(table).dropna(how="all").dropna(how="all", axis=1)
    if frame.shape[1] > 1 and not is_numeric_dtype(frame.iloc[:, 0]):
        frame = frame.iloc[:, 1:].set_index(frame.iloc[:, 0])
    if not is_numeric_dtype(frame.index):
        frame = frame.set_index(_dates(frame.index)).sort_index(kind="stable")
    if len(frame) <= prices:
        raise InputError("returns", f"must have at least {1 + prices} rows of numbers")
    numbers = frame.apply(lambda column: pd.to_numeric(column, errors="coerce")).astype(float)
    valid = np.isfinite(numbers) & (numbers > 0 if prices else True)
    for row, column in np.argwhere(~valid.to_numpy()):
        raise InputError(
            "returns",
            f"must hold {'positive prices' if prices else 'numbers'} throughout, but column "
            f"{frame.columns[column]!r} has {frame.iat[row, column]} at {frame.index[row]}",
        )
    return numbers.pct_change().iloc[1:] if prices else numbers


def _dates(labels: pd.Index) -> pd.Index:
    """Dates written in any order must be unambiguous. Others must run one way through time."""
    if isinstance(labels, pd.PeriodIndex):
        return labels
    if is_datetime64_any_dtype(labels):
        dates = labels
    else:
        dates = pd.to_datetime(labels, format="ISO8601", errors="coerce")
    if not dates.hasnans:
        return dates
    for day_first in (False, True):
        dates = pd.to_datetime(labels, format="mixed", dayfirst=day_first, errors="coerce")
        if dates.is_monotonic_increasing or dates.is_monotonic_decreasing:
            return dates
    raise InputError(
        "returns",
        f"has row labels, starting with {labels[0]!r}, that cannot be put in order of time. "
        "Write every date as YYYY-MM-DD, or leave the dates out and put the oldest row first",
    )
