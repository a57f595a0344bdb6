"""Tables to take away, as CSV that a spreadsheet opens without running any of it."""

import csv
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...problem.distribution import Distribution
from ...problem.problem import Problem

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")


def worst_case_table(
    problem: Problem,
    worst: Distribution,
    target_name: str = "y",
    row_numbers: ArrayLike | None = None,
) -> pd.DataFrame:
    """One row per atom: the row it came from, its weight, its features and its target."""
    features, targets = worst.sample_pts
    rows = np.arange(1, problem.n + 1) if row_numbers is None else np.asarray(row_numbers)
    table = pd.DataFrame(features, columns=list(problem.feature_names))
    table.insert(problem.d, target_name, targets, allow_duplicates=True)
    for name, values in (("weight", worst.weight), ("source row", rows[worst.source_index])):
        table.insert(0, f"atom {name}" if name in table else name, values, allow_duplicates=True)
    return table


def to_csv(table: pd.DataFrame) -> bytes:
    """The table as UTF-8 that Excel recognises. Text that would be a formula gets a leading '."""
    columns = [
        column if pd.api.types.is_numeric_dtype(column) else column.astype(object).map(_as_text)
        for _, column in table.items()
    ]
    header = [_as_text(str(name)) for name in table.columns]
    # Quotes keep a separator inside text from starting a new cell.
    text = pd.concat(columns, axis=1).to_csv(
        index=False, header=header, quoting=csv.QUOTE_NONNUMERIC
    )
    return text.encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
