"""Reading a file into a data set, beside pandas reading the same bytes into a bare frame."""

import io
import os
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from wdro_explorer.studies.files.encoding import make_dataset
from wdro_explorer.studies.files.table import read_table

from .measuring import print_table, timed

Reader = Callable[[io.BytesIO], pd.DataFrame]


def sample(rows: int) -> pd.DataFrame:
    """Twenty numbers, an identifier, a category and a label."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 20)).round(6)).add_prefix("x")
    return table.assign(
        code=[f"K{i}" for i in range(rows)],
        town=rng.choice(["Oslo", "Genève", "Rome"], rows),
        label=rng.choice(["yes", "no"], rows),
    )


def files() -> Iterator[tuple[str, bytes, Reader]]:
    yield "CSV", sample(1000).to_csv(index=False).encode(), pd.read_csv
    large = sample(1_000_000)
    text = large.to_csv(index=False)
    yield "CSV", text.encode(), pd.read_csv
    yield (
        "CSV, decimal commas, Windows-1252",
        text.replace(",", ";").replace(".", ",").encode("cp1252"),
        lambda file: pd.read_csv(file, sep=";", decimal=",", encoding="cp1252"),
    )
    yield "Parquet", large.to_parquet(), pd.read_parquet
    workbook = io.BytesIO()
    sample(20_000).to_excel(workbook, index=False)
    yield "Excel", workbook.getvalue(), lambda file: pd.read_excel(file, engine="calamine")


def measure(name: str, content: bytes, peer: Reader) -> list[object]:
    def ours() -> np.ndarray:
        return make_dataset(read_table(content)).X

    children = sum(os.times()[2:4])
    seconds, X = timed(ours, budget=0.3 if len(content) < 1e6 else 0)
    seconds += sum(os.times()[2:4]) - children  # workbooks are read in a child process
    theirs, frame = timed(lambda: peer(io.BytesIO(content)))
    error = np.abs(X[:, :20] - frame.iloc[:, :20].to_numpy()).max()
    size = f"{len(X):,} rows, {len(content) / 1e6:.3g} MB"
    return [name, size, f"{seconds:.2g} s", f"{seconds / theirs:.2g}×", f"{error:.0e}"]


if __name__ == "__main__":
    header = ["File", "Size", "Read and encoded", "Against pandas' read", "Largest difference"]
    print_table(header, (measure(*file) for file in files()))
