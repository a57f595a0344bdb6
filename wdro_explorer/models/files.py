"""The way from a dropped file to the shared data.

Neither the file nor the choices made about it are settings: links and saved explorations hold only
the data set that results.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import param

from ..problem.errors import InputError
from ..studies.dataset import Dataset
from ..studies.files.columns import Column, Kind
from ..studies.files.encoding import make_dataset
from ..studies.files.labels import MOST_CLASSES
from ..studies.files.table import READING_OPTIONS, Table, file_format, read_table
from ..studies.files.workbook import sheet_names
from .robust import RobustModel
from .settings import Settings, plain_message

UNUSABLE = (Kind.FAULTY, Kind.EMPTY)


class Picks(Settings):
    """What the user has said about the file. Whatever is left empty is worked out from it."""

    target = param.String("", label="Target", doc="The column to predict.")
    task = param.String("", label="Task", doc="Predict a class, or a number.")
    positive = param.String("", label="Positive", doc="The class set against the rest.")
    ticks = param.Dict({}, label="Features", doc="Columns ticked or unticked, by name.")
    sheet = param.String("", label="Sheet", doc="The workbook's sheet to read.")
    header_row = param.Integer(
        None, bounds=(0, 200), label="Header row", doc="The row that holds the column names."
    )
    decimal = param.String("", label="Decimal mark", doc="Settles numbers such as 1,234.")
    encoding = param.String("", label="Encoding", doc="Change it if letters look wrong.")

    def adjustments(self, changed: Collection[str]) -> dict[str, Any]:
        stale: dict[str, Any] = {}
        if {"sheet", "header_row", "encoding"} & set(changed):  # these rename the columns
            stale = {"target": "", "task": "", "positive": "", "ticks": {}}
        elif {"target", "task"} & set(changed):
            stale = {"positive": ""} | ({"task": ""} if "target" in changed else {})
        return {name: value for name, value in stale.items() if name not in changed}


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    """How far a file got: to a table, then to a data set. `complaint` says what stopped it."""

    name: str
    sheets: tuple[str, ...] = ()
    table: Table | None = None
    target: str = ""
    task: str = ""
    classes: tuple[str, ...] = ()
    positive: str = ""
    features: tuple[str, ...] = ()
    data: Dataset | None = None
    complaint: str = ""


class Upload(Settings):
    """One file and what has been read from it, which are let go together."""

    def __init__(self, file_name: str, content: bytes) -> None:
        super().__init__()
        self.file_name, self._content = file_name, content
        self.format = file_format(file_name, content)

    def read(self, picks: dict[str, Any]) -> Reading:
        options = (picks[name] for name in READING_OPTIONS)
        opened = self.derive("table", self._open, *options)
        choices = (picks[name] for name in ("target", "task", "positive", "ticks"))
        return self.derive("data", _encode, opened, *choices)

    def _open(self, sheet: str, header_row: int | None, decimal: str, encoding: str) -> Reading:
        reading = Reading(name=self.file_name)
        try:
            if self.format == "workbook":
                reading = replace(reading, sheets=self.derive("sheets", sheet_names, self._content))
            table = read_table(
                self._content,
                self.file_name,
                sheet=sheet or None,
                header_row=header_row,
                decimal=decimal or None,
                encoding=encoding or None,
            )
        except ValueError as refusal:
            return replace(reading, complaint=plain_message(refusal))
        return replace(reading, table=table)


class FilesModel(Settings):
    """Holds the latest file, so that it can be read again under other picks."""

    def __init__(self, robust: RobustModel, **values: Any) -> None:
        self.robust, self.picks = robust, Picks()
        self.upload: Upload | None = None
        self._replaces: Any = None
        super().__init__(**values)

    @property
    def is_open(self) -> bool:
        """Whether the file is being worked on. Choosing other data sets it aside."""
        return self.upload is not None and self.robust.data is self._replaces

    def receive(self, name: str, content: bytes) -> None:
        self.upload = Upload(name, content)
        self.reopen()
        self.picks.update(**{pick: Picks.param[pick].default for pick in Picks.names()})

    def reopen(self) -> None:
        self._replaces = self.robust.data

    def tick(self, columns: Iterable[str], used: bool) -> None:
        self.picks.ticks = self.picks.ticks | dict.fromkeys(columns, used)

    def reading(self) -> Callable[[], Reading | None]:
        """A job that reads the open file, if any, under the picks as they are now."""
        upload, picks = self.upload if self.is_open else None, self.picks.param.values()
        return lambda: None if upload is None else upload.read(picks)

    def adopt(self, data: Dataset) -> None:
        """Make this the shared data. A Σ that it cannot have gives way to the default."""
        if self.robust.data is not data:
            try:
                self.robust.data = data
            except InputError as refusal:
                if refusal.argument != "sigma":
                    raise
                self.robust.update(data=data, sigma=RobustModel.param.sigma.default)
        self.reopen()


def as_reading(data: Dataset) -> Reading:
    """A data set in the form of a file that was read in full, to be shown like one."""
    names = data.feature_names
    features = [Column(name, Kind.NUMBER, data.X[:, j]) for j, name in enumerate(names)]
    if data.task == "regression":
        target = Column(data.target_name, Kind.NUMBER, data.y.astype(float))
    else:
        target = Column(data.target_name, Kind.CATEGORY, pd.Categorical(data.y.astype(str)))
    rows = np.arange(1, len(data.X) + 1) if data.row_numbers is None else data.row_numbers
    table = Table(data.name, (target, *features), rows)
    return Reading(
        name=data.name, table=table, target=target.name, task=data.task, features=names, data=data
    )


def _encode(opened: Reading, target: str, task: Any, positive: str, ticks: Any) -> Reading:
    table = opened.table
    if table is None:
        return opened
    outcome = table.find(target) or table.column(table.suggested_target)
    task = task or table.suggested_task(outcome.name)
    has_classes = task == "classification" and outcome.has_at_most(MOST_CLASSES)
    classes = tuple(map(str, table.classes(outcome.name))) if has_classes else ()
    if positive not in classes:
        positive = classes[-1] if classes else ""
    suggested = set(table.suggested_features(outcome.name))
    features = tuple(
        column.name
        for column in table.columns
        if ticks.get(column.name, column.name in suggested)
        and column is not outcome
        and column.kind not in UNUSABLE
    )
    reading = replace(
        opened,
        target=outcome.name,
        task=task,
        classes=classes,
        positive=positive,
        features=features,
    )
    try:
        data = make_dataset(table, outcome.name, features, positive=positive or None, task=task)
    except ValueError as refusal:
        return replace(reading, complaint=plain_message(refusal))
    return replace(reading, data=data)
