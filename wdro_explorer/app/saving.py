"""An exploration as one versioned JSON file, with any uploaded or edited data inside it."""

import json
from typing import Any

import numpy as np

from ..models.text import to_text
from ..problem.checks import finite_array
from ..problem.errors import InputError
from ..studies.dataset import DEFAULT_LOSS, Dataset
from ..studies.files.limits import MAX_CELLS
from .exploration import Exploration

FORMAT = "wdro-exploration"
FORMAT_VERSION = 1


def save(exploration: Exploration) -> bytes:
    values = exploration.values().items()  # read once, since the user may be changing them
    document = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "settings": {key: to_text(value) for key, value in values},
        "tables": {key: vars(data) for key, data in values if isinstance(data, Dataset)},
    }
    return json.dumps(document, default=lambda array: array.tolist()).encode()


def restore(exploration: Exploration, content: bytes) -> None:
    """Open a saved exploration whole. On an error `exploration` is left as it was."""
    texts, tables = _parse(content)
    if complaints := Exploration().apply(texts, tables):
        raise InputError("file", f"is a damaged exploration: {' '.join(complaints)}")
    exploration.reset()
    exploration.apply(texts, tables)


def version_complaint(version: object) -> str:
    if str(version) == str(FORMAT_VERSION):
        return ""
    return f"Format {str(version)[:20]} is unknown to this release, which reads {FORMAT_VERSION}."


def _parse(content: bytes) -> tuple[dict[str, str], dict[str, Dataset]]:
    try:
        document = json.loads(content)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError(f"its format is not {FORMAT!r}")
        if complaint := version_complaint(document["version"]):
            raise ValueError(complaint)
        texts = {key: str(text) for key, text in document["settings"].items()}
        return texts, {key: _dataset(table) for key, table in document["tables"].items()}
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as cause:
        reason = f"it lacks {cause}" if isinstance(cause, KeyError) else cause
        raise InputError("file", f"cannot be opened as a saved exploration: {reason}") from cause


def _column(values: list[Any]) -> Any:
    """Text stays in Python strings, since NumPy would pad every entry to the longest."""
    if all(isinstance(value, int | float) for value in values):
        return np.array(values)
    longest = max(len(str(value)) for value in values)
    if longest * len(values) > MAX_CELLS:  # some views do pad it
        raise ValueError(f"it has a label of {longest:,} characters")
    return np.array(values, dtype=object)


def _dataset(table: dict[str, Any]) -> Dataset:
    rows = table["row_numbers"]
    data = Dataset(
        name=str(table["name"]),
        X=finite_array("X", np.array(table["X"], dtype=object)),
        y=_column(table["y"]),
        feature_names=tuple(map(str, table["feature_names"])),
        target_name=str(table["target_name"]),
        task=table["task"],
        description=str(table["description"]),
        groups={name: _column(column) for name, column in table["groups"].items()},
        notes=tuple(map(str, table["notes"])),
        positive=table["positive"],
        row_numbers=None if rows is None else np.array(rows, dtype=int),
        categories={name: list(map(str, kinds)) for name, kinds in table["categories"].items()},
        reading=dict(table.get("reading", {})),
    )
    if data.task not in DEFAULT_LOSS:
        raise ValueError(f"its task is not one of {', '.join(DEFAULT_LOSS)}")
    if data.X.ndim != 2 or data.X.shape[1] != len(data.feature_names):
        raise ValueError("its features and their names do not match")
    columns = (data.y, data.row_numbers, *data.groups.values())
    if any(column is not None and column.shape != (len(data.X),) for column in columns):
        raise ValueError("its columns differ in length")
    return data
