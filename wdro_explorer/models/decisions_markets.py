"""Returns as a `Dataset`, which a saved exploration can hold. Its targets name the periods."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from ..problem.errors import InputError
from ..studies.dataset import Dataset
from ..studies.decisions import classic_returns, stock_returns

TITLES = {"classic": "Classic ten assets", "stocks": "Six stocks, weekly"}
MOST_ASSETS = 1_000
MOST_RETURNS = 2_000_000


def classic(periods: int, seed: int) -> Dataset:
    labels = (f"period {number + 1}" for number in range(periods))
    return _dataset(TITLES["classic"], classic_returns(periods, seed), labels)


@cache
def stocks() -> Dataset:
    returns = stock_returns()
    return _dataset(TITLES["stocks"], returns, returns.index.astype(str))


def from_file(name: str, content: bytes, prices: bool | None) -> Dataset:
    from ..studies.files.returns import make_returns
    from ..studies.files.table import read_table

    returns = make_returns(read_table(content, name), prices=prices)
    check_size(*returns.values.shape)
    frame, rows = returns.frame(), (f"row {number}" for number in returns.row_numbers)
    labels = rows if returns.dates is None else frame.index.astype(str)
    return _dataset(name, frame, labels, returns.notes)


def check_size(periods: int, assets: int) -> None:
    if assets > MOST_ASSETS or periods * assets > MOST_RETURNS:
        raise InputError(
            "market",
            f"has {periods:,} periods of {assets:,} assets; the limit here is "
            f"{MOST_ASSETS:,} assets and {MOST_RETURNS:,} returns in all",
        )


def is_slow(returns: Dataset) -> bool:
    return returns.X.size > 20_000


def radii(returns: Dataset) -> list[float]:
    """Round radii over four decades, fewer of them where each solve is slow."""
    count = 13 if is_slow(returns) else 33
    return [float(f"{eps:.2g}") for eps in _unit(returns) * np.geomspace(1e-3, 10, count)]


def opening_radius(returns: Dataset) -> float:
    return float(f"{0.56 * _unit(returns):.2g}")


def _unit(returns: Dataset) -> float:
    return 10.0 ** math.floor(math.log10(np.clip(returns.X.std(), 1e-9, 1e4)))


def _dataset(
    name: str, returns: pd.DataFrame, periods: Iterable[str], notes: tuple[str, ...] = ()
) -> Dataset:
    return Dataset(
        name=name,
        X=returns.to_numpy(),
        y=np.array(list(periods)),
        feature_names=tuple(returns.columns),
        target_name="period",
        task="regression",
        notes=notes,
    )
